package standalone

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// OwnBuffers gives each result a buffer of its own, and each scalar argument that has a binding. It leaves every copy
// as a generic, which may join the kernel.
func (b *Build) OwnBuffers(*ir.Op) {
	fn, body := b.entry, b.entry.Body(0)
	for op := range fn.Walk() {
		if op.Is(memref.Copy) && op.Parent() == fn && !op.Arg(0).Type().IsUnranked() && !op.Arg(1).Type().IsUnranked() {
			build.Copy(ir.Before(op), op.Arg(0), op.Arg(1))
			op.Erase()
		}
	}
	for i, d := range b.args {
		if arg := body.Arg(i); d.t.IsScalar() && d.slot != nil {
			uses := slices.Collect(arg.Uses())
			arg.SetType(ir.MemRefType(arg.Type()))
			loaded := memref.NewLoad(ir.AtStart(body, fn.Loc), arg)
			for _, use := range uses {
				use.Set(loaded)
			}
		}
	}
	end, taken := body.Last(), map[*ir.Value]bool{}
	for i, v := range end.Args() {
		if v.Type().IsScalar() {
			v = storeScalar(ir.Before(end), v)
		}
		if whole := wholeOf(v); !whole.Op().Is(memref.Alloc) || whole.Type().Layout() != nil || taken[whole] {
			at := ir.Before(end)
			sizes := linear.EmitAll(at, view.Of(at, v).Sizes)
			own := memref.NewAlloc(at, v.Type().WithLayout(nil), build.DynamicSizes(v.Type(), func(d int) *ir.Value { return sizes[d] })...)
			build.Copy(at, v, own)
			v = own
		}
		end.SetArg(i, v)
		taken[wholeOf(v)] = true
	}
	funcs.UpdateType(fn)
	fn.SetAttr(funcs.SourceTypeAttr, ir.FuncType(passedTypes(b.args, false), passedTypes(b.results, true)))
}

// passedTypes returns the declared types, with arrays of rank 0 for the scalars that are in buffers.
func passedTypes(list []declared, all bool) (types []*ir.Type) {
	for _, d := range list {
		if d.t.IsScalar() && (all || d.slot != nil) {
			d.t = ir.TensorType(d.t)
		}
		types = append(types, d.t)
	}
	return types
}

// wholeOf returns the buffer that v shows all of, in order.
func wholeOf(v *ir.Value) *ir.Value {
	for v.Op().Is(memref.Cast, memref.ExpandShape, memref.CollapseShape) {
		v = v.Op().Arg(0)
	}
	return v
}

// storeScalar returns a buffer that holds v. Where v is computed from the results of reductions, that is done by a generic,
// which can be their last stage.
func storeScalar(b *ir.Builder, v *ir.Value) *ir.Value {
	var loads, ops []*ir.Op
	seen, plain := map[*ir.Op]bool{}, true
	var gather func(v *ir.Value)
	gather = func(v *ir.Value) {
		switch op := v.Op(); {
		case op == nil || seen[op] || op.Is(memref.Dim):
		case op.Is(memref.Load) && op.NumArgs() == 1 && isFinal(op):
			loads, seen[op] = append(loads, op), true
		case op.Effects() == ir.Pure && len(op.Regions()) == 0:
			seen[op] = true
			for _, arg := range op.Args() {
				gather(arg)
			}
			ops = append(ops, op)
		default:
			plain = false
		}
	}
	gather(v)
	if plain && len(ops) == 0 && len(loads) == 1 {
		return loads[0].Arg(0)
	}
	cell := memref.NewAlloc(b, ir.MemRefType(v.Type()))
	if !plain || len(loads) == 0 {
		memref.NewStore(b, v, cell)
		return cell
	}
	var sources []*ir.Value
	for _, load := range loads {
		sources = append(sources, load.Arg(0))
	}
	build.Elementwise(b, sources, cell, func(b *ir.Builder, elements []*ir.Value) *ir.Value {
		copies := ir.Mapping{}
		for i, load := range loads {
			copies[load.Result(0)] = elements[i]
		}
		for _, op := range ops {
			b.Clone(op, copies)
		}
		return copies.Get(v)
	})
	return cell
}

// isFinal reports whether nothing after a load can change what it read.
func isFinal(load *ir.Op) bool {
	for op := load.Next(); op.Next() != nil; op = op.Next() {
		for inner := range op.Walk() {
			if inner.Effects() == ir.Writes && slices.ContainsFunc(inner.Args(), func(v *ir.Value) bool {
				return v.Type().IsMemRef() && view.MayOverlap(v, load.Arg(0))
			}) {
				return false
			}
		}
	}
	return true
}
