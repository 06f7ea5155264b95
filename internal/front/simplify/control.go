package simplify

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

func controlPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On(scf.If, "decided-if", decidedIf),
		rewrite.On(scf.For, "short-for", shortFor),
		rewrite.On(scf.For, "unchanged-carried-value", unchangedCarried),
		rewrite.On(cf.Assert, "proved-assert", provedAssert),
	}
}

func decidedIf(b *ir.Builder, op *ir.Op) bool {
	cond, ok := op.Arg(0).ConstantInt()
	if !ok {
		return false
	}
	taken := op.Body(0)
	if cond == 0 {
		taken = op.Body(1)
	}
	if taken == nil {
		op.Erase()
	} else {
		op.ReplaceWith(b.MoveBody(taken)...)
	}
	return true
}

// shortFor removes a loop that runs never or once.
func shortFor(b *ir.Builder, op *ir.Op) bool {
	lo, ok1 := op.Arg(0).ConstantInt()
	hi, ok2 := op.Arg(1).ConstantInt()
	step, ok3 := op.Arg(2).ConstantInt()
	inits := op.Args()[3:]
	switch {
	case !ok1 || !ok2 || !ok3 || op.Attr("unsignedCmp") != nil || step <= 0:
		return false
	case hi <= lo:
		op.ReplaceWith(inits...)
	case uint64(hi-lo) <= uint64(step):
		op.ReplaceWith(b.MoveBody(op.Body(0), append([]*ir.Value{op.Arg(0)}, inits...)...)...)
	default:
		return false
	}
	return true
}

// unchangedCarried stops carrying a value that the body yields as it got it.
func unchangedCarried(_ *ir.Builder, op *ir.Op) (changed bool) {
	body := op.Body(0)
	for i := op.NumResults() - 1; i >= 0; i-- {
		init, arg, yield := op.Arg(3+i), body.Arg(1+i), body.Last()
		if yield.Arg(i) != arg && yield.Arg(i) != init {
			continue
		}
		arg.ReplaceUses(init)
		op.Result(i).ReplaceUses(init)
		yield.SetArgs(slices.Delete(yield.Args(), i, i+1)...)
		op.SetArgs(slices.Delete(op.Args(), 3+i, 4+i)...)
		body.RemoveArg(1 + i)
		op.RemoveResult(i)
		changed = true
	}
	return changed
}
