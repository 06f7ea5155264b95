package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform/cleanup"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "vectorize", operands: "vector_sizes:any...", results: noResults,
	syntax: "{target} {?}vector_sizes {mixed vector_sizes static_vector_sizes}{fixed}{/} {attrs} : {type target}{?}, {type vector_sizes}{/}",
	attrs:  "vectorize_nd_extract assume_dynamic_dims_match_vec_sizes create_named_contraction",
	fields: fixedSizes("static_vector_sizes"),
	run: func(s *step) error {
		sizes, err := s.sizes("vector_sizes", "static_vector_sizes")
		if err != nil {
			return err
		}
		how := vectorizing{shape: shapeOf(sizes), exact: s.flag("assume_dynamic_dims_match_vec_sizes"), contracts: s.flag("create_named_contraction")}
		if err := vectorize(s.target, how); err != nil {
			return fmt.Errorf("cannot vectorize the op: %w", err)
		}
		return nil
	},
})

var _ = define(rewriter{
	name: "vectorize_children_and_apply_patterns",
	attrs: "fold_type_extensions_into_contract vectorize_padding vectorize_nd_extract flatten_1d_depthwise_conv " +
		"disable_multi_reduction_to_contract_patterns disable_transfer_permutation_map_lowering_patterns",
	run: func(s *step) error {
		if !s.target.Has(ir.Isolated) {
			return errors.New("requires isolated-from-above targets")
		}
		how := vectorizing{contracts: !s.flag("disable_multi_reduction_to_contract_patterns"), mixed: s.flag("fold_type_extensions_into_contract")}
		// An op that cannot be vectorized stays as it is.
		each := func(wanted func(op *ir.Op) bool) {
			for op := range s.target.WalkPost() {
				if wanted(op) {
					_ = vectorize(op, how)
				}
			}
		}
		each(func(op *ir.Op) bool {
			child, structured := linalg.AsStructured(op)
			return structured && suitsVectors(child, s.flag("vectorize_nd_extract")) || op.Is(memref.Copy)
		})
		if s.flag("vectorize_padding") {
			rewrite.Apply(s.target, padVectorization()...)
			each(func(op *ir.Op) bool { return op.Is(tensor.Pad) })
		}
		patterns := append(transferFolding(), rewrite.On(vector.TransferRead, "read-after-write", cleanup.ReadAfterWrite))
		if how.contracts {
			patterns = append(patterns, vectors.ReductionToContract()...)
		}
		if !s.flag("disable_transfer_permutation_map_lowering_patterns") {
			patterns = append(patterns, vectors.TransferPermutations()...)
		}
		rewrite.Apply(s.target, patterns...)
		s.AddOps(0, s.target)
		return nil
	},
})

// suitsVectors reports whether op is worth vectorizing unasked: it needs no gathers, and nothing unrolled but one window.
func suitsVectors(op *linalg.Structured, lookUps bool) bool {
	for inner := range op.Body().Ops() {
		if inner.Is(memref.Load) || inner.Is(tensor.Extract) && inner.NumArgs() > 2 && !lookUps {
			return false
		}
	}
	if len(axesOf(op)) == 1 && !op.Op.Is(linalg.Generic) {
		return true
	}
	return !keepsOrder(op) && !slices.ContainsFunc(op.Maps, func(m *ir.AffineMap) bool {
		return slices.ContainsFunc(perm.UpTo(op.Loops()), func(loop int) bool { return inSum(m, loop) || len(bareDims(m, loop)) > 1 })
	})
}

func vectorize(op *ir.Op, how vectorizing) error {
	if s, ok := linalg.AsStructured(op); ok {
		return vectorizeStructured(s, how)
	}
	emit := map[*ir.OpDef]func(*ir.Builder, *ir.Op, []int64) (*ir.Value, error){
		tensor.Pad: vectorizePad, tensor.InsertSlice: vectorizeInsert, memref.Copy: vectorizeCopy, linalg.Pack: vectorizePack, linalg.Unpack: vectorizeUnpack,
	}[op.Def]
	if emit == nil {
		return errors.New("it is not a structured linalg op, a pad, a pack, an unpack or an insert_slice")
	}
	if t := op.Arg(0).Type(); !t.Elem().IsScalar() || t.IsUnranked() {
		return errors.New("its elements are not integers or floats")
	}
	return attempt(op, func(b *ir.Builder) error {
		result, err := emit(b, op, how.shape)
		if err == nil {
			op.ReplaceWith([]*ir.Value{result}[:op.NumResults()]...)
		}
		return err
	})
}

