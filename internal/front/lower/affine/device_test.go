package affine_test

import (
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// The first nest is parallel in both indices, and the second only in its inner one.
func TestParallelizedLoopsOnDevices(t *testing.T) {
	e2e.Check(t, `func.func @main(%a: memref<5x700xi32>, %b: memref<5x700xi32>) {
		affine.for %i = 0 to 5 {
			affine.for %j = 0 to 700 {
				%x = affine.load %a[%i, (3 - %j) mod 700] : memref<5x700xi32>
				affine.store %x, %b[4 - %i, %j] : memref<5x700xi32>
			}
		}
		affine.for %i = 1 to 5 {
			affine.for %j = 0 to 700 {
				%x = affine.load %b[%i - 1, (%j - 9) floordiv 2 + 5] : memref<5x700xi32>
				%y = affine.load %b[%i, %j] : memref<5x700xi32>
				%sum = arith.addi %x, %y : i32
				affine.store %sum, %b[%i, %j] : memref<5x700xi32>
			}
		}
		return
	}`, "5x700xi32", "5x700xi32")
}
