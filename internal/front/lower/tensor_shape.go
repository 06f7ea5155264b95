package lower

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// lowerConcat inserts the pieces into an empty tensor.
func lowerConcat(b *ir.Builder, op *ir.Op) []*ir.Value {
	t, axis, pieces := op.Result(0).Type(), int(op.IntAttr("dim")), op.Args()
	if t.IsStatic() && !slices.ContainsFunc(pieces, func(v *ir.Value) bool { return !v.Type().IsStatic() }) {
		return []*ir.Value{concatStatic(op, axis)}
	}
	result, offsets := concatInto(b, op)
	for i, piece := range pieces {
		result = insertPiece(b, piece, result, axis, shaped.Of(offsets[i]))
	}
	return []*ir.Value{result}
}

// concatInto checks the sizes of the pieces of a concat. It returns an empty result, and where each piece starts.
func concatInto(b *ir.Builder, op *ir.Op) (result *ir.Value, offsets []*ir.Value) {
	t, axis, pieces := op.Result(0).Type(), int(op.IntAttr("dim")), op.Args()
	offsets = []*ir.Value{arith.Idx(b, 0)}
	for i, piece := range pieces {
		offsets = append(offsets, arith.Binary(b, arith.AddI, offsets[i], tensor.Size(b, piece, axis)))
	}
	assertResultSize(b, op, axis, offsets[len(pieces)])
	result = tensor.NewEmpty(b, t, build.DynamicSizes(t, func(dim int) *ir.Value {
		if dim == axis {
			return offsets[len(pieces)]
		}
		return tensor.Size(b, pieces[0], dim)
	})...)
	for i, piece := range pieces {
		for dim := range t.Rank() {
			if dim != axis {
				assertSize(b, piece, dim, tensor.Size(b, result, dim), fmt.Sprintf("operand %d differs in size in dimension %d", i, dim))
			}
		}
	}
	return result, offsets
}

// GatherConcats makes each concat one generic, which finds the piece of each element. [TensorOps] makes a kernel of each piece.
func GatherConcats(root *ir.Op) {
	for op := range root.Walk() {
		if !op.Is(tensor.Concat) {
			continue
		}
		b, axis := ir.Before(op), int(op.IntAttr("dim"))
		result, offsets := concatInto(b, op)
		op.ReplaceWith(build.Elementwise(b, nil, result, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
			return readPieces(b, op.Args(), offsets, axis, build.Indices(b, result.Type().Rank()))[0]
		}).Results()...)
	}
}

// readPieces reads an element of some pieces, which start at offsets along an axis, by a binary search.
func readPieces(b *ir.Builder, pieces, offsets []*ir.Value, axis int, at []*ir.Value) []*ir.Value {
	half := len(pieces) / 2
	if half == 0 {
		at = slices.Clone(at)
		at[axis] = arith.Binary(b, arith.SubI, at[axis], offsets[0])
		return []*ir.Value{tensor.NewExtract(b, pieces[0], at...)}
	}
	return scf.NewIf(b, arith.Compare(b, arith.SLT, at[axis], offsets[half]),
		func(b *ir.Builder) []*ir.Value { return readPieces(b, pieces[:half], offsets, axis, at) },
		func(b *ir.Builder) []*ir.Value { return readPieces(b, pieces[half:], offsets[half:], axis, at) }).Results()
}

// concatStatic inserts each piece as soon as it is computed. The destination then exists
// before the next piece does, and bufferization can compute that piece in its place.
func concatStatic(op *ir.Op, axis int) *ir.Value {
	type placed struct {
		piece  *ir.Value
		offset int64
		after  *ir.Op
	}
	var pieces []placed
	offset := int64(0)
	for _, piece := range op.Args() {
		after := piece.Op()
		if after == nil || after.Block() != op.Block() || after.Has(ir.ConstantLike) || piece.OnlyUse() == nil {
			after = op
		}
		pieces = append(pieces, placed{piece, offset, after})
		offset += piece.Type().Shape()[axis]
	}
	slices.SortStableFunc(pieces, func(p, q placed) int {
		switch {
		case p.after == q.after:
			return 0
		case p.after.Before(q.after):
			return -1
		}
		return 1
	})
	result := tensor.NewEmpty(ir.AtStart(op.Block(), op.Loc), op.Result(0).Type())
	var b *ir.Builder
	for i, p := range pieces {
		if i == 0 || p.after != pieces[i-1].after {
			b = ir.After(p.after)
			b.Loc = op.Loc
		}
		result = insertPiece(b, p.piece, result, axis, shaped.Static(p.offset))
	}
	return result
}

func insertPiece(b *ir.Builder, piece, into *ir.Value, axis int, offset shaped.Mixed) *ir.Value {
	box := shaped.Box(nil, tensor.Sizes(b, piece))
	box.Offsets[axis] = offset
	return tensor.NewInsertSlice(b, piece, into, box)
}

// lowerReshape collapses the source to one dimension and expands that.
func lowerReshape(b *ir.Builder, op *ir.Op) *ir.Value {
	flat, shape, t := op.Arg(0), op.Arg(1), op.Result(0).Type()
	switch from := flat.Type(); {
	case from.Rank() == 0:
		flat = expandFlat(b, flat, from.WithShape(1), nil)
	case from.Rank() > 1:
		flat = collapseAll(b, flat, from.WithShape(from.NumElements()))
	}
	if want := t.WithShape(t.NumElements()); flat.Type() != want {
		flat = b.Value(tensor.Cast, want, flat)
	}
	switch t.Rank() {
	case 0:
		return collapseAll(b, flat, t)
	case 1:
		return flat
	}
	return expandFlat(b, flat, t, build.DynamicSizes(t, func(dim int) *ir.Value { return shapeEntry(b, shape, dim) }))
}

// shapeEntry returns an element of a shape tensor, without going through memory where it can.
func shapeEntry(b *ir.Builder, shape *ir.Value, i int) *ir.Value {
	if elements := shape.DefinedBy(tensor.FromElements); elements != nil {
		return arith.AsIndex(b, elements.Arg(i))
	}
	if sizes := ir.Ints(shape.Constant()); i < len(sizes) {
		return arith.Idx(b, sizes[i])
	}
	return arith.AsIndex(b, tensor.NewExtract(b, shape, arith.Idx(b, int64(i))))
}

func collapseAll(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	return shaped.NewCollapse(b, tensor.CollapseShape, t, v, oneGroup(t, v.Type()))
}

func expandFlat(b *ir.Builder, v *ir.Value, t *ir.Type, sizes []*ir.Value) *ir.Value {
	return shaped.NewExpand(b, tensor.ExpandShape, t, v, oneGroup(v.Type(), t), shaped.Join(t.Shape(), sizes))
}

// oneGroup returns the reassociation between a type of rank 0 or 1 and one of higher rank.
func oneGroup(collapsed, expanded *ir.Type) [][]int {
	if collapsed.Rank() == 0 {
		return nil
	}
	return [][]int{perm.UpTo(expanded.Rank())}
}
