package linear

import (
	"math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// ofCarried returns the range of an argument or a result of an scf.for or scf.while, other than an induction variable.
func (r *Ranges) ofCarried(loop *ir.Op, v *ir.Value) Bounds {
	if !r.Loops {
		return anything
	}
	// What is asked on the way may depend on v, and gets this answer.
	r.remember(v, BoundsOfType(v.Type()))
	first, i := loop.Body(0), v.Index()
	if loop.Is(scf.For) {
		if v.Op() != nil {
			return r.Of(first.Arg(i + 1))
		}
		trips := int64(math.MaxInt64)
		if loop.Attr("unsignedCmp") == nil {
			trips = r.Span(loop.Arg(0), loop.Arg(1))
		}
		return r.ofRecurrence(loop.Arg(2+i), v, first.Last().Arg(i-1), trips)
	}
	c, counted := CounterOf(loop)
	counted = counted && c.Orderly(r)
	switch next := loop.Body(1).Last(); {
	case counted && v == c.Arg:
		return c.bounds(r)
	case v.Op() != nil || v.Block() != first:
		return r.Of(first.Last().Arg(1 + i))
	case counted && i == c.Index:
		return r.Of(loop.Arg(i)).union(r.Of(next.Arg(i)))
	case counted:
		counts := c.bounds(r)
		return r.ofRecurrence(loop.Arg(i), v, next.Arg(i), int64(min(uint64(counts.Hi-counts.Lo), math.MaxInt64-1))+1)
	default:
		return r.ofRecurrence(loop.Arg(i), v, next.Arg(i), math.MaxInt64)
	}
}

// ofRecurrence returns the range of v, which starts as init and becomes next on each of so many trips.
// That is either v with something added, as in a count, or a value of its own, as in the position of a maximum.
func (r *Ranges) ofRecurrence(init, v, next *ir.Value, trips int64) Bounds {
	starts, moves, left := r.Of(init), Bounds{}, fuel
	var follow func(x *ir.Value, added Bounds)
	follow = func(x *ir.Value, added Bounds) {
		left--
		op, owner := x.Op(), x.Block().Parent()
		_, sides := choiceOf(x)
		switch {
		case x == v:
			moves = moves.union(added)
		case left < 0:
			starts = anything
		case sides != nil:
			follow(sides[0], added)
			follow(sides[1], added)
		case op.Is(arith.AddI):
			follow(op.Arg(0), added.add(r.Of(op.Arg(1))))
		case op.Is(arith.SubI):
			follow(op.Arg(0), added.sub(r.Of(op.Arg(1))))
		case op == nil && owner == v.Block().Parent() && owner.Is(scf.While) && x.Block() != v.Block() && owner.Body(0).Last().Arg(1+x.Index()) == v:
			follow(v, added)
		default:
			starts = starts.union(r.Of(x).add(added))
		}
	}
	follow(next, Bounds{})
	return starts.add(moves.mul(Bounds{0, trips}))
}
