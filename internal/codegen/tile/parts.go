package tile

import (
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// split is one of the two launches of a schedule with Parts. The first has a workgroup for each part of each tile, and
// stores the state of each lane. The second merges those, takes what is left of the row, and finishes.
type split struct {
	first bool
	// states is the buffer between them, and size the elements in it for each lane and part.
	states *ir.Value
	size   int64
	// part and group number the workgroup.
	part, group linear.Expr
}

// inParts emits both launches, and for a dynamic row also the single launch that a short one takes.
func (e *emitter) inParts(b *ir.Builder) {
	emit := func(b *ir.Builder, s *split) {
		e.split = s
		e.launch(b)
	}
	both := func(b *ir.Builder) []*ir.Value {
		size := (e.s.State(e.k) + period - 1) / period * period
		count := linear.Product(b, e.layout(b).counts).Scale(e.s.Parts * e.s.Lanes * size)
		states := allocate(b, ir.F32, count)
		emit(b, &split{first: true, states: states, size: size})
		emit(b, &split{states: states, size: size})
		return nil
	}
	length := e.k.Loops[e.k.Inner()[0]].Size
	if length.IsConst() {
		both(b)
		return
	}
	long := arith.Compare(b, arith.SGE, length.Emit(b), arith.Idx(b, schedule.LongRow(e.target)))
	scf.NewIf(b, long, both, func(b *ir.Builder) []*ir.Value {
		emit(b, nil)
		return nil
	})
}

// layout adds the parts to the grid of the first launch.
func (s *split) layout(e *emitter, l layout) layout {
	counts := l.counts
	if s.first {
		counts = append([]linear.Expr{linear.Const(e.s.Parts)}, counts...)
	}
	return layout{counts, func(b *ir.Builder, groups []linear.Expr) func(*ir.Builder) {
		if s.first {
			s.part, groups = groups[0], groups[1:]
		}
		for i, group := range groups {
			s.group = linear.Mul(b, s.group, l.counts[i]).Add(group)
		}
		return l.workgroup(b, groups)
	}}
}

// walk is a way along a row: so many trips, which run takes some of, and then the rest.
type walk struct {
	trips linear.Expr
	run   func(from, count linear.Expr, state []*ir.Value) []*ir.Value
	rest  func(state []*ir.Value) []*ir.Value
}

func (p *onePass) walk() walk {
	if p.attention != nil {
		return p.attention.walk(p)
	}
	loop := p.k.Inner()[0]
	trips, over := p.wholeTrips(loop), func(a axis, state []*ir.Value) []*ir.Value { return p.trip(with(p.axes, loop, a), state) }
	return walk{
		trips: trips,
		run: func(from, count linear.Expr, state []*ir.Value) []*ir.Value {
			return p.trips(loop, from.Scale(p.s.Tile[loop]*p.lanesAlong(loop)), count, state, over)
		},
		rest: func(state []*ir.Value) []*ir.Value { return p.lastTrips(loop, trips, state, over) },
	}
}

// sweep takes the state through the launch's share of the row. It returns nil if that is all there is to do.
func (p *onePass) sweep(state []*ir.Value) []*ir.Value {
	if p.s.Align {
		return p.innerLoops(p.axes, p.k.Inner(), state, p.trip)
	}
	b, s, w := p.b(), p.split, p.walk()
	if s == nil {
		return w.rest(w.run(linear.Const(0), w.trips, state))
	}
	if !s.first {
		return w.rest(p.loop(linear.Const(0), linear.Const(p.s.Parts), true, state, func(part linear.Expr, state []*ir.Value) []*ir.Value {
			return p.merge(state, p.restore(part, state))
		}))
	}
	each := linear.CeilDiv(b, w.trips, linear.Const(p.s.Parts))
	from := linear.Mul(b, s.part, each)
	state = w.run(from, linear.Min(b, each, w.trips.Sub(from)), state)
	// The second launch runs the early stages again.
	for _, stream := range p.streams {
		clear(stream.written)
	}
	p.save(s.part, state)
	return nil
}

// save stores the state of a part. A point past an edge has zeros, in place of what it made of stray loads.
func (p *onePass) save(part linear.Expr, state []*ir.Value) {
	stream, b := p.stateOf(part), p.b()
	for i, s := range p.slots {
		v := toWord(b, state[i])
		if inside := condition(b, guardsAt(p.without(s.stage, p.axes), p.k.Outer(), s.point)); inside != nil {
			v = arith.Choose(b, inside, v, arith.Zero(b, ir.F32))
		}
		stream.written[int64(i)] = pending{value: v}
	}
	for i := int64(len(state)); i < p.split.size; i++ {
		stream.written[i] = stream.written[0]
	}
}

// stateOf returns the stream of this lane's state in a part.
func (p *onePass) stateOf(part linear.Expr) *stream {
	s := p.split
	return p.stream(s.states, s.group.Scale(p.s.Parts).Add(part).Scale(p.s.Lanes).Add(p.lane).Scale(s.size))
}

// restore loads the state of a part, which has the types of like.
func (p *onePass) restore(part linear.Expr, like []*ir.Value) (state []*ir.Value) {
	stream, b, transfer := p.stateOf(part), p.b(), &schedule.Transfer{Way: schedule.Vectors, Width: width}
	if schedule.FitsTexels(p.split.states.Type(), p.target) && p.plan.TexelViews < launch.TexelViews(p.target) {
		transfer.Way = schedule.Texels
	}
	for i := range p.split.size {
		stream.needed[i] = true
	}
	for i, old := range like {
		state = append(state, fromWord(b, stream.read(int64(i), transfer), old.Type()))
	}
	return state
}
