package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// welford is a reduction that keeps a running mean, and the sum of the squared distances from it:
//
//	n += 1;   d = x - mean;   mean += d / n;   squares += d * (x - mean)
//
// It is no sum of terms, so any other way to compute it rounds differently, and needs the flag reassoc.
type welford struct {
	x *ir.Value
	// These are positions among the outputs. count is -1 if n is the position in the loop plus one.
	mean, squares, count int
}

// otherArg returns what a commutative op that may be reassociated takes besides one value, or nil.
func otherArg(result *ir.Value, def *ir.OpDef, known *ir.Value) *ir.Value {
	op := result.DefinedBy(def)
	if op == nil || !slices.Contains(op.Args(), known) || result.Type().IsFloat() && !mathlib.Allows(op, "reassoc") {
		return nil
	}
	return op.Arg(1 - slices.Index(op.Args(), known))
}

// welford returns nil unless the stage is one and nothing else.
func (s *Stage) welford() *welford {
	olds, news, maps := s.Body().Args()[len(s.Inputs):], s.Body().Last().Args(), s.Maps[len(s.Inputs):]
	if !s.Reduces || len(olds) < 2 || len(olds) > 3 || slices.ContainsFunc(maps, func(m *ir.AffineMap) bool { return m != maps[0] }) {
		return nil
	}
	for mean, old := range olds {
		step := otherArg(news[mean], arith.AddF, old)
		if step == nil || step.DefinedBy(arith.DivF) == nil || old.Type().Width() < 32 {
			continue
		}
		d, n := step.Op().Arg(0), step.Op().Arg(1)
		if d.DefinedBy(arith.SubF) == nil || d.Op().Arg(1) != old {
			continue
		}
		w := &welford{x: d.Op().Arg(0), mean: mean}
		w.squares = slices.IndexFunc(olds, func(sum *ir.Value) bool {
			product := otherArg(news[sum.Index()-len(s.Inputs)], arith.AddF, sum)
			if product == nil {
				return false
			}
			after := otherArg(product, arith.MulF, d)
			return after != nil && after.DefinedBy(arith.SubF) != nil && slices.Equal(after.Op().Args(), []*ir.Value{w.x, news[mean]})
		})
		carried, ok := s.fromOutputs()
		if w.count = 3 - mean - w.squares; len(olds) == 2 {
			w.count = -1
		}
		if w.squares >= 0 && ok && !slices.Contains(carried, w.x) && s.counts(n, w.count) {
			return w
		}
	}
	return nil
}

// counts reports whether the float n is the new value of an output that grows by one, or for -1 the position in the only reduction loop plus one.
func (s *Stage) counts(n *ir.Value, output int) bool {
	whole := func(v *ir.Value) *ir.Value {
		for v.Op().Is(arith.SIToFP, arith.IndexCast) && (v.Op().Arg(0).Type() == ir.Index || v.Op().Arg(0).Type().Width() >= 32) {
			v = v.Op().Arg(0)
		}
		return v
	}
	add := whole(n).Op()
	if !add.Is(arith.AddF, arith.AddI) {
		return false
	}
	one := ir.Attr(ir.ScalarAttr{Type: add.Arg(0).Type(), Bits: 1})
	if add.Is(arith.AddF) {
		one = ir.FloatAttr(n.Type(), 1)
	}
	at := slices.IndexFunc(add.Args(), func(v *ir.Value) bool { return v.Constant() == one })
	if at < 0 {
		return false
	}
	before := add.Arg(1 - at)
	if output >= 0 {
		return before == s.Body().Arg(len(s.Inputs)+output) && s.Body().Last().Arg(output) == add.Result(0) && before.Type() != ir.Index
	}
	index, first := whole(before).DefinedBy(linalg.Index), slices.Index(s.Iterators, linalg.Reduction)
	return index != nil && index.IntAttr("dim") == int64(first) && !slices.Contains(s.Iterators[first+1:], linalg.Reduction)
}

