package cleanup

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// boundPatterns decide the minima and maxima that the bounds of loops decide.
func boundPatterns() []rewrite.Pattern {
	var patterns []rewrite.Pattern
	for _, def := range []*ir.OpDef{arith.MinSI, arith.MaxSI, affine.Min, affine.Max, affine.Apply} {
		patterns = append(patterns, rewrite.On(def, "decided-extreme", decideExtreme))
	}
	return patterns
}

// sumOf is [linear.Of], and also sees through affine.apply.
func sumOf(v *ir.Value, depth int) linear.Expr {
	sum, known := linear.Of(v), map[*ir.Value]linear.Expr{}
	for _, t := range sum.Terms {
		if op := t.V.DefinedBy(affine.Apply); op != nil && depth > 0 {
			if sides := sidesOf(op, depth-1); sides != nil {
				known[t.V] = sides[0]
			}
		}
	}
	return sum.With(known)
}

// sidesOf returns what an op chooses among, or nil if one of those is no sum.
func sidesOf(op *ir.Op, depth int) (sides []linear.Expr) {
	var operands []linear.Expr
	for _, v := range op.Args() {
		operands = append(operands, sumOf(v, depth))
	}
	if op.Def.Dialect() == "arith" {
		return operands
	}
	bound, scratch := affine.Applied(op), ir.AtEnd(ir.NewBlock(), op.Loc)
	defer func() {
		for scratch.Block().Last() != nil {
			scratch.Block().Last().Erase()
		}
	}()
	for _, e := range bound.Exprs {
		side := linear.Affine(scratch, e, operands[:len(bound.Dims)], operands[len(bound.Dims):])
		if slices.ContainsFunc(side.Terms, func(t linear.Term) bool { return t.V.Block() == scratch.Block() }) {
			return nil
		}
		sides = append(sides, side)
	}
	return sides
}

func decideExtreme(b *ir.Builder, op *ir.Op) bool {
	const depth = 4
	if op.Result(0).Type() != ir.Index {
		return false
	}
	sides := sidesOf(op, depth)
	i := slices.IndexFunc(sides, func(x linear.Expr) bool {
		return !slices.ContainsFunc(sides, func(y linear.Expr) bool {
			if op.Is(arith.MaxSI, affine.Max) {
				return !x.Equal(y) && !simplify.AtMost(y, x)
			}
			return !x.Equal(y) && !simplify.AtMost(x, y)
		})
	})
	switch {
	case i < 0:
		return false
	case sides[i].IsConst():
		op.ReplaceWith(arith.Idx(b, sides[i].C))
	case op.Def.Dialect() == "arith":
		op.ReplaceWith(op.Arg(i))
	case op.Is(affine.Apply):
		return false
	default:
		m := op.Attr("map").(*ir.AffineMap)
		op.ReplaceWith(b.New(affine.Apply, ir.TypesOf(op.Results()), op.Args()...).SetAttr("map", ir.Map(m.Dims, m.Symbols, m.Results[i])).Result(0))
	}
	return true
}

var _ = transform.Define(transform.Def{
	OpDef:    ir.OpDef{Name: "transform.affine.simplify_min_max_affine_ops", Operands: "target:ops", Syntax: transform.InPlace},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		if !target.Is(affine.Min, affine.Max, arith.MinSI, arith.MaxSI) {
			return c.Abort(target, "needs affine.min or affine.max")
		}
		decideExtreme(ir.Before(target), target)
		return nil
	},
})
