package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// MapNest maps the dimensions of an scf.parallel to the axes of the grid, and those of the loops just inside it
// to the axes of a workgroup. Any others are sequential. x goes to the first dimension, or else to the last.
func MapNest(loop *ir.Op, innermostFirst bool) {
	mapLevel(loop, innermostFirst, "block_", "thread_")
}

func mapLevel(loop *ir.Op, innermostFirst bool, levels ...string) {
	mapping := slices.Repeat([]ir.Attr{gpu.LoopMapping("sequential")}, len(loop.Body(0).Args()))
	for d, axis := range []string{"x", "y", "z"}[:min(3, len(mapping))] {
		mapping[d] = gpu.LoopMapping(levels[0] + axis)
	}
	if innermostFirst {
		slices.Reverse(mapping)
	}
	loop.SetAttr("mapping", ir.List(mapping...))
	for op := range loop.Body(0).Ops() {
		if op.Is(scf.Parallel) && op.Attr("mapping") == nil && len(levels) > 1 {
			mapLevel(op, innermostFirst, levels[1:]...)
		}
	}
}
