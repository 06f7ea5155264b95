package simplify

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/rewrite"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// exportedPatterns remove the work that frameworks add when they lower each op by itself.
func exportedPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On(arith.CmpF, "compare-before-extending", compareBeforeExtending),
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
