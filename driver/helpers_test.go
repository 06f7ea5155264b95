package driver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

type (
	regs = []program.Reg
	bufs = []program.Buf
)

// builder writes a plan by hand.
type builder struct {
	program.Program
}

func newBuilder(args []program.Type, results ...program.Type) *builder {
	return &builder{program.Program{Entry: "main", Target: target.Portable(), Args: args, Results: results}}
}

func shaped(kind program.Kind, dtype array.DType, shape ...int) program.Type {
	return program.Type{Kind: kind, DType: dtype, Shape: shape}
}

func scalar(dtype array.DType) program.Type { return program.Type{Kind: program.Scalar, DType: dtype} }

func (b *builder) do(s program.Step) { b.Plan.Steps = append(b.Plan.Steps, s) }

func (b *builder) scalar(s program.Step) program.Reg {
	s.Out = regs{program.Reg(b.Plan.Scalars)}
	b.Plan.Scalars++
	b.do(s)
	return s.Out[0]
}

func (b *builder) buffer(s program.Step) program.Buf {
	s.OutBufs = bufs{program.Buf(b.Plan.Buffers)}
	b.Plan.Buffers++
	b.do(s)
	return s.OutBufs[0]
}

func (b *builder) ints(values ...int64) (list regs) {
	for _, v := range values {
		list = append(list, b.scalar(program.Step{Op: program.OpConst, Value: v}))
	}
	return list
}

func (b *builder) arg(index int) program.Buf {
	return b.buffer(program.Step{Op: program.OpArg, Index: index})
}

func (b *builder) alloc(size int64) program.Buf {
	return b.buffer(program.Step{Op: program.OpAlloc, In: b.ints(size)})
}

func (b *builder) slice(of program.Buf, offset, size int64) program.Buf {
	return b.buffer(program.Step{Op: program.OpSlice, In: b.ints(offset, size), Bufs: bufs{of}})
}

func (b *builder) binary(op program.Op, x, y program.Reg) program.Reg {
	return b.scalar(program.Step{Op: op, Bits: 64, In: regs{x, y}})
}

// nested returns the steps that build adds.
func (b *builder) nested(build func()) []program.Step {
	outer := b.Plan.Steps
	b.Plan.Steps = nil
	build()
	inner := b.Plan.Steps
	b.Plan.Steps = outer
	return inner
}

func (b *builder) repeat(trips int64, body func(i program.Reg)) {
	c := b.ints(0, 1, trips)
	loop := program.Step{Op: program.OpWhile}
	loop.Cond = b.nested(func() { loop.In = regs{b.binary(program.OpSLT, c[0], c[2])} })
	loop.Body = b.nested(func() {
		body(c[0])
		b.do(program.Step{Op: program.OpAddI, Bits: 64, Out: c[:1], In: c[:2]})
	})
	b.do(loop)
}

func (b *builder) finish(in regs, buffers ...program.Buf) *program.Program {
	b.do(program.Step{Op: program.OpReturn, In: in, Bufs: buffers})
	return &b.Program
}

// addKernel is to[i] = from[i] + amount, for one element in each workgroup.
const addKernel = `#version 450
layout(binding = 0) writeonly buffer To { int to[]; };
layout(binding = 1) readonly buffer From { int from[]; };
layout(push_constant) uniform Params { int amount; };
void main() { to[gl_WorkGroupID.x] = from[gl_WorkGroupID.x] + amount; }`

var modules = map[string][]uint32{}

// setKernel gives the program its one kernel, which writes binding 0 and reads binding 1.
func (b *builder) setKernel(t testing.TB, source string, params ...program.Param) *program.Kernel {
	if modules[source] == nil {
		modules[source] = spvtest.CompileGLSL(t, "k", source)
	}
	b.SPIRV = modules[source]
	b.Kernels = []program.Kernel{{
		Name: "k", Loc: "a.mlir:3:5", WorkgroupSize: [3]int{1, 1, 1}, Params: params,
		Bindings: []program.Binding{
			{Binding: 0, Kind: program.StorageBuffer, Write: true},
			{Binding: 1, Kind: program.StorageBuffer, Read: true},
		},
	}}
	return &b.Kernels[0]
}

func (b *builder) launch(to, from program.Buf, groups program.Reg, params ...program.Reg) {
	in := append(append(regs{groups}, b.ints(1, 1)...), params...)
	b.do(program.Step{Op: program.OpLaunch, In: in, Bufs: bufs{to, from}})
}

// addProgram returns main(x: tensor<?xi32>, amount: index) = x + amount.
func addProgram(t testing.TB) *program.Program {
	vector := shaped(program.Tensor, array.I32, program.Dynamic)
	b := newBuilder([]program.Type{vector, scalar(array.I64)}, vector)
	b.setKernel(t, addKernel, program.ParamIndex)
	n := b.scalar(program.Step{Op: program.OpDim})
	out := b.buffer(program.Step{Op: program.OpAlloc, In: regs{b.binary(program.OpMulI, n, b.ints(4)[0])}})
	b.launch(out, b.arg(0), n, b.scalar(program.Step{Op: program.OpArg, Index: 1}))
	return b.finish(regs{n}, out)
}

func parse(t testing.TB, inputs ...string) (arrays []*array.Array) {
	for _, input := range inputs {
		a, err := array.Parse(input, 0)
		require.NoError(t, err)
		arrays = append(arrays, a)
	}
	return arrays
}

func load(t testing.TB, device *driver.Device, p *program.Program) *driver.Executable {
	exe, err := device.Load(p)
	require.NoError(t, err)
	t.Cleanup(exe.Close)
	return exe
}

// call returns what the program prints, then its results and its error, as text.
func call(t testing.TB, exe *driver.Executable, inputs ...string) string {
	var out strings.Builder
	exe.SetOutput(&out)
	results, err := exe.Call(t.Context(), parse(t, inputs...)...)
	if err != nil {
		return out.String() + err.Error()
	}
	return out.String() + strings.TrimSuffix(fmt.Sprint(results)[1:], "]")
}

func compileFor(t testing.TB, device *driver.Device, source string) *program.Program {
	p, err := compiler.CompileText("test.mlir", []byte(source), compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	return p
}

func compile(t testing.TB, device *driver.Device, source string) *driver.Executable {
	return load(t, device, compileFor(t, device, source))
}

func upload(t testing.TB, device *driver.Device, input string) *driver.Buffer {
	buffer, err := device.Upload(t.Context(), parse(t, input)[0])
	require.NoError(t, err)
	t.Cleanup(buffer.Close)
	return buffer
}

func content(t testing.TB, buffer *driver.Buffer) string {
	a, err := buffer.Download(t.Context())
	require.NoError(t, err)
	return a.String()
}

func assertError(t testing.TB, err, kind error, text string) {
	t.Helper()
	assert.ErrorIs(t, err, kind)
	assert.ErrorContains(t, err, text)
}
