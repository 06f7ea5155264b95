package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// loops is the state of lowering the loops and compute constructs of a function.
// Each first becomes sequential. Its reduction clauses stay until it is known whether it remains so.
type loops struct {
	modes map[*ir.Op]acc.Mode // of scf.for ops; Seq if missing
	// scopes has the op at which each reduction clause ends.
	scopes map[*ir.Op]*ir.Op
	ends   []*ir.Op
	// listed has the clauses of the acc.loop that each scf.for comes from.
	listed map[*ir.Op][]*ir.Op
	gangs  map[*ir.Op][]*ir.Value // of each construct
}

func lowerCompute(fn *ir.Op) {
	s := &loops{modes: map[*ir.Op]acc.Mode{}, scopes: map[*ir.Op]*ir.Op{}, listed: map[*ir.Op][]*ir.Op{}, gangs: map[*ir.Op][]*ir.Value{}}
	var constructs []*ir.Op
	for op := range fn.Walk() {
		if acc.IsCompute(op) {
			constructs = append(constructs, op)
			s.openConstruct(op)
		}
	}
	for op := range fn.WalkPost() {
		if op.Is(acc.Loop) {
			s.lowerLoop(op)
		}
	}
	for _, op := range constructs {
		if !op.Is(acc.Serial) && !inCompute(op) {
			s.parallelizeIn(op, op, false)
		}
	}
	for op := range fn.Walk() {
		if op.Is(acc.Reduction) {
			materialize(op, ir.Before(op), ir.After(s.scopes[op]))
		}
	}
	for _, op := range constructs {
		dissolve(op)
	}
	for _, op := range s.ends {
		op.Erase()
	}
}

// openConstruct makes the private variables of a compute construct. One gang does the work of all, where that cannot be seen.
func (s *loops) openConstruct(op *ir.Op) {
	body := op.Body(0)
	if body == nil {
		body = op.Region(0).AddBlock()
		ir.AtEnd(body, op.Loc).New(acc.Yield, nil)
	}
	redundant := acc.CountsGangs(op)
	end, entries := s.endScope(ir.Before(body.Last())), acc.Privates(op)
	s.gangs[op] = acc.Gangs(op)
	op.SetArgs()
	for _, entry := range entries {
		if entry.MoveBefore(body.First()); entry.Is(acc.Reduction) {
			s.scopes[entry] = end
		} else {
			materialize(entry, ir.Before(entry), ir.Before(end))
		}
	}
	if redundant {
		repeatForEachGang(op, s.gangs[op])
	}
}

func children(op *ir.Op) (ops []*ir.Op) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			ops = slices.AppendSeq(ops, block.Ops())
		}
	}
	return ops
}

// repeatForEachGang runs the gangs one after another. The first takes all trips of the loops that they share.
func repeatForEachGang(op *ir.Op, counts []*ir.Value) {
	b, gangs, ops := ir.Before(op), linear.Const(1), children(op)
	for _, n := range counts {
		gangs = linear.Mul(b, gangs, linear.Of(arith.AsIndex(b, n)))
	}
	zero := arith.Idx(b, 0)
	scf.NewFor(ir.AtStart(op.Body(0), op.Loc), zero, gangs.Emit(b), arith.Idx(b, 1), nil, func(b *ir.Builder, gang *ir.Value, _ []*ir.Value) []*ir.Value {
		first := truthOf(arith.Compare(b, arith.EQ, gang, zero))
		var guard func(inner *ir.Op)
		guard = func(inner *ir.Op) {
			if acc.SharedByGangs(inner) && inner.NumResults() == 0 {
				when(logic{ir.Before(inner)}, first, func(b *ir.Builder) {
					for _, entry := range acc.Privates(inner) {
						b.Insert(entry)
					}
					b.Insert(inner)
				})
				return
			}
			for _, child := range children(inner) {
				guard(child)
			}
		}
		for _, inner := range ops[:len(ops)-1] {
			guard(b.Insert(inner))
		}
		return nil
	})
}

// lowerLoop replaces an acc.loop by a nest of scf.for on indices.
func (s *loops) lowerLoop(op *ir.Op) {
	mode, entries, start := acc.ModeOf(op), acc.Privates(op), ir.Before(op)
	if op.Enclosing(acc.Serial) != nil {
		mode = acc.Seq
	}
	var nest []*ir.Op
	var results []*ir.Value
	if len(op.Body(0).Args()) > 0 {
		nest = emitNest(op)
	} else {
		nest = heldNest(op)
		results = start.MoveBody(op.Body(0))
	}
	nest = nest[:min(len(nest), acc.Collapsed(op))]
	for _, loop := range nest {
		s.modes[loop], s.listed[loop] = mode, entries
	}
	end := s.endScope(start)
	op.ReplaceWith(results...)
	for _, entry := range entries {
		switch {
		case entry.Is(acc.Reduction):
			s.scopes[entry] = end
		case mode == acc.Seq || nest == nil || len(usesIn(nest[len(nest)-1], entry.Result(0))) < len(slices.Collect(entry.Result(0).Uses())):
			materialize(entry, ir.Before(entry), ir.Before(end))
		default:
			body := nest[len(nest)-1].Body(0)
			materialize(entry, ir.AtStart(body, entry.Loc), ir.Before(body.Last()))
		}
	}
}

