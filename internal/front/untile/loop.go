package untile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

// loop is an scf.for that holds no other.
type loop struct {
	op     *ir.Op
	iv     *ir.Value
	lo, hi linear.Expr
	step   int64
	// mayBeEmpty is set unless there is known to be a trip.
	mayBeEmpty bool
	// varies has the values of the body that may differ between trips.
	varies   map[*ir.Value]bool
	stages   []*stage
	privates []*private
	trips    *linear.Expr
}

// tile is the part of a generic's loop that each trip takes. The parts follow each other without gaps.
type tile struct {
	// size is full, or in the last trip perhaps less. It is never below 1.
	size linear.Expr
	full int64
	// whole is the sum of the sizes.
	whole linear.Expr
}

// maxTile keeps the product of a tile's size and the number of trips from wrapping.
const maxTile = 1 << 27

// small reports whether e is in the range of the sums of a few sizes.
func small(e linear.Expr) bool { return e.Bounds().Within(-1<<34, 1<<34) }

func positive(e linear.Expr) bool { return simplify.AtMost(linear.Const(1), e) }

func nonNegative(e linear.Expr) bool { return simplify.AtMost(linear.Const(0), e) }

// newLoop moves out of op the values that all trips share. It returns nil if the trips cannot be counted.
func newLoop(op *ir.Op) *loop {
	l := &loop{op: op, iv: op.Body(0).Arg(0), lo: linear.Of(op.Arg(0)), hi: linear.Of(op.Arg(1))}
	l.step, _ = op.Arg(2).ConstantInt()
	if l.step <= 0 || l.step > linear.MaxSize || !small(l.lo) || !small(l.hi) || simplify.AtMost(l.hi, l.lo) {
		return nil
	}
	l.mayBeEmpty = !positive(l.hi.Sub(l.lo))
	l.varies = map[*ir.Value]bool{l.iv: true}
	for inner := range op.Body(0).Ops() {
		switch {
		case inner.NumResults() == 0:
		case inner.Is(arith.MaxSI) && inner.Arg(0).Type() == ir.Index && simplify.AtMost(linear.Of(inner.Arg(1)), linear.Of(inner.Arg(0))):
			inner.ReplaceWith(inner.Arg(0)) // the size of a window, which was kept from being negative
		case inner.Is(memref.Alloc, memref.Alloca) || slices.ContainsFunc(inner.Args(), l.isVarying):
			for _, v := range inner.Results() {
				l.varies[v] = true
			}
		default:
			inner.MoveBefore(op)
		}
	}
	return l
}

func (l *loop) isVarying(v *ir.Value) bool { return l.varies[v] }

// fixed reports whether e is the same in all trips.
func (l *loop) fixed(e linear.Expr) bool {
	return !slices.ContainsFunc(e.Terms, func(t linear.Term) bool { return l.varies[t.V] })
}

// advance returns how much e grows with each trip, if that is a constant of a sensible size.
func (l *loop) advance(e linear.Expr) (by int64, ok bool) {
	for _, t := range e.Terms {
		if t.V == l.iv && t.K >= -linear.MaxSize && t.K <= linear.MaxSize {
			by = t.K * l.step
		} else if l.varies[t.V] {
			return 0, false
		}
	}
	return by, by >= -linear.MaxSize && by <= linear.MaxSize
}

// first returns e, which has an advance, as it is in the first trip.
func (l *loop) first(e linear.Expr) linear.Expr {
	return e.With(map[*ir.Value]linear.Expr{l.iv: l.lo})
}

// atLeastZero returns e, which is positive if the loop has a trip, or else 0.
func (l *loop) atLeastZero(b *ir.Builder, e linear.Expr) linear.Expr {
	if !l.mayBeEmpty || nonNegative(e) {
		return e
	}
	return linear.Atom(arith.Binary(b, arith.MaxSI, e.Emit(b), arith.Idx(b, 0)))
}

func (l *loop) tripCount() linear.Expr {
	if l.trips == nil {
		b := ir.Before(l.op)
		trips := l.atLeastZero(b, l.hi.Sub(l.lo))
		if l.step > 1 {
			trips = linear.CeilDiv(b, trips, linear.Const(l.step))
		}
		l.trips = &trips
	}
	return *l.trips
}

// tileOf returns the tile of a size that is a constant, or the smaller of one and what is left of a range. Otherwise it returns nil.
func (l *loop) tileOf(size linear.Expr) *tile {
	if size.IsConst() {
		if size.C < 1 || size.C > maxTile {
			return nil
		}
		return &tile{size, size.C, l.tripCount().Scale(size.C)}
	}
	i := slices.IndexFunc(size.Terms, func(t linear.Term) bool { return l.varies[t.V] && t.K == 1 && t.V.Op().Is(arith.MinSI) })
	if i < 0 {
		return nil
	}
	least := size.Terms[i].V
	x, y, rest := linear.Of(least.Op().Arg(0)), linear.Of(least.Op().Arg(1)), size.Sub(linear.Atom(least))
	full, left := x.Add(rest), y.Add(rest)
	if left.IsConst() {
		full, left = left, full
	}
	by, ok := l.advance(left)
	if !ok || !full.IsConst() || full.C < 1 || by != -full.C || !simplify.IsExact(x) || !simplify.IsExact(y) || !l.usesUp(left, full.C) {
		return nil
	}
	return &tile{size, full.C, l.atLeastZero(ir.Before(l.op), l.first(left))}
}

// usesUp reports whether the loop ends just when nothing is left of a range, of which each trip takes full.
func (l *loop) usesUp(left linear.Expr, full int64) bool {
	if count := l.op.Arg(1).Op(); l.lo.Is(0) && l.step == 1 && count.Is(arith.DivUI) && linear.Of(count.Arg(1)).Is(full) {
		return nonNegative(l.first(left)) && linear.Of(count.Arg(0)).Equal(l.first(left).Plus(full-1))
	}
	atEnd := left.With(map[*ir.Value]linear.Expr{l.iv: l.hi})
	return positive(left) && simplify.AtMost(atEnd, linear.Const(0))
}

// span returns the length of the range that [offset, offset + size) covers over all trips, if it moves
// with a tile, weight elements for each of its points. by is the advance of the offset.
func (l *loop) span(t *tile, weight, by int64, size linear.Expr) (_ linear.Expr, ok bool) {
	if weight < 0 || weight > 1<<12 || by != weight*t.full {
		return size, false
	}
	margin := size.Sub(t.size.Scale(weight))
	whole := margin.Add(t.whole.Scale(weight))
	return whole, l.fixed(margin) && simplify.IsExact(t.whole) && (weight == 0 || !l.mayBeEmpty || nonNegative(margin))
}
