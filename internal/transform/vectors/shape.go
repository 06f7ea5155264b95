package vectors

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

var (
	maskRows = on("mask-by-rows", lowerMask, vector.CreateMask, vector.ConstantMask)

	_ = set("lower_broadcast", on("broadcast-by-rows", lowerBroadcast, vector.Broadcast))
	_ = set("lower_shape_cast", on("cast-by-elements", lowerShapeCast, vector.ShapeCast))
	_ = set("lower_masks", maskRows)
	_ = set("lower_create_mask", maskRows)
	_ = set("materialize_masks", on("mask-by-comparing", compareMask, vector.CreateMask), onTransfers("bounds-as-mask", boundsAsMask))
	_ = set("cast_away_vector_leading_one_dim", unitPatterns(leadingUnits))
	_ = set("drop_unit_dims_with_shape_cast", unitPatterns(allUnits))
	_ = set("rank_reducing_subview_patterns", onTransfers("subview-without-units", func(b *ir.Builder, t transfer) bool { return t.dropBaseUnits(b, false) }))
	_ = set("drop_inner_most_unit_dims_from_xfer_ops", onTransfers("subview-without-last-units", func(b *ir.Builder, t transfer) bool { return t.dropBaseUnits(b, true) }))
	_ = transform.DefineChoice("vector.lower_transpose", strategyAttr, []string{"eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"}, "eltwise",
		"{?}avx2_lowering_strategy = {attr avx2_lowering_strategy}{/} ", func(strategy string) []rewrite.Pattern {
			shuffle := strings.HasPrefix(strategy, "shuffle")
			return on("lower-transpose", func(b *ir.Builder, op *ir.Op) bool { return lowerTranspose(b, op, shuffle) }, vector.Transpose)
		})
)

func lowerBroadcast(b *ir.Builder, op *ir.Op) bool {
	source, t := op.Arg(0), op.Result(0).Type()
	from := source.Type()
	switch {
	case !from.IsVector() || t.Rank() > 0 && t.Shape()[0] > maxPieces:
		return false
	case from == t:
		op.ReplaceWith(source)
	case from.NumElements() == 1:
		op.SetArg(0, extract(b, source, make([]int64, from.Rank())...))
	default:
		op.ReplaceWith(assemble(b, t, 1, func(at []int64) *ir.Value {
			row := source
			if from.Rank() == t.Rank() {
				row = extract(b, source, min(at[0], from.Shape()[0]-1))
			}
			return convert(b, vector.Broadcast, row, t.Shape()[1:]...)
		}))
	}
	return true
}

// gathered replaces op by the elements of its operand at the given positions.
func gathered(b *ir.Builder, op *ir.Op, positions [][]int64) {
	var elements []*ir.Value
	for _, at := range positions {
		elements = append(elements, extract(b, op.Arg(0), at...))
	}
	op.ReplaceWith(b.Value(vector.FromElements, op.Result(0).Type(), elements...))
}

func lowerShapeCast(b *ir.Builder, op *ir.Op) bool {
	t := op.Arg(0).Type()
	if t.NumElements() <= maxPieces {
		gathered(b, op, points(t.Shape()))
	}
	return t.NumElements() <= maxPieces
}

func lowerTranspose(b *ir.Builder, op *ir.Op, shuffle bool) bool {
	from, t := op.Arg(0).Type(), op.Result(0).Type()
	if t.NumElements() > maxPieces {
		return false
	}
	var positions [][]int64
	var flat []int64
	for _, at := range points(t.Shape()) {
		source, n := make([]int64, len(at)), int64(0)
		for i, d := range ir.Ints(op.Attr("permutation")) {
			source[d] = at[i]
		}
		for d, i := range source {
			n = n*from.Shape()[d] + i
		}
		positions, flat = append(positions, source), append(flat, n)
	}
	if !shuffle {
		gathered(b, op, positions)
		return true
	}
	row := convert(b, vector.ShapeCast, op.Arg(0), t.NumElements())
	row = b.New(vector.Shuffle, []*ir.Type{row.Type()}, row, row).SetAttr("mask", ir.Array(ir.I64, flat...)).Result(0)
	op.ReplaceWith(convert(b, vector.ShapeCast, row, t.Shape()...))
	return true
}

// lowerMask makes a constant of a constant mask, and any other of rank 2 or more from its rows.
func lowerMask(b *ir.Builder, op *ir.Op) bool {
	t := op.Result(0).Type()
	if op.Is(vector.ConstantMask) && t.NumElements() <= maxPieces && t.Rank() > 0 {
		var bits []uint64
		for _, at := range points(t.Shape()) {
			bits = append(bits, arith.Bit(slices.EqualFunc(at, ir.Ints(op.Attr("mask_dim_sizes")), func(i, n int64) bool { return i < n })))
		}
		op.ReplaceWith(arith.Const(b, ir.Dense(t, bits...)))
		return true
	}
	if op.Is(vector.ConstantMask) || t.Rank() < 2 || t.Shape()[0] > maxPieces {
		return false
	}
	row := b.Value(vector.CreateMask, t.WithShape(t.Shape()[1:]...), op.Args()[1:]...)
	op.ReplaceWith(assemble(b, t, 1, func(at []int64) *ir.Value {
		return arith.Choose(b, arith.Compare(b, arith.SLT, arith.Idx(b, at[0]), op.Arg(0)), row, arith.Zero(b, row.Type()))
	}))
	return true
}

