package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// AssertShapes checks at run time what the verifier checks of static casts, copies, reshapes and slices.
// Canonicalization removes the checks that it can prove, such as those of the tiles of a loop.
func AssertShapes(root *ir.Op) {
	for op := range root.Walk() {
		b := ir.Before(op)
		switch op.Def {
		case tensor.Cast, memref.Cast:
			assertCast(b, op)
		case tensor.ExpandShape, memref.ExpandShape:
			assertExpand(b, op)
		case memref.CollapseShape:
			assertContiguous(b, op)
		case memref.ReinterpretCast:
			assertViewSize(b, op)
		case memref.Reshape:
			assertCount(b, op.Arg(0), shaped.Statics(op.Result(0).Type().Shape()...))
		case memref.Copy, bufferization.MaterializeInDestination:
			assertCopy(b, op.Arg(0), op.Arg(1))
			assertExtents(b, op)
		case linalg.Generic:
			assertExtents(b, op)
		case tensor.ExtractSlice, memref.SubView:
			assertSlice(b, op, op.Arg(0))
		case tensor.InsertSlice, tensor.ParallelInsertSlice:
			if op.Is(tensor.ParallelInsertSlice) {
				b = ir.Before(op.Parent())
				b.Loc = op.Loc
			}
			assertSlice(b, op, op.Arg(1))
			assertInserted(b, op)
		}
	}
}

// sizeOf is [shaped.SizeOf], but asks for the size of a tensor that an scf.forall shares outside the loop.
func sizeOf(b *ir.Builder, v *ir.Value, dim int) *ir.Value {
	for v.Op() == nil && v.Block().Parent().Is(scf.Forall) {
		loop := v.Block().Parent()
		v = loop.Arg(loop.NumArgs() - len(v.Block().Args()) + v.Index())
	}
	return shaped.SizeOf(b, v, dim)
}

func assertSize(b *ir.Builder, v *ir.Value, dim int, want *ir.Value, message string) {
	cf.NewAssert(b, arith.Compare(b, arith.EQ, sizeOf(b, v, dim), want), message)
}

// assertResultSize checks a static size of op's result against the one that follows from its operands.
func assertResultSize(b *ir.Builder, op *ir.Op, dim int, size *ir.Value) {
	t := op.Result(0).Type()
	if n := t.Shape()[dim]; n != ir.Dynamic && !linear.Of(size).Is(n) {
		cf.NewAssert(b, equals(b, size, n), fmt.Sprintf("the size of dimension %d does not fit %v", dim, t))
	}
}

func equals(b *ir.Builder, x *ir.Value, n int64) *ir.Value {
	return arith.Compare(b, arith.EQ, x, arith.Idx(b, n))
}

func either(b *ir.Builder, x, y *ir.Value) *ir.Value { return arith.Binary(b, arith.OrI, x, y) }

// isSize returns whether x is neither negative nor more than a buffer can hold, so that a product of two cannot overflow.
func isSize(b *ir.Builder, x *ir.Value) *ir.Value {
	return arith.Compare(b, arith.ULE, x, arith.Idx(b, math.MaxInt32))
}

// layoutOf returns the offset, sizes and strides of a strided memref, and whether it has no elements.
func layoutOf(b *ir.Builder, v *ir.Value) (offset *ir.Value, sizes, strides []*ir.Value, empty *ir.Value) {
	t, rank := v.Type(), v.Type().Rank()
	parts := b.New(memref.ExtractStridedMetadata, append([]*ir.Type{t.WithShape()}, shaped.IndexTypes(1+2*rank)...), v).Results()
	sizes, empty = parts[2:2+rank], arith.Int(b, ir.I1, 0)
	for _, size := range sizes {
		empty = either(b, empty, equals(b, size, 0))
	}
	return parts[1], sizes, parts[2+rank:], empty
}

