package tensor

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Keep stands in the shape of [Expr.Reshape] for the size that the same axis has now, static or not.
const Keep = -2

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

// Reshape returns the same elements, in row-major order, in another shape. One size may be -1, and is then
// whatever makes the elements fit. Any may be [Keep].
func (x Expr[T]) Reshape(shape ...int) Expr[T] {
	return apply[T]("Reshape", func(c *call) *node { return c.reshape(x.n, slices.Clone(shape)) }, x)
}

func (c *call) reshape(x *node, asked []int) *node {
	shape := c.resolve(x, asked)
	return c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		t := tensorType(x.dtype, shape)
		sizes := c.reshapedSizes(b, in[0], asked, shape)
		// Both steps are views. A scalar goes by way of one element.
		flat := in[0]
		if x.rank() == 0 {
			flat = shaped.NewExpand(b, tensorop.ExpandShape, t.WithShape(1), flat, nil, shaped.Statics(1))
		}
		if groups := [][]int{span(0, x.rank())}; x.rank() > 1 {
			flat = shaped.NewCollapse(b, tensorop.CollapseShape, t.WithShape(shaped.Collapsed(flat.Type().Shape(), groups)...), flat, groups)
		}
		groups := [][]int{span(0, len(shape))}
		flat = castTo(b, flat, t.WithShape(shaped.Collapsed(t.Shape(), groups)...))
		switch len(shape) {
		case 0:
			return shaped.NewCollapse(b, tensorop.CollapseShape, t, flat, nil)
		case 1:
			return flat
		}
		return shaped.NewExpand(b, tensorop.ExpandShape, t, flat, groups, sizes)
	}, x)
}

// resolve returns the shape that a reshape gives. A dynamic axis that is kept counts on neither side.
func (c *call) resolve(x *node, asked []int) []int {
	shape, from, to := slices.Clone(asked), slices.Clone(x.shape), slices.Clone(asked)
	free := slices.Index(asked, -1)
	for axis, size := range asked {
		switch {
		case size == Keep && axis < x.rank():
			shape[axis], to[axis] = x.shape[axis], x.shape[axis]
			if x.shape[axis] == Dynamic {
				from[axis], to[axis] = 1, 1
			}
		case size == Keep:
			c.fail("there is no axis %d to keep", axis)
		case size < 0 && axis != free:
			c.fail("%v may have one -1, and no other negative size", asked)
		}
	}
	have, want := c.elements(from), c.elements(to)
	static := !slices.Contains(from, Dynamic)
	switch {
	case free >= 0 && want == 0, static && free >= 0 && have%want != 0, static && free < 0 && have != want:
		c.fail("the elements do not fit the shape %v", asked)
	case static && free >= 0:
		shape[free] = have / want
	}
	return shape
}

// elements returns the product of the static sizes.
func (c *call) elements(shape []int) int {
	count, err := array.ByteSize(array.I8, leastShape(shape))
	if err != nil {
		c.fail("%v", err)
	}
	return count
}

// reshapedSizes returns the sizes of a reshape of v, and asserts that the elements fit.
func (c *call) reshapedSizes(b *ir.Builder, v *ir.Value, asked, shape []int) []shaped.Mixed {
	sizes := make([]shaped.Mixed, len(shape))
	for axis, size := range shape {
		sizes[axis] = shaped.Static(int64(size))
	}
	if v.Type().IsStatic() {
		return sizes
	}
	have, want, free := arith.Idx(b, 1), arith.Idx(b, 1), -1
	for axis := range v.Type().Rank() {
		if axis >= len(asked) || asked[axis] != Keep {
			have = arith.Binary(b, arith.MulI, have, tensorop.Size(b, v, axis))
		}
	}
	for axis, size := range shape {
		switch kept := asked[axis] == Keep; {
		case size == Dynamic && kept:
			sizes[axis] = shaped.Dynamic(tensorop.Size(b, v, axis))
		case size == Dynamic:
			free = axis
		case !kept:
			want = arith.Binary(b, arith.MulI, want, sizes[axis].Emit(b))
		}
	}
	if free >= 0 {
		sizes[free] = shaped.Dynamic(arith.Binary(b, arith.DivUI, have, want))
		want = arith.Binary(b, arith.MulI, want, sizes[free].Value)
	}
	c.assert(b, arith.Compare(b, arith.EQ, have, want), "the elements do not fit the shape %v", asked)
	return sizes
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

// joinAxes merges a static axis with the static one after it.
func (c *call) joinAxes(x *node, axis int) *node {
	shape := slices.Replace(slices.Clone(x.shape), axis, axis+2, x.shape[axis]*x.shape[axis+1])
	return c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		return shaped.NewCollapse(b, tensorop.CollapseShape, tensorType(x.dtype, shape), in[0], pairAt(axis, x.rank()))
	}, x)
}

// splitAxis cuts a static axis in two.
func (c *call) splitAxis(x *node, axis, outer, inner int) *node {
	shape := slices.Replace(slices.Clone(x.shape), axis, axis+1, outer, inner)
	return c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		sizes := slices.Replace(tensorop.Sizes(b, in[0]), axis, axis+1, shaped.Statics(int64(outer), int64(inner))...)
		return shaped.NewExpand(b, tensorop.ExpandShape, tensorType(x.dtype, shape), in[0], pairAt(axis, len(shape)), sizes)
	}, x)
}

// pairAt groups an axis with the next, and leaves the others alone.
func pairAt(axis, rank int) [][]int {
	return slices.Replace(slices.Collect(slices.Chunk(span(0, rank), 1)), axis, axis+2, []int{axis, axis + 1})
}
