package standalone_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

func compile(source string, to *target.Target, options standalone.Options) (*abi.Shader, error) {
	module, err := ir.Parse("a.mlir", []byte(source))
	if err != nil {
		return nil, err
	}
	return compiler.Standalone(module, compiler.Options{Target: to, Verify: true}, options)
}

func mustCompile(t *testing.T, source string, to *target.Target, options standalone.Options) *abi.Shader {
	t.Helper()
	s, err := compile(source, to, options)
	require.NoError(t, err)
	return s
}

func parseAll(t *testing.T, inputs ...string) (args []*array.Array) {
	for i, input := range inputs {
		a, err := array.Parse(input, uint64(i))
		require.NoError(t, err)
		args = append(args, a)
	}
	return args
}

// canary follows each array, and is a NaN if it is read.
var canary = bytes.Repeat([]byte{0xff}, 64)

// dispatch runs a shader as an application would, from its description and not from its plan. The grid is larger
// than it need be, and of another shape. It changes the memrefs among args.
func dispatch(t *testing.T, device *driver.Device, s *abi.Shader, args []*array.Array) (results []*array.Array) {
	t.Helper()
	d, err := s.Dispatch(args)
	require.NoError(t, err)
	grid := d.Grid
	if !s.OwnGrid {
		grid = [3]int{(grid[0]*grid[1]*grid[2]+3)/4 + 1, 2, 2}
	}
	k := *s.Kernel()
	k.Params = slices.Repeat([]program.Param{program.ParamWord}, len(d.Push)/4)
	p := &program.Program{Target: s.Program.Target, SPIRV: s.Program.SPIRV, Kernels: []program.Kernel{k}}
	launch := program.Step{Op: program.OpLaunch}
	words := grid[:]
	for word := range slices.Chunk(d.Push, 4) {
		words = append(words, int(binary.LittleEndian.Uint32(word)))
	}
	for i, n := range words {
		p.Plan.Steps = append(p.Plan.Steps, program.Step{Op: program.OpConst, Out: []program.Reg{program.Reg(i)}, Value: int64(n)})
		launch.In = append(launch.In, program.Reg(i))
	}

	var arrays, memory []*array.Array
	for i, b := range s.Buffers {
		var a *array.Array
		if b.Role == abi.Argument {
			a = args[slices.Index(s.ArgNames, b.Name)]
		} else {
			var shape []int
			for _, size := range b.Shape {
				shape = append(shape, int(size.Eval(d.Values)))
			}
			a, err = array.New(b.DType, shape...)
			require.NoError(t, err)
			copy(a.Data, bytes.Repeat(canary[:1], len(a.Data)))
		}
		require.Less(t, b.Bytes.Eval(d.Values)-int64(len(a.Data)), int64(16))
		require.GreaterOrEqual(t, b.Bytes.Eval(d.Values), int64(len(a.Data)))
		if arrays = append(arrays, a); b.Role == abi.Result {
			results = append(results, a)
		}
		memory = append(memory, array.Of(slices.Concat(a.Data, canary), len(a.Data)+len(canary)))
		p.Args = append(p.Args, program.Type{Kind: program.MemRef, DType: array.U8, Shape: memory[i].Shape})
		p.Plan.Steps = append(p.Plan.Steps, program.Step{Op: program.OpArg, Index: i, OutBufs: []program.Buf{program.Buf(i)}})
		launch.Bufs = append(launch.Bufs, program.Buf(i))
	}
	p.Plan.Scalars, p.Plan.Buffers = len(words), len(memory)
	p.Plan.Steps = append(p.Plan.Steps, launch, program.Step{Op: program.OpReturn})
	call(t, device, p, memory)
	for i, a := range arrays {
		require.Equal(t, canary, memory[i].Data[copy(a.Data, memory[i].Data):], "the shader wrote past the end of %s", s.Buffers[i].Name)
	}
	return results
}

func call(t *testing.T, device *driver.Device, p *program.Program, args []*array.Array) []*array.Array {
	t.Helper()
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	results, err := exe.Call(t.Context(), args...)
	require.NoError(t, err)
	return results
}

// check compares a shader with the interpreter, both as an application dispatches it and through its plan.
func check(t *testing.T, device *driver.Device, s *abi.Shader, source string, args []*array.Array) {
	t.Helper()
	module, err := ir.Parse("a.mlir", []byte(source))
	require.NoError(t, err)
	wantArgs := outputs.CloneAll(args)
	want, err := interp.Run(interp.WithSubgroupSize(t.Context(), s.Program.Target.SubgroupSize), module.Lookup(s.Program.Entry), wantArgs, nil)
	require.NoError(t, err)
	for way, run := range []func([]*array.Array) []*array.Array{
		func(args []*array.Array) []*array.Array { return dispatch(t, device, s, args) },
		func(args []*array.Array) []*array.Array { return call(t, device, s.Program, args) },
	} {
		gotArgs := outputs.CloneAll(args)
		for i, got := range append(run(gotArgs), gotArgs...) {
			wanted := slices.Concat(want, wantArgs)[i]
			require.NoError(t, array.Compare(got, wanted, outputs.ReorderedSums(wanted)), fmt.Sprint("way ", way, ", output ", i))
		}
	}
}
