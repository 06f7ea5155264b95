package schedule_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/target"
)

// Unlike that of attention, the first product here does not run over the chain's inner loop.
func TestLanesDoNotDivideTheSumOverALocalLoop(t *testing.T) {
	module := passtest.Parse(t, `
func.func @main(%a: memref<6x16xf32>, %b: memref<16x5xf32>, %s: memref<6x5xf32>, %w: memref<6x5x8xf32>, %v: memref<5x8xf32>) {
  linalg.matmul ins(%a, %b : memref<6x16xf32>, memref<16x5xf32>) outs(%s : memref<6x5xf32>)
  linalg.reduce { arith.maximumf } ins(%w : memref<6x5x8xf32>) outs(%s : memref<6x5xf32>) dimensions = [2]
  linalg.contract indexing_maps = [affine_map<(i, j, l) -> (i, j, l)>, affine_map<(i, j, l) -> (j, l)>, affine_map<(i, j, l) -> (i, j)>]
      ins(%w, %v : memref<6x5x8xf32>, memref<5x8xf32>) outs(%s : memref<6x5xf32>)
  return
}`)
	linalg.Generalize(module)
	kernel.Chain(module, func(*kernel.Kernel, []*kernel.Kernel) bool { return true })
	kernels := kernel.All(module, view.NewCache())
	require.Len(t, kernels, 1)

	s := &schedule.Schedule{Tile: []int64{1, 1, 16, 1}, Lanes: 4, Across: []int{3}, Run: 1, Share: -1, Steps: 1}
	require.NoError(t, s.Check(kernels[0], target.Lavapipe()))
	s.Share = 2
	require.ErrorContains(t, s.Check(kernels[0], target.Lavapipe()), "only for its results")
}