// inTwoPasses replaces the only stage of k by sums, which may be regrouped:
//
//	sum += x - mean;   moved = sum / (n + points);   squares += n * moved^2;   mean += moved;   squares += (x - mean)^2
func (w *welford) inTwoPasses(k *Kernel, views *view.Cache) {
	s, b := k.Stages[0], ir.Before(k.Stages[0].Op)
	term := s.Excerpt(s.Body().Args()[:len(s.Inputs)], []*ir.Value{w.x}, true)
	defer term.Op.Erase()
	mean, t, n := s.Outputs[w.mean], w.x.Type(), len(s.Inputs)
	pass := func(out *ir.Value, square bool) {
		linalg.NewGeneric(b, append(slices.Clone(s.Inputs), mean), []*ir.Value{out}, s.Maps[:n+2], s.Iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
			d := arith.Binary(b, arith.SubF, term.Inline(b, args[:n], func(loop int) *ir.Value { return linalg.NewIndex(b, loop) })[0], args[n])
			if square {
				d = arith.Binary(b, arith.MulF, d, d)
			}
			return []*ir.Value{arith.Binary(b, arith.AddF, args[n+1], d)}
		})
	}
	sizes := build.DynamicSizes(mean.Type(), func(dim int) *ir.Value { return views.Of(mean).Sizes[dim].Emit(b) })
	sum, points := memref.NewAlloc(b, ir.MemRefType(t, mean.Type().Shape()...), sizes...), k.count(b, k.Inner())
	build.Elementwise(b, nil, sum, func(b *ir.Builder, _ []*ir.Value) *ir.Value { return arith.Zero(b, t) })
	pass(sum, false)
	rank := sum.Type().Rank()
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(rank)}, 1+len(s.Outputs))
	linalg.NewGeneric(b, []*ir.Value{sum}, s.Outputs, maps, make([]linalg.Iterator, rank), func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return w.moved(b, args[0], points, args[1:])
	})
	pass(s.Outputs[w.squares], true)
	s.Op.Erase()
}

// moved returns the outputs between the passes, given the sum of the first over some points.
func (w *welford) moved(b *ir.Builder, sum, points *ir.Value, olds []*ir.Value) []*ir.Value {
	t, news := sum.Type(), slices.Clone(olds)
	earlier, added := arith.Zero(b, t), b.Value(arith.SIToFP, t, b.Value(arith.IndexCast, ir.I32, points))
	if w.count >= 0 && olds[w.count].Type() == t {
		earlier, news[w.count] = olds[w.count], arith.Binary(b, arith.AddF, olds[w.count], added)
	} else if w.count >= 0 {
		count := olds[w.count]
		earlier, news[w.count] = b.Value(arith.SIToFP, t, count), arith.Binary(b, arith.AddI, count, b.Value(arith.IndexCast, count.Type(), points))
	}
	by := arith.Binary(b, arith.DivF, sum, arith.Binary(b, arith.AddF, earlier, added))
	news[w.mean] = arith.Binary(b, arith.AddF, olds[w.mean], by)
	news[w.squares] = arith.Binary(b, arith.AddF, olds[w.squares], arith.Binary(b, arith.MulF, arith.Binary(b, arith.MulF, earlier, by), by))
	some := arith.Compare(b, arith.SGT, points, arith.Idx(b, 0))
	for i, old := range olds {
		news[i] = arith.Choose(b, some, news[i], old)
	}
	return news
}

// expandWelfords replaces each such reduction under root.
func expandWelfords(root *ir.Op, views *view.Cache) {
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			if s, ok := linalg.AsStructured(op); !ok || len(s.Outputs) < 2 {
				continue
			}
			if k := New(op, views); k != nil {
				if w := k.Stages[0].welford(); w != nil {
					w.inTwoPasses(k, views)
				}
			}
		}
	}
}
