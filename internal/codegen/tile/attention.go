package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// attention runs a chain whose schedule has a block. A workgroup takes some queries through the keys, a block at a time:
//
//	scores = queries * keys             a product, after which each invocation has some rows and keys
//	the stages up to the weights        the invocations of a row agree on its maximum
//	table = weights                     in workgroup memory
//	results += table * values           a product, of which each invocation has the same rows, and some columns
type attention struct {
	*emitter
	*kernel.Attention
	schedule.Halves
	scores, values *product
	table          *panel
	exchange       *ir.Value
	// rowPlace is this invocation's among those that have its rows.
	rowPlace linear.Expr
}

func (e *emitter) attentionBlocks(b *ir.Builder) layout {
	a := &attention{emitter: e, Attention: e.k.Attention()}
	a.Halves = e.s.Halves(e.k, a.Attention, e.target)
	first, second, unpadded := &a.Halves.Scores, &a.Halves.Values, [2]int64{1, 1}
	a.scores, a.values = e.product(b, a.Attention.Scores, &first.Block, first.Panels, unpadded), e.product(b, a.Attention.Values, &second.Block, second.Panels, unpadded)
	batch, queries, weights := e.space(b, a.scores.Batch, 1), a.scores.panels[kernel.Rows], a.values.panels[kernel.Rows]
	a.table, weights.resident = &panel{Panel: a.Table, product: a.values, resident: true}, true
	counts := []linear.Expr{batch.size, linear.CeilDiv(b, queries.side.size, linear.Const(queries.Extent))}
	return layout{counts, func(b *ir.Builder, groups []linear.Expr) func(*ir.Builder) {
		a.scores.batchAt = batch.point(b, groups[0], 1)
		a.values.batchAt, queries.origin = a.scores.batchAt, groups[1].Scale(queries.Extent)
		for _, p := range []*panel{queries, a.scores.panels[kernel.Columns], a.values.panels[kernel.Columns], a.table} {
			p.allocate(b)
		}
		if weights.memory = a.table.memory; second.Block.Cooperative() {
			weights.allocate(b)
		}
		if a.Exchange > 0 {
			a.exchange = workgroupArray(b, ir.F32, a.Exchange)
		}
		return func(b *ir.Builder) { e.within(b, false, a.invocation) }
	}}
}

func (a *attention) invocation() {
	a.attention, a.rowPlace = a, linear.Mod(a.b(), a.lane, linear.Const(a.rowLanes()))
	axes := a.scores.batchAxes()
	axes[a.scores.Depth[0]] = axis{{}}
	axes[a.Columns] = a.held(&a.Halves.Values.Held, kernel.Columns, a.Columns, linear.Const(0))
	if a.Queries >= 0 {
		axes[a.Queries] = a.held(&a.Halves.Scores.Held, kernel.Rows, a.Queries, a.scores.panels[kernel.Rows].origin)
	}
	a.stages(axes, axes, nil)
	// All invocations of a row may read what one of them then stores.
	barrier(a.b())
}

// owns returns what holds in just one of the invocations that have an element of an output.
func (a *attention) owns(output *kernel.Access) (guards []*guard) {
	if !output.Uses(a.Columns) {
		guards = append(guards, a.less(a.rowPlace, linear.Const(1)))
	}
	if a.Queries < 0 {
		guards = append(guards, a.less(a.lane, linear.Const(a.rowLanes())))
	}
	return guards
}

// rowLanes returns how many invocations have each row.
func (a *attention) rowLanes() int64 { return a.s.Block.Workers[kernel.Columns] }

// held returns the values of a loop that this invocation has, of a block that starts at origin.
func (a *attention) held(block *schedule.Block, side, loop int, origin linear.Expr) axis {
	var values []linear.Expr
	for i := range block.Fragments[side] {
		values = append(values, consecutive(origin.Add(fragmentStart(a.b(), block, a.lane, side, i)), width)...)
	}
	return a.bounded(loop, values)
}

// slot returns the place of a point among the sums that an invocation holds.
func (a *attention) slot(block *schedule.Block, point []int, columns int) int {
	if a.Queries < 0 {
		return point[columns]
	}
	return point[a.Queries]*int(block.Fragments[kernel.Columns]*width) + point[columns]
}

func (a *attention) walk(p *onePass) walk {
	keys := a.scores.panels[kernel.Columns].Extent
	return walk{
		trips: linear.CeilDiv(a.b(), a.k.Loops[a.Keys].Size, linear.Const(keys)),
		run: func(from, count linear.Expr, state []*ir.Value) []*ir.Value {
			return a.loop(linear.Const(0), count, true, state, func(trip linear.Expr, state []*ir.Value) []*ir.Value {
				return a.trip(p, from.Add(trip).Scale(keys), state)
			})
		},
		rest: func(state []*ir.Value) []*ir.Value { return state },
	}
}

// trip takes the block of keys that starts at first into the state.
func (a *attention) trip(p *onePass, first linear.Expr, old []*ir.Value) []*ir.Value {
	state := slices.Clone(old)
	axes := with(p.axes, a.Keys, a.held(&a.Halves.Scores.Held, kernel.Columns, a.Keys, first))
	for _, stage := range a.k.Stages {
		switch axes := a.without(stage, axes); {
		case stage == a.scores.Stage:
			a.addScores(with(axes, a.scores.Depth[0], axis{{}}), first)
		case stage == a.values.Stage:
			a.storeWeights(p, with(axes, a.Columns, axis{{}}))
			a.addValues(p, first, state)
		case stage.Reduces:
			copy(p.of(stage, state), a.block(stage, axes, p.of(stage, state)))
		case stage.Inner:
			a.block(stage, axes, nil)
		}
		if slices.Contains(stage.Operands, p.Peak) {
			p.sharePeaks(state, a.acrossRow)
			bases := p.bases(state)
			p.rescale(state, p.raise(p.bases(old), bases), anySum)
			p.show(func(row int) *ir.Value { return bases[row] })
		}
	}
	p.show(func(row int) *ir.Value { return p.starts[row] })
	return state
}

