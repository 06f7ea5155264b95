package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/cleanup"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func init() {
	for name, slicing := range map[string]bool{"reshapes": false, "slices": true} {
		patternSet("linalg.fold_unit_extent_dims_via_"+name, on("fold-unit-dims", func(_ *ir.Builder, op *ir.Op) bool {
			generic, _ := linalg.AsStructured(op)
			return generic.FoldUnitDims(slicing)
		}, linalg.Generic))
	}
	transform.DefineSet("linalg.tiling_canonicalization", cleanup.Canonical)
	patternSet("linalg.erase_unnecessary_inputs", on("erase-input", eraseInput, linalg.Generic))
	patternSet("linalg.pad_vectorization", padVectorization())
	patternSet("linalg.decompose_pad", on("decompose-pad", func(b *ir.Builder, op *ir.Op) bool {
		if op.Effects() == ir.Writes {
			return false
		}
		filled, box := fillPadding(b, op, emptyFor(b, op))
		op.ReplaceWith(tensor.NewInsertSlice(b, op.Arg(0), filled, box))
		return true
	}, tensor.Pad))
	patternSet("linalg.decompose_pack_unpack", on("decompose-tile", decomposeTile, linalg.Pack, linalg.Unpack))
	patternSet("tensor.fold_into_pack_and_unpack", on("pack-of-view", foldIntoPack, linalg.Pack), on("unpack-of-transpose", foldIntoUnpack, linalg.Unpack),
		on("slice-of-unpack", sliceOfUnpack, tensor.ExtractSlice), on("transpose-of-pack", transposeOfPacking, linalg.Generic, ir.LookupOp("linalg.transpose")))
	transform.DefineSet("linalg.fold_add_into_dest", func() []rewrite.Pattern {
		return on("add-into-dest", addIntoDest, ir.LookupOp("linalg.add"))
	})
	transform.DefinePatterns("linalg.fold_pack_unpack_into_empty", "", func(set *ir.Op) []rewrite.Pattern {
		return on("pack-of-empty", func(_ *ir.Builder, op *ir.Op) bool {
			if !isEmpty(op.Arg(0), set) || op.Is(linalg.Pack) && len(op.Group("padding_value")) > 0 {
				return false
			}
			op.ReplaceWith(op.Arg(1))
			return true
		}, linalg.Pack, linalg.Unpack)
	})
}

// eraseInput removes an input that repeats another, or that is not read and gives no loop its range.
func eraseInput(_ *ir.Builder, generic *ir.Op) bool {
	op, _ := linalg.AsStructured(generic)
	for i, v := range op.Inputs {
		for j, earlier := range op.Inputs[:i] {
			if earlier == v && op.Maps[j] == op.Maps[i] {
				op.Body().Arg(i).ReplaceUses(op.Body().Arg(j))
			}
		}
		others := slices.Delete(slices.Clone(op.Maps), i, i+1)
		needed := slices.ContainsFunc(count(op.Loops()), func(loop int) bool {
			return !slices.ContainsFunc(others, func(m *ir.AffineMap) bool { return bareDims(m, loop) != nil })
		})
		if !op.Reads(i) && !needed && len(others) > 0 {
			op.RemoveInput(i)
			return true
		}
	}
	return false
}

// addIntoDest starts a contraction from what is added to it, in place of zero.
func addIntoDest(b *ir.Builder, add *ir.Op) bool {
	for i := 0; i < 2 && add.NumResults() > 0; i++ {
		sum, other := add.Arg(i), add.Arg(1-i)
		op, ok := linalg.AsStructured(sum.Op())
		if !ok || op.Kind() != linalg.KindContraction || sum.OnlyUse() == nil || other.Type() != sum.Type() || !available(other, op.Op) || !isZero(op.Outputs[0]) {
			continue
		}
		op.Op.SetArg(len(op.Inputs), other)
		replace(b, add, sum)
		return true
	}
	return false
}

func isZero(v *ir.Value) bool {
	if op, ok := linalg.AsStructured(v.Op()); ok && op.Kind() == linalg.KindFill && overwrites(useOf(op.Op, len(op.Inputs))) {
		if v = op.Body().Last().Arg(0); v.Op() == nil && v.Block() == op.Body() {
			v = op.Op.Arg(v.Index())
		}
	}
	value, ok := arith.Splat(v)
	return ok && (value.Bits == 0 || value.Type.IsFloat() && value.Float() == 0)
}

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
	return layout{permuted(names, l.outer), permuted(names, l.inner), l.tiles}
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
		op.ReplaceWith(l.renamed(order).pack(b, linalg.CastTo(b, source, source.Type().WithShape(permuted(op.Arg(0).Type().Shape(), inverse(order))...)), op.Arg(1), padding).Results()...)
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
	l, ok := layoutOf(op).reordered(inverse(order))
	if ok {
		source = linalg.CastTo(b, source, source.Type().WithShape(permuted(op.Arg(0).Type().Shape(), inverse(order))...))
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
	slice.ReplaceWith(layoutOf(unpack).unpack(b, unpack.Arg(0), linalg.NewEmpty(b, unpack.Arg(0).Type().Elem(), box.Sizes)).Results()...)
	return true
}

func transposeOfPacking(b *ir.Builder, op *ir.Op) bool {
	source, order := transposition(op)
	if source == nil || !source.Op().Is(linalg.Pack, linalg.Unpack) {
		return false
	}
	packing := source.Op()
	l, ok := layoutOf(packing), true
	if packing.Is(linalg.Pack) {
		if l, ok = l.reordered(order); !ok {
			return false
		}
	}
	dest := linalg.CastTo(b, op.Arg(1), source.Type().WithShape(permuted(source.Type().Shape(), order)...))
	if packing.Is(linalg.Pack) {
		replace(b, op, l.pack(b, packing.Arg(0), dest, packing.Group("padding_value")).Result(0))
	} else {
		replace(b, op, l.renamed(inverse(order)).unpack(b, packing.Arg(0), dest).Result(0))
	}
	return true
}