func vectorizeCopy(b *ir.Builder, op *ir.Op, shape []int64) (*ir.Value, error) {
	l, err := fit(b, knownSizes(b, op.Arg(0)), shape)
	if err != nil {
		return nil, err
	}
	return l.writeAll(b, l.readAll(b, op.Arg(0), arith.Zero(b, op.Arg(0).Type().Elem())), op.Arg(1)), nil
}

func vectorizePad(b *ir.Builder, op *ir.Op, shape []int64) (*ir.Value, error) {
	padding := uniformPadding(b, op)
	if padding == nil {
		return nil, errors.New("its padding is not one value")
	}
	t, _ := linalg.AsTileable(op)
	dest := t.Dests(b)[0]
	out, err := fit(b, knownSizes(b, dest), shape)
	if err != nil {
		return nil, err
	}
	in := lanes{out.shape, knownSizes(b, op.Arg(0))}
	source := in.readAll(b, op.Arg(0), padding)
	if low, _ := tensor.Padding(op); !allAre(low, 0) {
		dest = out.writeAll(b, b.Value(vector.Broadcast, source.Type(), padding), dest)
		return in.write(b, source, dest, low, perm.UpTo(len(low))), nil
	}
	return out.writeAll(b, source, dest), nil
}

func vectorizeInsert(b *ir.Builder, op *ir.Op, shape []int64) (*ir.Value, error) {
	box, source := shaped.SliceOf(op), op.Arg(0)
	if !allAre(box.Strides, 1) {
		return nil, errors.New("it has strides")
	}
	l, err := fit(b, knownSizes(b, source), shape)
	if err != nil {
		return nil, err
	}
	return l.write(b, l.readAll(b, source, arith.Zero(b, source.Type().Elem())), op.Arg(1), box.Offsets, box.Kept(source.Type().Shape())), nil
}

// packedLanes returns the lanes of the packed and of the plain tensor of a pack or unpack. shape need only have the outer dimensions.
func packedLanes(b *ir.Builder, op *ir.Op, packed, plain *ir.Value, shape []int64) (tiled, flat lanes, err error) {
	sizes, l := knownSizes(b, packed), layoutOf(op)
	if len(shape) > 0 && len(shape) == plain.Type().Rank() {
		shape = slices.Concat(shape, shapeOf(sizes[len(shape):]))
	}
	if tiled, err = fit(b, sizes, shape); err != nil {
		return tiled, flat, err
	}
	if rank := plain.Type().Rank(); !tiled.only(perm.UpTo(len(sizes))[rank:]).full() {
		return tiled, flat, errors.New("its inner tiles do not fill their vectors")
	}
	order, groups := l.stripMined()
	return tiled, lanes{shaped.Collapsed(perm.Pick(tiled.shape, order), groups), knownSizes(b, plain)}, nil
}

func vectorizePack(b *ir.Builder, op *ir.Op, shape []int64) (*ir.Value, error) {
	tiled, flat, err := packedLanes(b, op, op.Arg(1), op.Arg(0), shape)
	if err != nil {
		return nil, err
	}
	order, _ := layoutOf(op).stripMined()
	v := flat.readAll(b, op.Arg(0), paddingOf(b, op))
	v = b.Value(vector.ShapeCast, tiled.only(order).of(v.Type().Elem()), v)
	return tiled.writeAll(b, vector.NewTranspose(b, v, perm.Inverse(order)), op.Arg(1)), nil
}

func vectorizeUnpack(b *ir.Builder, op *ir.Op, shape []int64) (*ir.Value, error) {
	tiled, flat, err := packedLanes(b, op, op.Arg(0), op.Arg(1), shape)
	if err != nil {
		return nil, err
	}
	order, _ := layoutOf(op).stripMined()
	elem := op.Arg(0).Type().Elem()
	v := vector.NewTranspose(b, tiled.readAll(b, op.Arg(0), arith.Zero(b, elem)), order)
	return flat.writeAll(b, b.Value(vector.ShapeCast, flat.of(elem), v), op.Arg(1)), nil
}
