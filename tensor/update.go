package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Size returns the size of an axis, as a scalar.
func (x Expr[T]) Size(axis int) Expr[int32] {
	return apply[int32]("Size", func(c *call) *node {
		axis := c.axis(axis, x.n.rank())
		if size := x.n.shape[axis]; size != Dynamic {
			return c.scalar(array.I32, float64(c.count("size", size, 0)))
		}
		return c.node(array.I32, nil, func(b *ir.Builder, in []*ir.Value) *ir.Value {
			return b.Value(tensorop.FromElements, tensorType(array.I32, nil), b.Value(arith.IndexCast, ir.I32, tensorop.Size(b, in[0], axis)))
		}, x.n)
	}, x)
}

// SliceAt returns size elements along an axis, from a start that is a scalar computed in the call.
// The call fails if the start is negative, or the slice reaches past the end.
func (x Expr[T]) SliceAt(axis int, start Expr[int32], size int) Expr[T] {
	return apply[T]("SliceAt", func(c *call) *node {
		axis, size := c.axis(axis, x.n.rank()), c.count("size", size, 0)
		return c.slice(c.needSize(x.n, axis, size), axis, size, 1, func(b *ir.Builder, _ *ir.Value, at []*ir.Value) (_, _ shaped.Mixed) {
			return shaped.Dynamic(hostIndex(b, at[0])), shaped.Static(int64(size))
		}, c.needScalar(start.n))
	}, x, start)
}

// SliceBetween is [Expr.SliceAt] for the elements from start up to but not including stop. Their number is [Dynamic].
func (x Expr[T]) SliceBetween(axis int, start, stop Expr[int32]) Expr[T] {
	return apply[T]("SliceBetween", func(c *call) *node {
		return c.slice(x.n, c.axis(axis, x.n.rank()), Dynamic, 1, func(b *ir.Builder, _ *ir.Value, at []*ir.Value) (_, _ shaped.Mixed) {
			from, to := hostIndex(b, at[0]), hostIndex(b, at[1])
			return shaped.Dynamic(from), shaped.Dynamic(arith.Binary(b, arith.SubI, to, from))
		}, c.needScalar(start.n), c.needScalar(stop.n))
	}, x, start, stop)
}

// Update returns x with part in place of the elements from start on, along an axis. Their other sizes must be equal.
// The start is as for [Expr.SliceAt]. Only the part is written if x is not needed any more.
func (x Expr[T]) Update(axis int, start Expr[int32], part Expr[T]) Expr[T] {
	return apply[T]("Update", func(c *call) *node {
		axis := c.axis(axis, x.n.rank())
		shape := c.agreeBesides(axis, x.n, part.n)
		if x.n.shape[axis] != Dynamic {
			c.needSize(x.n, axis, shape[axis])
		}
		return c.node(x.n.dtype, x.n.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
			// The compiler checks that the part has the sizes of the slice, which does not keep it from updating state in place.
			s := shaped.Box(nil, tensorop.Sizes(b, in[0]))
			s.Offsets[axis], s.Sizes[axis] = shaped.Dynamic(hostIndex(b, in[2])), tensorop.Sizes(b, in[1])[axis]
			return tensorop.NewInsertSlice(b, castTo(b, in[1], in[1].Type().WithShape(s.Shape()...)), in[0], s)
		}, x.n, part.n, c.needScalar(start.n))
	}, x, start, part)
}

// agreeBesides returns the shape of part, which must be that of x in every axis but one.
func (c *call) agreeBesides(axis int, x, part *node) []int {
	if x.rank() != part.rank() {
		c.fail("the numbers of axes differ")
	}
	shape := slices.Clone(part.shape)
	for _, other := range without(x, axis) {
		shape[other] = c.agree(x.shape[other], part.shape[other])
	}
	return shape
}

func (c *call) needScalar(x *node) *node {
	if x.rank() != 0 {
		c.fail("a position or a count must be a scalar, not of shape %s", formatShape(x.shape))
	}
	return x
}
