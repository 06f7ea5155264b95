package untile

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

// assertForAllTrips makes a cf.assert fail just if it would in some trip.
func (l *loop) assertForAllTrips(assert *ir.Op) bool {
	b := ir.Before(assert)
	cond := l.always(b, assert.Arg(0), maxCondition)
	if cond == nil {
		return false
	}
	if l.mayBeEmpty {
		cond = arith.Binary(b, arith.OrI, arith.Compare(b, arith.SLE, l.op.Arg(1), l.op.Arg(0)), cond)
	}
	assert.SetArg(0, cond)
	return true
}

// maxCondition bounds the depth of the conditions that are looked into.
const maxCondition = 12

// always returns whether cond holds in all trips, given that there is one, or nil if it cannot tell.
func (l *loop) always(b *ir.Builder, cond *ir.Value, depth int) *ir.Value {
	if same := l.sameInAllTrips(b, cond, depth); same != nil || depth == 0 {
		return same
	}
	op := cond.Op()
	if op.Is(arith.AndI) {
		return l.alwaysInside(b, op.Arg(0), op.Arg(1))
	}
	for i := 0; op.Is(arith.OrI) && i < 2; i++ {
		if same := l.sameInAllTrips(b, op.Arg(i), depth-1); same != nil {
			if rest := l.always(b, op.Arg(1-i), depth-1); rest != nil {
				return arith.Binary(b, arith.OrI, same, rest)
			}
			break
		}
	}
	return nil
}

// sameInAllTrips returns a value that does not vary and equals cond, or nil.
func (l *loop) sameInAllTrips(b *ir.Builder, cond *ir.Value, depth int) *ir.Value {
	op := cond.Op()
	switch {
	case !l.varies[cond]:
		return cond
	case depth > 0 && op.Is(arith.OrI, arith.AndI):
		if x, y := l.sameInAllTrips(b, op.Arg(0), depth-1), l.sameInAllTrips(b, op.Arg(1), depth-1); x != nil && y != nil {
			return arith.Binary(b, op.Def, x, y)
		}
	case compares(cond, arith.EQ):
		x, y := linear.Of(op.Arg(0)), linear.Of(op.Arg(1))
		if gap := x.Sub(y); l.fixed(gap) {
			return arith.Compare(b, arith.EQ, gap.Emit(b), arith.Idx(b, 0))
		}
		if simplify.AtMost(y.Plus(1), x) {
			return arith.Int(b, ir.I1, 0)
		}
	case compares(cond, arith.ULE):
		if x := linear.Of(op.Arg(0)); nonNegative(x) && simplify.AtMost(x, linear.Of(op.Arg(1))) {
			return arith.Int(b, ir.I1, 1)
		}
	case compares(cond, arith.SLT):
		if x, y := linear.Of(op.Arg(0)), linear.Of(op.Arg(1)); simplify.IsExact(x) && simplify.IsExact(y) && l.fixed(x.Sub(y)) {
			return arith.Compare(b, arith.SLT, x.Sub(y).Emit(b), arith.Idx(b, 0))
		}
	}
	return nil
}

func compares(cond *ir.Value, p arith.Predicate) bool {
	op := cond.DefinedBy(arith.CmpI)
	return op != nil && op.Arg(0).Type() == ir.Index && arith.Predicate(op.IntAttr("predicate")) == p
}

// alwaysInside takes the check of a slice that moves with a tile, offset <= limit and size <= limit - offset,
// and returns that of the slice which covers all trips.
func (l *loop) alwaysInside(b *ir.Builder, starts, ends *ir.Value) *ir.Value {
	if !compares(starts, arith.ULE) || !compares(ends, arith.ULE) {
		return nil
	}
	offset, limit, size := linear.Of(starts.Op().Arg(0)), linear.Of(starts.Op().Arg(1)), linear.Of(ends.Op().Arg(0))
	by, ok := l.advance(offset)
	if !ok || !l.fixed(limit) || !nonNegative(limit) || !nonNegative(size) || !linear.Of(ends.Op().Arg(1)).Equal(limit.Sub(offset)) {
		return nil
	}
	for _, s := range l.stages {
		if s.tile == nil {
			continue
		}
		if whole, ok := l.span(s.tile, by/s.tile.full, by, size); ok {
			first, end := l.first(offset).Emit(b), limit.Emit(b)
			return arith.Binary(b, arith.AndI, arith.Compare(b, arith.ULE, first, end),
				arith.Compare(b, arith.ULE, whole.Emit(b), arith.Binary(b, arith.SubI, end, first)))
		}
	}
	return nil
}
