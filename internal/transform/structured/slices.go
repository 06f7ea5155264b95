package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// within returns the box in the whole that inner has in a part of it, whose box is outer and whose type is part.
func within(b *ir.Builder, outer shaped.Slice, part *ir.Type, inner shaped.Slice) shaped.Slice {
	box := shaped.Slice{Offsets: slices.Clone(outer.Offsets), Sizes: slices.Clone(outer.Sizes), Strides: slices.Clone(outer.Strides)}
	for i, dim := range outer.Kept(part.Shape()) {
		stride := linalg.Expr(outer.Strides[dim])
		box.Offsets[dim] = mixed(b, linalg.Expr(outer.Offsets[dim]).Add(linear.Mul(b, linalg.Expr(inner.Offsets[i]), stride)))
		box.Sizes[dim], box.Strides[dim] = inner.Sizes[i], mixed(b, linear.Mul(b, linalg.Expr(inner.Strides[i]), stride))
	}
	return box
}

// reslice replaces a slice by box of v, unless the numbers show that to be outside v, as they may in code that never runs.
func reslice(b *ir.Builder, slice *ir.Op, v *ir.Value, box shaped.Slice) *ir.Op {
	t := slice.Result(0).Type()
	if box.Check(v.Type(), t) != nil {
		return nil
	}
	part := linalg.NewSlice(b, v, box, t.Shape())
	slice.ReplaceWith(part)
	return part.Op()
}

// sliceOfSlice, like the other functions named so, replaces a slice by one of an earlier tensor, which it returns. If it cannot, it returns nil.
func sliceOfSlice(b *ir.Builder, slice *ir.Op) *ir.Op {
	outer := slice.Arg(0).DefinedBy(tensor.ExtractSlice)
	if outer == nil {
		return nil
	}
	return reslice(b, slice, outer.Arg(0), within(b, shaped.SliceOf(outer), slice.Arg(0).Type(), shaped.SliceOf(slice)))
}

func sliceOfCast(b *ir.Builder, slice *ir.Op) *ir.Op {
	cast := slice.Arg(0).DefinedBy(tensor.Cast)
	if cast == nil || cast.Arg(0).Type().IsUnranked() {
		return nil
	}
	return reslice(b, slice, cast.Arg(0), shaped.SliceOf(slice))
}

// plainBox returns the box of a slice that has no strides and keeps its rank.
func plainBox(slice *ir.Op) (shaped.Slice, bool) {
	box := shaped.SliceOf(slice)
	return box, allAre(box.Strides, 1) && len(box.Sizes) == slice.Result(0).Type().Rank()
}

// sliceOfExpand needs the slice to be contiguous in each group: single elements, then a part, then whole dimensions.
func sliceOfExpand(b *ir.Builder, slice *ir.Op) *ir.Op {
	reshape := slice.Arg(0).DefinedBy(tensor.ExpandShape)
	box, plain := plainBox(slice)
	if reshape == nil || !plain {
		return nil
	}
	groups, whole := shaped.Groups(reshape), shaped.OutputShape(reshape)
	for _, group := range groups {
		first := slices.IndexFunc(group, func(dim int) bool { return box.Sizes[dim].Static != 1 })
		if first >= 0 && slices.ContainsFunc(group[first+1:], func(dim int) bool { return !linalg.SameSize(box.Sizes[dim], slice.Arg(0), dim) }) {
			return nil
		}
	}
	var offsets, sizes []shaped.Mixed
	for _, group := range groups {
		offset := linear.Const(0)
		for _, dim := range group {
			offset = linear.Mul(b, offset, linalg.Expr(whole[dim])).Add(linalg.Expr(box.Offsets[dim]))
		}
		offsets, sizes = append(offsets, mixed(b, offset)), append(sizes, product(b, perm.Pick(box.Sizes, group)...))
	}
	part := linalg.NewSlice(b, reshape.Arg(0), shaped.Box(offsets, sizes), shapeOf(sizes))
	slice.ReplaceWith(expand(b, part, groups, box.Sizes))
	return part.Op()
}

func sliceOfCollapse(b *ir.Builder, slice *ir.Op) *ir.Op {
	reshape := slice.Arg(0).DefinedBy(tensor.CollapseShape)
	box, plain := plainBox(slice)
	if reshape == nil || !plain || len(box.Sizes) == 0 {
		return nil
	}
	source, groups := reshape.Arg(0), shaped.Groups(reshape)
	var offsets, sizes []shaped.Mixed
	for dim, group := range groups {
		whole := perm.Pick(linalg.Sizes(b, source), group)
		if linalg.SameSize(box.Sizes[dim], slice.Arg(0), dim) {
			offsets, sizes = append(offsets, make([]shaped.Mixed, len(group))...), append(sizes, whole...)
			continue
		}
		part := uncollapse(b, box.Offsets[dim], box.Sizes[dim], whole)
		if part.Sizes == nil {
			return nil
		}
		offsets, sizes = append(offsets, part.Offsets...), append(sizes, part.Sizes...)
	}
	part := linalg.NewSlice(b, source, shaped.Box(offsets, sizes), shapeOf(sizes))
	replace(b, slice, collapse(b, part, groups))
	return part.Op()
}

