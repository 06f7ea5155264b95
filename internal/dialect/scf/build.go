package scf

import (
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// addBody gives op another region, and returns a builder for its block and the block's arguments.
func addBody(op *ir.Op, args ...*ir.Type) (*ir.Builder, []*ir.Value) {
	block := op.AddRegion().AddBlock(args...)
	return ir.AtEnd(block, op.Loc), block.Args()
}

// NewFor creates a loop. The body returns the values that it carries to the next trip.
func NewFor(b *ir.Builder, lo, hi, step *ir.Value, inits []*ir.Value,
	body func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value) *ir.Op {
	op := b.New(For, ir.TypesOf(inits), append([]*ir.Value{lo, hi, step}, inits...)...)
	inner, args := addBody(op, append([]*ir.Type{lo.Type()}, ir.TypesOf(inits)...)...)
	inner.New(Yield, nil, body(inner, args[0], args[1:])...)
	return op
}

// NewIf creates a condition whose results are what the branches return. otherwise may be nil.
func NewIf(b *ir.Builder, cond *ir.Value, then, otherwise func(b *ir.Builder) []*ir.Value) *ir.Op {
	op := b.New(If, nil, cond)
	inner, _ := addBody(op)
	results := then(inner)
	inner.New(Yield, nil, results...)
	op.AddResults(ir.TypesOf(results)...)
	if otherwise == nil {
		op.AddRegion()
		return op
	}
	inner, _ = addBody(op)
	inner.New(Yield, nil, otherwise(inner)...)
	return op
}

// NewWhile creates a loop whose results are the values that before forwards when its condition fails.
func NewWhile(b *ir.Builder, inits []*ir.Value,
	before func(b *ir.Builder, args []*ir.Value) (cond *ir.Value, forwarded []*ir.Value),
	after func(b *ir.Builder, args []*ir.Value) []*ir.Value) *ir.Op {
	op := b.New(While, nil, inits...)
	inner, args := addBody(op, ir.TypesOf(inits)...)
	cond, forwarded := before(inner, args)
	inner.New(Condition, nil, append([]*ir.Value{cond}, forwarded...)...)
	op.AddResults(ir.TypesOf(forwarded)...)
	inner, args = addBody(op, ir.TypesOf(forwarded)...)
	inner.New(Yield, nil, after(inner, args)...)
	return op
}

// NewParallel creates a parallel loop without results.
func NewParallel(b *ir.Builder, lo, hi, step []*ir.Value, body func(b *ir.Builder, ivs []*ir.Value)) *ir.Op {
	op := b.NewGrouped(Parallel, nil, lo, hi, step, nil)
	inner, ivs := addBody(op, shaped.IndexTypes(len(lo))...)
	body(inner, ivs)
	inner.New(Reduce, nil)
	return op
}

// NewForall creates a loop from 0 that shares outputs among its trips. body gets a builder for the
// loop's body, and one for the tensor.parallel_insert_slice ops that end it.
func NewForall(b *ir.Builder, hi, step []shaped.Mixed, outputs []*ir.Value,
	body func(b, inserts *ir.Builder, ivs, shared []*ir.Value)) *ir.Op {
	op := b.New(Forall, ir.TypesOf(outputs))
	var groups [][]*ir.Value
	for i, list := range [][]shaped.Mixed{make([]shaped.Mixed, len(hi)), hi, step} {
		static, values := shaped.Split(list)
		op.SetAttr(forallAttrs[i], ir.Array(ir.I64, static...))
		groups = append(groups, values)
	}
	op.SetGroups(append(groups, outputs)...)
	block := op.AddRegion().AddBlock(append(shaped.IndexTypes(len(hi)), ir.TypesOf(outputs)...)...)
	end := ir.AtEnd(block, op.Loc).New(InParallel, nil)
	body(ir.Before(end), ir.AtEnd(end.AddRegion().AddBlock(), op.Loc), block.Args()[:len(hi)], block.Args()[len(hi):])
	return op
}
