package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// tile runs all stages over the tile at origins.
func (e *emitter) tile(origins []linear.Expr) {
	if e.s.Align {
		e.shift = e.misalignment(origins)
	}
	axes := make([]axis, len(e.k.Loops))
	for _, loop := range e.k.Outer() {
		axes[loop] = e.outerAxis(loop, origins[loop])
	}
	// own is the part of the tile whose results this lane finishes.
	own := slices.Clone(axes)
	if loop := e.s.Share; loop >= 0 && e.s.Rows(e.k) {
		n := e.s.Tile[loop] / e.s.Lanes
		own[loop] = e.boundedWhole(loop, consecutive(origins[loop].Add(e.lane.Scale(n)), n))
	}
	e.stages(axes, own, e.reduction)
	if e.updatesCommonValue() {
		barrier(e.b())
	}
}

// stages runs each stage over the tile axes, of which this lane finishes the part own.
func (e *emitter) stages(axes, own []axis, reduce func(stage *kernel.Stage, axes, own []axis)) {
	done := 0
	if e.online = e.s.Online(e.k); e.online != nil {
		e.inOnePass(axes, own)
		done, e.online = len(e.k.UpToTotals()), nil
	}
	for i, stage := range e.k.Stages {
		axes, own := e.without(stage, axes), e.without(stage, own)
		switch {
		case i < done && !e.k.Recomputable(i):
		case stage.Reduces:
			reduce(stage, axes, own)
		case !stage.Inner:
			e.block(stage, own, nil)
		case !e.s.InRegisters(e.k) && e.k.Recomputable(i):
			e.recomputed = append(e.recomputed, stage)
		default:
			e.innerLoops(axes, e.k.Inner(), nil, e.trip(stage))
		}
	}
}

// without returns the axes with one point in place of each loop that a stage skips.
func (e *emitter) without(stage *kernel.Stage, axes []axis) []axis {
	axes = slices.Clone(axes)
	for loop := range axes {
		if e.k.Skips(stage, loop) {
			axes[loop] = axis{{}}
		}
	}
	return axes
}

// trip returns what runs a stage over the points of one trip of the inner loops.
func (e *emitter) trip(stage *kernel.Stage) func([]axis, []*ir.Value) []*ir.Value {
	return func(axes []axis, acc []*ir.Value) []*ir.Value {
		for _, earlier := range e.recomputed {
			e.block(earlier, axes, nil)
		}
		return e.block(stage, axes, acc)
	}
}

// order returns the loops of a stage, from the slowest to the fastest, for unrolling.
func (e *emitter) order(stage *kernel.Stage) []int {
	loops := e.k.Outer()
	if e.online != nil && stage.Inner && e.k.IsChain() {
		// Each element of a key or a value then meets all queries at once, in sums that do not wait for each other.
		local := slices.DeleteFunc(slices.Clone(loops), func(loop int) bool { return !e.k.Loops[loop].Local })
		return slices.Concat(local, e.k.Inner(), slices.DeleteFunc(loops, func(loop int) bool { return e.k.Loops[loop].Local }))
	}
	if e.s.Abreast && stage.Reduces && len(e.s.Across) > 0 && !e.bodies[stage].termwise {
		// Each point of the inner loops meets all sums in turn.
		passing, kept := e.s.Sides(e.k, stage)
		return slices.Concat(e.k.Inner(), passing, kept)
	}
	if i := slices.Index(loops, e.s.Share); i >= 0 && !e.s.Rows(e.k) {
		// What a shuffle has fetched is then used up before the next.
		loops = slices.Insert(slices.Delete(loops, i, i+1), 0, e.s.Share)
	}
	if !stage.Inner {
		return loops
	}
	at := len(loops)
	if e.s.Interleave && stage.Reduces && at > 0 {
		at--
	}
	return slices.Insert(loops, at, e.k.Inner()...)
}

// block emits a stage at every point of axes. A reduction updates acc, which has its outputs for each outer point.
func (e *emitter) block(stage *kernel.Stage, axes []axis, acc []*ir.Value) []*ir.Value {
	body, outer, inner := e.bodies[stage], e.k.Outer(), e.k.Inner()
	var feeds []*feed
	for _, o := range body.operands {
		feeds = append(feeds, e.feed(stage, o, axes))
	}
	outputs := e.trails(stage, axes)
	if !stage.Reduces {
		outputs = e.outputs(stage, axes)
	}
	acc = slices.Clone(acc)
	order, harmless := e.order(stage), stage.Harmless()
	terms, innerPoints := make([][]term, len(acc)), 1
	for _, loop := range inner {
		innerPoints *= len(axes[loop])
	}
	// Products are added up a few at a time, so that they need not be spilled.
	batch := innerPoints
	if stage.Kind >= linalg.KindContraction {
		batch = 16
	}
	e.b().Loc = stage.Op.Loc
	each(axes, order, func(point []int) {
		operands := e.takeAll(feeds, body.Body(), point)
		slot := position(axes, outer, point) * len(stage.Outputs)
		var sums []*ir.Value
		if stage.Reduces && !body.termwise {
			sums = acc[slot:][:len(stage.Outputs)]
		}
		var guards []*guard
		if !harmless {
			guards = guardsAt(axes, order, point)
		}
		results := zeroUnless(e.b(), guards, body.Body(), func(b *ir.Builder) []*ir.Value {
			return e.evaluate(b, stage, operands, sums, indices(stage, axes, point))
		})
		for i, t := range outputs {
			if t != nil {
				e.write(t, point, results[i])
			}
		}
		if !stage.Reduces {
			return
		}
		inside := condition(e.b(), guardsAt(axes, inner, point))
		if !body.termwise {
			copy(sums, chooseAll(e.b(), inside, results, sums))
			return
		}
		terms[slot] = append(terms[slot], term{results, inside})
		if len(terms[slot]) == batch || position(axes, inner, point) == innerPoints-1 {
			copy(acc[slot:], e.accumulate(stage.Combiner, acc[slot:][:len(stage.Outputs)], terms[slot]))
			terms[slot] = nil
		}
	})
	return acc
}

// zeroUnless emits a body under some guards. Where they fail, its results are zero.
func zeroUnless(b *ir.Builder, guards []*guard, body *ir.Block, emit func(*ir.Builder) []*ir.Value) []*ir.Value {
	if len(guards) == 0 {
		return emit(b)
	}
	return scf.NewIf(b, condition(b, guards), emit, func(b *ir.Builder) (zeros []*ir.Value) {
		for _, v := range body.Last().Args() {
			zeros = append(zeros, arith.Zero(b, v.Type()))
		}
		return zeros
	}).Results()
}

// chooseAll returns xs where cond holds or is nil, and ys elsewhere.
func chooseAll(b *ir.Builder, cond *ir.Value, xs, ys []*ir.Value) []*ir.Value {
	if cond == nil {
		return xs
	}
	chosen := make([]*ir.Value, len(xs))
	for i := range xs {
		chosen[i] = arith.Choose(b, cond, xs[i], ys[i])
	}
	return chosen
}