// uncollapse returns the box in whole that a span of its elements is, or none if they are not known to form one.
func uncollapse(b *ir.Builder, offset, size shaped.Mixed, whole []shaped.Mixed) shaped.Slice {
	sizes, inner, dim := slices.Repeat(shaped.Statics(1), len(whole)), int64(1), len(whole)-1
	for ; dim > 0 && whole[dim].Static > 0; dim-- {
		if n := whole[dim].Static; n > 1 && (size.Static <= 0 || size.Static%(inner*n) != 0 || !linalg.MultipleOf(offset, inner*n)) {
			break
		}
		sizes[dim], inner = whole[dim], inner*whole[dim].Static
	}
	if sizes[dim] = size; inner > 1 {
		sizes[dim].Static /= inner
	}
	n, taken := whole[dim].Static, sizes[dim].Static
	fits := allAre(whole[:dim], 1) || taken == 1 || taken > 0 && n > 0 &&
		(n%taken == 0 && linalg.MultipleOf(offset, size.Static) || offset.Value == nil && offset.Static/inner%n+taken <= n)
	if !fits || slices.Contains(whole, shaped.Static(0)) {
		return shaped.Slice{}
	}
	offsets := make([]shaped.Mixed, len(whole))
	rest := linear.FloorDiv(b, linalg.Expr(offset), linear.Const(inner))
	for ; !allAre(whole[:dim], 1); dim-- {
		offsets[dim], rest = mixed(b, linear.Mod(b, rest, linalg.Expr(whole[dim]))), linear.FloorDiv(b, rest, linalg.Expr(whole[dim]))
	}
	offsets[dim] = mixed(b, rest)
	return shaped.Box(offsets, sizes)
}

// insertOfInsert inserts directly what an insert_slice only gave more dimensions.
func insertOfInsert(_ *ir.Builder, op *ir.Op) bool {
	inner := op.Arg(0).DefinedBy(tensor.InsertSlice)
	if inner == nil || !isWhole(shaped.SliceOf(inner), inner.Arg(1)) || shaped.SliceOf(op).Kept(inner.Arg(0).Type().Shape()) == nil {
		return false
	}
	op.SetArg(0, inner.Arg(0))
	return true
}

// sliceOfWholeInsert takes directly what an insert_slice only gave more dimensions.
func sliceOfWholeInsert(b *ir.Builder, slice *ir.Op) bool {
	insert := slice.Arg(0).DefinedBy(tensor.InsertSlice)
	if insert == nil || !isWhole(shaped.SliceOf(insert), insert.Arg(1)) {
		return false
	}
	box, kept := shaped.SliceOf(slice), shaped.SliceOf(insert).Kept(insert.Arg(0).Type().Shape())
	return reslice(b, slice, insert.Arg(0), shaped.Slice{Offsets: perm.Pick(box.Offsets, kept), Sizes: perm.Pick(box.Sizes, kept), Strides: perm.Pick(box.Strides, kept)}) != nil
}

// onlyUnitDims reports whether a reshape only adds or drops dimensions of size 1.
func onlyUnitDims(reshape *ir.Op) bool {
	sizes := func(v *ir.Value) []int64 {
		return slices.DeleteFunc(slices.Clone(v.Type().Shape()), func(n int64) bool { return n == 1 })
	}
	return slices.Equal(sizes(reshape.Arg(0)), sizes(reshape.Result(0)))
}

// reshapeOfSlice lets a slice keep or drop the dimensions of size 1 that a reshape would add or drop.
func reshapeOfSlice(b *ir.Builder, reshape *ir.Op) bool {
	slice := reshape.Arg(0).DefinedBy(tensor.ExtractSlice)
	return slice != nil && onlyUnitDims(reshape) && reslice(b, reshape, slice.Arg(0), shaped.SliceOf(slice)) != nil
}

func insertOfReshape(_ *ir.Builder, op *ir.Op) bool {
	reshape := op.Arg(0).Op()
	if !reshape.Is(tensor.ExpandShape, tensor.CollapseShape) || !onlyUnitDims(reshape) || shaped.SliceOf(op).Kept(reshape.Arg(0).Type().Shape()) == nil {
		return false
	}
	op.SetArg(0, reshape.Arg(0))
	return true
}

// isWhole reports whether box starts at zero and has the sizes of v.
func isWhole(box shaped.Slice, v *ir.Value) bool {
	if len(box.Sizes) != v.Type().Rank() {
		return false
	}
	for dim, size := range box.Sizes {
		if !linalg.SameSize(size, v, dim) {
			return false
		}
	}
	return allAre(box.Offsets, 0) && allAre(box.Strides, 1)
}
