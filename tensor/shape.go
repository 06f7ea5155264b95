package tensor

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Transpose returns the tensor whose axis i is axes[i] of x. With no axes it reverses them all.
func (x Expr[T]) Transpose(axes ...int) Expr[T] {
	return apply[T]("Transpose", func(c *call) *node {
		rank := x.n.rank()
		order := c.axes(axes, rank)
		if len(axes) == 0 {
			order = span(0, rank)
			slices.Reverse(order)
		}
		if len(order) != rank {
			c.fail("%v does not list all %d axes", axes, rank)
		}
		loops := make([]int, rank)
		for loop, axis := range order {
			loops[axis] = loop
		}
		n := c.nest(rank)
		n.read(x.n, loops...)
		return n.yield(x.n.dtype, span(0, rank), nil, first)
	}, x)
}

// ExpandDims inserts an axis of size 1, which is the given axis of the result.
func (x Expr[T]) ExpandDims(axis int) Expr[T] {
	return apply[T]("ExpandDims", func(c *call) *node { return c.expandDims(x.n, c.axis(axis, x.n.rank()+1)) }, x)
}

func (c *call) expandDims(x *node, axis int) *node { return c.repeat(x, axis, 1) }

// repeat inserts an axis along which x is repeated.
func (c *call) repeat(x *node, axis, times int) *node {
	rank := x.rank() + 1
	n := c.nest(rank)
	n.sizes[axis] = times
	n.read(x, slices.Delete(span(0, rank), axis, axis+1)...)
	return n.yield(x.dtype, span(0, rank), nil, first)
}

// BroadcastTo repeats x until it has a static shape. Scalar(v).BroadcastTo(2, 3) is a matrix full of v.
func (x Expr[T]) BroadcastTo(shape ...int) Expr[T] {
	return apply[T]("BroadcastTo", func(c *call) *node {
		if slices.Contains(shape, Dynamic) || len(shape) < x.n.rank() {
			c.fail("it cannot be broadcast to %s", formatShape(shape))
		}
		n := c.nest(len(shape))
		n.broadcast = len(shape)
		for axis, size := range shape {
			n.sizes[axis] = c.count("size", size, 0)
		}
		source, missing := x.n, len(shape)-x.n.rank()
		for axis, size := range x.n.shape {
			if size != 1 {
				source = c.withSize(source, axis, shape[missing+axis])
			}
		}
		n.read(source, span(missing, len(shape))...)
		return n.yield(source.dtype, span(0, len(shape)), nil, first)
	}, x)
}

// Squeeze removes an axis of size 1.
func (x Expr[T]) Squeeze(axis int) Expr[T] {
	return apply[T]("Squeeze", func(c *call) *node {
		rank, axis := x.n.rank()-1, c.axis(axis, x.n.rank())
		n := c.nest(rank)
		n.readAt(c.withSize(x.n, axis, 1), slices.Insert(slices.Clone(ir.IdentityMap(rank).Results), axis, ir.Const(0)))
		return n.yield(x.n.dtype, span(0, rank), nil, first)
	}, x)
}

// Iota returns the tensor of the shape of x in which each element is its own index along an axis.
func (x Expr[T]) Iota(axis int) Expr[int32] {
	return apply[int32]("Iota", func(c *call) *node { return c.iota(x.n, c.axis(axis, x.n.rank())) }, x)
}

func (c *call) iota(x *node, axis int) *node {
	n := c.nest(x.rank())
	n.frame = c.node(array.I32, x.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value { return emptyLike(b, in[0], ir.I32) }, x)
	return n.yield(array.I32, span(0, x.rank()), nil, func(b *ir.Builder, _ []*ir.Value) *ir.Value { return position(b, axis) })
}

func castTo(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return b.Value(tensorop.Cast, t, v)
}

// assert makes a call fail unless the condition holds.
func (c *call) assert(b *ir.Builder, condition *ir.Value, format string, args ...any) {
	cf.NewAssert(b, condition, c.op+": "+fmt.Sprintf(format, args...))
}

// withSize returns x with the given static size for an axis, which must have it.
func (c *call) withSize(x *node, axis, size int) *node {
	if x.shape[axis] == size {
		return x
	}
	shape := slices.Clone(x.shape)
	shape[axis] = c.agree(shape[axis], size)
	return c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		fits := arith.Compare(b, arith.EQ, tensorop.Size(b, in[0], axis), arith.Idx(b, int64(size)))
		c.assert(b, fits, "axis %d must have the size %d", axis, size)
		return castTo(b, in[0], tensorType(x.dtype, shape))
	}, x)
}

// needSize returns x, having checked that an axis has at least the given size.
func (c *call) needSize(x *node, axis, least int) *node {
	const reason = "axis %d must have a size of at least %d"
	if x.shape[axis] != Dynamic && x.shape[axis] < least {
		c.fail(reason, axis, least)
	}
	if x.shape[axis] != Dynamic || least <= 0 {
		return x
	}
	return c.node(x.dtype, x.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		c.assert(b, arith.Compare(b, arith.SGE, tensorop.Size(b, in[0], axis), arith.Idx(b, int64(least))), reason, axis, least)
		return in[0]
	}, x)
}
