package cleanup

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func loopPatterns() []rewrite.Pattern {
	return append(carriedSizePatterns(),
		rewrite.On(scf.For, "sharpen-carried", sharpenCarried),
		rewrite.On(scf.Forall, "sharpen-carried", sharpenCarried),
		rewrite.On(scf.Forall, "constant-bounds", constantBounds),
		rewrite.On(scf.Forall, "short-forall", func(b *ir.Builder, op *ir.Op) bool { return op.Attr("mapping") == nil && InlineForall(b, op) }))
}

func carriedSizePatterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On(tensor.Dim, "size-of-carried", func(_ *ir.Builder, op *ir.Op) bool {
		v := op.Arg(0)
		loop, i := v.Op(), v.Index()
		if loop == nil {
			loop = v.Block().Parent()
			i -= len(v.Block().Args()) - loop.NumResults()
		}
		if !loop.Is(scf.For, scf.Forall) || !linalg.KeepsShape(loop, i) {
			return false
		}
		init, _ := scf.Carried(loop, i)
		op.SetArg(0, loop.Arg(init))
		return true
	})}
}

// sharpenCarried has a loop carry a tensor in the type that it had before a cast.
func sharpenCarried(_ *ir.Builder, op *ir.Op) (changed bool) {
	for i, result := range op.Results() {
		operand, arg := scf.Carried(op, i)
		init := sharper(op.Arg(operand))
		if init == op.Arg(operand) || !init.Type().IsTensor() || !linalg.KeepsShape(op, i) {
			continue
		}
		uses := slices.Collect(arg.Uses())
		if slices.ContainsFunc(uses, func(u *ir.Use) bool {
			return u.Op.Is(tensor.ParallelInsertSlice) && u.Index == 1 && shaped.SliceOf(u.Op).Check(init.Type(), u.Op.Arg(0).Type()) != nil
		}) {
			continue
		}
		arg.SetType(init.Type())
		cast := shaped.CastTo(linear.AfterDefinition(arg), arg, result.Type())
		for _, use := range uses {
			if !use.Op.Is(tensor.ParallelInsertSlice) || use.Index != 1 {
				use.Set(cast)
			}
		}
		if yield := op.Body(0).Last(); op.Is(scf.For) {
			yield.SetArg(i, shaped.CastTo(ir.Before(yield), yield.Arg(i), init.Type()))
		}
		op.SetArg(operand, init)
		retype(result, init.Type())
		changed = true
	}
	return changed
}

func constantBounds(_ *ir.Builder, op *ir.Op) bool {
	lo, hi, step := scf.ForallBounds(op)
	if !slices.ContainsFunc(slices.Concat(lo, hi), func(m shaped.Mixed) bool { return folded([]shaped.Mixed{m})[0] != m }) {
		return false
	}
	starts, los := shaped.Split(folded(lo))
	ends, his := shaped.Split(folded(hi))
	_, steps := shaped.Split(step)
	op.SetAttr("staticLowerBound", ir.Array(ir.I64, starts...)).SetAttr("staticUpperBound", ir.Array(ir.I64, ends...))
	op.SetGroups(los, his, steps, op.Group("outputs"))
	return true
}

// InlineForall replaces an scf.forall of one trip by its body, and reports whether it was one.
func InlineForall(b *ir.Builder, op *ir.Op) bool {
	lo, hi, step := scf.ForallBounds(op)
	for d := range lo {
		if lo[d].Value != nil || hi[d].Value != nil || step[d].Value != nil || linear.CountTrips(lo[d].Static, hi[d].Static, step[d].Static) != 1 {
			return false
		}
	}
	var ivs []*ir.Value
	for _, m := range lo {
		ivs = append(ivs, m.Emit(b))
	}
	body, results := op.Body(0), op.Group("outputs")
	args := slices.Concat(ivs, results)
	for insert := range body.Last().Body(0).Ops() {
		i := insert.Arg(1).Index() - len(ivs)
		results[i] = tensor.NewInsertSlice(ir.Before(body.Last()), insert.Arg(0), results[i], shaped.SliceOf(insert))
	}
	b.MoveBody(body, args...)
	op.ReplaceWith(results...)
	return true
}
