package shortcut_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// A search that doubled with each of this many steps would not end.
const steps = 30

// repeated numbers n copies of a text, in which # is the number and @ the next.
func repeated(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(text) + "\n")
	}
	return all.String()
}

// inLoop repeats a step that computes %v# from the condition %p#, the index %i# and the sum %s#.
func inLoop(n int, step string) string {
	return fmt.Sprintf(`func.func @main(%%a: memref<64xi32>, %%b: memref<8x64xi32>, %%bytes: memref<8x64xi8>, %%out: memref<8xi32>) {
		%%c0 = arith.constant 0 : index
		%%c1 = arith.constant 1 : index
		%%c8 = arith.constant 8 : index
		%%z = arith.constant 0 : i32
		%%three = arith.constant 3 : i32
		gpu.launch blocks(%%bx, %%by, %%bz) in (%%gx = %%c1, %%gy = %%c1, %%gz = %%c1) threads(%%t, %%ty, %%tz) in (%%sx = %%c8, %%sy = %%c1, %%sz = %%c1) {
			%%r = scf.for %%k = %%t to %%c8 step %%c1 iter_args(%%s0 = %%z) -> i32 {
				%s
				scf.yield %%s%d : i32
			}
			memref.store %%r, %%out[%%t] : memref<8xi32>
			gpu.terminator
		}
		return
	}`, repeated(n, `%o# = arith.constant # : index
		%i# = arith.addi %k, %o# : index
		%x# = memref.load %a[%i#] : memref<64xi32>
		%p# = arith.trunci %x# : i32 to i1
		`+step+`
		%s@ = arith.addi %s#, %v# : i32`), n)
}

const load = "%l = memref.load %b[%t, %i#] : memref<8x64xi32>\nscf.yield %l : i32"
const store = "memref.store %s#, %b[%t, %i#] : memref<8x64xi32>\nscf.yield %x# : i32"
const loop = `%l = scf.for %j = %c0 to %t step %c1 iter_args(%m = %s#) -> i32 {
	%n = arith.muli %m, %three : i32
	scf.yield %n : i32 }
	scf.yield %l : i32`

func ifElse(yes, no string) string {
	return "%v# = scf.if %p# -> i32 {" + yes + "} else {" + no + "}"
}

func call(t *testing.T, device *driver.Device, p *program.Program, args []*array.Array) []outputs.Output {
	spvtest.ValidateSPIRV(t, p.SPIRV)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	args = outputs.CloneAll(args)
	_, err = exe.Call(t.Context(), args...)
	require.NoError(t, err)
	return outputs.Of(p, args, nil)
}

func exactly(*array.Array) array.Tolerance { return array.Tolerance{} }

func TestKernels(t *testing.T) {
	for name, step := range map[string]string{
		"guarded loads":  ifElse(load, "scf.yield %z : i32"),
		"load or store":  ifElse(load, store),
		"loop each side": ifElse(loop, loop),
		"nested": ifElse(`%q = arith.cmpi slt, %s#, %x# : i32
			%w = scf.if %q -> i32 {`+load+"} else {"+store+"}\nscf.yield %w : i32", load),
		"switches": `%low# = arith.andi %x#, %three : i32
			%case# = arith.index_cast %low# : i32 to index
			%v# = scf.index_switch %case# -> i32 case 0 {` + load + "} case 1 {" + store + "} default {" + load + "}",
		"asserts": `%fine# = arith.cmpi ne, %x#, %s# : i32
			%either# = arith.cmpi sge, %t, %c0 : index
			%holds# = arith.ori %fine#, %either# : i1
			cf.assert %holds#, "never"
			%v# = arith.addi %x#, %three : i32`,
		"narrow stores": `%byte# = arith.trunci %s# : i32 to i8
			memref.store %byte#, %bytes[%t, %i#] : memref<8x64xi8>
			%v# = arith.addi %x#, %three : i32`,
	} {
		t.Run(name, func(t *testing.T) {
			source := inLoop(steps, step)
			devices.Each(t, func(t *testing.T, device *driver.Device) {
				p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
				require.NoError(t, err)
				args, err := p.RandomArgs(0)
				require.NoError(t, err)
				want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
				require.NoError(t, err)
				assert.NoError(t, outputs.Compare(call(t, device, p, args), want, exactly))
			})
		})
	}
}

func TestFewBranchesStayAsTheyAre(t *testing.T) {
	for source, selections := range map[string]int{inLoop(8, ifElse(load, store)): 8, inLoop(9, ifElse(load, store)): 10, inLoop(20, ifElse(load, "scf.yield %z : i32")): 20} {
		tgt := target.SwiftShader()
		p, err := e2e.Compile(t, source, compiler.Options{Target: tgt})
		require.NoError(t, err)
		module, err := spvbin.Decode(spvbin.Bytes(p.SPIRV))
		require.NoError(t, err)
		for _, in := range module.Insts {
			if in.Op == spec.OpSelectionMerge {
				selections--
			}
		}
		assert.Zero(t, selections)
	}
}

func TestShaders(t *testing.T) {
	for name, step := range map[string]string{
		"if else":       "if ((x[k + #] & 1) == 0) s += x[#]; else s ^= x[k + @];",
		"switch":        "switch (x[k + #] & 3) { case 0: s += x[#]; break; case 1: if (s > 9) break; s ^= x[@]; break; default: s -= x[k]; }",
		"break":         "if ((x[k + #] & 1) == 0) { s += x[#]; if (s % 61 == 1) break; } else { s ^= x[k + @]; if (s % 61 == 2) continue; }",
		"early returns": "s += fetch(k + #);",
		"calls":         "s += pick(k + #);",
	} {
		t.Run(name, func(t *testing.T) {
			s, err := shader.Read(spvbin.Bytes(spvtest.CompileGLSL(t, "main", `#version 450
				layout(local_size_x = 8) in;
				layout(binding = 0) buffer X { uint x[]; };
				layout(binding = 1) buffer Y { uint y[]; };
				uint fetch(uint i) { if ((x[i] & 1) == 0) return x[i + 1]; return x[i + 2]; }
				uint pick(uint i) { uint v; if ((x[i] & 1) == 0) v = x[i + 1]; else v = x[i + 2]; return v; }
				void main() {
					uint s = 0;
					for (uint k = gl_LocalInvocationID.x; k < 8; k++) {`+repeated(steps, step)+`}
					y[gl_LocalInvocationID.x] = s;
				}`)))
			require.NoError(t, err)
			x, err := array.Random(1, array.I32, 64)
			require.NoError(t, err)
			var want []outputs.Output
			devices.Each(t, func(t *testing.T, device *driver.Device) {
				p, args, err := s.Program(device.Target(), shader.Launch{Grid: [3]int{1, 1, 1}, Inputs: []*array.Array{x, x.Clone()}})
				require.NoError(t, err)
				got := call(t, device, p, args)
				if want == nil {
					want = got
				}
				assert.NoError(t, outputs.Compare(got, want, exactly))
			})
		})
	}
}
