package openacc

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// The limits on the private copies of a reduction: lanes that take adjacent trips, and the elements that one invocation combines at the end.
const (
	maxLanes, maxGroups = 64, 32
	maxCombined         = 1 << 14
	// maxCopied bounds the elements of all copies of a large array, and dynamicElements stands in for a size that is not known.
	maxCopied, dynamicElements = 1 << 20, 1 << 16
)

// reduce replaces the nest by two kernels. In the first, each invocation takes some trips and has its own copies of the
// reduction variables. The second combines those, in order.
func (n *nest) reduce() {
	top := n.loops[0]
	b, total, elements := ir.Before(top), linear.Const(1), int64(1)
	var trips, firsts, steps []linear.Expr
	for _, loop := range n.loops {
		count := linear.Atom(linear.Trips(b, loop.Arg(0), loop.Arg(1), loop.Arg(2)))
		trips, total = append(trips, count), linear.Mul(b, total, count)
		firsts, steps = append(firsts, linear.Atom(loop.Arg(0))), append(steps, linear.Atom(loop.Arg(2)))
	}
	for _, r := range n.reductions {
		if elements = max(elements, r.variable.Type().NumElements()); !r.variable.Type().IsStatic() {
			elements = max(elements, dynamicElements)
		}
	}
	lanes := min(max(maxCopied/elements, 1), maxLanes)
	groups := linear.Min(b, linear.FloorDiv(b, total, linear.Const(lanes)).Plus(1), linear.Const(min(max(maxCombined/elements/lanes, 1), maxGroups)))
	copies := groups.Scale(lanes)
	share := linear.CeilDiv(b, total, copies).Scale(lanes)
	partials := make([]*ir.Value, len(n.reductions))
	for i, r := range n.reductions {
		partials[i] = r.allocCopies(b, copies)
	}
	zero, one, width := arith.Idx(b, 0), arith.Idx(b, 1), arith.Idx(b, lanes)
	second := ir.After(top)
	scf.NewParallel(b, []*ir.Value{zero, zero}, []*ir.Value{groups.Emit(b), width}, []*ir.Value{one, one}, func(b *ir.Builder, ids []*ir.Value) {
		privates := make([]*ir.Value, len(n.reductions))
		for i, r := range n.reductions {
			privates[i] = r.create(b)
			n.addDirectly(r.variable, privates[i])
		}
		group, lane := linear.Atom(ids[0]), linear.Atom(ids[1])
		first := linear.Mul(b, group, share)
		scf.NewFor(b, first.Add(lane).Emit(b), linear.Min(b, first.Add(share), total).Emit(b), width, nil, func(b *ir.Builder, trip *ir.Value, _ []*ir.Value) []*ir.Value {
			ivs := linear.Delinearize(b, linear.Atom(trip), trips)
			for d := range ivs {
				ivs[d] = firsts[d].Add(linear.Mul(b, ivs[d], steps[d]))
			}
			n.moveBody(b, linear.EmitAll(b, ivs))
			return nil
		})
		for i, r := range n.reductions {
			copyInto(b, privates[i], row(b, partials[i], group.Scale(lanes).Add(lane)))
			r.destroy(b, privates[i])
		}
	})
	scf.NewParallel(second, []*ir.Value{zero}, []*ir.Value{one}, []*ir.Value{one}, func(b *ir.Builder, _ []*ir.Value) {
		for i, r := range n.reductions {
			private := r.create(b)
			scf.NewFor(b, zero, copies.Emit(b), one, nil, func(b *ir.Builder, k *ir.Value, _ []*ir.Value) []*ir.Value {
				copyInto(b, row(b, partials[i], linear.Atom(k)), private)
				r.combine(b, private)
				return nil
			})
			r.destroy(b, private)
		}
	})
}

// addDirectly makes the nest use private in place of v, and in place of the copies that its inner clauses would make of v.
// A loop within one trip keeps its copy of a scalar, which costs nothing, and whose running value it may read.
func (n *nest) addDirectly(v, private *ir.Value) {
	for _, use := range usesIn(n.loops[0], v) {
		if use.Set(private); use.Op.Is(acc.Reduction) && (v.Type().Rank() > 0 || !n.innermost().Contains(use.Op)) {
			n.addDirectly(use.Op.Result(0), private)
			use.Op.Erase()
		}
	}
}
