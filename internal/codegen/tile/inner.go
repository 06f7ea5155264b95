package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"
)

// visit takes some points of an inner loop into the accumulators.
type visit func(a axis, acc []*ir.Value) []*ir.Value

// with returns axes with another one for a loop.
func with(axes []axis, loop int, a axis) []axis {
	axes = slices.Clone(axes)
	axes[loop] = a
	return axes
}

// innerLoops calls trip for the tiles of the given inner loops, and returns the accumulators.
func (e *emitter) innerLoops(axes []axis, loops []int, acc []*ir.Value, trip func([]axis, []*ir.Value) []*ir.Value) []*ir.Value {
	if len(loops) == 0 {
		return trip(axes, acc)
	}
	loop := loops[0]
	over := func(a axis, acc []*ir.Value) []*ir.Value {
		return e.innerLoops(with(axes, loop, a), loops[1:], acc, trip)
	}
	if e.s.Align {
		return e.alignedTrips(loop, acc, over)
	}
	whole := e.wholeTrips(loop)
	return e.lastTrips(loop, whole, e.trips(loop, linear.Const(0), whole, acc, over), over)
}

// lanesAlong returns how many lanes take turns along an inner loop.
func (e *emitter) lanesAlong(loop int) int64 {
	if slices.Contains(e.s.Across, loop) {
		return e.s.Lanes
	}
	return 1
}

// innerValues returns this lane's n values of the trip that starts at origin.
func (e *emitter) innerValues(loop int, origin linear.Expr, n int64) []linear.Expr {
	switch {
	case slices.Contains(e.s.Across, loop):
		return e.interleaved(origin, n)
	case loop == e.s.Share && n >= e.s.Lanes:
		return e.rotated(origin, n)
	}
	return consecutive(origin, n)
}

func (e *emitter) wholeTrips(loop int) linear.Expr {
	return linear.FloorDiv(e.b(), e.k.Loops[loop].Size, linear.Const(e.s.Tile[loop]*e.lanesAlong(loop)))
}

// trips emits whole trips of an inner loop, from the point start on.
func (e *emitter) trips(loop int, start, count linear.Expr, acc []*ir.Value, over visit) []*ir.Value {
	if count.Is(0) {
		return acc
	}
	tile := e.s.Tile[loop]
	return e.loop(linear.Const(0), count, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
		return over(exact(e.innerValues(loop, start.Add(trip.Scale(tile*e.lanesAlong(loop))), tile)), acc)
	})
}

// lastTrips takes what the whole trips leave.
func (e *emitter) lastTrips(loop int, whole linear.Expr, acc []*ir.Value, over visit) []*ir.Value {
	size, tile, lanes := e.k.Loops[loop].Size, e.s.Tile[loop], e.lanesAlong(loop)
	done, least := whole.Scale(tile*lanes), e.s.LastTile(e.k, loop)
	switch rest := size.Sub(done); {
	case rest.Is(0) || tile*lanes == 1:
		return acc
	case rest.IsConst() && e.online == nil:
		return over(e.bounded(loop, e.innerValues(loop, done, tile)), acc)
	}
	trips := linear.CeilDiv(e.b(), linear.Mod(e.b(), size, linear.Const(tile*lanes)), linear.Const(least*lanes))
	return e.loop(linear.Const(0), trips, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
		at := e.innerValues(loop, done.Add(trip.Scale(least*lanes)), least)
		if lanes == 1 {
			return over(exact(at), acc)
		}
		return over(e.bounded(loop, at), acc)
	})
}

// alignedTrips covers a row that Align has moved back. Unless one trip does that, only short trips at its two ends have guards.
func (e *emitter) alignedTrips(loop int, acc []*ir.Value, over visit) []*ir.Value {
	b, tile, lanes := e.b(), e.s.Tile[loop], e.lanesAlong(loop)
	if e.s.InRegisters(e.k) {
		return over(e.shifted(loop, e.innerValues(loop, linear.Const(0), tile)), acc)
	}
	least := e.s.LastTile(e.k, loop)
	end, size := least*lanes, e.k.Loops[loop].Size
	whole := linear.FloorDiv(b, size.Sub(linear.Min(b, size, linear.Const(end))), linear.Const(tile*lanes))
	acc = e.trips(loop, linear.Const(end).Sub(e.shift), whole, acc, over)
	skipped := whole.Scale(tile / least)
	return e.loop(linear.Const(0), e.blocks(b, loop, end).Sub(skipped), true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
		trip = trip.Add(linear.Mul(e.b(), linear.Min(e.b(), trip, linear.Const(1)), skipped))
		return over(e.shifted(loop, e.innerValues(loop, trip.Scale(end), least)), acc)
	})
}
