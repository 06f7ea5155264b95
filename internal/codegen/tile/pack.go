package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/ir"
)

// packing is a copy of a constant operand, in the order that a workgroup reads it. Each loop is cut into blocks, and the copy has
// the dimensions [outer blocks..., inner blocks..., vectors in a block..., lanes, places in a vector...].
type packing struct {
	root *ir.Value
	// size is the elements of one for lanes abreast.
	size linear.Expr
	// digits has, for each loop, the dimensions that its value is cut into, the fastest first.
	digits [][]digit
}

// digit is a dimension of a packed copy. One step along it is unit steps of its loop.
type digit struct {
	unit, size int64
	stride     linear.Expr
}

func (e *emitter) pack(b *ir.Builder, a *kernel.Access) *packing {
	if e.s.Abreast {
		return e.packAbreast(b, a)
	}
	p := &packing{digits: make([][]digit, len(e.k.Loops))}
	loops := slices.DeleteFunc(slices.Concat(e.k.Outer(), e.k.Inner()), func(loop int) bool { return !a.Uses(loop) })
	layout, stride := weights.Layout{Offset: a.Offset.C}, int64(1)
	units := slices.Repeat([]int64{1}, len(e.k.Loops))
	prepend := func(loop int, size int64) {
		layout.Sizes, layout.Strides = slices.Insert(layout.Sizes, 0, size), slices.Insert(layout.Strides, 0, a.Strides[loop].C*units[loop])
		if size > 1 {
			p.digits[loop] = append(p.digits[loop], digit{units[loop], size, linear.Const(stride)})
		}
		stride, units[loop] = stride*size, units[loop]*size
	}
	together := func(loop int) int64 {
		if e.plan.Of(a).Fixed {
			return e.s.SharedBlock(e.k, a, loop)
		}
		return e.s.Consecutive(e.k, loop)
	}
	// places adds what is left of the blocks, as far as the room goes.
	places := func(room int64) {
		for _, loop := range slices.Backward(loops) {
			left := together(loop) / units[loop]
			prepend(loop, linear.GCD(left, room/stride))
		}
	}
	if loop := e.laneLoop(a); loop >= 0 {
		places(schedule.LoadWidth(a.Root.Type().Elem()))
		within, block := units[loop], together(loop)
		units[loop] = block
		prepend(loop, e.s.Lanes)
		units[loop] = within
		places(0)
		units[loop] = block * e.s.Lanes
	} else {
		places(0)
	}
	for _, loop := range slices.Backward(loops) {
		prepend(loop, (e.k.Loops[loop].Size.C+units[loop]-1)/units[loop])
	}
	p.root = weights.Gather(b, a.Root, layout)
	return p
}

// laneLoop returns the loop along which the lanes load neighbouring blocks of an operand, none of them idle, or -1.
func (e *emitter) laneLoop(a *kernel.Access) int {
	loop := e.s.Share
	switch {
	case e.s.Blocked():
		return -1
	case e.plan.Of(a).Shared:
	case len(e.s.Across) == 1:
		loop = e.s.Across[0]
	default:
		return -1
	}
	if block := e.s.Consecutive(e.k, loop); !a.Uses(loop) || (e.k.Loops[loop].Size.C+block-1)/block%e.s.Lanes != 0 {
		return -1
	}
	return loop
}

// offsetIn returns what a value of a loop adds to an address in a copy.
func (e *emitter) offsetIn(p *packing, loop int, at linear.Expr) (offset linear.Expr) {
	b := e.home(at).b
	for _, d := range p.digits[loop] {
		value := linear.FloorDiv(b, at, linear.Const(d.unit))
		if slices.ContainsFunc(p.digits[loop], func(other digit) bool { return other.unit > d.unit }) {
			value = linear.Mod(b, value, linear.Const(d.size))
		}
		offset = offset.Add(e.times(value, d.stride))
	}
	return offset
}
