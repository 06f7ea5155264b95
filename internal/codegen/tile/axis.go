package tile

import (
	"encoding/binary"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// coord is one value of a loop in a tile.
type coord struct {
	at linear.Expr
	// guard holds if the value is inside the loop's range. It is nil if that is always so.
	guard *guard
	// inside, if it is set, is the value itself where the guard holds, and the loop's last elsewhere.
	inside *ir.Value
}

// axis lists the values of one loop in a tile.
type axis []coord

// guard is the condition 0 <= base < limit. Equal guards are one object, so that stores can be grouped by them.
type guard struct {
	id          int
	base, limit linear.Expr
}

func (e *emitter) less(base, limit linear.Expr) *guard {
	key := string(binary.AppendVarint(e.appendTerms(e.appendTerms(nil, base), limit), limit.C-base.C))
	if e.guards[key] == nil {
		e.guards[key] = &guard{len(e.guards), base, limit}
	}
	return e.guards[key]
}

// appendTerms appends bytes that identify the terms of x, whatever their order.
func (e *emitter) appendTerms(key []byte, x linear.Expr) []byte {
	terms := make([][2]int64, len(x.Terms))
	for i, t := range x.Terms {
		if e.ids[t.V] == 0 {
			e.ids[t.V] = len(e.ids) + 1
		}
		terms[i] = [2]int64{int64(e.ids[t.V]), t.K}
	}
	slices.SortFunc(terms, func(s, t [2]int64) int { return int(s[0] - t[0]) })
	for _, t := range terms {
		key = binary.AppendVarint(binary.AppendVarint(key, t[0]), t[1])
	}
	return append(key, 0)
}

// condition emits the conjunction of guards.
func condition(b *ir.Builder, guards []*guard) (cond *ir.Value) {
	for _, g := range guards {
		c := arith.Compare(b, arith.ULT, g.base.Emit(b), g.limit.Emit(b))
		if cond != nil {
			c = arith.Binary(b, arith.AndI, cond, c)
		}
		cond = c
	}
	return cond
}

// bounded returns the axis of those values that can be inside a loop, each with the guard that it needs.
func (e *emitter) bounded(loop int, values []linear.Expr) (a axis) {
	if e.s.Slack(loop) > 0 {
		return e.shifted(loop, values)
	}
	size := e.k.Loops[loop].Size
	for _, at := range values {
		switch gap := size.Sub(at).Bounds(); {
		case gap.Lo > 0:
			a = append(a, coord{at: at})
		case gap.Hi <= 0:
		case size.IsConst() && (at.C <= 0 || at.Plus(-at.C).Bounds().NonNegative()):
			// 8x + 5 < 301 and 8x + 6 < 301 both say x < 37. A guard would fail for a negative x.
			step, b := at.Step(), e.b()
			base := linear.FloorDiv(b, at.Plus(-at.C), linear.Const(step))
			a = append(a, coord{at: at, guard: e.less(base, linear.CeilDiv(b, size.Plus(-at.C), linear.Const(step)))})
		default:
			// 8x + 5 < 4n says 8x + 4 < 4n, as it does for the rest of that vector.
			_, rest := at.Split(linear.GCD(at.Step(), size.Factor()))
			a = append(a, coord{at: at, guard: e.less(at.Sub(rest), size)})
		}
	}
	return a
}

// exact returns the axis of values that are known to be inside their loop.
func exact(values []linear.Expr) (a axis) {
	for _, at := range values {
		a = append(a, coord{at: at})
	}
	return a
}

// consecutive returns n values from origin on.
func consecutive(origin linear.Expr, n int64) (values []linear.Expr) {
	for i := range n {
		values = append(values, origin.Plus(i))
	}
	return values
}

// interleaved returns this lane's n values of a block that the lanes take in turns, a run at a time.
func (e *emitter) interleaved(origin linear.Expr, n int64) (values []linear.Expr) {
	run := min(e.s.Run, n)
	for i := int64(0); i < n; i += run {
		values = append(values, consecutive(origin.Add(e.lane.Scale(run)).Plus(i*e.s.Lanes), run)...)
	}
	return values
}

// rotated returns n values from origin on, cut into one part for each lane. Part p is the one that lane (lane xor p) has
// as its part 0, so that a shuffle with a constant mask fetches what another lane has loaded.
func (e *emitter) rotated(origin linear.Expr, n int64) (values []linear.Expr) {
	size := n / e.s.Lanes
	b := e.scopes[0].b
	for part := range e.s.Lanes {
		owner := e.lane
		if part > 0 {
			owner = linear.Atom(arith.Binary(b, arith.XOrI, e.lane.Emit(b), arith.Idx(b, part)))
		}
		values = append(values, consecutive(origin.Add(owner.Scale(size)), size)...)
	}
	return values
}

// outerAxis returns the values of an outer loop in the tile at origin.
func (e *emitter) outerAxis(loop int, origin linear.Expr) axis {
	n := e.s.Tile[loop]
	values := consecutive(origin, n)
	if loop == e.s.Share && !e.s.Rows(e.k) {
		values = e.rotated(origin, n)
	}
	if e.s.TakesTurns(e.k, loop) {
		values = e.interleaved(origin.Sub(e.lane.Scale(n)), n)
	}
	switch {
	case e.s.Clamps(e.k, loop):
		last := e.k.Loops[loop].Size.Plus(-1)
		for i, at := range values {
			if at.Equal(origin) {
				continue
			}
			b := e.home(at).b
			// Points with equal expressions would accumulate onto each other, and one without the origin would be stored after the steps.
			if values[i] = linear.Min(b, at, last); values[i].Equal(last) {
				values[i] = linear.Atom(arith.Binary(b, arith.MinSI, at.Emit(b), last.Emit(b)))
			}
		}
		return exact(values)
	case loop == e.s.Share:
		return e.boundedWhole(loop, values)
	case e.s.Abreast && slices.Contains(e.s.Across, loop):
		return e.withInsides(loop, e.bounded(loop, values))
	}
	return e.bounded(loop, values)
}

// withInsides lets the lanes past the end of a loop read its last row again. Clamping each address instead would hide which are neighbours.
func (e *emitter) withInsides(loop int, a axis) axis {
	for i, c := range a {
		if c.guard != nil {
			b := e.home(c.at).b
			a[i].inside = arith.Binary(b, arith.MinUI, c.at.Emit(b), e.k.Loops[loop].Size.Plus(-1).Emit(b))
		}
	}
	return a
}

// boundedWhole is bounded for an axis that the lanes divide among them, and that must keep its length.
func (e *emitter) boundedWhole(loop int, values []linear.Expr) (a axis) {
	for _, at := range values {
		c := coord{at: at, guard: e.less(linear.Const(0), linear.Const(0))}
		if inside := e.bounded(loop, []linear.Expr{at}); len(inside) > 0 {
			c = inside[0]
		}
		a = append(a, c)
	}
	return a
}

// each calls visit with every point of the given loops, the last loop fastest. point has an entry for every loop of the kernel.
func each(axes []axis, order []int, visit func(point []int)) {
	if slices.ContainsFunc(order, func(loop int) bool { return len(axes[loop]) == 0 }) {
		return
	}
	point := make([]int, len(axes))
	for {
		visit(point)
		i := len(order) - 1
		for ; i >= 0; i-- {
			loop := order[i]
			if point[loop]++; point[loop] < len(axes[loop]) {
				break
			}
			point[loop] = 0
		}
		if i < 0 {
			return
		}
	}
}

// position numbers the points of some loops in the order that each visits them.
func position(axes []axis, loops, point []int) (n int) {
	for _, loop := range loops {
		n = n*len(axes[loop]) + point[loop]
	}
	return n
}

func guardsAt(axes []axis, loops, point []int) (guards []*guard) {
	for _, loop := range loops {
		if g := axes[loop][point[loop]].guard; g != nil {
			guards = append(guards, g)
		}
	}
	return guards
}
