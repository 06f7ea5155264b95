package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Keep stands in the shape of [Expr.Reshape] for the size that the same axis has now, static or not.
const Keep = -2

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
