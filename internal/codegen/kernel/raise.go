package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// longLoop is the fewest trips that are worth launches of their own, and fewRepeats bounds the trips of the loops around them.
const longLoop, fewRepeats = 1 << 12, 32

// RaiseLoops turns each long scf.for that carries values into a reduction or a scan, if regrouping it changes no result
// or its flags allow that. So it does with an scf.parallel that only reduces. Loads and stores at linear addresses become operands:
//
//	%r = scf.for %i iter_args(%s = %init) { yield %s + load %x[%i] }    =>    total = %init;  total += x[i];  %r = load total
func RaiseLoops(root *ir.Op) {
	views, aliased, tried := view.NewCache(), view.GivenAliases(root), false
	var loops []*ir.Op
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			carries := op.Is(scf.For) && op.NumResults() > 0 && seldomRuns(op)
			if (carries || isPlainReduction(op)) && op.Attr(pass.ScriptedAttr) == nil && !aliased[op.Enclosing(funcs.Func)] {
				loops = append(loops, op)
			}
		}
	}
	raised := map[*ir.Op]bool{}
	for _, loop := range loops {
		if raised[loop] {
			continue
		}
		if loop.Is(scf.Parallel) {
			raiseReduction(loop, views)
			tried = true
		} else if n := carryingNest(loop); n != nil {
			inside := slices.Collect(loop.Walk())
			if tried = true; n.raise(views) {
				for _, op := range inside {
					raised[op] = true
				}
			}
		}
	}
	if tried {
		rewrite.RemoveDead(root)
	}
}

// isPlainReduction reports whether op is an scf.parallel of one dimension, with results and no effect. Its terms hold no loop, so that few are quick in order too.
func isPlainReduction(op *ir.Op) bool {
	if !op.Is(scf.Parallel) || op.NumResults() == 0 || len(op.Body(0).Args()) != 1 || op.Attr("mapping") != nil || op.Effects() == ir.Writes {
		return false
	}
	for inner := range op.Walk() {
		if inner != op && inner.Is(scf.For, scf.While, scf.Parallel) {
			return false
		}
	}
	return true
}

// raiseReduction writes a parallel loop as one in order whose sums may be regrouped, and keeps that if it can be raised.
func raiseReduction(loop *ir.Op, views *view.Cache) {
	body := loop.Body(0)
	inOrder := scf.NewFor(ir.Before(loop), loop.Arg(0), loop.Arg(1), loop.Arg(2), loop.Args()[3:], func(b *ir.Builder, i *ir.Value, totals []*ir.Value) (next []*ir.Value) {
		for k, term := range b.CloneBody(body, i) {
			next = append(next, b.CloneBody(body.Last().Body(k), totals[k], term)[0])
			if step := next[k].Op(); step.Is(arith.AddF, arith.MulF) && step.Block() == b.Block() {
				step.SetAttr("fastmath", ir.DialectAttr{Name: "arith.fastmath", Body: "reassoc"})
			}
		}
		return next
	})
	// The holder follows the results through raising.
	holder := ir.Before(loop).New(scf.Yield, nil, inOrder.Results()...)
	if n := carryingNest(inOrder); n != nil && n.raise(views) {
		loop.ReplaceWith(holder.Args()...)
		holder.Erase()
		return
	}
	holder.Erase()
	inOrder.Erase()
}

