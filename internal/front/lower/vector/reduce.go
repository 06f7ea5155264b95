package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

func combiner(op *ir.Op) *ir.OpDef {
	return vector.Combiner(vector.Kind(op), op.Result(0).Type().Elem())
}

// accumulated returns the type in which op combines elements.
func accumulated(op *ir.Op) *ir.Type { return sum.Type(combiner(op), op.Result(0).Type().Elem()) }

// combine takes term into total where active holds.
func combine(b *ir.Builder, op *ir.Op, active condition, total, term *ir.Value) *ir.Value {
	return active.choose(b, arith.Binary(b, combiner(op), total, sum.Convert(b, term, total.Type())), total)
}

// combined describes a result whose dimensions are the kept ones of a space. Each
// element starts as that of acc, and takes in term along the other dimensions where mask holds.
func (l *lowering) combined(op *ir.Op, space []int64, kept []int, acc, mask *ir.Value, term element) element {
	var dropped []int
	var shape []int64
	for d, n := range space {
		if !slices.Contains(kept, d) {
			dropped, shape = append(dropped, d), append(shape, n)
		}
	}
	return func(b *ir.Builder, at point) *ir.Value {
		var start *ir.Value
		switch identity := arith.Identity(combiner(op), op.Result(0).Type().Elem()); {
		case acc != nil:
			start = l.read(b, acc, at)
		case identity != nil:
			start = arith.Const(b, identity)
		case mask == nil:
			// A minimum or maximum of indices has no identity, but may take in an element twice.
			start = term(b, make(point, len(space)))
		default:
			panic(op.Errorf("needs an accumulator under a mask"))
		}
		total := l.accumulate(b, shape, sum.Convert(b, start, accumulated(op)), func(b *ir.Builder, inner point, total *ir.Value) *ir.Value {
			all := make(point, len(space))
			for i, d := range kept {
				all[d] = at[i]
			}
			for i, d := range dropped {
				all[d] = inner[i]
			}
			active := l.maskAt(b, mask, all)
			next := combine(b, op, condition{}, total, term(b, all))
			if l.scripted {
				sum.Fusable(next)
			}
			return active.choose(b, next, total)
		})
		return sum.Convert(b, total, start.Type())
	}
}

func (l *lowering) reduced(op *ir.Op, mask *ir.Value) element {
	source := op.Arg(0)
	var acc *ir.Value
	if op.NumArgs() > 1 {
		acc = op.Arg(1)
	}
	var kept []int
	for d := range source.Type().Rank() {
		if op.Is(vector.MultiDimReduction) && !slices.Contains(ir.Ints(op.Attr("reduction_dims")), int64(d)) {
			kept = append(kept, d)
		}
	}
	return l.combined(op, source.Type().Shape(), kept, acc, mask, func(b *ir.Builder, at point) *ir.Value { return l.read(b, source, at) })
}

func (l *lowering) contracted(op *ir.Op, mask *ir.Value) element {
	maps, space := vector.ContractionLoops(op)
	var dims [3][]int
	for i, m := range maps {
		dims[i], _ = m.Projected()
	}
	return l.combined(op, space, dims[2], op.Arg(2), mask, func(b *ir.Builder, at point) *ir.Value {
		return product(b, op, accumulated(op), l.read(b, op.Arg(0), perm.Pick(at, dims[0])), l.read(b, op.Arg(1), perm.Pick(at, dims[1])))
	})
}

// product multiplies in type t.
func product(b *ir.Builder, op *ir.Op, t *ir.Type, x, y *ir.Value) *ir.Value {
	widen := func(v *ir.Value) *ir.Value {
		switch from := v.Type(); {
		case from == t:
			return v
		case from.Width() < t.Width() && from.IsFloat() && t.IsFloat():
			return b.Value(arith.ExtF, t, v)
		case from.Width() < t.Width() && from.IsInt() && t.IsInt():
			return b.Value(arith.ExtSI, t, v)
		}
		panic(op.Errorf("cannot accumulate %v in %v", v.Type(), t))
	}
	return arith.Binary(b, vector.Combiner("mul", t), widen(x), widen(y))
}

func (l *lowering) outerProduct(op *ir.Op, mask *ir.Value) element {
	productIn := func(elem *ir.Type) element {
		return func(b *ir.Builder, at point) *ir.Value {
			return product(b, op, elem, l.read(b, op.Arg(0), at[:1]), l.read(b, op.Arg(1), at[1:]))
		}
	}
	t := op.Result(0).Type()
	if op.NumArgs() == 2 {
		return productIn(t.Elem())
	}
	return l.combined(op, t.Shape(), []int{0, 1}[:t.Rank()], op.Arg(2), mask, productIn(accumulated(op)))
}

func (l *lowering) scanned(result *ir.Value) element {
	op := result.Op()
	source, dim, inclusive := op.Arg(0), int(op.IntAttr("reduction_dim")), op.IntAttr("inclusive") != 0
	steps := source.Type().Shape()[dim] - 1
	return func(b *ir.Builder, at point) *ir.Value {
		taken, others := linear.Const(steps), at
		if result.Index() == 0 {
			taken, others = at[dim], slices.Concat(at[:dim], at[dim+1:])
		}
		along := func(b *ir.Builder, i linear.Expr) *ir.Value {
			return l.read(b, source, slices.Concat(others[:dim], point{i}, others[dim:]))
		}
		start, skip := l.read(b, op.Arg(1), others), int64(0)
		if inclusive {
			start, skip = along(b, linear.Const(0)), 1
		}
		total := l.accumulate(b, []int64{steps}, sum.Convert(b, start, accumulated(op)), func(b *ir.Builder, i point, total *ir.Value) *ir.Value {
			return combine(b, op, less(b, i[0], taken), total, along(b, i[0].Plus(skip)))
		})
		return sum.Convert(b, total, start.Type())
	}
}
