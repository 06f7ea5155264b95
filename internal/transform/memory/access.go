// Package memory has the ops and patterns of a script that concern buffers, and the tensors that will become buffers.
package memory

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
)

var (
	_ = transform.DefineSet("memref.extract_address_computations", func() []rewrite.Pattern {
		return onAccesses("address-as-subview", extractAddress, memref.Load, memref.Store, vector.TransferRead, vector.TransferWrite)
	})
	_ = transform.DefineSet("memref.fold_memref_alias_ops", func() []rewrite.Pattern {
		return append(onAccesses("subview-as-address", foldSubView, memref.Load, memref.Store, vector.TransferRead, vector.TransferWrite,
			vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore), rewrite.On(memref.SubView, "subview-of-subview", composeSubViews))
	})
)

// access is an op that reads or writes a strided memref, which is its operand number base, at the indices that follow that.
type access struct {
	*ir.Op
	base int
}

func onAccesses(name string, f func(b *ir.Builder, a access) bool, defs ...*ir.OpDef) (patterns []rewrite.Pattern) {
	for _, def := range defs {
		patterns = append(patterns, rewrite.On(def, name, func(b *ir.Builder, op *ir.Op) bool {
			base := slices.IndexFunc(ir.TypesOf(op.Args()), (*ir.Type).IsMemRef)
			if base < 0 {
				return false
			}
			if op.Parent().Is(vector.Mask) {
				b = ir.Before(op.Parent())
			}
			_, _, strided := op.Arg(base).Type().Strides()
			return strided && f(b, access{op, base})
		}))
	}
	return patterns
}

func (a access) isTransfer() bool { return a.Is(vector.TransferRead, vector.TransferWrite) }

func (a access) indices() []*ir.Value { return a.Group("indices") }

func (a access) redirect(buffer *ir.Value, at []*ir.Value) {
	args := slices.Replace(a.Args(), a.base, a.base+1+len(a.indices()), append([]*ir.Value{buffer}, at...)...)
	if a.isTransfer() {
		sizes := slices.Clone(ir.Ints(a.Attr("operandSegmentSizes")))
		sizes[a.base+1] = int64(len(at))
		a.SetAttr("operandSegmentSizes", ir.Array(ir.I32, sizes...))
	}
	a.SetArgs(args...)
}

// extractAddress accesses element 0 of a view that starts where the access did.
func extractAddress(b *ir.Builder, a access) bool {
	buffer, at := a.Arg(a.base), a.indices()
	if !slices.ContainsFunc(at, func(v *ir.Value) bool { return shaped.Of(v) != shaped.Static(0) }) {
		return false
	}
	var offsets, sizes []shaped.Mixed
	for d, i := range at {
		offsets, sizes = append(offsets, shaped.Dynamic(i)), append(sizes, shaped.Static(1))
		if a.isTransfer() {
			sizes[d] = shaped.Dynamic(arith.Binary(b, arith.SubI, memref.Size(b, buffer, d), i))
		}
	}
	shape, _ := shaped.Split(sizes)
	a.redirect(memref.NewSubView(b, buffer, shaped.Box(offsets, sizes), shape), slices.Repeat([]*ir.Value{arith.Idx(b, 0)}, len(at)))
	return true
}

// inSource returns where the element of a subview at the given indices is in its source.
func inSource(b *ir.Builder, subview *ir.Op, at []*ir.Value) (place []*ir.Value, kept []int) {
	s := shaped.SliceOf(subview)
	for _, offset := range s.Offsets {
		place = append(place, offset.Emit(b))
	}
	kept = s.Kept(subview.Result(0).Type().Shape())
	for i, d := range kept {
		place[d] = arith.Binary(b, arith.AddI, place[d], arith.Binary(b, arith.MulI, at[i], s.Strides[d].Emit(b)))
	}
	return place, kept
}

func isDense(subview *ir.Op) bool {
	return !slices.ContainsFunc(ir.Ints(subview.Attr("static_strides")), func(n int64) bool { return n != 1 })
}

func foldSubView(b *ir.Builder, a access) bool {
	subview := a.Arg(a.base).DefinedBy(memref.SubView)
	if subview == nil {
		return false
	}
	var t vector.Transfer
	switch whole := subview.Arg(0).Type().Rank() == subview.Result(0).Type().Rank(); {
	case a.isTransfer():
		if t = vector.TransferOf(a.Op); !isDense(subview) || slices.Contains(t.InBounds, false) {
			return false
		}
	case !a.Is(memref.Load, memref.Store) && (!whole || !isDense(subview)):
		return false
	}
	place, kept := inSource(b, subview, a.indices())
	a.redirect(subview.Arg(0), place)
	for i, d := range t.Dims {
		if d != vector.Repeated {
			t.Dims[i] = kept[d]
		}
	}
	if a.isTransfer() {
		vectors.Describe(a.Op, t)
	}
	return true
}

func composeSubViews(b *ir.Builder, op *ir.Op) bool {
	outer, t := op.Arg(0).DefinedBy(memref.SubView), op.Result(0).Type()
	if outer == nil || !isDense(outer) || !isDense(op) || t.Rank() != outer.Arg(0).Type().Rank() {
		return false
	}
	s := shaped.SliceOf(op)
	var offsets []shaped.Mixed
	for d, offset := range shaped.SliceOf(outer).Offsets {
		offsets = append(offsets, shaped.Of(arith.Binary(b, arith.AddI, offset.Emit(b), s.Offsets[d].Emit(b))))
	}
	view := memref.NewSubView(b, outer.Arg(0), shaped.Box(offsets, s.Sizes), t.Shape())
	if view.Type() != t {
		view = b.Value(memref.Cast, t, view)
	}
	op.ReplaceWith(view)
	return true
}
