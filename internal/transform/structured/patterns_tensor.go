package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

type pattern = func(b *ir.Builder, op *ir.Op) bool

// on returns one pattern for the ops of several definitions.
func on(name string, run pattern, defs ...*ir.OpDef) (patterns []rewrite.Pattern) {
	for _, def := range defs {
		patterns = append(patterns, rewrite.On(def, name, run))
	}
	return patterns
}

func onSlices(name string, swap func(*ir.Builder, *ir.Op) *ir.Op) []rewrite.Pattern {
	return on(name, func(b *ir.Builder, op *ir.Op) bool { return swap(b, op) != nil }, tensor.ExtractSlice)
}

func onInserts(name string, run pattern) []rewrite.Pattern {
	return on(name, run, tensor.InsertSlice, tensor.ParallelInsertSlice)
}

// patternSet defines a set that has no options.
func patternSet(name string, patterns ...[]rewrite.Pattern) {
	transform.DefineSet(name, func() []rewrite.Pattern { return slices.Concat(patterns...) })
}

func init() {
	merging := slices.Concat(onSlices("slice-of-slice", sliceOfSlice), onInserts("insert-of-insert", insertOfInsert))
	patternSet("tensor.merge_consecutive_insert_extract_slice", merging)
	patternSet("tensor.fold_tensor_subset_ops", merging, transferFolding())
	patternSet("tensor.fold_tensor_subset_ops_into_vector_transfers", transferFolding())
	patternSet("tensor.bubble_up_extract_slice", onSlices("slice-of-expand", sliceOfExpand), onSlices("slice-of-collapse", sliceOfCollapse))
	patternSet("tensor.drop_redundant_insert_slice_rank_expansion", on("slice-of-whole-insert", sliceOfWholeInsert, tensor.ExtractSlice))
	patternSet("tensor.reassociative_reshape_folding",
		on("reshape-of-slice", reshapeOfSlice, tensor.ExpandShape, tensor.CollapseShape), onInserts("insert-of-reshape", insertOfReshape))
	patternSet("tensor.decompose_concat", on("decompose-concat", decomposeConcat, tensor.Concat))
	transform.DefinePatterns("tensor.fold_tensor_empty", "", func(set *ir.Op) []rewrite.Pattern {
		return on("of-empty", ofEmpty(set), tensor.ExtractSlice, tensor.ExpandShape, tensor.CollapseShape, tensor.Concat)
	})
	transform.DefinePatterns("tensor.rewrite_as_constant", "{flag aggressive aggressive}", func(set *ir.Op) []rewrite.Pattern {
		return append(on("constant-generate", constantGenerate, tensor.Generate), rewrite.On(tensor.Pad, "constant-pad", func(b *ir.Builder, op *ir.Op) bool {
			return (set.Attr("aggressive") != nil || op.Arg(0).OnlyUse() != nil) && constantPad(b, op)
		}))
	})
}

// isEmpty reports whether v is a tensor.empty that a set may fold.
func isEmpty(v *ir.Value, set *ir.Op) bool {
	return v.DefinedBy(tensor.Empty) != nil && (!transform.Flag(set, "fold_single_use_only", false) || v.OnlyUse() != nil)
}

func ofEmpty(set *ir.Op) pattern {
	return func(b *ir.Builder, op *ir.Op) bool {
		if slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.Type().IsTensor() && !isEmpty(v, set) }) {
			return false
		}
		var sizes []shaped.Mixed
		switch op.Def {
		case tensor.Concat:
			sizes, _ = concatenated(b, op)
		case tensor.CollapseShape:
			for _, group := range shaped.Groups(op) {
				sizes = append(sizes, product(b, perm.Pick(linalg.Sizes(b, op.Arg(0)), group)...))
			}
		default:
			sizes = linalg.Sizes(b, op.Result(0))
		}
		replace(b, op, tensor.EmptyOf(b, op.Result(0).Type().Elem(), sizes))
		return true
	}
}

// concatenated returns the sizes of a tensor.concat, and where each of its parts starts.
func concatenated(b *ir.Builder, op *ir.Op) (sizes, starts []shaped.Mixed) {
	dim, total := int(op.IntAttr("dim")), linear.Const(0)
	for _, part := range op.Args() {
		starts, total = append(starts, mixed(b, total)), total.Add(linalg.Expr(linalg.Size(b, part, dim)))
	}
	sizes = knownSizes(b, op.Arg(0))
	sizes[dim] = mixed(b, total)
	return sizes, starts
}

func decomposeConcat(b *ir.Builder, op *ir.Op) bool {
	sizes, starts := concatenated(b, op)
	result := tensor.EmptyOf(b, op.Result(0).Type().Elem(), sizes)
	for i, part := range op.Args() {
		box := shaped.Box(nil, linalg.Sizes(b, part))
		box.Offsets[op.IntAttr("dim")] = starts[i]
		result = tensor.NewInsertSlice(b, part, result, box)
	}
	replace(b, op, result)
	return true
}

// yieldedConstant returns the one value that the body of a generate or pad with a static shape gives.
func yieldedConstant(op *ir.Op) (ir.ScalarAttr, bool) {
	value, ok := op.Body(0).Last().Arg(0).Constant().(ir.ScalarAttr)
	return value, ok && op.Result(0).Type().IsStatic() && op.Effects() != ir.Writes
}

func constantGenerate(b *ir.Builder, op *ir.Op) bool {
	value, ok := yieldedConstant(op)
	if ok {
		op.ReplaceWith(arith.Bits(b, op.Result(0).Type(), value.Bits))
	}
	return ok
}

// maxFolded bounds the elements of a constant that a pad becomes.
const maxFolded = 1 << 22

func constantPad(b *ir.Builder, op *ir.Op) bool {
	value, ok := yieldedConstant(op)
	source, dense := op.Arg(0).Constant().(*ir.DenseAttr)
	t := op.Result(0).Type()
	low, _ := tensor.Padding(op)
	if !ok || !dense || source.Data == nil || op.Attr("nofold") != nil || t.NumElements() > maxFolded || t.NumElements() == 0 {
		return false
	}
	for dim, n := range source.Type.Shape() {
		if low[dim] = linalg.Folded(low[dim]); low[dim].Static < 0 || low[dim].Static > t.Shape()[dim]-n {
			return false
		}
	}
	elements := slices.Repeat([]uint64{value.Bits}, int(t.NumElements()))
	for i := range source.Type.NumElements() {
		place, stride, rest := int64(0), int64(1), i
		for dim, n := range slices.Backward(source.Type.Shape()) {
			place, stride, rest = place+(rest%n+low[dim].Static)*stride, stride*t.Shape()[dim], rest/n
		}
		elements[place] = source.At(int(i)).Bits
	}
	op.ReplaceWith(arith.Const(b, ir.Dense(t, elements...)))
	return true
}
