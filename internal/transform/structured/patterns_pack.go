package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// decomposeTile lowers a pack or an unpack that has one tile along each tiled dimension.
func decomposeTile(b *ir.Builder, op *ir.Op) bool {
	packed, lower := op.Arg(1), lowerPack
	if op.Is(linalg.Unpack) {
		packed, lower = op.Arg(0), lowerUnpack
	}
	if slices.ContainsFunc(linalg.PackedDims(op), func(d linalg.PackedDim) bool { return d.Inner >= 0 && packed.Type().Shape()[d.Outer] != 1 }) {
		return false
	}
	lower(b, op, true)
	return true
}

// transposition returns what op transposes, and which dimension of that each one of its result is. Those are nil if op does anything else.
func transposition(op *ir.Op) (*ir.Value, []int) {
	s, ok := linalg.AsStructured(op)
	if !ok || op.NumResults() != 1 || len(s.Inputs) != 1 || s.Kind() != linalg.KindCopy || s.Body().Last().Arg(0) != s.Body().Arg(0) {
		return nil, nil
	}
	from, whole := s.Maps[0].Projected()
	to, projected := s.Maps[1].Projected()
	if !whole || !projected || len(from) != s.Loops() || len(to) != s.Loops() {
		return nil, nil
	}
	return s.Inputs[0], positions(from, to)
}

// renamed returns the layout of a tensor whose dimension names[d] is dimension d of the one that l packs.
func (l layout) renamed(names []int) layout {
	return layout{perm.Pick(names, l.outer), perm.Pick(names, l.inner), l.tiles}
}

// holds reports whether the tiles of packed are just enough for plain.
func (l layout) holds(plain, packed *ir.Type) bool {
	for at, dim := range l.outer {
		n, tile := plain.Shape()[dim], int64(1)
		if i := slices.Index(l.inner, dim); i >= 0 {
			tile = l.tiles[i].Static
		}
		if n == ir.Dynamic || tile == ir.Dynamic || (n+tile-1)/tile != packed.Shape()[at] {
			return false
		}
	}
	return true
}

func foldIntoPack(b *ir.Builder, op *ir.Op) bool {
	l, padding := layoutOf(op), op.Group("padding_value")
	if source, order := transposition(op.Arg(0).Op()); source != nil {
		source = shaped.CastTo(b, source, source.Type().WithShape(perm.Pick(op.Arg(0).Type().Shape(), perm.Inverse(order))...))
		op.ReplaceWith(l.renamed(order).pack(b, source, op.Arg(1), padding).Results()...)
		return true
	}
	pad := op.Arg(0).DefinedBy(tensor.Pad)
	if pad == nil || pad.Attr("nofold") != nil || !l.holds(pad.Arg(0).Type(), op.Arg(1).Type()) {
		return false
	}
	value := uniformPadding(b, pad)
	if low, _ := tensor.Padding(pad); value == nil || !allAre(low, 0) ||
		len(padding) > 0 && padding[0] != value && (value.Constant() == nil || value.Constant() != padding[0].Constant()) {
		return false
	}
	op.ReplaceWith(l.pack(b, pad.Arg(0), op.Arg(1), []*ir.Value{value}).Results()...)
	return true
}

func foldIntoUnpack(b *ir.Builder, op *ir.Op) bool {
	source, order := transposition(op.Arg(0).Op())
	if source == nil {
		return false
	}
	l, ok := layoutOf(op).reordered(perm.Inverse(order))
	if ok {
		source = shaped.CastTo(b, source, source.Type().WithShape(perm.Pick(op.Arg(0).Type().Shape(), perm.Inverse(order))...))
		op.ReplaceWith(l.unpack(b, source, op.Arg(1)).Results()...)
	}
	return ok
}

func sliceOfUnpack(b *ir.Builder, slice *ir.Op) bool {
	unpack := slice.Arg(0).DefinedBy(linalg.Unpack)
	box, plain := plainBox(slice)
	if unpack == nil || !plain || !allAre(box.Offsets, 0) || !layoutOf(unpack).holds(slice.Result(0).Type(), unpack.Arg(0).Type()) {
		return false
	}
	slice.ReplaceWith(layoutOf(unpack).unpack(b, unpack.Arg(0), tensor.EmptyOf(b, unpack.Arg(0).Type().Elem(), box.Sizes)).Results()...)
	return true
}

func transposeOfPacking(b *ir.Builder, op *ir.Op) bool {
	source, order := transposition(op)
	if source == nil || !source.Op().Is(linalg.Pack, linalg.Unpack) {
		return false
	}
	packing := source.Op()
	dest := func() *ir.Value {
		return shaped.CastTo(b, op.Arg(1), source.Type().WithShape(perm.Pick(source.Type().Shape(), order)...))
	}
	if packing.Is(linalg.Unpack) {
		replace(b, op, layoutOf(packing).renamed(perm.Inverse(order)).unpack(b, packing.Arg(0), dest()).Result(0))
		return true
	}
	l, ok := layoutOf(packing).reordered(order)
	if ok {
		replace(b, op, l.pack(b, packing.Arg(0), dest(), packing.Group("padding_value")).Result(0))
	}
	return ok
}
