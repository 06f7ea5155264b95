package toolbox_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/ir"
)

// extremes returns inputs for the bounds and the step of short loops that reach the ends of an integer type.
func extremes(bits int) (calls [][]string) {
	least := int64(-1) << (bits - 1)
	most := -(least + 1)
	for _, b := range [][3]int64{
		{least, most, most / 3}, {least / 3 * 2, most / 3 * 2, most / 5}, {most - 7, most, 3}, {most - 2, most, 5},
		{most, least, 1}, {most, least, 7}, {least, least + 9, 2}, {0, 50, most}, {0, 50, 7},
	} {
		calls = append(calls, []string{fmt.Sprintf("i%d=%d", bits, b[0]), fmt.Sprintf("i%d=%d", bits, b[1]), fmt.Sprintf("i%d=%d", bits, b[2]), "8xi64=0"})
	}
	return calls
}

func running(pipeline string) func(*ir.Op) error {
	return func(module *ir.Op) error { return toolbox.Run(&pass.Context{Verify: true}, module, pipeline) }
}

func TestPeelingDoesNotOverflow(t *testing.T) {
	for _, bits := range []int{8, 16, 32, 64} {
		source := fmt.Sprintf(`func.func @main(%%lo: %[1]s, %%hi: %[1]s, %%step: %[1]s, %%unused: memref<8xi64>) -> %[1]s {
			%%r = scf.for %%i = %%lo to %%hi step %%step iter_args(%%t = %%step) -> %[1]s : %[1]s {
				%%twice = arith.addi %%t, %%t : %[1]s
				%%u = arith.addi %%twice, %%i : %[1]s
				scf.yield %%u : %[1]s
			}
			return %%r : %[1]s }`, fmt.Sprint("i", bits))
		for _, pipeline := range []string{"scf-for-loop-peeling", "scf-for-loop-peeling{peel-front}"} {
			passtest.Preserves(t, source, running(pipeline), extremes(bits)...)
		}
	}
}

func TestTilingAndMappingDoNotOverflow(t *testing.T) {
	const source = `func.func @main(%lo: index, %hi: index, %step: index, %out: memref<8xindex>) {
		scf.parallel (%i) = (%lo) to (%hi) step (%step) {
			%d = arith.subi %i, %lo : index
			%k = arith.divui %d, %step : index
			memref.store %i, %out[%k] : memref<8xindex>
		}
		return }`
	for _, pipeline := range []string{
		"scf-parallel-loop-tiling{parallel-loop-tile-sizes=3}", "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4 no-min-max-bounds}",
		"gpu-map-parallel-loops", "scf-parallel-loop-tiling{parallel-loop-tile-sizes=3},gpu-map-parallel-loops,convert-parallel-loops-to-gpu",
	} {
		passtest.Preserves(t, source, running(pipeline), extremes(64)...)
	}
}

func TestCalleeGivenOneBufferTwiceKeepsItsOrder(t *testing.T) {
	const source = `func.func private @turn(%a: memref<6x6xi32>, %b: memref<6x6xi32>) {
		linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
				ins(%a : memref<6x6xi32>) outs(%b : memref<6x6xi32>) {
		^bb0(%x: i32, %y: i32):
			%z = arith.addi %x, %y : i32
			linalg.yield %z : i32
		}
		return
	}
	func.func @main(%m: memref<6x6xi32>) {
		func.call @turn(%m, %m) : (memref<6x6xi32>, memref<6x6xi32>) -> ()
		return
	}`
	for _, pipeline := range []string{
		"linalg-tile{tile-sizes=2,3 interchange=1,0 loop-type=parallel}", "func.func(linalg-vectorize{vector-size=2})",
		"convert-linalg-to-parallel-loops", "convert-linalg-to-loops,parallelize",
	} {
		text := transform(t, source, pipeline)
		assert.NotContains(t, text, "scf.parallel", pipeline)
		assert.NotContains(t, text, "vector.", pipeline)
	}
}