// multiply adds the products of a course to the sums that this invocation holds.
func (a *attention) multiply(p *product, held *schedule.Block, c course, sums []*ir.Value, scale *ir.Value) []*ir.Value {
	b := a.b()
	if !p.block.Cooperative() {
		return p.sum(b, registers{p}, sums, c)
	}
	m := matrices{product: p}
	products := m.handOver(b, p.sum(b, m, m.zeros(b), c), a.table, held, a.scores.panels[kernel.Columns].Extent)
	for i, v := range products {
		if scale != nil {
			v = arith.Binary(b, arith.MulF, v, scale)
		}
		products[i] = arith.Binary(b, arith.AddF, sums[i], v)
	}
	return products
}

func (a *attention) zeros(held *schedule.Block) []*ir.Value {
	return slices.Repeat([]*ir.Value{arith.Zero(a.b(), ir.F32)}, int(held.Fragments[0]*held.Fragments[1]*width*width))
}

func (a *attention) addScores(axes []axis, first linear.Expr) {
	held := &a.Halves.Scores.Held
	a.scores.panels[kernel.Columns].origin = first
	t, loops, sums := a.emitter.table(a.scores.Output(), axes), append(a.k.Outer(), a.Keys), a.zeros(held)
	each(axes, loops, func(point []int) { sums[a.slot(held, point, a.Keys)] = t.read(point) })
	sums = a.multiply(a.scores, held, a.scores.wholeDepth(a.b()), sums, nil)
	each(axes, loops, func(point []int) { a.write(t, point, sums[a.slot(held, point, a.Keys)]) })
}

// storeWeights fills the rows' panel of the second product. Past an edge it has zeros.
func (a *attention) storeWeights(p *onePass, axes []axis) {
	b, stage, held, panel, weight := a.b(), a.values.Stage, &a.Halves.Scores.Held, a.values.panels[kernel.Rows], a.Weight
	if a.values.block.Cooperative() {
		weight = a.NarrowWeight()
	}
	var feeds []*feed
	var given []*ir.Value
	for _, o := range a.bodies[stage].operands {
		if !o.Uses(a.Columns) {
			feeds, given = append(feeds, a.feed(stage, o, axes)), append(given, o.Value)
		}
	}
	body := p.Excerpt(stage, given, []*ir.Value{weight})
	defer body.Op.Erase()
	zero, loops := arith.Zero(b, panel.Elem), append(a.k.Outer(), a.Keys)
	weights := slices.Repeat([]*ir.Value{zero}, len(a.zeros(held)))
	each(axes, loops, func(point []int) {
		v := body.Inline(b, a.takeAll(feeds, body.Body(), point), func(loop int) *ir.Value { return indices(stage, axes, point)[loop].Emit(b) })[0]
		if p.Sums[a.values.Output()].Large && !a.values.block.Cooperative() {
			v = arith.Binary(b, arith.MulF, v, a.shrink)
		}
		weights[a.slot(held, point, a.Keys)] = chooseAll(b, condition(b, guardsAt(axes, loops, point)), []*ir.Value{v}, []*ir.Value{zero})[0]
	})
	panel.eachRun(b, held, 0, held.Fragments[kernel.Columns], func(index linear.Expr, slots []int64) {
		var run []*ir.Value
		for _, slot := range slots {
			run = append(run, weights[slot])
		}
		storeShared(b, run, panel.memory, index)
	})
}

func (a *attention) addValues(p *onePass, first linear.Expr, state []*ir.Value) {
	held, depth, keys := &a.Halves.Values.Held, a.values.block.Depth, a.scores.panels[kernel.Columns].Extent
	start := slice{first: first, ragged: !a.k.Loops[a.Keys].Size.MultipleOf(keys)}
	c := course{linear.Const(keys / depth), start, func(_ *ir.Builder, turn linear.Expr) slice {
		return slice{first: first.Add(turn.Plus(1).Scale(depth)), ragged: start.ragged}
	}}
	var scale *ir.Value
	if p.Sums[a.values.Output()].Large {
		scale = a.shrink
	}
	sums := a.zeros(held)
	for i, s := range p.slots {
		if s.stage == a.values.Stage {
			sums[a.slot(held, s.point, a.Columns)] = state[i]
		}
	}
	sums = a.multiply(a.values, held, c, sums, scale)
	for i, s := range p.slots {
		if s.stage == a.values.Stage {
			state[i] = sums[a.slot(held, s.point, a.Columns)]
		}
	}
}

// eachRun visits this invocation's elements in some columns of fragments, of a resident panel that starts with the first of those.
// It gives the place of four that lie together, and their places among the invocation's sums.
func (p *panel) eachRun(b *ir.Builder, held *schedule.Block, from, to int64, visit func(index linear.Expr, slots []int64)) {
	pitch := held.Fragments[kernel.Columns] * width
	for i := range held.Fragments[kernel.Rows] {
		for j := from; j < to; j++ {
			row, column := fragmentStart(b, held, p.lane, kernel.Rows, i), fragmentStart(b, held, p.lane, kernel.Columns, j-from)
			corner := p.index(b, linear.Const(0), row, column)
			along, across := pitch, int64(1)
			if p.LiesDeep {
				along, across = across, along
			}
			for line := range int64(width) {
				slot := i*width*pitch + j*width + line*across
				visit(corner.Plus(line*p.Pitch), []int64{slot, slot + along, slot + 2*along, slot + 3*along})
			}
		}
	}
}
