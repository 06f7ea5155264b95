package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Gather picks elements along one axis of x, as numpy's take does: in the result, the axes of indices replace
// that axis. Gather(table, 0, tokens) looks up embeddings. An index that is negative or too large fails the call.
func Gather[T, I array.Element](x Expr[T], axis int, indices Expr[I]) Expr[T] {
	return apply[T]("Gather", func(c *call) *node {
		c.needIntegers(indices.n)
		return c.gather(x.n, c.axis(axis, x.n.rank()), indices.n)
	}, x, indices)
}

func (c *call) needIntegers(indices *node) {
	if indices.dtype.IsFloat() || indices.dtype == array.Bool {
		c.fail("the indices must be integers, not %s", indices.dtype.NumpyName())
	}
}

func (c *call) gather(x *node, axis int, indices *node) *node {
	shape := slices.Concat(x.shape[:axis], indices.shape, x.shape[axis+1:])
	after := axis + indices.rank()
	frame := c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		whole := tensorop.Sizes(b, in[0])
		sizes := slices.Concat(whole[:axis], tensorop.Sizes(b, in[1]), whole[axis+1:])
		return empty(b, tensorType(x.dtype, shape), func(axis int) *ir.Value { return sizes[axis].Value })
	}, x, indices)
	// A narrow index is widened first, so that a negative one cannot pass for a large one.
	wide := array.I32
	if indices.dtype.Size() == 8 {
		wide = array.I64
	}
	n := c.nest(len(shape))
	n.read(indices, span(axis, after)...)
	n.frame, n.tables = frame, []*node{x}
	return n.yield(x.dtype, span(0, len(shape)), nil, func(b *ir.Builder, e []*ir.Value) *ir.Value {
		index, table := convert(b, e[0], indices.dtype, wide), e[1]
		size := b.Value(arith.IndexCast, index.Type(), tensorop.Size(b, table, axis))
		c.assert(b, arith.Compare(b, arith.ULT, index, size), "an index is out of range")
		var at []*ir.Value
		for _, loop := range slices.Concat(span(0, axis), span(after, len(shape))) {
			at = append(at, linalg.NewIndex(b, loop))
		}
		return tensorop.NewExtract(b, table, slices.Insert(at, axis, b.Value(arith.IndexCast, ir.Index, index))...)
	})
}

// Scatter is the reverse of [Gather]. It returns x with updates[i] in place of x[indices[i]], where the indexing is along an axis.
// The indices have one axis. Of updates with the same index the last wins, and an index that is negative or too large fails the call.
func Scatter[T, I array.Element](x Expr[T], axis int, indices Expr[I], updates Expr[T]) Expr[T] {
	return apply[T]("Scatter", func(c *call) *node { return c.scatter(x.n, axis, indices.n, updates.n, nil) }, x, indices, updates)
}

// ScatterAdd is [Scatter], but adds the updates, in their order.
func ScatterAdd[T, I array.Element](x Expr[T], axis int, indices Expr[I], updates Expr[T]) Expr[T] {
	return apply[T]("ScatterAdd", func(c *call) *node {
		return c.scatter(x.n, axis, indices.n, updates.n, c.choose(add, x.n.dtype))
	}, x, indices, updates)
}

func (c *call) scatter(x *node, axis int, indices, updates *node, combine *ir.OpDef) *node {
	c.needIntegers(indices)
	if indices.rank() != 1 {
		c.fail("the indices must have one axis")
	}
	axis = c.axis(axis, x.rank())
	c.agree(c.agreeBesides(axis, x, updates)[axis], indices.shape[0])
	x = c.needSize(x, axis, 1)

	// The op takes a column of indices, and for each a slice of x that has the size 1 along the axis.
	wide := array.I64
	if indices.dtype.Size() < 4 || indices.dtype == array.I32 {
		wide = array.I32
	}
	n := c.nest(x.rank() + 1)
	loops := span(1, x.rank()+1)
	n.sizes[axis+1], loops[axis] = 1, 0
	n.read(updates, loops...)
	rows := n.yield(x.dtype, span(0, x.rank()+1), nil, first)

	return c.node(x.dtype, x.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		for _, other := range without(x, axis) {
			if x.shape[other] == Dynamic || updates.shape[other] == Dynamic {
				same := arith.Compare(b, arith.EQ, tensorop.Size(b, in[0], other), tensorop.Size(b, in[1], other+1))
				c.assert(b, same, "the updates have another size along axis %d", other)
			}
		}
		op := b.NewGrouped(tmtensor.Scatter, []*ir.Type{in[0].Type()}, in[1:], in[:1])
		op.SetAttr("dimension_map", ir.Array(ir.I64, int64(axis))).SetAttr("unique_indices", ir.IntAttr(ir.I1, 0))
		return withBody(op, []*ir.Type{elemType(x.dtype), elemType(x.dtype)}, func(b *ir.Builder, e []*ir.Value) *ir.Value {
			if combine == nil {
				return e[0]
			}
			return arith.Binary(b, combine, e[1], e[0])
		})
	}, x, rows, c.expandDims(c.cast(indices, wide), 1))
}
