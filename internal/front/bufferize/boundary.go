package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// This file holds the ops by which a program itself goes between tensors and memrefs.

func (c *converter) allocTensor(b *ir.Builder, op *ir.Op) {
	if from := op.Group("copy"); len(from) > 0 {
		c.place(op.Result(0), c.copyOf(b, c.tensors[from[0]]).written())
		return
	}
	c.place(op.Result(0), undefined(newBuffer(b, op.Result(0).Type(), op.Group("dynamic_sizes"))))
}

// toTensor takes a snapshot, unless the memref does not change any more.
func (c *converter) toTensor(b *ir.Builder, op *ir.Op) {
	buffer := op.Arg(0)
	if isHandedOver(op) {
		c.place(op.Result(0), owned(buffer))
		return
	}
	p := &placement{buffer: buffer, memories: []*memory{{}}}
	if _, _, strided := buffer.Type().Strides(); !buffer.Type().IsUnranked() && (!strided || c.changesAfter(buffer, op)) {
		p = c.copyOf(b, p)
	}
	c.place(op.Result(0), p)
}

// isHandedOver reports whether a to_tensor only returns a buffer that the function allocated, as [Bodies] leaves it.
func isHandedOver(op *ir.Op) bool {
	buffer, use := op.Arg(0), op.Result(0).OnlyUse()
	if use == nil || !use.Op.Is(funcs.Return) || op.Attr("restrict") == nil || !buffer.Op().Is(memref.Alloc) || buffer.Type() != bufferType(op.Result(0).Type()) {
		return false
	}
	// Only other results may follow, and none of them may be in this memory.
	for other := range op.Block().Ops() {
		shares := func(v *ir.Value) bool { return v.Type().IsMemRef() && view.MayOverlap(view.Root(v), buffer) }
		if other != op && other.Is(bufferization.ToTensor, funcs.Return) && slices.ContainsFunc(other.Args(), shares) || op.Before(other) && other.Effects() == ir.Writes {
			return false
		}
	}
	return true
}

// copiedInto returns the tensor that fills a new buffer before anything else uses it, as a scatter's starts, or nil.
func copiedInto(buffer *ir.Value) *ir.Value {
	if !buffer.Op().Is(memref.Alloc) {
		return nil
	}
	var first *ir.Op
	for use := range buffer.Uses() {
		if user := buffer.Block().Ancestor(use.Op); first == nil || user.Before(first) {
			first = user
		}
	}
	if !first.Is(bufferization.MaterializeInDestination) || bufferType(first.Arg(0).Type()) != buffer.Type() {
		return nil
	}
	return first.Arg(0)
}

// changesAfter reports whether anything may write the memory of buffer once op has run.
func (c *converter) changesAfter(buffer *ir.Value, op *ir.Op) bool {
	buffer = view.Base(buffer)
	switch def := buffer.Op(); {
	case def.Is(memref.GetGlobal):
		return !c.globals.isConstant(def)
	case def == nil && buffer.Block().Parent().Has(ir.Isolated), def.Is(memref.Alloc, memref.Alloca):
		// What precedes the op, or the outermost op around it, cannot run again on this memory.
		return mayWrite(buffer, buffer.Block().Ancestor(op))
	}
	return true
}

// mayWrite reports whether buffer or a view of it may be written in or after the op from, or at all if that is nil.
func mayWrite(buffer *ir.Value, from *ir.Op) bool {
	for use := range buffer.Uses() {
		user := use.Op
		s, structured := linalg.AsStructured(user)
		switch {
		case user.Is(memref.Load, memref.Dim, memref.Dealloc, bufferization.ToTensor):
		case structured && use.Index < len(s.Inputs), user.Is(memref.Copy) && use.Index == 0:
		case user.Has(ir.ViewLike):
			if mayWrite(user.Result(0), from) {
				return true
			}
		case structured, user.Is(memref.Store, memref.Copy):
			if from == nil {
				return true
			}
			if at := from.Block().Ancestor(user); at == nil || !at.Before(from) {
				return true
			}
		default:
			return true
		}
	}
	return false
}

// toBuffer hands memory to ops whose reads and writes are not followed, so no tensor op may write it afterwards.
func (c *converter) toBuffer(b *ir.Builder, op *ir.Op) {
	result, p := op.Result(0), c.tensors[op.Arg(0)]
	if op.Attr("read_only") == nil && mayWrite(result, nil) {
		p = c.writable(b, op, 0)
	}
	p = c.root(b, p)
	for _, m := range p.memories {
		m.writable = false
	}
	if !acceptsRowMajor(result.Type()) {
		strided := newStrided(b, result.Type(), p.buffer)
		build.Copy(b, p.buffer, strided)
		result.ReplaceUses(strided)
		return
	}
	// A buffer that was a tensor until its type was changed in place needs a cast even to its own type.
	if c.isTensor(p.buffer) {
		result.ReplaceUses(b.Value(memref.Cast, result.Type(), p.buffer))
		return
	}
	result.ReplaceUses(shaped.CastTo(b, p.buffer, result.Type()))
}

func (c *converter) materialize(b *ir.Builder, op *ir.Op) {
	source := c.tensors[op.Arg(0)]
	if op.NumResults() == 0 {
		if !source.undefined {
			build.Copy(b, source.buffer, op.Arg(1))
		}
		return
	}
	// A tensor has no identity, so the result is just the source.
	t := source.buffer.Type()
	typed := t.WithShape(op.Result(0).Type().Shape()...).WithLayout(t.Layout())
	c.place(op.Result(0), source.viewedAs(shaped.CastTo(b, source.buffer, typed)).written())
}
