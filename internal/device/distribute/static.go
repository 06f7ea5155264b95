package distribute

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxPrivate is the most elements of an array that an invocation keeps for itself.
const maxPrivate = 1024

// makeStatic gives an allocation in a kernel the greatest size that it can need, if it is of workgroup memory or small.
func makeStatic(alloc *ir.Op) {
	t := alloc.Result(0).Type()
	if t.IsStatic() || t.Layout() != nil {
		return
	}
	b, sizes := ir.Before(alloc), sizesOf(alloc)
	count := mostElements(sizes)
	if count == linear.MaxSize || count > maxPrivate && !gpu.IsShared(t) {
		return
	}
	eraseDeallocs(alloc)
	if !isOnlySliced(alloc.Result(0)) {
		alloc.ReplaceWith(dense(b, memref.NewAlloca(b, t.WithShape(max(count, 1))), linear.Const(0), sizes).Emit(b, t))
		return
	}
	// A corner of the larger array has constant strides.
	var shape []int64
	for _, size := range sizes {
		shape = append(shape, max(mostOf(size), 1))
	}
	corner := memref.NewSubView(b, memref.NewAlloca(b, t.WithShape(shape...)), shaped.Box(nil, shaped.Join(t.Shape(), alloc.Args())), t.Shape())
	alloc.ReplaceWith(corner)
	deriveTypes(corner)
}

// isOnlySliced reports whether all that uses a buffer would take it with other strides.
func isOnlySliced(buffer *ir.Value) bool {
	for use := range buffer.Uses() {
		if op := use.Op; !op.Is(memref.Load, memref.Store, memref.Dim, linalg.Generic) && (!op.Is(memref.SubView, memref.MemorySpaceCast) || !isOnlySliced(op.Result(0))) {
			return false
		}
	}
	return true
}

// deriveTypes gives the views of such a buffer the layouts that follow from its own.
func deriveTypes(buffer *ir.Value) {
	for use := range buffer.Uses() {
		switch op := use.Op; op.Def {
		case memref.SubView:
			op.Result(0).SetType(memref.SubViewType(buffer.Type(), shaped.SliceOf(op), op.Result(0).Type().Shape()))
		case memref.MemorySpaceCast:
			op.Result(0).SetType(op.Result(0).Type().WithLayout(buffer.Type().Layout()))
		default:
			continue
		}
		deriveTypes(use.Op.Result(0))
	}
}
