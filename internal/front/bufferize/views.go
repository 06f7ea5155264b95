package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// sameSlice reports whether two ops name the same elements in the same shape.
func sameSlice(x, y *ir.Op) bool {
	for _, part := range [...]string{"offsets", "sizes", "strides"} {
		if !slices.EqualFunc(linear.Mixed(x, part), linear.Mixed(y, part), linear.Expr.Equal) {
			return false
		}
	}
	return slices.Equal(sliceShape(x), sliceShape(y))
}

// sliceShape returns the shape of the small tensor of an op that extracts or inserts it.
func sliceShape(op *ir.Op) []int64 {
	if op.Is(tensor.ExtractSlice) {
		return op.Result(0).Type().Shape()
	}
	return op.Arg(0).Type().Shape()
}

// subView returns the part of buffer that a slice op names.
func subView(b *ir.Builder, buffer *ir.Value, slice *ir.Op) *ir.Value {
	return memref.NewSubView(b, buffer, shaped.SliceOf(slice), sliceShape(slice))
}

// sliceOf returns the placement of the part of v that a slice op names.
func (c *converter) sliceOf(b *ir.Builder, v *ir.Value, slice *ir.Op) *placement {
	whole := c.tensors[v]
	p := whole.viewedAs(subView(b, whole.buffer, slice))
	p.within = &window{of: v, slice: slice, view: p.buffer, outer: whole.within}
	return p
}

// extractSlice takes a view, or a copy if a view would make a later update copy the whole source.
func (c *converter) extractSlice(b *ir.Builder, op *ir.Op) {
	p := c.sliceOf(b, op.Arg(0), op)
	if !inKernel(op) && !slices.ContainsFunc(p.memories, func(m *memory) bool { return !m.writable }) && c.outlivesSource(op) {
		p = c.copyOf(b, p)
	}
	c.place(op.Result(0), p)
}

// outlivesSource reports whether a slice is read after the last use of its source, which updates that.
func (c *converter) outlivesSource(slice *ir.Op) bool {
	source := slice.Arg(0)
	reads := c.reads[source]
	last := reads[len(reads)-1]
	if last.until != c.lastRead[source] || !c.readAfter(slice.Result(0), last.op) {
		return false
	}
	switch op := last.op; {
	case op.Is(tensor.Insert, tensor.InsertSlice):
		return last.operand == 1
	case op.Is(bufferization.MaterializeInDestination):
		return op.NumResults() == 0 && op.Arg(1).Op().Is(memref.Alloc)
	default:
		return op.Is(scf.For, scf.While, scf.Forall)
	}
}

// readAfter reports whether v or a view of it is read once op has started, other than as its operand.
func (c *converter) readAfter(v *ir.Value, op *ir.Op) bool {
	return slices.ContainsFunc(c.reads[v], func(r read) bool {
		return r.op != op && c.follows(r, op) || r.op.Has(ir.ViewLike) && c.readAfter(r.op.Result(0), op)
	})
}

func (c *converter) insertSlice(b *ir.Builder, op *ir.Op) {
	source, dest := c.tensors[op.Arg(0)], c.tensors[op.Arg(1)]
	if source.fills(op.Arg(1), op) || source.undefined {
		c.place(op.Result(0), dest.written())
		return
	}
	if !c.canWrite(dest, op, func(int) bool { return true }) {
		dest = c.copyOfWritten(b, op.Arg(1))
	} else if source.overlaps(dest) {
		source = c.copyOf(b, source)
	}
	build.Copy(b, source.buffer, subView(b, dest.buffer, op))
	c.place(op.Result(0), dest.written())
}

// maxPieces bounds the copies that stand for one.
const maxPieces = 8

// copyOfWritten is copyOf for the tensor v. Where that is only some slices in an empty one, as a part of a concat is, it copies just those.
func (c *converter) copyOfWritten(b *ir.Builder, v *ir.Value) *placement {
	p, written := c.tensors[v], int64(0)
	var pieces []*ir.Op
	for ; v.Op().Is(tensor.InsertSlice) && len(pieces) < maxPieces; v = v.Op().Arg(1) {
		pieces, written = append(pieces, v.Op()), written+max(v.Op().Arg(0).Type().NumElements(), 0)
	}
	if !c.tensors[v].undefined || v.Type().IsStatic() && written >= v.Type().NumElements() {
		return c.copyOf(b, p)
	}
	buffer := newBufferLike(b, p.buffer)
	for _, piece := range pieces {
		if !c.tensors[piece.Arg(0)].undefined {
			build.Copy(b, subView(b, p.buffer, piece), subView(b, buffer, piece))
		}
	}
	return owned(buffer)
}

// cast keeps the ranked buffer behind an unranked tensor.
func (c *converter) cast(b *ir.Builder, op *ir.Op) {
	p, to := c.tensors[op.Arg(0)], op.Result(0).Type()
	if op.Attr(takesAttr) != nil {
		p = c.writable(b, op, 0)
	}
	if from := p.buffer.Type(); !to.IsUnranked() {
		if !from.IsUnranked() && !slices.EqualFunc(from.Shape(), to.Shape(), shaped.Agree) {
			panic(op.Errorf("cannot make a %v of a tensor whose shape is that of %v", to, from))
		}
		p = p.viewedAs(shaped.CastTo(b, p.buffer, from.WithShape(to.Shape()...).WithLayout(from.Layout())))
	}
	c.place(op.Result(0), p)
}

func (c *converter) reshape(b *ir.Builder, op *ir.Op) {
	p, t := c.tensors[op.Arg(0)], bufferType(op.Result(0).Type())
	def, reshapeStrides := memref.CollapseShape, collapsedStrides
	if op.Is(tensor.ExpandShape) {
		def, reshapeStrides = memref.ExpandShape, expandedStrides
	}
	if from := p.buffer.Type(); from.Layout() != nil {
		strides, offset, _ := from.Strides()
		if strides, ok := reshapeStrides(from.Shape(), t.Shape(), strides, shaped.Groups(op)); ok {
			t = t.WithLayout(ir.Strided(strides, offset))
		} else {
			p = c.copyOf(b, p)
		}
	}
	reshaped := b.New(def, []*ir.Type{t}, append([]*ir.Value{p.buffer}, op.Args()[1:]...)...)
	for _, attr := range op.Attrs() {
		reshaped.SetAttr(attr.Name, attr.Value)
	}
	c.place(op.Result(0), p.viewedAs(reshaped.Result(0)))
}

func expandedStrides(_, to, strides []int64, groups [][]int) ([]int64, bool) {
	result := slices.Repeat([]int64{1}, len(to))
	for i, group := range groups {
		stride := strides[i]
		for _, dim := range slices.Backward(group) {
			result[dim], stride = stride, shaped.Mul(stride, to[dim])
		}
	}
	return result, true
}

// collapsedStrides fails unless each group of dimensions is known to be contiguous.
func collapsedStrides(from, _, strides []int64, groups [][]int) ([]int64, bool) {
	var result []int64
	for _, group := range groups {
		for len(group) > 1 && from[group[len(group)-1]] == 1 {
			group = group[:len(group)-1]
		}
		last := group[len(group)-1]
		next := shaped.Mul(strides[last], from[last])
		for _, dim := range slices.Backward(group[:len(group)-1]) {
			if next == ir.Dynamic || from[dim] != 1 && strides[dim] != next {
				return nil, false
			}
			next = shaped.Mul(next, from[dim])
		}
		result = append(result, strides[last])
	}
	return result, true
}
