// Package shorthand writes out the ops that only abbreviate others, for both the compiler and the interpreter.
package shorthand

import (
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Expand replaces the DMA ops and each gpu.warp_execute_on_lane_0 under root.
func Expand(root *ir.Op) {
	for op := range root.WalkPost() {
		if op.Is(affine.DMAStart, affine.DMAWait) {
			ApplyMaps(op)
		}
		switch op.Def {
		case memref.DMAStart:
			transfer(op)
			op.Erase()
		case memref.DMAWait:
			op.Erase()
		case gpu.WarpExecute:
			op.ReplaceWith(onFirstLane(op)...)
		}
	}
}
