package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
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
	for i, stage := range e.k.Stages {
		e.termwise[stage] = e.yieldTerms(stage)
		contract(stage.Body())
		axes, own := e.without(stage, axes), e.without(stage, own)
		switch {
		case stage.Reduces:
			e.reduction(stage, axes, own)
		case !stage.Inner:
			e.block(stage, own, nil)
		case !e.s.InRegisters(e.k) && e.k.Recomputable(i):
			e.recomputed = append(e.recomputed, stage)
		default:
			e.innerLoops(stage, axes, e.k.Inner(), nil)
		}
	}
	if e.updatesCommonValue() {
		barrier(e.b())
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

// contract turns each sum of a product into one multiply-add.
func contract(body *ir.Block) {
	for op := range body.Ops() {
		if !op.Is(arith.AddF) || op.Result(0).Type() != ir.F32 {
			continue
		}
		for i, v := range op.Args() {
			if product := v.DefinedBy(arith.MulF); product != nil && v.OnlyUse() != nil && product.Block() == body {
				op.ReplaceWith(multiplyAdd(ir.Before(op), product.Arg(0), product.Arg(1), op.Arg(1-i)))
				product.Erase()
				break
			}
		}
	}
}

// innerLoops runs a stage over the given inner loops, and returns the accumulators.
func (e *emitter) innerLoops(stage *kernel.Stage, axes []axis, loops []int, acc []*ir.Value) []*ir.Value {
	if len(loops) == 0 {
		for _, earlier := range e.recomputed {
			e.block(earlier, axes, nil)
		}
		return e.block(stage, axes, acc)
	}
	loop := loops[0]
	size, tile := e.k.Loops[loop].Size, e.s.Tile[loop]
	values, lanes, least := consecutive, int64(1), linear.GCD(size.Factor(), tile)
	if slices.Contains(e.s.Across, loop) {
		values, lanes, least = e.interleaved, e.s.Lanes, min(e.s.Run, tile)
	}
	over := func(a axis, acc []*ir.Value) []*ir.Value {
		axes := slices.Clone(axes)
		axes[loop] = a
		return e.innerLoops(stage, axes, loops[1:], acc)
	}
	if e.s.Align {
		trips := e.blocks(e.b(), loop, tile*lanes)
		return e.loop(linear.Const(0), trips, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
			return over(e.shifted(loop, values(trip.Scale(tile*lanes), tile)), acc)
		})
	}
	trips := linear.FloorDiv(e.b(), size, linear.Const(tile*lanes))
	if !trips.Is(0) {
		acc = e.loop(linear.Const(0), trips, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
			return over(exact(values(trip.Scale(tile*lanes), tile)), acc)
		})
	}
	done := trips.Scale(tile * lanes)
	switch rest := size.Sub(done); {
	case rest.Is(0) || tile*lanes == 1:
		return acc
	case rest.IsConst():
		return over(e.bounded(loop, values(done, tile)), acc)
	}
	trips = linear.CeilDiv(e.b(), linear.Mod(e.b(), size, linear.Const(tile*lanes)), linear.Const(least*lanes))
	return e.loop(linear.Const(0), trips, true, acc, func(trip linear.Expr, acc []*ir.Value) []*ir.Value {
		at := values(done.Add(trip.Scale(least*lanes)), least)
		if lanes == 1 {
			return over(exact(at), acc)
		}
		return over(e.bounded(loop, at), acc)
	})
}

// order returns the loops of a stage, from the slowest to the fastest, for unrolling.
func (e *emitter) order(stage *kernel.Stage) []int {
	loops := e.k.Outer()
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
	acc = slices.Clone(acc)
	inputs, outputs, outer, inner := len(stage.Inputs), len(stage.Outputs), e.k.Outer(), e.k.Inner()
	tables := make([]*table, len(stage.Operands)+len(stage.Loads))
	for i, a := range slices.Concat(stage.Operands, stage.Loads) {
		if a != nil && (!a.Write || !stage.Reduces) {
			tables[i] = e.table(a, axes)
		}
	}
	order, harmless := e.order(stage), stage.Harmless()
	terms, innerPoints := make([][]*ir.Value, len(acc)), 1
	for _, loop := range inner {
		innerPoints *= len(axes[loop])
	}
	e.b().Loc = stage.Op.Loc
	each(axes, order, func(point []int) {
		args := make([]*ir.Value, len(tables))
		for i, t := range tables {
			if t != nil && t.access.Read {
				args[i] = e.read(t, point)
			}
		}
		slot := position(axes, outer, point) * outputs
		if stage.Reduces {
			copy(args[inputs:inputs+outputs], acc[slot:])
		}
		evaluate := func(b *ir.Builder) []*ir.Value { return e.evaluate(b, stage, args, axes, point) }
		var results []*ir.Value
		if guards := guardsAt(axes, order, point); harmless || len(guards) == 0 {
			results = evaluate(e.b())
		} else {
			results = scf.NewIf(e.b(), condition(e.b(), guards), evaluate, func(b *ir.Builder) (zeros []*ir.Value) {
				for _, v := range stage.Body().Last().Args() {
					zeros = append(zeros, arith.Zero(b, v.Type()))
				}
				return zeros
			}).Results()
		}
		for i, v := range results {
			if !stage.Reduces {
				e.write(tables[inputs+i], point, v)
				continue
			}
			switch inside := condition(e.b(), guardsAt(axes, inner, point)); {
			case e.termwise[stage]:
				if inside != nil {
					v = arith.Choose(e.b(), inside, v, arith.Const(e.b(), arith.Identity(stage.Combiners[i], v.Type())))
				}
				terms[slot+i] = append(terms[slot+i], v)
				if len(terms[slot+i]) == innerPoints {
					acc[slot+i] = e.combineAll(stage.Combiners[i], append(terms[slot+i], acc[slot+i]))
				}
			case inside != nil:
				acc[slot+i] = arith.Choose(e.b(), inside, v, acc[slot+i])
			default:
				acc[slot+i] = v
			}
		}
	})
	return acc
}

// evaluate emits the body at one point. It supplies the arguments that have no linear address.
func (e *emitter) evaluate(b *ir.Builder, stage *kernel.Stage, args []*ir.Value, axes []axis, point []int) []*ir.Value {
	indices := make([]linear.Expr, len(stage.Indices))
	for i, index := range stage.Indices {
		if index == nil {
			continue
		}
		indices[i] = index.Offset
		for loop := range axes {
			if index.Uses(loop) {
				indices[i] = indices[i].Add(axes[loop][point[loop]].at.Scale(index.Strides[loop].C))
			}
		}
	}
	for i, v := range stage.Inputs {
		switch {
		case args[i] != nil || !stage.Reads(i):
		case v.Type().IsMemRef():
			args[i] = memref.NewLoad(b, v, linear.EmitAll(b, linear.AffineAll(b, stage.Maps[i], indices))...)
		default:
			args[i] = v
		}
	}
	return stage.Inline(b, args, func(loop int) *ir.Value { return indices[loop].Emit(b) })
}
