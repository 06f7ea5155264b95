package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// splitCarriedViews makes control flow carry, in place of a strided view, its flat root, offset, sizes and strides.
// Both ends of each edge are rewritten by type alone, so they stay in step.
func splitCarriedViews(fn *ir.Op) {
	var senders []*ir.Op
	for op := range fn.Walk() {
		if !op.Is(scf.For, scf.While, scf.If) {
			continue
		}
		senders = append(senders, op)
		for _, region := range op.Regions() {
			for _, block := range region.Blocks() {
				senders = append(senders, block.Last())
				receiveViews(ir.AtStart(block, op.Loc), block.Args(), block.AddArg, block.RemoveArg)
			}
		}
		receiveViews(ir.After(op), op.Results(), func(t *ir.Type) *ir.Value {
			op.AddResults(t)
			return op.Result(op.NumResults() - 1)
		}, op.RemoveResult)
	}
	cache := view.NewCache()
	for _, op := range senders {
		if args := op.Args(); slices.ContainsFunc(args, hasLayout) {
			op.SetArgs(slices.DeleteFunc(op.Args(), hasLayout)...)
			for _, v := range args {
				if hasLayout(v) {
					op.AddArgs(viewParts(ir.Before(op), cache, v)...)
				}
			}
		}
	}
}

func viewParts(b *ir.Builder, cache *view.Cache, v *ir.Value) []*ir.Value {
	of := cache.Of(v)
	// The cast stands beside the root, so that a branch in a kernel chooses between values from outside it.
	flat := cache.Flat(of.Root)
	root := shaped.CastTo(linear.AfterDefinition(flat), flat, v.Type().WithShape(ir.Dynamic))
	return slices.Concat([]*ir.Value{root, of.Offset.Emit(b)}, linear.EmitAll(b, of.Sizes), linear.EmitAll(b, of.Strides))
}

func receiveViews(b *ir.Builder, values []*ir.Value, add func(*ir.Type) *ir.Value, remove func(int)) {
	for _, v := range values {
		if !hasLayout(v) {
			continue
		}
		t := v.Type()
		if _, _, ok := t.Strides(); !ok {
			panic(b.Loc.Errorf("control flow cannot carry %v: its layout is not strided", t))
		}
		indices := func(n int) (parts []linear.Expr) {
			for range n {
				parts = append(parts, linear.Atom(add(ir.Index)))
			}
			return parts
		}
		parts := view.View{Root: add(t.WithShape(ir.Dynamic)), Offset: indices(1)[0], Sizes: indices(t.Rank()), Strides: indices(t.Rank())}
		v.ReplaceUses(parts.Emit(b, t))
		remove(v.Index())
	}
}
