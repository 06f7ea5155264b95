package vector_test

import (
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// A large vector is a value: the writes that follow its load must not change it.
func TestLargeVectorsOnDevices(t *testing.T) {
	e2e.Check(t, `func.func @main(%m: memref<20x20xi32>, %n: index) -> i32 {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%pad = arith.constant 7 : i32
		%ones = arith.constant dense<1> : vector<20x20xi32>
		%v = vector.transfer_read %m[%c1, %n], %pad : memref<20x20xi32>, vector<20x20xi32>
		vector.store %ones, %m[%c0, %c0] : memref<20x20xi32>, vector<20x20xi32>
		%w = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v) -> vector<20x20xi32> {
			%t = vector.transpose %a, [1, 0] : vector<20x20xi32> to vector<20x20xi32>
			%old = vector.load %m[%c0, %c0] : memref<20x20xi32>, vector<20x20xi32>
			vector.transfer_write %t, %m[%i, %c1] : vector<20x20xi32>, memref<20x20xi32>
			%next = arith.addi %t, %old : vector<20x20xi32>
			scf.yield %next : vector<20x20xi32>
		}
		%sum = vector.multi_reduction <add>, %w, %pad [0, 1] : vector<20x20xi32> to i32
		return %sum : i32
	}`, "20x20xi32", "i64=3")
}
