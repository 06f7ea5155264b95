package kernel_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// running carries two values, and leaves a trail of both and of its position.
const running = `
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @main(%x: memref<ROWSxSIZExi32>, %sum: memref<ROWSxi32>, %y: memref<ROWSxSIZExi32>, %most: memref<ROWSxi32>) {
  linalg.generic {indexing_maps = [#all, #row, #all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<ROWSxSIZExi32>) outs(%sum, %y, %most : memref<ROWSxi32>, memref<ROWSxSIZExi32>, memref<ROWSxi32>) {
  ^bb0(%v: i32, %s: i32, %unread: i32, %m: i32):
    %j = linalg.index 1 : index
    %at = arith.index_cast %j : index to i32
    %term = arith.muli %v, %at : i32
    %s2 = arith.addi TERM, %s : i32
    %m2 = arith.maxsi %m, %term : i32
    %both = arith.xori %s, %m2 : i32
    %shown = arith.subi %both, %at : i32
    linalg.yield %s2, %shown, %m2 : i32, i32, i32
  }
  return
}`

func TestScans(t *testing.T) {
	for _, c := range []struct {
		rows, size, term, shape string
		splits                  bool
	}{
		{"2", "9001", "%term", "2x9001", true},
		{"?", "?", "%term", "3x9000", true},
		{"?", "?", "%term", "21x13", true},
		{"1", "?", "%term", "1x70001", true},
		{"37", "45", "%term", "37x45", false},
		{"1", "9001", "%m", "1x9001", false},
	} {
		t.Run(c.shape+c.term, func(t *testing.T) {
			source := strings.NewReplacer("ROWS", c.rows, "SIZE", c.size, "TERM", c.term).Replace(running)
			assert.Equal(t, c.splits, genericsAfter(t, source, "split-few-rows") > 1)
			rows, _, _ := strings.Cut(c.shape, "x")
			e2e.Check(t, source, c.shape+"xi32", rows+"xi32", c.shape+"xi32", rows+"xi32")
		})
	}
}
