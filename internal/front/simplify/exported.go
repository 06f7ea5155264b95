package simplify

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// exportedPatterns remove the work that frameworks add when they lower each op by itself.
func exportedPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On(arith.CmpF, "compare-before-extending", compareBeforeExtending),
		rewrite.On(arith.CmpI, "compare-integer-before-extending", compareIntegerBeforeExtending),
		rewrite.On(linalg.Generic, "drop-unused-output", dropUnusedOutput),
	}
}

// compareBeforeExtending keeps out of f64 the comparison of a tensor with a Python number:
//
//	cmpf(extf(x), c) => cmpf(x, c), if the type of x has c exactly
func compareBeforeExtending(b *ir.Builder, op *ir.Op) bool {
	wide := op.Arg(0).DefinedBy(arith.ExtF)
	c, ok := op.Arg(1).Constant().(ir.ScalarAttr)
	if wide == nil || !ok || c.Type != ir.F64 || wide.Arg(0).Type() != ir.F32 {
		return false
	}
	value := math.Float64frombits(c.Bits)
	// A device may flush a denormal f32 to zero.
	const leastNormal = 0x1p-126
	if float64(float32(value)) != value || value != 0 && math.Abs(value) < leastNormal {
		return false
	}
	op.SetArgs(wide.Arg(0), arith.Float(b, ir.F32, value))
	return true
}

// compareIntegerBeforeExtending compares a value that was extended to i64 with a constant in the value's own type.
// That is cheaper, above all where i64 is emulated.
func compareIntegerBeforeExtending(b *ir.Builder, op *ir.Op) bool {
	side := 0
	if op.Arg(0).Constant() != nil {
		side = 1
	}
	wide := op.Arg(side).Op()
	c, ok := op.Arg(1 - side).ConstantInt()
	if !ok || op.Arg(0).Type() != ir.I64 || !wide.Is(arith.ExtSI, arith.ExtUI, arith.IndexCast, arith.IndexCastUI) {
		return false
	}
	t, p := wide.Arg(0).Type(), arith.Predicate(op.IntAttr("predicate"))
	signed := wide.Is(arith.ExtSI, arith.IndexCast)
	// An index is 32 bits wide in a kernel and 64 on the host, so a constant must suit both.
	width := min(t.Width(), 32)
	lo, hi := int64(0), int64(1)<<width-1
	if signed {
		lo, hi = -1<<(width-1), 1<<(width-1)-1
	}
	switch {
	case t.Width() > 32 && t != ir.Index, t == ir.Index && (!signed || c < lo || c > hi || mayTruncate(wide, op)):
		return false
	case c < lo || c > hi:
		if signed && p >= arith.ULT {
			return false
		}
		// Every value is on the same side of c as zero is.
		op.SetArg(side, arith.Zero(b, ir.I64))
		return true
	case !signed && p >= arith.SLT && p < arith.ULT:
		op.SetAttr("predicate", ir.IntAttr(ir.I64, int64(p+arith.ULT-arith.SLT)))
	}
	op.SetArg(side, wide.Arg(0))
	op.SetArg(1-side, arith.Int(b, t, c))
	return true
}

// mayTruncate reports whether the index that cast extends may be a large one of the host, while user may be in a kernel.
func mayTruncate(cast, user *ir.Op) bool {
	return cast.Block() != user.Block() && cast.Enclosing(linalg.Generic) == nil &&
		!linear.Of(cast.Arg(0)).Bounds().Within(math.MinInt32, math.MaxInt32)
}

// dropUnusedOutput removes a result that nothing needs, such as the position that comes with the maximum in a softmax.
func dropUnusedOutput(b *ir.Builder, op *ir.Op) bool {
	if op.NumResults() < 2 {
		return false
	}
	g, _ := linalg.AsStructured(op)
	for i, result := range op.Results() {
		operand := len(g.Inputs) + i
		maps := slices.Delete(slices.Clone(g.Maps), operand, operand+1)
		if !result.Unused() || !feedsOnly(g.Body().Arg(operand), g.Body().Last(), i) || !hasRanges(maps, g.Maps[operand]) {
			continue
		}
		outs := slices.Delete(slices.Clone(g.Outputs), i, i+1)
		rest := linalg.NewGeneric(b, g.Inputs, outs, maps, g.Iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
			unread := arith.Zero(b, result.Type().Elem())
			return slices.Delete(b.CloneBody(g.Body(), slices.Insert(slices.Clone(args), operand, unread)...), i, i+1)
		})
		op.ReplaceWith(slices.Insert(slices.Clone(rest.Results()), i, g.Outputs[i])...)
		return true
	}
	return false
}

// feedsOnly reports whether v has no bearing on anything but operand i of yield.
func feedsOnly(v *ir.Value, yield *ir.Op, i int) bool {
	seen := map[*ir.Op]bool{}
	for pending := []*ir.Value{v}; len(pending) > 0; pending = pending[1:] {
		for use := range pending[0].Uses() {
			if use.Op == yield && use.Index == i || seen[use.Op] {
				continue
			}
			if use.Op.Def.Eval == nil {
				return false
			}
			seen[use.Op] = true
			pending = append(pending, use.Op.Results()...)
		}
	}
	return v.Type().IsScalar()
}

// hasRanges reports whether maps give a range to each loop that dropped gives one to.
func hasRanges(maps []*ir.AffineMap, dropped *ir.AffineMap) bool {
	return !slices.ContainsFunc(dropped.Results, func(e *ir.AffineExpr) bool {
		loop, ok := e.AsDim()
		return ok && !slices.ContainsFunc(maps, func(m *ir.AffineMap) bool {
			return slices.ContainsFunc(m.Results, func(f *ir.AffineExpr) bool {
				other, ok := f.AsDim()
				return ok && other == loop
			})
		})
	})
}
