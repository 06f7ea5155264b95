package compiler_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

// Each program reads a number from memory, and is right for one value of it and wrong for the others.
func TestDynamicShapesAreChecked(t *testing.T) {
	tests := map[string]struct {
		body, good, message string
		bad                 []string
	}{
		"size of a slice": {`%s = tensor.extract_slice %t[1] [%n] [1] : tensor<8xi32> to tensor<?xi32>
			%x = tensor.extract %s[%c0] : tensor<?xi32>
			memref.store %x, %m[%c0] : !m`, "7", "out of bounds", []string{"8", "-1"}},
		"stride of a slice": {`%s = tensor.extract_slice %t[4] [3] [%n] : tensor<8xi32> to tensor<3xi32>
			%x = tensor.extract %s[%c1] : tensor<3xi32>
			memref.store %x, %m[%c0] : !m`, "-2", "out of bounds", []string{"2", "-3"}},
		"subview in a loop": {`scf.for %i = %c0 to %n step %c1 {
				%s = memref.subview %m[%i] [2] [1] : !m to memref<2xi32, strided<[1], offset: ?>>
				linalg.fill ins(%k : i32) outs(%s : memref<2xi32, strided<[1], offset: ?>>)
			}`, "7", "out of bounds", []string{"8"}},
		"insertion in a kernel": {`%r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<8xi32> {
				%at = arith.muli %i, %n : index
				%part = tensor.splat %k : tensor<2xi32>
				scf.forall.in_parallel { tensor.parallel_insert_slice %part into %o[%at] [2] [1] : tensor<2xi32> into tensor<8xi32> }
			}
			bufferization.materialize_in_destination %r in writable %m : (tensor<8xi32>, !m) -> ()`, "6", "out of bounds", []string{"7"}},
		"size in a cast": {`%s = memref.subview %m[0] [%n] [1] : !m to memref<?xi32, strided<[1]>>
			%c = memref.cast %s : memref<?xi32, strided<[1]>> to memref<4xi32>
			memref.store %k, %c[%c1] : memref<4xi32>`, "4", "does not fit", []string{"3"}},
		"stride in a cast": {`%s = memref.subview %m[0] [2] [%n] : !m to memref<2xi32, strided<[?]>>
			%c = memref.cast %s : memref<2xi32, strided<[?]>> to memref<2xi32>
			memref.store %k, %c[%c1] : memref<2xi32>`, "1", "stride of dimension 0", []string{"2"}},
		"copy": {`%s = memref.alloc(%n) : memref<?xi32>
			linalg.fill ins(%k : i32) outs(%s : memref<?xi32>)
			memref.copy %s, %m : memref<?xi32> to !m`, "8", "differ in size", []string{"7"}},
		"expansion": {`%d = memref.cast %m : !m to memref<?xi32>
			%e = memref.expand_shape %d [[0, 1]] output_shape [2, %n] : memref<?xi32> into memref<2x?xi32>
			memref.store %k, %e[%c1, %c1] : memref<2x?xi32>`, "4", "the reshape", []string{"3", "-4"}},
		"collapse": {`%e = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : !m into memref<2x4xi32>
			%s = memref.subview %e[0, 0] [2, %n] [1, 1] : memref<2x4xi32> to memref<2x?xi32, strided<[4, 1]>>
			%c = memref.collapse_shape %s [[0, 1]] : memref<2x?xi32, strided<[4, 1]>> into memref<?xi32, strided<[1]>>
			memref.store %k, %c[%c1] : memref<?xi32, strided<[1]>>`, "4", "not contiguous", []string{"3"}},
		"padding": {`%p = tensor.pad %t low[%n] high[1] { ^bb0(%i: index): tensor.yield %k : i32 } : tensor<8xi32> to tensor<12xi32>
			%x = tensor.extract %p[%n] : tensor<12xi32>
			memref.store %x, %m[%c0] : !m`, "3", "does not fit", []string{"2", "4"}},
		"concatenation": {`%s = tensor.splat %k[%n] : tensor<?xi32>
			%r = tensor.concat dim(0) %s, %s : (tensor<?xi32>, tensor<?xi32>) -> tensor<8xi32>
			bufferization.materialize_in_destination %r in writable %m : (tensor<8xi32>, !m) -> ()`, "4", "does not fit", []string{"3", "5"}},
		"pack": {`%e = tensor.empty(%n) : tensor<?x4xi32>
			%r = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<8xi32> -> tensor<?x4xi32>
			%x = tensor.extract %r[%c0, %c1] : tensor<?x4xi32>
			memref.store %x, %m[%c0] : !m`, "2", "does not fit its tiles", []string{"1", "3"}},
		"unpack": {`%s = tensor.splat %k[%n] : tensor<?x3xi32>
			%r = linalg.unpack %s inner_dims_pos = [0] inner_tiles = [3] into %t : tensor<?x3xi32> -> tensor<8xi32>
			bufferization.materialize_in_destination %r in writable %m : (tensor<8xi32>, !m) -> ()`, "3", "does not fit its tiles", []string{"2"}},
		"view in a kernel": {`%c8 = arith.constant 8 : index
			scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
				%size = arith.muli %n, %i : index
				%v = memref.reinterpret_cast %m to offset: [0], sizes: [%size], strides: [0] : !m to memref<?xi32, strided<[0]>>
				%d = memref.dim %v, %c0 : memref<?xi32, strided<[0]>>
				%part = arith.divui %d, %c8 : index
				%x = arith.index_cast %part : index to i32
				memref.store %x, %m[%i] : !m
			}`, "300000000", "over the limit", []string{"400000000", "-1"}},
		"reshape": {`%shape = memref.alloca() : memref<1xindex>
			memref.store %n, %shape[%c0] : memref<1xindex>
			%r = memref.reshape %m(%shape) : (!m, memref<1xindex>) -> memref<?xi32>
			memref.store %k, %r[%c1] : memref<?xi32>`, "8", "the reshape", []string{"9"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			source := `!m = memref<8xi32>
			func.func @main(%number: tensor<i32>, %t: tensor<8xi32>, %m: !m) {
				%c0 = arith.constant 0 : index
				%c1 = arith.constant 1 : index
				%k = tensor.extract %number[] : tensor<i32>
				%n = arith.index_cast %k : i32 to index
				` + test.body + `
				return
			}`
			p, _ := runAs(t, source, compiler.Options{Target: target.Lavapipe()}, "i32="+test.good)
			exe, err := devices.Soft(t, soft.Options{Target: target.Lavapipe()}).Load(p)
			require.NoError(t, err)
			defer exe.Close()
			for _, bad := range test.bad {
				args, err := p.RandomArgs(1)
				require.NoError(t, err)
				args[0], err = array.Parse("i32="+bad, 0)
				require.NoError(t, err)
				_, err = exe.Call(t.Context(), args...)
				require.ErrorContains(t, err, test.message, bad)
			}
		})
	}
}

func TestTilesOfALoopNeedNoCheck(t *testing.T) {
	p, err := e2e.Compile(t, `!tile = memref<?xf32, strided<[1], offset: ?>>
	func.func @main(%m: memref<?xf32>, %x: f32) {
		%c0 = arith.constant 0 : index
		%n = memref.dim %m, %c0 : memref<?xf32>
		%c32 = arith.constant 32 : index
		scf.parallel (%i) = (%c0) to (%n) step (%c32) {
			%size = affine.min affine_map<(i)[n] -> (32, n - i)>(%i)[%n]
			%s = memref.subview %m[%i] [%size] [1] : memref<?xf32> to !tile
			linalg.fill ins(%x : f32) outs(%s : !tile)
		}
		return
	}`, compiler.Options{Target: target.SwiftShader()})
	require.NoError(t, err)
	for _, message := range p.Messages {
		require.NotContains(t, message.Text, "out of bounds")
	}
}
