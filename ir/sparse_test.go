package ir_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/ir"
)

func TestSparseConstantsAreWrittenOut(t *testing.T) {
	for text, want := range map[string]string{
		"sparse<[[0, 1], [1, 0]], [7, 8]> : tensor<2x2xi32>": "dense<[[0, 7], [8, 0]]>",
		"sparse<[[0, 1], [1, 1]], 7> : tensor<2x2xi32>":      "dense<[[0, 7], [0, 7]]>",
		"sparse<1, 7> : tensor<2x2xi32>":                     "dense<[[0, 0], [0, 7]]>",
		"sparse<[2, 0], [5, 6]> : vector<3xi8>":              "dense<[6, 0, 5]>",
		"sparse<1, (1,2)> : tensor<2xcomplex<i8>>":           "dense<[(0,0), (1,2)]>",
		"sparse<1, 2.0> : tensor<2xcomplex<f32>>":            "are written (re, im)",
		"sparse<> : tensor<3xi8>":                            "dense<0>",
		"sparse<[[2, 0]], [7]> : tensor<2x2xi32>":            "sparse index 2 is outside dimension 0",
		"sparse<[[0]], [7]> : tensor<2x2xi32>":               "cannot have type",
		"sparse<> : tensor<1000000000xi32>":                  "over the limit",
	} {
		module, err := ir.Parse("test.mlir", []byte("module attributes {test.value = "+text+"} {}"))
		if err != nil {
			require.ErrorContains(t, err, want)
			continue
		}
		sparse := module.Attr("test.value").(*ir.DenseAttr)
		require.Contains(t, sparse.String(), "sparse<")
		require.Contains(t, (&ir.DenseAttr{Type: sparse.Type, Data: sparse.Data}).String(), want)
	}
}
