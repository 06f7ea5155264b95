package lower

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// AssertShapes checks at run time what the verifier checks of static casts, reshapes and tensor slices.
// It leaves out what would slow a program: ops in loops and kernels, and offsets that are read from memory.
func AssertShapes(root *ir.Op) {
	loaded := map[*ir.Value]bool{}
	isLoaded := func(v *ir.Value) bool { return loaded[v] }
	for op := range root.Walk() {
		if !op.Is(tensor.Dim, memref.Dim) && (len(op.Regions()) > 0 || op.Is(tensor.Extract, memref.Load) || slices.ContainsFunc(op.Args(), isLoaded)) {
			for _, v := range op.Results() {
				loaded[v] = v.Type().IsScalar()
			}
			continue
		}
		if !runsOnce(op) {
			continue
		}
		b := ir.Before(op)
		switch op.Def {
		case tensor.Cast, memref.Cast:
			assertCast(b, op)
		case tensor.ExpandShape, memref.ExpandShape:
			assertExpand(b, op)
		case tensor.ExtractSlice:
			assertSlice(b, op, op.Arg(0))
		case tensor.InsertSlice:
			assertSlice(b, op, op.Arg(1))
			assertInserted(b, op)
		}
	}
}

// runsOnce reports whether op is in a function, and in no loop or kernel.
func runsOnce(op *ir.Op) bool {
	for op = op.Parent(); op.Is(scf.If); {
		op = op.Parent()
	}
	return op.Is(funcs.Func)
}

func assertSize(b *ir.Builder, v *ir.Value, dim int, want *ir.Value, message string) {
	cf.NewAssert(b, arith.Compare(b, arith.EQ, shaped.SizeOf(b, v, dim), want), message)
}

func assertCast(b *ir.Builder, op *ir.Op) {
	to := op.Result(0).Type()
	for dim, n := range op.Arg(0).Type().Shape() {
		if n == ir.Dynamic && !to.IsUnranked() && to.Shape()[dim] != ir.Dynamic {
			assertSize(b, op.Arg(0), dim, arith.Idx(b, to.Shape()[dim]), fmt.Sprintf("the size of dimension %d does not fit %v", dim, to))
		}
	}
}

func assertExpand(b *ir.Builder, op *ir.Op) {
	sizes := shaped.OutputShape(op)
	for dim, group := range shaped.Groups(op) {
		if op.Arg(0).Type().Shape()[dim] != ir.Dynamic {
			continue
		}
		product := arith.Idx(b, 1)
		for _, i := range group {
			product = arith.Binary(b, arith.MulI, product, sizes[i].Emit(b))
		}
		assertSize(b, op.Arg(0), dim, product, fmt.Sprintf("the reshape changes the number of elements in dimension %d", dim))
	}
}

func assertSlice(b *ir.Builder, op *ir.Op, whole *ir.Value) {
	slice := shaped.SliceOf(op)
	for dim, n := range whole.Type().Shape() {
		offset, size, stride := slice.Offsets[dim], slice.Sizes[dim], slice.Strides[dim]
		if n != ir.Dynamic && offset.Value == nil && size.Value == nil && stride.Value == nil {
			continue
		}
		first, count, limit := offset.Emit(b), size.Emit(b), shaped.SizeOf(b, whole, dim)
		steps := arith.Binary(b, arith.SubI, count, arith.Idx(b, 1))
		last := arith.Binary(b, arith.AddI, first, arith.Binary(b, arith.MulI, steps, stride.Emit(b)))
		inside := both(b, arith.Compare(b, arith.ULT, first, limit), arith.Compare(b, arith.ULT, last, limit))
		empty := arith.Compare(b, arith.EQ, count, arith.Idx(b, 0))
		cf.NewAssert(b, arith.Binary(b, arith.OrI, empty, inside), fmt.Sprintf("the slice is out of bounds in dimension %d", dim))
	}
}

func assertInserted(b *ir.Builder, op *ir.Op) {
	slice, part := shaped.SliceOf(op), op.Arg(0)
	for dim, from := range slice.Kept(part.Type().Shape()) {
		if size := slice.Sizes[from].Value; size != nil {
			assertSize(b, part, dim, size, fmt.Sprintf("dimension %d of the source differs in size from the slice", dim))
		}
	}
}
