package tensor

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Sum adds the elements along the given axes, in any order. Integers wrap around.
//
// Like every reduction, it takes all axes if none is given, and leaves them out of the result.
// [Expr.ExpandDims] puts one back, for broadcasting.
func (x Expr[T]) Sum(axes ...int) Expr[T] {
	return apply[T]("Sum", func(c *call) *node {
		return c.cast(c.reduce(add, c.widen(x.n), c.reduced(x.n, axes)), x.n.dtype)
	}, x)
}

// Mean returns the average of floats along the given axes.
func (x Expr[T]) Mean(axes ...int) Expr[T] {
	return apply[T]("Mean", func(c *call) *node {
		c.needFloats(x.n)
		return c.cast(c.mean(c.widen(x.n), c.reduced(x.n, axes)), x.n.dtype)
	}, x)
}

func (c *call) mean(x *node, axes []int) *node {
	return c.binary(divide, c.reduce(add, x, axes), c.countAlong(x, axes, x.dtype))
}

// Max returns the greatest element along the given axes, or NaN if there is one. For booleans it is "any".
// With no elements it is the least value of T.
func (x Expr[T]) Max(axes ...int) Expr[T] {
	return apply[T]("Max", func(c *call) *node { return c.reduce(maximum, x.n, c.reduced(x.n, axes)) }, x)
}

// Min returns the least element along the given axes, or NaN if there is one. For booleans it is "all".
// With no elements it is the greatest value of T.
func (x Expr[T]) Min(axes ...int) Expr[T] {
	return apply[T]("Min", func(c *call) *node { return c.reduce(minimum, x.n, c.reduced(x.n, axes)) }, x)
}

// ArgMax returns the index of the first greatest element along an axis, or of the first NaN.
// The axis must not be empty.
func (x Expr[T]) ArgMax(axis int) Expr[int32] {
	return apply[int32]("ArgMax", func(c *call) *node { return c.locate(maximum, x.n, axis) }, x)
}

// ArgMin is ArgMax for the least element.
func (x Expr[T]) ArgMin(axis int) Expr[int32] {
	return apply[int32]("ArgMin", func(c *call) *node { return c.locate(minimum, x.n, axis) }, x)
}

// Softmax returns Exp(x) divided by its sum along an axis. Large elements do not overflow.
func (x Expr[T]) Softmax(axis int) Expr[T] {
	return apply[T]("Softmax", func(c *call) *node {
		c.needFloats(x.n)
		axis, wide := c.axis(axis, x.n.rank()), c.widen(x.n)
		return c.cast(c.node(wide.dtype, wide.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
			t := in[0].Type()
			op := b.New(ir.LookupOp("linalg.softmax"), []*ir.Type{t}, in[0], emptyLike(b, in[0], t.Elem()))
			return op.SetAttr("dimension", ir.IntAttr(ir.I64, int64(axis))).Result(0)
		}, wide), x.n.dtype)
	}, x)
}

// reduced checks the axes of a reduction.
func (c *call) reduced(x *node, axes []int) []int {
	if len(axes) == 0 {
		return span(0, x.rank())
	}
	return c.axes(axes, x.rank())
}

// without returns the axes of x that are not listed.
func without(x *node, axes ...int) []int {
	return slices.DeleteFunc(span(0, x.rank()), func(axis int) bool { return slices.Contains(axes, axis) })
}

func (c *call) reduce(ops byKind, x *node, axes []int) *node {
	n := c.nest(x.rank())
	n.read(x, span(0, x.rank())...)
	return n.yield(x.dtype, without(x, axes...), c.choose(ops, x.dtype), first)
}

// countAlong returns the product of some sizes of x, as a scalar of a float type.
func (c *call) countAlong(x *node, axes []int, dtype array.DType) *node {
	static := 1.0
	var dynamic []int
	for _, axis := range axes {
		if x.shape[axis] == Dynamic {
			dynamic = append(dynamic, axis)
		} else {
			static *= float64(x.shape[axis])
		}
	}
	if len(dynamic) == 0 {
		return c.scalar(dtype, static)
	}
	return c.node(dtype, nil, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		count := arith.Float(b, elemType(dtype), static)
		for _, axis := range dynamic {
			size := b.Value(arith.IndexCast, ir.I32, tensorop.Size(b, in[0], axis))
			count = arith.Binary(b, arith.MulF, count, convert(b, size, array.I32, dtype))
		}
		return b.Value(tensorop.FromElements, tensorType(dtype, nil), count)
	}, x)
}

// locate finds the extreme, and then the least index that holds it. Unlike one pass over pairs of a value
// and an index, both steps may run in any order.
func (c *call) locate(ops byKind, x *node, axis int) *node {
	axis = c.axis(axis, x.rank())
	x = c.needSize(x, axis, 1)
	kept := without(x, axis)
	n := c.nest(x.rank())
	n.read(x, span(0, x.rank())...)
	n.read(c.reduce(ops, x, []int{axis}), kept...)
	return n.yield(array.I32, kept, arith.MinSI, func(b *ir.Builder, e []*ir.Value) *ir.Value {
		found := equal.holds(b, x.dtype, e[0], e[1])
		if x.dtype.IsFloat() {
			found = arith.Binary(b, arith.OrI, found, arith.CompareF(b, arith.UNO, e[0], e[0]))
		}
		return arith.Choose(b, found, position(b, axis), arith.Int(b, ir.I32, math.MaxInt32))
	})
}

// position returns the index of a loop as an i32.
func position(b *ir.Builder, loop int) *ir.Value {
	return b.Value(arith.IndexCast, ir.I32, linalg.NewIndex(b, loop))
}
