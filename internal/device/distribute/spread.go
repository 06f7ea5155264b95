package distribute

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/ir"
)

// slot is one coordinate of the workgroups or of the invocations.
type slot struct{ id, extent *ir.Value }

// take returns a builder for the trips, of so many, that fall to this value of the coordinate, and the number of the trip.
func (s slot) take(m launch.Math, count *ir.Value) (launch.Math, *ir.Value) {
	extent, constant := s.extent.ConstantInt()
	switch {
	case count == s.extent || constant && launch.Is(count, extent):
		return m, s.id
	case constant && most(count) <= extent:
		return launch.If(m.Builder, arith.Compare(m.Builder, arith.ULT, s.id, count)), s.id
	}
	return launch.For(m.Builder, s.id, count, s.extent)
}

// claim is what a loop asks of one slot: a place for each of count trips of some dimensions, of which the last changes fastest.
type claim struct {
	slot  int
	dims  []int
	trips []*ir.Value
	count *ir.Value
}

// laneSlot follows the slots of the three axes. It numbers the invocations of a warp.
const laneSlot = 3

// claims emits the numbers of trips of l.
func (l loop) claims(m launch.Math) (claims []claim) {
	trips := l.trips(m)
	if !l.linear {
		for d, axis := range l.axes {
			claims = append(claims, claim{axis, []int{d}, trips[d : d+1], trips[d]})
		}
		return claims
	}
	var c claim
	if l.level == lane {
		c.slot = laneSlot
	}
	for _, place := range slices.Backward(slices.Sorted(slices.Values(l.axes))) {
		d := slices.Index(l.axes, place)
		c.dims, c.trips = append(c.dims, d), append(c.trips, trips[d])
	}
	c.count = m.Mul(c.trips...)
	return []claim{c}
}

// nest is a loop, and the loops in it that take other slots. Each holds only arithmetic besides the next.
type nest []loop

// nestAt returns the nest that starts at op, and the loops further in that isInner accepts, which it cannot take.
func nestAt(op *ir.Op, isInner func(*ir.Op) bool) (n nest, rest []*ir.Op) {
	var axes []int
	for l := loopOf(op); ; l = loopOf(rest[0]) {
		n, axes = append(n, l), append(axes, l.axes...)
		if rest = outermost(l.Op, isInner); len(rest) != 1 || !onlyEffect(rest[0], l.Op) {
			return n, rest
		}
		inner := loopOf(rest[0])
		sameLevel := inner.level == l.level && !l.linear && !inner.linear &&
			!slices.ContainsFunc(inner.axes, func(axis int) bool { return slices.Contains(axes, axis) })
		if inner.fault != nil || !sameLevel && (l.level != warp || inner.level != lane) {
			return n, rest
		}
	}
}

// onlyEffect reports whether inner is directly in the body of outer, with nothing but arithmetic, views and checks beside it.
func onlyEffect(inner, outer *ir.Op) bool {
	for op := range outer.Body(0).Ops() {
		if op != inner && op.Effects() != ir.Pure && !op.Is(cf.Assert) {
			return false
		}
	}
	return inner.Parent() == outer
}

// spread replaces the nest by the trips that fall to one workgroup or invocation. claims has those of each loop.
// Where a slot is left over, only its coordinate 0 has work.
func (n nest) spread(slots []slot, claims [][]claim) {
	taken := make([]bool, len(slots))
	for i, l := range n {
		m := launch.Math{Builder: ir.Before(l.Op)}
		lo, _, step := Bounds(m.Builder, l.Op)
		for _, c := range claims[i] {
			var number *ir.Value
			m, number = slots[c.slot].take(m, c.count)
			taken[c.slot] = true
			for j, part := range m.Delinearize(number, c.trips) {
				d := c.dims[j]
				l.Body(0).Arg(d).ReplaceUses(m.Add(m.Mul(part, step[d]), lo[d]))
			}
		}
		for j, s := range slots {
			if i == len(n)-1 && !taken[j] {
				m, _ = s.take(m, m.Const(1))
			}
		}
		launch.MoveFrom(m.Builder, l.Body(0).First())
		l.Erase()
	}
}