// seldomRuns reports whether the host can afford to run the control flow around op.
func seldomRuns(op *ir.Op) bool {
	repeats := int64(1)
	for op = op.Parent(); !op.Is(funcs.Func); op = op.Parent() {
		switch {
		case op.Is(scf.If) && onHost(op.Arg(0), 0):
		case op.Is(scf.For) && mostTrips(op) < fewRepeats:
			if repeats *= max(mostTrips(op), 1); repeats >= fewRepeats {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// mostTrips returns a bound, which is above [linear.MaxSize] if nothing is known.
func mostTrips(loop *ir.Op) int64 {
	step, ok := loop.Arg(2).ConstantInt()
	if !ok || step < 1 || step > linear.MaxSize || loop.Arg(0).Type() != ir.Index || loop.Attr("unsignedCmp") != nil {
		return 2 * linear.MaxSize
	}
	return min(linear.CountTrips(0, linear.Glance().Span(loop.Arg(0), loop.Arg(1)), step), 2*linear.MaxSize)
}

// onHost reports whether v follows from arguments, sizes and loop counters, so that the host need not wait for it.
func onHost(v *ir.Value, depth int) bool {
	const deepest = 8
	switch op, owner := v.Op(), v.Block().Parent(); {
	case !v.Type().IsIntOrIndex() || depth > deepest:
		return false
	case op == nil:
		return owner.Is(funcs.Func) || owner.Is(scf.For) && v.Index() == 0
	default:
		return op.Is(memref.Dim) || op.Def.Dialect() == "arith" && !slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !onHost(arg, depth+1) })
	}
}

// nest is a list of loops, each of which hands all that it carries to the next, and does nothing else but arithmetic.
type nest []*ir.Op

// carryingNest returns the nest that starts at top, or nil if it is short or its bounds do not suit a generic.
func carryingNest(top *ir.Op) (n nest) {
	if slices.ContainsFunc(top.Results(), func(v *ir.Value) bool { return !v.Type().IsScalar() }) {
		return nil
	}
	points := 1.0
	for loop := top; loop != nil; loop = handsTo(loop) {
		step, constant := loop.Arg(2).ConstantInt()
		if !constant || step < 1 || step > linear.MaxSize || loop.Arg(0).Type() != ir.Index || loop.Attr("unsignedCmp") != nil ||
			slices.ContainsFunc(loop.Args()[:2], func(v *ir.Value) bool { return v.DefinedIn(top) || !onHost(v, 0) }) {
			break
		}
		n, points = append(n, loop), points*float64(mostTrips(loop))
	}
	if points < longLoop {
		return nil
	}
	return n
}

// handsTo returns the next loop of a nest, or nil.
func handsTo(outer *ir.Op) *ir.Op {
	body := outer.Body(0)
	inner := body.Last().Arg(0).DefinedBy(scf.For)
	if inner == nil || inner.Block() != body || !slices.Equal(inner.Results(), body.Last().Args()) || !slices.Equal(inner.Args()[3:], body.Args()[1:]) ||
		slices.ContainsFunc(slices.Concat(body.Args()[1:], inner.Results()), func(v *ir.Value) bool { return v.OnlyUse() == nil }) {
		return nil
	}
	for op := range body.Ops() {
		if op != inner && op != body.Last() && (len(op.Regions()) > 0 || op.Effects() != ir.Pure) {
			return nil
		}
	}
	return inner
}

// raise replaces the nest, and reports whether it did. Where the trips are dynamic, the loops stay for when they are few, or too many.
func (n nest) raise(views *view.Cache) bool {
	top := n[0]
	b := ir.Before(top)
	suits, points := arith.Int(b, ir.I1, 1), linear.Const(1)
	var trips []*ir.Value
	for _, loop := range n {
		count := linear.Trips(b, loop.Arg(0), loop.Arg(1), loop.Arg(2))
		// The product is checked at each step, so that it cannot wrap unseen.
		points, trips = linear.Mul(b, points, linear.Of(count)), append(trips, count)
		for _, size := range []*ir.Value{count, points.Emit(b)} {
			suits = arith.Binary(b, arith.AndI, suits, arith.Compare(b, arith.ULE, size, arith.Idx(b, linear.MaxSize)))
		}
	}
	suits = arith.Binary(b, arith.AndI, suits, arith.Compare(b, arith.UGE, points.Emit(b), arith.Idx(b, longLoop)))
	if points.IsConst() && (points.C < longLoop || slices.ContainsFunc(append(trips, points.Emit(b)), func(v *ir.Value) bool { return !linear.Of(v).Bounds().Within(1, linear.MaxSize) })) {
		return false
	}
	var generic *ir.Op
	choice := scf.NewIf(b, suits, func(b *ir.Builder) (results []*ir.Value) {
		var states []*ir.Value
		for _, init := range top.Args()[3:] {
			states = append(states, memref.NewAlloc(b, ir.MemRefType(init.Type())))
			build.Elementwise(b, nil, states[len(states)-1], func(*ir.Builder, []*ir.Value) *ir.Value { return init })
		}
		generic = n.generic(b, views, trips, states)
		for _, state := range states {
			results = append(results, memref.NewLoad(b, state))
		}
		return results
	}, func(*ir.Builder) []*ir.Value { return top.Args()[3:] })
	if k := New(generic, views); k == nil || !k.Stages[0].mayRegroup() {
		choice.Erase()
		return false
	}
	if points.IsConst() {
		top.ReplaceWith(b.MoveBody(choice.Body(0))...)
		choice.Erase()
		return true
	}
	for i, result := range top.Results() {
		result.ReplaceUses(choice.Result(i))
	}
	top.MoveBefore(choice.Body(1).Last())
	choice.Body(1).Last().SetArgs(top.Results()...)
	return true
}

// mayRegroup reports whether a stage can be split, and all the rounding that this changes is of ops that allow it.
func (s *Stage) mayRegroup() bool {
	if s.welford() != nil {
		return true
	}
	for i, v := range s.Body().Last().Args() {
		if step := v.Op(); step.Is(arith.AddF, arith.MulF) && !s.IsTrail(i) && !mathlib.Allows(step, "reassoc") {
			return false
		}
	}
	return s.longRow() > 0
}

// generic emits the nest as an op whose loops are all reductions, and whose first outputs are the states.
func (n nest) generic(b *ir.Builder, views *view.Cache, trips, states []*ir.Value) *ir.Op {
	body := n[len(n)-1].Body(0)
	var ins, trails []*ir.Value
	var loads, stores []*ir.Op
	for op := range body.Ops() {
		if !op.Is(memref.Load, memref.Store) {
			continue
		}
		switch walked := n.walked(b, views, op, trips); {
		case walked == nil:
		case op.Is(memref.Load):
			ins, loads = append(ins, walked), append(loads, op)
		default:
			trails, stores = append(trails, walked), append(stores, op)
		}
	}
	if len(ins) == 0 {
		// An input that is not read gives the loops their ranges.
		ranges := view.View{Root: states[0], Sizes: linear.OfAll(trips), Strides: make([]linear.Expr, len(n))}
		ins = append(ins, ranges.Emit(b, ranges.Type()))
	}
	all, none := []*ir.AffineMap{ir.IdentityMap(len(n))}, []*ir.AffineMap{ir.Map(len(n), 0)}
	maps := slices.Concat(slices.Repeat(all, len(ins)), slices.Repeat(none, len(states)), slices.Repeat(all, len(trails)))
	return linalg.NewGeneric(b, ins, slices.Concat(states, trails), maps, slices.Repeat([]linalg.Iterator{linalg.Reduction}, len(n)),
		func(b *ir.Builder, args []*ir.Value) []*ir.Value {
			copies := ir.Mapping{}
			copies.SetAll(body.Args()[1:], args[len(ins):][:len(states)])
			for i, load := range loads {
				copies[load.Result(0)] = args[i]
			}
			for i, loop := range n {
				step, _ := loop.Arg(2).ConstantInt()
				copies[loop.Body(0).Arg(0)] = linear.Atom(linalg.NewIndex(b, i)).Scale(step).Add(linear.Of(loop.Arg(0))).Emit(b)
				for op := range loop.Body(0).Ops() {
					if !op.Has(ir.Terminator) && !slices.Contains(n, op) && !slices.Contains(loads, op) && !slices.Contains(stores, op) {
						b.Clone(op, copies)
					}
				}
			}
			results := slices.Clone(body.Last().Args())
			for _, store := range stores {
				results = append(results, store.Arg(0))
			}
			return copies.GetAll(results)
		})
}

// walked returns the view of the elements that a load or store takes in each trip, or nil if they are not evenly spaced and rising.
func (n nest) walked(b *ir.Builder, views *view.Cache, access *ir.Op, trips []*ir.Value) *ir.Value {
	operands := access.Args()[1-access.NumResults():]
	if operands[0].DefinedIn(n[0]) || operands[0].Type().IsUnranked() || view.Root(operands[0]).Op().Is(memref.View) {
		return nil
	}
	whole := views.Of(operands[0])
	v := view.View{Root: whole.Root, Offset: whole.Offset, Sizes: linear.OfAll(trips), Strides: make([]linear.Expr, len(n))}
	for d, at := range linear.OfAll(operands[1:]) {
		first := map[*ir.Value]linear.Expr{}
		for _, t := range at.Terms {
			i := slices.IndexFunc(n, func(loop *ir.Op) bool { return loop.Body(0).Arg(0) == t.V })
			if i < 0 && t.V.DefinedIn(n[0]) || i >= 0 && t.K < 0 {
				return nil
			}
			if i >= 0 {
				step, _ := n[i].Arg(2).ConstantInt()
				first[t.V], v.Strides[i] = linear.Of(n[i].Arg(0)), v.Strides[i].Add(whole.Strides[d].Scale(t.K*step))
			}
		}
		v.Offset = v.Offset.Add(linear.Mul(b, at.With(first), whole.Strides[d]))
	}
	if access.Is(memref.Store) && (!v.Strides[0].IsConst() || v.Strides[0].C <= 0) {
		return nil
	}
	return v.Emit(b, v.Type())
}
