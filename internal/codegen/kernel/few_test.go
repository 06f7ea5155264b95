package kernel_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/target"
)

// genericsAfter returns how many generics a program has after a pass, when it is compiled for a CPU device.
func genericsAfter(t *testing.T, source, name string) (n int) {
	_, err := e2e.Compile(t, source, compiler.Options{Target: target.Lavapipe(), After: func(pass string, module *ir.Op) {
		if pass == name {
			n = passtest.Count(module, linalg.Generic)
		}
	}})
	require.NoError(t, err)
	return n
}

// spread sums, for each row, the distances from its greatest element. That keeps its dimension, as PyTorch writes it.
const spread = `
#all = affine_map<(i, j) -> (i, j)>
#kept = affine_map<(i, j) -> (i, 0)>
func.func @main(%x: tensor<ROWSxSIZExi32>, %start: tensor<ROWSx1xi32>) -> tensor<ROWSx1xi32> {
  %most = linalg.generic {indexing_maps = [#all, #kept], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<ROWSxSIZExi32>) outs(%start : tensor<ROWSx1xi32>) {
  ^bb0(%v: i32, %m: i32):
    %r = arith.maxsi %v, %m : i32
    linalg.yield %r : i32
  } -> tensor<ROWSx1xi32>
  %y = linalg.generic {indexing_maps = [#all, #kept, #kept], iterator_types = ["parallel", "reduction"]}
      ins(%x, %most : tensor<ROWSxSIZExi32>, tensor<ROWSx1xi32>) outs(%start : tensor<ROWSx1xi32>) {
  ^bb0(%v: i32, %m: i32, %s: i32):
    %d = arith.subi %m, %v : i32
    %r = arith.addi %s, %d : i32
    linalg.yield %r : i32
  } -> tensor<ROWSx1xi32>
  return %y : tensor<ROWSx1xi32>
}`

func TestFewLongRowsAreSplit(t *testing.T) {
	sized := func(rows, size string) string { return strings.NewReplacer("ROWS", rows, "SIZE", size).Replace(spread) }
	whole := genericsAfter(t, sized("2", "100"), "split-few-rows")
	assert.Greater(t, genericsAfter(t, sized("2", "70001"), "split-few-rows"), whole)
	assert.Greater(t, genericsAfter(t, sized("?", "70001"), "split-few-rows"), 2*whole)
	assert.Equal(t, whole, genericsAfter(t, sized("?", "768"), "split-few-rows"))
	e2e.Check(t, sized("?", "?"), "2x70001xi32", "2x1xi32")
	e2e.Check(t, sized("?", "?"), "19x33xi32", "19x1xi32")
}

func TestArgmaxOfDynamicRows(t *testing.T) {
	source := strings.NewReplacer("COMPARE", "arith.cmpf ogt, %v, %b", "UPDATE", "arith.maximumf %v, %b", "TYPE", "f32", "SIZE", "?", "<2x", "<?x").Replace(contest)
	e2e.Check(t, source, "3x9001xf32", "3xf32=-inf", "3xi64=0")
}