func compareMask(b *ir.Builder, op *ir.Op) bool {
	shape := op.Result(0).Type().Shape()
	if len(shape) == 1 {
		steps := b.Value(vector.Step, ir.VectorType(ir.Index, shape...))
		op.ReplaceWith(arith.Compare(b, arith.SLT, steps, convert(b, vector.Broadcast, op.Arg(0), shape...)))
	}
	return len(shape) == 1
}

// boundsAsMask masks off the elements of a row that are outside the base.
func boundsAsMask(b *ir.Builder, t transfer) bool {
	if len(t.Dims) != 1 || t.InBounds[0] {
		return false
	}
	repeated := func(v *ir.Value) *ir.Value { return convert(b, vector.Broadcast, v, t.Shape...) }
	places := arith.Binary(b, arith.AddI, b.Value(vector.Step, ir.VectorType(ir.Index, t.Shape...)), repeated(t.at[t.Dims[0]]))
	inside := arith.Compare(b, arith.ULT, places, repeated(shaped.SizeOf(b, t.base, t.Dims[0])))
	if t.mask != nil {
		inside = arith.Binary(b, arith.AndI, inside, t.mask)
	}
	t.mask, t.InBounds = inside, []bool{true}
	t.op.ReplaceWith(t.emit(b)...)
	return true
}

// leadingUnits and allUnits return the dimensions of a shape that stay without those of size 1. The last stays in any case.
func leadingUnits(shape []int64) []int {
	dims := perm.UpTo(len(shape))
	for len(dims) > 1 && shape[dims[0]] == 1 {
		dims = dims[1:]
	}
	return dims
}

func allUnits(shape []int64) []int {
	if dims := slices.DeleteFunc(perm.UpTo(len(shape)), func(d int) bool { return shape[d] == 1 }); len(dims) > 0 {
		return dims
	}
	return leadingUnits(shape)
}

func unitPatterns(staying func(shape []int64) []int) []rewrite.Pattern {
	return append(onElementwise("elementwise-without-units", func(b *ir.Builder, op *ir.Op) bool {
		shape := op.Result(0).Type().Shape()
		kept := perm.Pick(shape, staying(shape))
		if len(kept) == len(shape) {
			return false
		}
		args := op.Args()
		for i, v := range args {
			if v.Type().IsVector() {
				args[i] = convert(b, vector.ShapeCast, v, kept...)
			}
		}
		op.ReplaceWith(convert(b, vector.ShapeCast, again(b, op, args, ir.VectorType(op.Result(0).Type().Elem(), kept...)), shape...))
		return true
	}), onTransfers("transfer-without-units", func(b *ir.Builder, t transfer) bool { return t.without(b, staying(t.Shape), t.base, t.at, t.Dims) })...)
}

// without replaces t by a transfer of only some dimensions of its vector, to a base where they run along the given dims.
func (t transfer) without(b *ir.Builder, kept []int, base *ir.Value, at []*ir.Value, dims []int) bool {
	for i, inside := range t.InBounds {
		if !inside && !slices.Contains(kept, i) {
			return false
		}
	}
	smaller := t
	smaller.base, smaller.at, smaller.Dims = base, at, dims
	if smaller = smaller.only(kept); len(kept) == len(t.Dims) && base == t.base {
		return false
	}
	if t.mask != nil {
		smaller.mask = convert(b, vector.ShapeCast, t.mask, smaller.MaskType().Shape()...)
	}
	if t.reads() {
		t.op.ReplaceWith(convert(b, vector.ShapeCast, smaller.emit(b)[0], t.Shape...))
	} else {
		smaller.value = convert(b, vector.ShapeCast, t.value, smaller.Shape...)
		t.op.ReplaceWith(smaller.emit(b)...)
	}
	return true
}

// dropBaseUnits transfers through a view of a memref that lacks its dimensions of size 1, or with last, those at its end.
func (t transfer) dropBaseUnits(b *ir.Builder, last bool) bool {
	shape := t.base.Type().Shape()
	stay := slices.DeleteFunc(perm.UpTo(len(shape)), func(d int) bool {
		return shape[d] == 1 && (!last || !slices.ContainsFunc(shape[d:], func(n int64) bool { return n != 1 }))
	})
	kept := slices.DeleteFunc(perm.UpTo(len(t.Dims)), func(i int) bool { return !slices.Contains(stay, t.Dims[i]) })
	if _, _, strided := t.base.Type().Strides(); !t.base.Type().IsMemRef() || !strided || !t.isMinor() || len(stay) == len(shape) || len(kept) == 0 {
		return false
	}
	var dims []int
	for i, d := range t.Dims {
		if start, known := t.at[d].ConstantInt(); !slices.Contains(kept, i) && (t.Shape[i] != 1 || !known || start != 0) {
			return false
		}
		dims, t.InBounds[i] = append(dims, slices.Index(stay, d)), t.InBounds[i] || !slices.Contains(kept, i)
	}
	view := memref.NewSubView(b, t.base, shaped.Box(nil, shaped.Sizes(b, memref.Dim, t.base)), perm.Pick(shape, stay))
	return t.without(b, kept, view, perm.Pick(t.at, stay), dims)
}
