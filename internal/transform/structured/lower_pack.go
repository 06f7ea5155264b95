package structured

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "lower_pack", results: "pad_op:ops expand_shape_op:ops transpose_op:ops", attrs: "lowerPadLikeWithInsertSlice",
	run: func(s *step) error {
		if !s.target.Is(linalg.Pack) {
			return errors.New("needs a linalg.pack")
		}
		for i, op := range lowerPack(s.b, s.target, transform.Flag(s.Op, "lowerPadLikeWithInsertSlice", true)) {
			s.AddOps(i, op)
		}
		return nil
	},
})

// lowerPack returns the pad, the expand_shape and the transpose that replace a pack. With slicing, one that only pads has just the first.
func lowerPack(b *ir.Builder, op *ir.Op, slicing bool) []*ir.Op {
	l, dest := layoutOf(op), op.Arg(1)
	order, groups := l.stripMined()
	sizes := perm.Pick(knownSizes(b, dest), order)
	var padded []shaped.Mixed
	for dim, group := range groups {
		if size := linalg.Size(b, op.Arg(0), dim); len(group) == 1 && size.Value == nil {
			sizes[group[0]] = size
		}
		padded = append(padded, product(b, perm.Pick(sizes, group)...))
	}
	pad := padUpTo(b, op.Arg(0), padded, paddingOf(b, op))
	if slicing && l.oneTile(dest.Type()) {
		op.ReplaceWith(tensor.NewInsertSlice(b, pad.Result(0), dest, shaped.Box(nil, linalg.Sizes(b, dest))))
		return []*ir.Op{pad}
	}
	expanded := expand(b, pad.Result(0), groups, sizes)
	transpose := newTranspose(b, expanded, dest, perm.Inverse(order))
	op.ReplaceWith(transpose.Results()...)
	return []*ir.Op{pad, expanded.Op(), transpose}
}

var _ = define(rewriter{
	name: "lower_unpack", results: "empty_op:ops transpose_op:ops collapse_shape_op:ops extract_slice_op:ops", attrs: "lowerUnpadLikeWithExtractSlice",
	run: func(s *step) error {
		if !s.target.Is(linalg.Unpack) {
			return errors.New("needs a linalg.unpack")
		}
		for i, op := range lowerUnpack(s.b, s.target, transform.Flag(s.Op, "lowerUnpadLikeWithExtractSlice", true)) {
			s.AddOps(i, op)
		}
		return nil
	},
})

// lowerUnpack returns the empty, the transpose, the collapse_shape and the slice that replace an unpack.
// With slicing, one that only drops padding has just the last.
func lowerUnpack(b *ir.Builder, op *ir.Op, slicing bool) []*ir.Op {
	l, source, dest := layoutOf(op), op.Arg(0), op.Arg(1)
	sizes := linalg.Sizes(b, dest)
	if slicing && l.oneTile(source.Type()) {
		slice := linalg.NewSlice(b, source, shaped.Box(nil, append(slices.Repeat(shaped.Statics(1), len(sizes)), sizes...)), dest.Type().Shape())
		op.ReplaceWith(slice)
		return []*ir.Op{nil, nil, nil, slice.Op()}
	}
	order, groups := l.stripMined()
	transpose := newTranspose(b, source, nil, order)
	collapsed := collapse(b, transpose.Result(0), groups)
	slice := corner(b, collapsed, sizes)
	op.ReplaceWith(newCopy(b, slice, dest).Results()...)
	return []*ir.Op{transpose.Arg(1).Op(), transpose, collapsed.Op(), slice.Op()}
}