// scopeEnd holds the place at which the clauses of a loop end, whatever becomes of the loop.
var scopeEnd = ir.Define(ir.OpDef{Name: "spvgen.scope_end", Traits: ir.NoEffects})

func (s *loops) endScope(b *ir.Builder) *ir.Op {
	s.ends = append(s.ends, b.New(scopeEnd, nil))
	return s.ends[len(s.ends)-1]
}

// heldNest returns the perfect nest that is the body of an acc.loop without indices.
func heldNest(op *ir.Op) (nest []*ir.Op) {
	for op = onlyLoopIn(op); op != nil; op = onlyLoopIn(op) {
		if op.Arg(0).Type() != ir.Index || op.Attr("unsignedCmp") != nil {
			break
		}
		nest = append(nest, op)
	}
	return nest
}

// onlyLoopIn returns the loop that is all but arithmetic and reduction clauses in the body of outer, if it carries no value.
func onlyLoopIn(outer *ir.Op) (loop *ir.Op) {
	for op := range outer.Body(0).Ops() {
		switch {
		case op.Is(scf.For) && loop == nil && op.NumResults() == 0:
			loop = op
		case !op.Is(acc.Reduction) && (len(op.Regions()) > 0 || op.Effects() != ir.Pure):
			return nil
		}
	}
	return loop
}

// emitNest moves the body of an acc.loop into one scf.for for each of its indices.
func emitNest(op *ir.Op) (nest []*ir.Op) {
	if op.NumResults() > 0 {
		panic(op.Errorf("is not supported with both indices and results; use a reduction clause"))
	}
	host, b := ir.Before(op), ir.Before(op)
	var ranges []counter
	for d := range op.Body(0).Args() {
		ranges = append(ranges, counterOf(host, op, d))
	}
	var ivs []*ir.Value
	for _, r := range ranges {
		loop := scf.NewFor(b, r.lo, r.hi, r.step, nil, func(*ir.Builder, *ir.Value, []*ir.Value) []*ir.Value { return nil })
		nest, b = append(nest, loop), ir.Before(loop.Body(0).Last())
	}
	for d, arg := range op.Body(0).Args() {
		iv := nest[d].Body(0).Arg(0)
		if r := ranges[d]; r.first != nil {
			iv = arith.Binary(b, arith.AddI, r.first, arith.Binary(b, arith.MulI, iv, r.stride))
		}
		// Subscripts must be seen to be linear, and the way through a narrow type changes no index that is in range.
		for use := range arg.Uses() {
			if use.Op.Is(arith.IndexCast) && arg.Type() != ir.Index {
				use.Op.ReplaceWith(iv)
			}
		}
		if arg.Type() != ir.Index {
			iv = b.Value(arith.IndexCast, arg.Type(), iv)
		}
		ivs = append(ivs, iv)
	}
	b.MoveBody(op.Body(0), ivs...)
	return nest
}

// counter is the range of an scf.for. If first is set, the loop counts trips, and the index is first + trip * stride.
type counter struct{ lo, hi, step, first, stride *ir.Value }

func counterOf(b *ir.Builder, loop *ir.Op, d int) counter {
	lo, hi, step := arith.AsIndex(b, loop.Group("lo")[d]), arith.AsIndex(b, loop.Group("hi")[d]), arith.AsIndex(b, loop.Group("step")[d])
	var beyond int64
	if acc.Inclusive(loop, d) {
		beyond = 1
	}
	up := func() *ir.Value { return linear.Atom(hi).Plus(beyond).Emit(b) }
	down := func() *ir.Value {
		return linear.Trips(b, linear.Atom(hi).Plus(-beyond).Emit(b), lo, linear.Atom(step).Scale(-1).Emit(b))
	}
	zero, one := arith.Idx(b, 0), arith.Idx(b, 1)
	switch n, constant := step.ConstantInt(); {
	case constant && n > 0:
		return counter{lo: lo, hi: up(), step: step}
	case constant:
		return counter{zero, down(), one, lo, step}
	}
	return counter{zero, arith.Choose(b, arith.Compare(b, arith.SGT, step, zero), linear.Trips(b, lo, up(), step), down()), one, lo, step}
}
