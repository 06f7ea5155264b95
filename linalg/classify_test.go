package linalg_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func TestKindsSurviveGeneralization(t *testing.T) {
	module, err := ir.Parse("kinds.mlir", []byte(`
func.func @f(%s: f32, %v: memref<4xf32>, %m: memref<4x4xf32>, %x: memref<1x7x4xf32>, %y: memref<1x4x4xf32>, %w: memref<4x4x4xf32>) {
  linalg.fill ins(%s : f32) outs(%m : memref<4x4xf32>)
  linalg.broadcast ins(%v : memref<4xf32>) outs(%m : memref<4x4xf32>) dimensions = [0]
  linalg.exp ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.reduce { arith.addf } ins(%m : memref<4x4xf32>) outs(%v : memref<4xf32>) dimensions = [0]
  linalg.pooling_nwc_max ins(%x, %v : memref<1x7x4xf32>, memref<4xf32>) outs(%y : memref<1x4x4xf32>)
  linalg.matvec ins(%m, %v : memref<4x4xf32>, memref<4xf32>) outs(%v : memref<4xf32>)
  linalg.conv_1d_nwc_wcf ins(%x, %w : memref<1x7x4xf32>, memref<4x4x4xf32>) outs(%y : memref<1x4x4xf32>)
  return
}`))
	require.NoError(t, err)
	for range 2 {
		var kinds []string
		for op := range module.Walk() {
			if s, ok := linalg.AsStructured(op); ok {
				kinds = append(kinds, s.Kind().String())
			}
		}
		assert.Equal(t, []string{"fill", "copy", "elementwise", "reduction", "pooling", "contraction", "convolution"}, kinds)
		linalg.Generalize(module)
	}
}
