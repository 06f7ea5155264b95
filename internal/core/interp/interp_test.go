package interp_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/ir"
)

func parseMain(t testing.TB, text string) *ir.Op {
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err)
	return module.Lookup("main")
}

func parseInputs(t testing.TB, inputs ...string) (args []*array.Array) {
	for _, input := range inputs {
		a, err := array.Parse(input, 1)
		require.NoError(t, err)
		args = append(args, a)
	}
	return args
}

func TestConformance(t *testing.T) {
	conformance.Each(t, "[^e]*/*", func(t *testing.T, c conformance.Case) {
		args := c.Inputs(t)
		results, err := interp.Run(t.Context(), parseMain(t, string(c.Text)), args, nil)
		require.NoError(t, err)
		c.Check(t, args, results)
	})
}

func TestPrograms(t *testing.T) {
	const constants = "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %c2 = arith.constant 2 : index\n"
	for _, c := range []struct{ name, signature, body, inputs, want string }{
		{"a tensor keeps its value after an insert", "(%x: i32) -> (tensor<2xi32>, tensor<2xi32>)", `
			%t = tensor.splat %x : tensor<2xi32>
			%y = arith.addi %x, %x : i32
			%u = tensor.insert %y into %t[%c1] : tensor<2xi32>
			return %t, %u : tensor<2xi32>, tensor<2xi32>`, "i32=3", "[3 3] [3 6]"},
		{"an insert in a loop starts from the same tensor each time", "(%x: index) -> tensor<2xindex>", `
			%t = tensor.splat %x : tensor<2xindex>
			%e = tensor.empty() : tensor<2xindex>
			%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%last = %e) -> tensor<2xindex> {
				%u = tensor.insert %i into %t[%i] : tensor<2xindex>
				scf.yield %u : tensor<2xindex>
			}
			return %r : tensor<2xindex>`, "i64=7", "[7 1]"},
		{"a later extract sees the old value", "(%x: index) -> index", `
			%t = tensor.splat %x : tensor<2xindex>
			%u = tensor.insert %c1 into %t[%c0] : tensor<2xindex>
			%old = tensor.extract %t[%c0] : tensor<2xindex>
			return %old : index`, "i64=7", "7"},
		{"a counter does not overflow", "(%lo: i8, %hi: i8, %step: i8) -> index", `
			%n = scf.for %i = %lo to %hi step %step iter_args(%k = %c0) -> index : i8 {
				%more = arith.addi %k, %c1 : index
				scf.yield %more : index
			}
			return %n : index`, "i8=-100 i8=127 i8=100", "3"},
		{"an argument has a layout", "(%m: memref<2x2xi32, strided<[1, 4], offset: 3>>) -> (i32, index)", `
			%x = memref.load %m[%c0, %c1] : memref<2x2xi32, strided<[1, 4], offset: 3>>
			%meta:6 = memref.extract_strided_metadata %m : memref<2x2xi32, strided<[1, 4], offset: 3>> -> memref<i32>, index, index, index, index, index
			return %x, %meta#5 : i32, index`, "2x2xi32=1,2,3,4", "2 4"},
		{"a switch passes values", "(%x: i32) -> index", `
			cf.switch %x : i32, [default: ^end(%c0 : index), -1: ^end(%c1 : index), 5: ^end(%c2 : index)]
			^end(%r: index):
			return %r : index`, "i32=5", "2"},
		{"a gather takes columns", "(%t: tensor<2x3xi32>, %at: tensor<2x1xi32>) -> tensor<2x2xi32>", `
			%r = tensor.gather %t[%at] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
			return %r : tensor<2x2xi32>`, "2x3xi32=1,2,3,4,5,6 2x1xi32=2,0", "[[3 6]\n [1 4]]"},
		{"invocations share an alloca in workgroup memory", "(%m: memref<2xindex>) -> memref<2xindex>", `
			gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c2, %sy = %c1, %sz = %c1) {
				%shared = memref.alloca() : memref<2xindex, #gpu.address_space<workgroup>>
				memref.store %x, %shared[%x] : memref<2xindex, #gpu.address_space<workgroup>>
				gpu.barrier
				%other = arith.subi %c1, %x : index
				%v = memref.load %shared[%other] : memref<2xindex, #gpu.address_space<workgroup>>
				memref.store %v, %m[%x] : memref<2xindex>
				gpu.terminator
			}
			return %m : memref<2xindex>`, "2xi64=7", "[1 0]"},
		{"invocations share an alloc in memory space 3, of any size", "(%m: memref<2xindex>) -> memref<2xindex>", `
			gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c2, %sy = %c1, %sz = %c1) {
				%shared = memref.alloc(%sx) : memref<?xindex, 3>
				memref.store %x, %shared[%x] : memref<?xindex, 3>
				gpu.barrier
				%other = arith.subi %c1, %x : index
				%v = memref.load %shared[%other] : memref<?xindex, 3>
				memref.store %v, %m[%x] : memref<2xindex>
				memref.dealloc %shared : memref<?xindex, 3>
				gpu.terminator
			}
			return %m : memref<2xindex>`, "2xi64=7", "[1 0]"},
		{"a wide load may end in the padding", "(%m: memref<3xi32>) -> vector<4xi32>", `
			%v = vector.load %m[%c0] {alignment = 16} : memref<3xi32>, vector<4xi32>
			return %v : vector<4xi32>`, "3xi32=1,2,3", "[ 1  2  3 -1]"},
		{"a load is out of bounds", "(%m: memref<?xf32>)", `
			%x = memref.load %m[%c2] : memref<?xf32>
			return`, "2xf32", "test.mlir:3:9: error: 'memref.load' is out of bounds: the indices are [2], and the sizes [2]"},
		{"a slice is out of bounds", "(%t: tensor<?xf32>)", `
			%x = tensor.extract_slice %t[1] [2] [2] : tensor<?xf32> to tensor<2xf32>
			return`, "3xf32", "test.mlir:3:9: error: 'tensor.extract_slice' is out of bounds: it takes [1] [2] [2] from the sizes [3]"},
		{"sizes disagree", "(%a: memref<?xf32>, %b: memref<?xf32>)", `
			linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
			return`, "3xf32 4xf32", "test.mlir:3:4: error: 'linalg.copy' needs size 3 in dimension 0 of operand 1, not 4"},
		{"a buffer is used after it is freed", "()", `
			%m = memref.alloc() : memref<f32>
			memref.dealloc %m : memref<f32>
			%x = memref.load %m[] : memref<f32>
			return`, "", "test.mlir:5:9: error: 'memref.load' uses a buffer that has been freed"},
		{"a buffer is too large", "(%n: index)", `
			%m = memref.alloc(%n, %n) : memref<?x?xf32>
			return`, "i64=4294967296", "test.mlir:3:9: error: 'memref.alloc' needs more than the reference interpreter's 2 GiB for the sizes [4294967296 4294967296]"},
		{"an assertion fails", "(%p: i1)", `
			cf.assert %p, "no"
			return`, "i1=0", "test.mlir:3:4: error: assertion failed: no"},
		{"a function calls itself", "()", `
			call @main() : () -> ()
			return`, "", "test.mlir:3:4: error: 'func.call' is recursive, which is not supported"},
		{"an argument has the wrong shape", "(%t: tensor<4xf32>)", " return", "3xf32",
			"test.mlir:1:1: error: 'func.func' cannot take 3xf32 as argument 0: its type is tensor<4xf32>"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fn := parseMain(t, "func.func @main"+c.signature+" {\n"+strings.TrimSpace(constants)+c.body+"}")
			results, err := interp.Run(t.Context(), fn, parseInputs(t, strings.Fields(c.inputs)...), nil)
			var got []string
			for _, a := range results {
				got = append(got, a.String())
			}
			if err != nil {
				got = strings.Split(err.Error(), "\n")[:1]
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}

func TestEndlessLoopIsCancelled(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := interp.Run(ctx, parseMain(t, "func.func @main() { cf.br ^a ^a: cf.br ^a }"), nil, nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func BenchmarkMatmul(b *testing.B) {
	fn := parseMain(b, `func.func @main(%a: memref<256x256xf32>, %c: memref<256x256xf32>) {
		linalg.matmul ins(%a, %a : memref<256x256xf32>, memref<256x256xf32>) outs(%c : memref<256x256xf32>)
		return
	}`)
	args := parseInputs(b, "256x256xf32", "256x256xf32")
	for b.Loop() {
		_, err := interp.Run(b.Context(), fn, args, nil)
		require.NoError(b, err)
	}
}
