package simplify

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

func indexPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		unsigned(arith.DivSI, arith.DivUI),
		unsigned(arith.FloorDivSI, arith.DivUI),
		unsigned(arith.RemSI, arith.RemUI),
	}
}

// unsigned uses the cheaper unsigned op where no operand can be negative.
func unsigned(signed, plain *ir.OpDef) rewrite.Pattern {
	return rewrite.On(signed, "non-negative-division", func(b *ir.Builder, op *ir.Op) bool {
		x, y := op.Arg(0), op.Arg(1)
		if x.Type() != ir.Index || !linear.Atom(x).Bounds().NonNegative() || !linear.Atom(y).Bounds().NonNegative() {
			return false
		}
		op.ReplaceWith(arith.Binary(b, plain, x, y))
		return true
	})
}
