package gpu

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// usualLanes is the subgroup size of a kernel where neither it nor the device settles on another.
const usualLanes = 32

// Lanes returns the subgroup size that a kernel sees on a device with subgroups of the given size, which is 0 if unknown.
// That is the device's, unless a shuffle or a cluster is wider. A width that is not constant is taken to
// come from gpu.subgroup_size if the kernel asks for that, and otherwise to be at most usualLanes.
func Lanes(kernel *ir.Op, size int) int64 {
	lanes, dynamic, asks := int64(size), false, false
	if size == 0 {
		lanes = usualLanes
	}
	for pending, i := []*ir.Op{kernel}, 0; i < len(pending); i++ {
		for op := range pending[i].Walk() {
			span, known := Span(op)
			lanes, dynamic, asks = max(lanes, span), dynamic || !known, asks || op.Is(SubgroupSize)
			if name, ok := op.Attr("callee").(ir.SymbolAttr); ok {
				if callee := op.Resolve(name); callee != nil && !slices.Contains(pending, callee) {
					pending = append(pending, callee)
				}
			}
		}
	}
	if dynamic && !asks {
		lanes = max(lanes, usualLanes)
	}
	return 1 << min(bits.Len64(uint64(lanes-1)), 30)
}

// Span returns how many lanes the width of a shuffle or the cluster of a reduction reaches over. It is 0 for other ops.
func Span(op *ir.Op) (lanes int64, known bool) {
	switch op.Def {
	case Shuffle:
		return op.Arg(2).ConstantInt()
	case SubgroupReduce:
		return op.IntAttr("cluster_size") * max(op.IntAttr("cluster_stride"), 1), true
	}
	return 0, true
}
