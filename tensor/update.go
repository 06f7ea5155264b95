package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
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

// hostIndex returns the element of a scalar tensor of i32, as an index.
func hostIndex(b *ir.Builder, v *ir.Value) *ir.Value {
	return b.Value(arith.IndexCast, ir.Index, hostScalars{}.of(b, v))
}

// hostScalars has the elements of scalar tensors. Their integer arithmetic is done again on the host, which would else wait for the device.
type hostScalars map[*ir.Value]*ir.Value

func (known hostScalars) of(b *ir.Builder, v *ir.Value) *ir.Value {
	if known[v] != nil {
		return known[v]
	}
	switch s, isGeneric := linalg.AsStructured(v.DefinedBy(linalg.Generic)); {
	case v.DefinedBy(tensorop.FromElements) != nil:
		known[v] = v.Op().Arg(0)
	case isGeneric && suitsHost(s):
		args := make([]*ir.Value, s.Op.NumArgs())
		for i, in := range s.Inputs {
			args[i] = known.of(b, in)
		}
		known[v] = s.Inline(b, args, nil)[0]
	case v.Op() == nil:
		// At the start of its block, nothing is under way on the device yet.
		start := ir.AtStart(v.Block(), b.Loc)
		known[v] = tensorop.NewExtract(start, v)
	default:
		known[v] = tensorop.NewExtract(b, v)
	}
	return known[v]
}

func suitsHost(s *linalg.Structured) bool {
	for op := range s.Body().Ops() {
		if !op.Is(arith.AddI, arith.SubI, arith.MulI, arith.MinSI, arith.MaxSI, arith.AndI, linalg.Yield) {
			return false
		}
	}
	return len(s.Iterators) == 0 && !slices.ContainsFunc(s.Inputs, func(v *ir.Value) bool { return v.Type().Rank() > 0 })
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

// withBody gives a tm_tensor op its region, and returns its first result.
func withBody(op *ir.Op, args []*ir.Type, element body) *ir.Value {
	block := op.AddRegion().AddBlock(args...)
	b := ir.AtEnd(block, op.Loc)
	b.New(tmtensor.Yield, nil, element(b, block.Args()))
	return op.Result(0)
}
