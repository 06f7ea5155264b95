package bufferize

import (
	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// bufferType returns the row-major memref with the shape of a tensor or memref.
func bufferType(t *ir.Type) *ir.Type {
	buffer := ir.MemRefType(t.Elem(), t.Shape()...)
	if t.IsUnranked() {
		return buffer.WithoutRank()
	}
	return buffer
}

func newBuffer(b *ir.Builder, t *ir.Type, sizes []*ir.Value) *ir.Value {
	return memref.NewAlloc(b, bufferType(t), sizes...)
}

func newBufferLike(b *ir.Builder, buffer *ir.Value) *ir.Value {
	t := buffer.Type()
	if t.IsUnranked() {
		panic(b.Loc.Errorf("cannot copy a %v: the rank must be known at compile time", t))
	}
	return newBuffer(b, t, build.DynamicSizes(t, func(dim int) *ir.Value { return size(b, buffer, dim) }))
}

// size returns a size of buffer. It looks through allocations and casts, so that one that only lends its shape can go.
func size(b *ir.Builder, buffer *ir.Value, dim int) *ir.Value {
	shape := buffer.Type().Shape()
	if dim < len(shape) && shape[dim] == ir.Dynamic {
		switch op := buffer.Op(); {
		case op.Is(memref.Cast) && !op.Arg(0).Type().IsUnranked():
			return size(b, op.Arg(0), dim)
		case op.Is(memref.Alloc):
			return op.Arg(shaped.CountDynamic(shape[:dim]))
		}
	}
	return memref.Size(b, buffer, dim)
}

// dim is size for a dimension that may be known only at run time.
func dim(b *ir.Builder, buffer, which *ir.Value) *ir.Value {
	rank := buffer.Type().Rank()
	if n, ok := which.ConstantInt(); ok && n >= 0 && n < int64(rank) {
		return size(b, buffer, int(n))
	}
	if rank == 0 {
		return b.Value(memref.Dim, ir.Index, buffer, which)
	}
	result := size(b, buffer, 0)
	for i := 1; i < rank; i++ {
		result = arith.Choose(b, arith.Compare(b, arith.EQ, which, arith.Idx(b, int64(i))), size(b, buffer, i), result)
	}
	return result
}

// isEmpty reports whether buffer is known to have no elements.
func isEmpty(b *ir.Builder, buffer *ir.Value) bool {
	for dim := range buffer.Type().Rank() {
		if n, known := size(b, buffer, dim).ConstantInt(); known && n == 0 {
			return true
		}
	}
	return false
}
