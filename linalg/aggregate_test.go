package linalg_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func TestDecompose(t *testing.T) {
	const numbers = "2x3xf32=1,2,3,4,5,6"
	const logits = "2x2xf32=1000,-5,1000,-5000"
	for _, c := range []struct {
		name, input, signature, body string
		want                         []float64
	}{
		{"pack whole tiles", numbers, "tensor<2x3xf32>) -> tensor<3x1x2xf32>", `
			%e = tensor.empty() : tensor<3x1x2xf32>
			%r = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<2x3xf32> -> tensor<3x1x2xf32>`,
			[]float64{1, 4, 2, 5, 3, 6}},
		{"pack with padding", numbers, "tensor<?x?xf32>) -> tensor<2x2x?xf32>", `
			%c2 = arith.constant 2 : index
			%pad = arith.constant 9.0 : f32
			%e = tensor.empty(%c2) : tensor<2x2x?xf32>
			%r = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [1] inner_tiles = [%c2] into %e : tensor<?x?xf32> -> tensor<2x2x?xf32>`,
			[]float64{1, 2, 3, 9, 4, 5, 6, 9}},
		{"unpack part of a tile", "2x1x2x2xf32=1,2,3,4,5,6,7,8", "tensor<2x1x2x2xf32>) -> tensor<2x3xf32>", `
			%e = linalg.init_tensor [2, 3] : tensor<2x3xf32>
			%r = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %e : tensor<2x1x2x2xf32> -> tensor<2x3xf32>`,
			[]float64{1, 3, 5, 2, 4, 6}},
		{"softmax of a tensor", logits, "tensor<?x2xf32>) -> tensor<?x2xf32>", `
			%r = linalg.softmax dimension(1) ins(%x : tensor<?x2xf32>) outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>`,
			[]float64{1, 0, 1, 0}},
		{"softmax in place", logits, "memref<2x?xf32>) -> memref<2x2xf32>", `
			linalg.softmax dimension(0) ins(%x : memref<2x?xf32>) outs(%x : memref<2x?xf32>)
			%r = memref.cast %x : memref<2x?xf32> to memref<2x2xf32>`,
			[]float64{0.5, 1, 0.5, 0}},
	} {
		_, result, _ := strings.Cut(c.signature, "-> ")
		module, err := ir.Parse("test.mlir", []byte("func.func @main(%x: "+c.signature+" {"+c.body+"\nreturn %r : "+result+"}"))
		require.NoError(t, err)
		linalg.Decompose(module)
		require.NoError(t, ir.Verify(module))
		assert.NotRegexp(t, "pack|softmax", ir.Print(module))

		input, err := array.Parse(c.input, 1)
		require.NoError(t, err)
		results, err := interp.Run(t.Context(), module.Lookup("main"), []*array.Array{input}, nil)
		require.NoError(t, err)
		var got []float64
		for i := range results[0].Len() {
			got = append(got, results[0].Float(i))
		}
		assert.Equal(t, c.want, got, c.name)
	}
}
