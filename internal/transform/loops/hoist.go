package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

func onLoops(name, syntax string, run func(loop *ir.Op)) *ir.OpDef {
	return transform.Define(transform.Def{
		OpDef: ir.OpDef{Name: name, Operands: "target:ops", Syntax: syntax},
		Each: func(c *transform.Call, target *ir.Op) error {
			if !transform.IsLoop(target) {
				return c.Fail(target, "needs a loop")
			}
			run(target)
			return nil
		},
	})
}

var (
	_ = onLoops("transform.apply_licm", "to "+transform.InPlace, hoistInvariants)
	_ = onLoops("transform.loop.hoist_loop_invariant_subsets", transform.InPlace, hoistSubsets)
)

func hoistInvariants(loop *ir.Op) {
	runs := transform.Runs(loop)
	simplify.Hoist(loop, func(op *ir.Op) bool {
		if op.Has(ir.Divides) {
			return simplify.Speculatable(op)
		}
		if !runs && transform.MayFail(op) {
			return false
		}
		return op.NumResults() > 0 && transform.IsPure(op) && !op.Is(tensor.Extract, tensor.Insert) && !transform.IsLoop(op) && !op.Has(ir.Positional) &&
			!slices.ContainsFunc(op.Captures(), func(v *ir.Value) bool { return v.DefinedIn(loop) })
	})
}

// hoistSubsets has an scf.for carry the part of a tensor that each trip takes out and puts back, if that is all it does to the tensor.
func hoistSubsets(loop *ir.Op) {
	if !loop.Is(scf.For) {
		return
	}
	body := loop.Body(0)
	for i := 0; i < loop.NumResults(); i++ {
		whole, yield := body.Arg(1+i), body.Last()
		put := yield.Arg(i).Op()
		uses := slices.Collect(whole.Uses())
		if len(uses) != 2 || put == nil || put.Block() != body || put.Result(0).OnlyUse() == nil {
			continue
		}
		take := uses[0].Op
		if take == put {
			take = uses[1].Op
		}
		if take.Block() != body || !samePart(take, put) || take.Arg(0) != whole || put.Arg(1) != whole ||
			slices.ContainsFunc(take.Args()[1:], func(v *ir.Value) bool { return v.DefinedIn(loop) && v.Constant() == nil }) {
			continue
		}
		transform.Guard(loop, take)
		for _, v := range append(take.Args()[1:], put.Args()[2:]...) {
			if v.DefinedIn(loop) {
				v.Op().MoveBefore(loop)
			}
		}
		part := put.Arg(0)
		if take.Is(vector.TransferRead) && len(take.Group("mask")) > 0 {
			// The next read would have had padding where the mask is false.
			b := ir.Before(put)
			part = arith.Choose(b, take.Group("mask")[0], part, b.Value(vector.Broadcast, part.Type(), take.Group("padding")[0]))
		}
		carried := body.AddArg(part.Type())
		if take.Result(0).ReplaceUses(carried); part == take.Result(0) {
			part = carried
		}
		take.MoveBefore(loop)
		take.SetArg(0, loop.Arg(3+i))
		loop.AddArgs(take.Result(0))
		loop.AddResults(part.Type())
		yield.SetArg(i, whole)
		yield.AddArgs(part)
		ir.After(loop).Insert(put)
		loop.Result(i).ReplaceUses(put.Result(0))
		put.SetArg(0, loop.Result(loop.NumResults()-1))
		put.SetArg(1, loop.Arg(3+i))
	}
}

// samePart reports whether take reads just the elements that put writes.
func samePart(take, put *ir.Op) bool {
	switch {
	case take.Is(tensor.ExtractSlice) && put.Is(tensor.InsertSlice):
		return take.Result(0).Type() == put.Arg(0).Type() && shaped.SliceOf(take).Equal(shaped.SliceOf(put))
	case take.Is(vector.TransferRead) && put.Is(vector.TransferWrite):
		t := vector.TransferOf(take)
		return take.Result(0).Type() == put.Arg(0).Type() && slices.Equal(t.Dims, vector.TransferOf(put).Dims) && !slices.Contains(t.InBounds, false) &&
			slices.EqualFunc(take.Group("indices"), put.Group("indices"), transform.Same) && slices.Equal(take.Group("mask"), put.Group("mask")) &&
			(len(take.Group("mask")) == 0 || slices.IsSorted(t.Dims) && len(t.Dims) > 0 && len(t.Dims) == put.Arg(0).Type().Rank())
	}
	return false
}

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.bufferization.buffer_loop_hoisting", Operands: "target:ops", Syntax: transform.InPlace},
	Each: func(_ *transform.Call, target *ir.Op) error {
		for op := range target.WalkPost() {
			// The trips of a parallel loop need buffers of their own.
			for loop := op.Parent(); op.Is(memref.Alloc, memref.Alloca) && loop != target && loop.Is(scf.For, affine.For); loop = op.Parent() {
				if slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.DefinedIn(loop) }) || escapes(op.Result(0)) ||
					transform.MayFail(op) && !transform.Runs(loop) {
					break
				}
				op.MoveBefore(loop)
				for use := range op.Result(0).Uses() {
					if use.Op.Is(memref.Dealloc) {
						ir.After(loop).Insert(use.Op)
					}
				}
			}
		}
		return nil
	},
})

// escapes reports whether a buffer, or a view of it, may be passed to another block.
func escapes(buffer *ir.Value) bool {
	for use := range buffer.Uses() {
		if use.Op.Has(ir.Terminator) || slices.ContainsFunc(use.Op.Results(), func(v *ir.Value) bool { return v.Type().IsMemRef() && escapes(v) }) {
			return true
		}
	}
	return false
}
