package affine

import (
	"math"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"
)

// interval is a closed range. Its ends are integers, exact up to far beyond any index, or infinite.
type interval struct{ lo, hi float64 }

// huge is where a bound stops being trusted.
const huge = 1 << 48

func intervalOf(e linear.Expr) interval {
	r := e.Bounds()
	return interval{float64(r.Lo), float64(r.Hi)}.widened()
}

func (r interval) widened() interval {
	if math.Abs(r.lo) > huge {
		r.lo = math.Inf(-1)
	}
	if math.Abs(r.hi) > huge {
		r.hi = math.Inf(1)
	}
	return r
}

// plus returns r + k*s.
func (r interval) plus(k int64, s interval) interval {
	if k == 0 {
		return r
	}
	x, y := float64(k)*s.lo, float64(k)*s.hi
	s = interval{min(x, y), max(x, y)}.widened()
	return interval{r.lo + s.lo, r.hi + s.hi}
}

func (r interval) magnitude() float64 { return max(-r.lo, r.hi) }

// divisorOf returns a number that divides the multiples of k in a range. If they may have wrapped, only the powers of two in k do.
func divisorOf(k int64, multiples interval) int64 {
	if math.IsInf(multiples.magnitude(), 0) {
		return k & -k
	}
	return k
}

// unknown is a multiple of a quantity that may take any value in a range, in each access anew.
type unknown struct {
	k      int64
	values interval
}

// subscript is an index as one loop sees it: fixed + perTrip*trip + the sum of the unknowns, with trip counted from 0.
type subscript struct {
	fixed    linear.Expr
	perTrip  int64
	trips    interval
	unknowns []unknown
}

func newSubscript(loop *ir.Op, e linear.Expr) subscript {
	var s subscript
	s.add(loop, e)
	return s
}

// add writes the index of each loop as its lower bound plus a number of steps, which
// relates the index of a tile's elements to that of the tile.
func (s *subscript) add(loop *ir.Op, e linear.Expr) {
	s.fixed = s.fixed.Plus(e.C)
	for _, t := range e.Terms {
		owner := t.V.Block().Parent()
		switch {
		case !t.V.DefinedIn(loop):
			s.fixed = s.fixed.Add(linear.Atom(t.V).Scale(t.K))
		case t.V.Op() == nil && t.V.Index() == 0 && countsIndices(owner):
			s.add(loop, linear.Of(owner.Arg(0)).Scale(t.K))
			step, trips := tripsOf(owner)
			if owner == loop {
				s.perTrip, s.trips = s.perTrip+t.K*step, trips
			} else {
				s.unknowns = append(s.unknowns, unknown{t.K * step, trips})
			}
		default:
			u := unknown{t.K, intervalOf(linear.Atom(t.V))}
			if product := intervalOf(linear.Atom(t.V).Scale(t.K)); math.IsInf(product.magnitude(), 0) {
				u = unknown{divisorOf(t.K, product), interval{math.Inf(-1), math.Inf(1)}}
			}
			s.unknowns = append(s.unknowns, u)
		}
	}
}

// tripsOf returns the step of a loop, and how many steps its index can be from the lower bound.
// A step that is not a constant counts as 1, which covers every value that the index can take.
func tripsOf(loop *ir.Op) (step int64, trips interval) {
	step, constant := loop.Arg(2).ConstantInt()
	if !constant || step <= 0 {
		step = 1
	}
	span := linear.Glance().Span(loop.Arg(0), loop.Arg(1))
	if span == math.MaxInt64 {
		return step, interval{0, math.Inf(1)}
	}
	return step, interval{0, float64(max(span-1, 0) / step)}.widened()
}

// apart reports whether s in one trip is proven to differ from t in any other.
func (s subscript) apart(t subscript) bool {
	gap := s.fixed.Sub(t.fixed)
	unknowns := append([]unknown{}, s.unknowns...)
	for _, u := range t.unknowns {
		unknowns = append(unknowns, unknown{-u.k, u.values})
	}
	if neverZero(gap, append(unknowns, unknown{s.perTrip, s.trips}, unknown{-t.perTrip, t.trips})) {
		return true
	}
	if s.perTrip != t.perTrip || s.perTrip == 0 {
		return false
	}
	// Different trips are at least stride apart, and at most reach. Small unknowns must not bridge
	// the stride. Large ones move by whole periods, which the rest must not add up to.
	stride := math.Abs(float64(s.perTrip))
	reach := stride * s.trips.hi
	small, all, period := intervalOf(gap), intervalOf(gap), int64(0)
	for _, u := range unknowns {
		if all = all.plus(u.k, u.values); math.Abs(float64(u.k)) > reach {
			period = linear.GCD(period, u.k)
		} else {
			small = small.plus(u.k, u.values)
		}
	}
	return all.magnitude() < stride || small.magnitude() < stride && reach+small.magnitude() < float64(period)
}

// neverZero tests a sum by its range, and by the common divisor of its factors.
func neverZero(fixed linear.Expr, unknowns []unknown) bool {
	sum := intervalOf(fixed)
	divisor := divisorOf(fixed.Step(), sum)
	for _, u := range unknowns {
		sum, divisor = sum.plus(u.k, u.values), linear.GCD(divisor, u.k)
	}
	return sum.lo > 0 || sum.hi < 0 || divisor != 0 && fixed.C%divisor != 0
}
