package affine

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// ParallelizeAffine turns each affine.for whose trips are independent into an affine.parallel, up to maxNested
// in one another. With reductions, it also takes the loops whose carried values only accumulate.
func ParallelizeAffine(root *ir.Op, maxNested int64, reductions bool) {
	// The analysis reads scf and memref ops. Lowering changes a loop in place, so a copy's loops stay known.
	scratch := root.Clone(ir.Mapping{})
	loops, copies := affineLoops(root), affineLoops(scratch)
	Lower(scratch)
	views, aliased := view.NewCache(), view.GivenAliases(root)
	for i, loop := range loops {
		if loop.NumResults() > 0 && !reductions || parallelDepth(loop) >= maxNested || aliased[loop.Enclosing(funcs.Func)] {
			continue
		}
		if kinds, ok := reductionKinds(loop); ok && accessesApart(copies[i], views) {
			makeParallel(loop, kinds)
		}
	}
}

func affineLoops(root *ir.Op) []*ir.Op {
	return slices.DeleteFunc(slices.Collect(root.Walk()), func(op *ir.Op) bool { return !op.Is(affine.For) })
}

func parallelDepth(op *ir.Op) (depth int64) {
	for op = op.Enclosing(affine.Parallel); op != nil; op = op.Enclosing(affine.Parallel) {
		depth++
	}
	return depth
}

// reductionKinds returns how each carried value of loop accumulates, if all do nothing else.
func reductionKinds(loop *ir.Op) (kinds []ir.Attr, ok bool) {
	body := loop.Body(0)
	for i, yielded := range body.Last().Args() {
		use := body.Arg(1 + i).OnlyUse()
		if use == nil || use.Op != yielded.Op() || yielded.OnlyUse() == nil || !yielded.Type().IsScalar() ||
			arith.Identity(use.Op.Def, yielded.Type()) == nil {
			return nil, false
		}
		for kind := range int64(len(strings.Fields(memref.AtomicKinds))) {
			if memref.Combiner(kind) == use.Op.Def {
				kinds = append(kinds, ir.IntAttr(ir.I64, kind))
			}
		}
	}
	return kinds, len(kinds) == loop.NumResults()
}

func makeParallel(loop *ir.Op, kinds []ir.Attr) {
	b, body := ir.Before(loop), loop.Body(0)
	parallel := b.New(affine.Parallel, ir.TypesOf(loop.Results())).
		SetAttr("steps", ir.List(ir.IntAttr(ir.I64, loop.IntAttr("step")))).SetAttr("reductions", ir.List(kinds...))
	for _, end := range []string{"lower", "upper"} {
		m := loop.Attr(end + "BoundMap").(*ir.AffineMap)
		parallel.SetAttr(end+"BoundsMap", m).SetAttr(end+"BoundsGroups", ir.Dense(ir.TensorType(ir.I32, 1), uint64(len(m.Results))))
		parallel.AddArgs(loop.Group(end + "BoundOperands")...)
	}
	// Each trip yields its own term, and the initial value is combined afterwards.
	results := slices.Clone(parallel.Results())
	for i, init := range slices.Backward(loop.Group("inits")) {
		use := *body.Arg(1 + i).OnlyUse()
		results[i] = arith.Binary(b, use.Op.Def, init, results[i])
		use.Op.ReplaceWith(use.Op.Arg(1 - use.Index))
		body.RemoveArg(1 + i)
	}
	parallel.AddRegion().Append(loop.Region(0).TakeBlocks()[0])
	loop.ReplaceWith(results...)
}
