package schedule

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"
)

// pattern is the way that an access walks its buffer. Accesses with equal patterns are planned as one.
type pattern struct {
	*kernel.Access
	levels []level // by rising stride
	// width is the elements of a wide load.
	width int64
	// traded has the loops of the operand, if the lanes could hand its values round.
	traded []int
	// whole is set if the access covers the whole tile, and not only the part that a lane finishes.
	whole bool
	// streamed is set if the buffer is too large for the cache, and each element is used at one point.
	streamed                    bool
	packable, repackable, texel bool
	// shared is set for a packable operand that is a [sharedMatrix].
	shared bool
}

func (o pattern) equal(p pattern) bool {
	return o.whole == p.whole && o.packable == p.packable && o.shared == p.shared && o.repackable == p.repackable && o.texel == p.texel && o.Write == p.Write && o.width == p.width &&
		slices.Equal(o.traded, p.traded) && o.Offset.Equal(p.Offset) && slices.EqualFunc(o.Strides, p.Strides, linear.Expr.Equal)
}

// level is a loop that moves an address.
type level struct {
	loop int
	// The stride is factor times a unit. Unit 0 is the constant 1, and the others number the dynamic ones, slower loops higher.
	unit   int
	factor int64
}

// farApart stands for a dynamic stride.
const farApart = 1 << 32

func (l level) stride() int64 {
	if l.unit > 0 {
		return farApart
	}
	return l.factor
}

// pattern describes an access of a stage. o is nil if it is no source of an operand.
func (p *planner) pattern(stage *kernel.Stage, a *kernel.Access, o *kernel.Operand) pattern {
	elem, written := a.Root.Type().Elem(), p.k.Writes(a.Root)
	result := pattern{Access: a, width: LoadWidth(elem), packable: packable(p.k, a, p.target), whole: stage.Inner && (!a.Write || !stage.Reduces)}
	result.repackable, result.shared = repackable(p.k, a, p.target), result.packable && sharedMatrix(p.k, a)
	if o != nil && !written && Vectorizable(o.Value.Type()) {
		result.traded = o.Loops
	}
	units := []linear.Expr{linear.Const(1)}
	for loop, stride := range slices.Backward(a.Strides) {
		if !a.Uses(loop) {
			continue
		}
		unit, n := factor(stride)
		if !slices.ContainsFunc(units, unit.Equal) {
			units = append(units, unit)
		}
		result.levels = slices.Insert(result.levels, 0, level{loop, slices.IndexFunc(units, unit.Equal), n})
	}
	slices.SortStableFunc(result.levels, func(x, y level) int { return cmp.Or(x.unit-y.unit, cmp.Compare(x.factor, y.factor)) })
	const cached = 1 << 18
	// A byte with two weights in it is used at two points.
	unused := slices.DeleteFunc(slices.Concat(p.outer, p.inner), a.Uses)
	result.streamed = (len(unused) == 0 || elem == ir.I8 && p.k.Points(unused, cached) == 2) && p.k.Points(slices.Concat(p.outer, p.inner), cached) > cached
	return result
}