func assertCast(b *ir.Builder, op *ir.Op) {
	from, to := op.Arg(0).Type(), op.Result(0).Type()
	if from.IsUnranked() || to.IsUnranked() {
		return
	}
	for dim, n := range from.Shape() {
		if n == ir.Dynamic && to.Shape()[dim] != ir.Dynamic {
			assertSize(b, op.Arg(0), dim, arith.Idx(b, to.Shape()[dim]), fmt.Sprintf("the size of dimension %d does not fit %v", dim, to))
		}
	}
	if _, _, strided := from.Strides(); strided && from.IsMemRef() && from.Layout() != nil && from.Layout() != to.Layout() {
		assertLayout(b, op.Arg(0), to)
	}
}

// assertLayout checks what the type to says of the offset and strides of v, and the type of v does not.
func assertLayout(b *ir.Builder, v *ir.Value, to *ir.Type) {
	knownStrides, knownOffset, _ := v.Type().Strides()
	wantStrides, wantOffset, _ := to.Strides()
	offset, sizes, strides, empty := layoutOf(b, v)
	if knownOffset == ir.Dynamic && wantOffset != ir.Dynamic {
		cf.NewAssert(b, either(b, empty, equals(b, offset, wantOffset)), fmt.Sprintf("the offset does not fit %v", to))
	}
	rowMajor := arith.Idx(b, 1)
	for dim, n := range slices.Backward(wantStrides) {
		want := rowMajor
		if to.Layout() != nil {
			want = arith.Idx(b, n)
		}
		if n == ir.Dynamic && to.Layout() == nil || n != ir.Dynamic && knownStrides[dim] == ir.Dynamic {
			fits := either(b, equals(b, sizes[dim], 1), arith.Compare(b, arith.EQ, strides[dim], want))
			cf.NewAssert(b, either(b, empty, fits), fmt.Sprintf("the stride of dimension %d does not fit %v", dim, to))
		}
		rowMajor = arith.Binary(b, arith.MulI, rowMajor, sizes[dim])
	}
}

// assertContiguous checks that the dimensions which a memref.collapse_shape joins follow each other in memory.
func assertContiguous(b *ir.Builder, op *ir.Op) {
	t := op.Arg(0).Type()
	if static, _, _ := t.Strides(); t.Layout() == nil || t.IsStatic() && !slices.Contains(static, ir.Dynamic) {
		return
	}
	_, sizes, strides, empty := layoutOf(b, op.Arg(0))
	for _, group := range shaped.Groups(op) {
		var want *ir.Value
		for _, dim := range slices.Backward(group) {
			switch {
			case t.Shape()[dim] == 1:
				continue
			case want == nil:
				want = strides[dim]
			default:
				fits := either(b, equals(b, sizes[dim], 1), arith.Compare(b, arith.EQ, strides[dim], want))
				cf.NewAssert(b, either(b, empty, fits), fmt.Sprintf("dimension %d and the next are not contiguous, and cannot be joined", dim))
			}
			want = arith.Binary(b, arith.MulI, want, sizes[dim])
		}
	}
}

// assertProduct checks that sizes multiply to count.
func assertProduct(b *ir.Builder, sizes []shaped.Mixed, count *ir.Value, message string) {
	product, valid := arith.Idx(b, 1), arith.Int(b, ir.I1, 1)
	for _, size := range sizes {
		product, valid = arith.Binary(b, arith.MulI, product, size.Emit(b)), both(b, valid, isSize(b, size.Emit(b)))
	}
	cf.NewAssert(b, valid, "the reshape has a size that is negative, or too large")
	cf.NewAssert(b, arith.Compare(b, arith.EQ, count, product), message)
}

func assertExpand(b *ir.Builder, op *ir.Op) {
	if op.Arg(0).Type().IsStatic() && op.Result(0).Type().IsStatic() {
		return
	}
	sizes := shaped.OutputShape(op)
	for dim, group := range shaped.Groups(op) {
		assertProduct(b, sizes[group[0]:][:len(group)], sizeOf(b, op.Arg(0), dim), fmt.Sprintf("the reshape changes the number of elements in dimension %d", dim))
	}
}

