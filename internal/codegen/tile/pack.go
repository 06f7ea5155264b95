package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/ir"
)

// packing is a copy of a constant operand, in the order that an invocation reads it.
// Each loop is cut into blocks: the copy has the dimensions [outer blocks..., inner blocks..., places in a block...].
type packing struct {
	root *ir.Value
	// For each loop: the size of a block, and the strides of a block and of a place in one. The first is 0 if there is one block.
	size, blockStride, placeStride []int64
}

func (e *emitter) pack(b *ir.Builder, a *kernel.Access) *packing {
	n := len(e.k.Loops)
	p := &packing{size: make([]int64, n), blockStride: make([]int64, n), placeStride: make([]int64, n)}
	loops := slices.DeleteFunc(slices.Concat(e.k.Outer(), e.k.Inner()), func(loop int) bool { return !a.Uses(loop) })
	layout, stride := weights.Layout{Offset: a.Offset.C}, int64(1)
	prepend := func(size, from int64) int64 {
		layout.Sizes, layout.Strides = slices.Insert(layout.Sizes, 0, size), slices.Insert(layout.Strides, 0, from)
		stride *= size
		return stride / size
	}
	for _, loop := range slices.Backward(loops) {
		p.size[loop] = e.s.Consecutive(e.k, loop)
		p.placeStride[loop] = prepend(p.size[loop], a.Strides[loop].C)
	}
	for _, loop := range slices.Backward(loops) {
		blocks := (e.k.Loops[loop].Size.C + p.size[loop] - 1) / p.size[loop]
		if p.blockStride[loop] = prepend(blocks, a.Strides[loop].C*p.size[loop]); blocks == 1 {
			p.blockStride[loop] = 0
		}
	}
	p.root = weights.Gather(b, a.Root, layout)
	return p
}

// offset returns what a value of a loop adds to the address.
func (p *packing) offset(b *ir.Builder, loop int, at linear.Expr) linear.Expr {
	if p.blockStride[loop] == 0 {
		return at.Scale(p.placeStride[loop])
	}
	size := linear.Const(p.size[loop])
	return linear.FloorDiv(b, at, size).Scale(p.blockStride[loop]).Add(linear.Mod(b, at, size).Scale(p.placeStride[loop]))
}
