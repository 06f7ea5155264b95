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

// trips emits some of the whole trips of an inner loop.
func (e *emitter) trips(loop int, first, count linear.Expr, acc []*ir.Value, over visit) []*ir.Value {
	if count.Is(0) {
		return acc
	}
	tile := e.s.Tile[loop]
	return e.loop(linear.Const(0), count, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
		return over(exact(e.innerValues(loop, first.Add(trip).Scale(tile*e.lanesAlong(loop)), tile)), acc)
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

// alignedTrips covers a row that Align has moved back.
func (e *emitter) alignedTrips(loop int, acc []*ir.Value, over visit) []*ir.Value {
	tile, lanes := e.s.Tile[loop], e.lanesAlong(loop)
	trips := e.blocks(e.b(), loop, tile*lanes)
	return e.loop(linear.Const(0), trips, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
		return over(e.shifted(loop, e.innerValues(loop, trip.Scale(tile*lanes), tile)), acc)
	})
}