// assertCount checks that v has as many elements as a shape with the given sizes.
func assertCount(b *ir.Builder, v *ir.Value, sizes []shaped.Mixed) {
	if v.Type().IsUnranked() || slices.Contains(sizes, shaped.Static(ir.Dynamic)) {
		return
	}
	count := arith.Idx(b, 1)
	for dim := range v.Type().Rank() {
		count = arith.Binary(b, arith.MulI, count, sizeOf(b, v, dim))
	}
	assertProduct(b, sizes, count, "the reshape changes the number of elements")
}

// assertViewSize holds a view to the limit of a buffer. One whose strides repeat elements could be far larger than its own.
func assertViewSize(b *ir.Builder, op *ir.Op) {
	if op.Result(0).Type().Layout() == nil {
		return
	}
	count, valid := arith.Idx(b, 1), arith.Int(b, ir.I1, 1)
	for _, size := range shaped.List(op, "sizes", "static_sizes") {
		count = arith.Binary(b, arith.MulI, count, size.Emit(b))
		valid = both(b, valid, both(b, isSize(b, size.Emit(b)), isSize(b, count)))
	}
	cf.NewAssert(b, valid, "the view has a negative size, or is over the limit of 2^31 - 1 elements")
}

func assertCopy(b *ir.Builder, from, to *ir.Value) {
	if from.Type().IsUnranked() || to.Type().IsUnranked() {
		return
	}
	for dim, n := range from.Type().Shape() {
		if n == ir.Dynamic || to.Type().Shape()[dim] == ir.Dynamic {
			cf.NewGuard(b, arith.Compare(b, arith.EQ, sizeOf(b, from, dim), sizeOf(b, to, dim)), fmt.Sprintf("the source and the target differ in size in dimension %d", dim))
		}
	}
}

func assertSlice(b *ir.Builder, op *ir.Op, whole *ir.Value) {
	slice := shaped.SliceOf(op)
	for dim, n := range whole.Type().Shape() {
		offset, size, stride := slice.Offsets[dim], slice.Sizes[dim], slice.Strides[dim]
		if n != ir.Dynamic && offset.Value == nil && size.Value == nil && stride.Value == nil {
			continue
		}
		first, count, step, limit := offset.Emit(b), size.Emit(b), stride.Emit(b), sizeOf(b, whole, dim)
		var inside *ir.Value
		if n, _ := step.ConstantInt(); n == 1 {
			inside = both(b, arith.Compare(b, arith.ULE, first, limit), arith.Compare(b, arith.ULE, count, arith.Binary(b, arith.SubI, limit, first)))
		} else {
			steps := arith.Binary(b, arith.SubI, count, arith.Idx(b, 1))
			last := arith.Binary(b, arith.AddI, first, arith.Binary(b, arith.MulI, steps, step))
			length := arith.Binary(b, arith.MaxSI, step, arith.Binary(b, arith.SubI, arith.Idx(b, 0), step))
			exact := both(b, isSize(b, count), either(b, equals(b, count, 1), isSize(b, length)))
			inside = both(b, exact, both(b, arith.Compare(b, arith.ULT, first, limit), arith.Compare(b, arith.ULT, last, limit)))
		}
		cf.NewAssert(b, either(b, equals(b, count, 0), inside), fmt.Sprintf("the slice is out of bounds in dimension %d", dim))
	}
}

func assertInserted(b *ir.Builder, op *ir.Op) {
	slice, part := shaped.SliceOf(op), op.Arg(0)
	for dim, from := range slice.Kept(part.Type().Shape()) {
		if size := slice.Sizes[from].Value; size != nil {
			cf.NewGuard(b, arith.Compare(b, arith.EQ, sizeOf(b, part, dim), size), fmt.Sprintf("dimension %d of the source differs in size from the slice", dim))
		}
	}
}

// both returns x && y, where a nil x is true.
func both(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x == nil {
		return y
	}
	return arith.Binary(b, arith.AndI, x, y)
}
