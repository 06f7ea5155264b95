package tensor

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// End stands in [Expr.Slice] for the size of the axis.
const End = math.MaxInt

// Slice returns the elements from start up to but not including stop, along one axis. A negative bound
// counts from the end, and stop may be [End]. As in Go, a bound that is out of range is an error.
func (x Expr[T]) Slice(axis, start, stop int) Expr[T] {
	return apply[T]("Slice", func(c *call) *node {
		axis := c.axis(axis, x.n.rank())
		from, to := c.bound(start), c.bound(stop)
		least := max(from.reach(), to.reach())
		length := extent{to.sizes - from.sizes, to.plus - from.plus}
		if length.sizes > 0 {
			least = max(least, -length.plus)
		}
		source := c.needSize(x.n, axis, least)
		if size := source.shape[axis]; size != Dynamic {
			from, length = extent{0, from.at(size)}, extent{0, length.at(size)}
		}
		const reason = "the start %d is after the stop %d"
		if length.sizes <= 0 && length.plus < 0 {
			c.fail(reason, start, stop)
		}
		size := length.plus
		if length.sizes != 0 {
			size = Dynamic
		}
		return c.slice(source, axis, size, 1, func(b *ir.Builder, whole *ir.Value, _ []*ir.Value) (offset, size shaped.Mixed) {
			offset, size = from.emit(b, whole), length.emit(b, whole)
			if length.sizes < 0 {
				c.assert(b, arith.Compare(b, arith.SGE, size.Value, arith.Idx(b, 0)), reason, start, stop)
			}
			return offset, size
		})
	}, x)
}

// Every returns the elements 0, step, 2*step... along one axis.
func (x Expr[T]) Every(axis, step int) Expr[T] {
	return apply[T]("Every", func(c *call) *node {
		axis, step := c.axis(axis, x.n.rank()), c.count("step", step, 1)
		size := x.n.shape[axis]
		if size != Dynamic {
			size = (size + step - 1) / step
		}
		return c.slice(x.n, axis, size, step, func(b *ir.Builder, whole *ir.Value, _ []*ir.Value) (_, _ shaped.Mixed) {
			if size != Dynamic {
				return shaped.Static(0), shaped.Static(int64(size))
			}
			return shaped.Static(0), shaped.Dynamic(arith.Binary(b, arith.CeilDivUI, whole, arith.Idx(b, int64(step))))
		})
	}, x)
}

// extent is a multiple of the size of an axis, plus a constant.
type extent struct{ sizes, plus int }

func (c *call) bound(index int) extent {
	switch {
	case index == End:
		return extent{1, 0}
	case c.count("bound", index, -math.MaxInt32) < 0:
		return extent{1, index}
	}
	return extent{0, index}
}

// reach returns the least size for which a bound is in range.
func (e extent) reach() int { return max(e.plus, -e.plus) }

func (e extent) at(size int) int { return e.sizes*size + e.plus }

func (e extent) emit(b *ir.Builder, size *ir.Value) shaped.Mixed {
	if e.sizes == 0 {
		return shaped.Static(int64(e.plus))
	}
	def := arith.AddI
	if e.sizes < 0 {
		def = arith.SubI
	}
	return shaped.Dynamic(arith.Binary(b, def, arith.Idx(b, int64(e.plus)), size))
}

// placer returns where a slice lies. It is given the size of the whole axis if that is dynamic, and the values of the bounds.
type placer func(b *ir.Builder, whole *ir.Value, bounds []*ir.Value) (offset, size shaped.Mixed)

// slice takes size elements along an axis.
func (c *call) slice(x *node, axis, size, step int, place placer, bounds ...*node) *node {
	shape := slices.Clone(x.shape)
	shape[axis] = size
	return c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		s := shaped.Box(nil, tensorop.Sizes(b, in[0]))
		s.Offsets[axis], s.Sizes[axis] = place(b, s.Sizes[axis].Value, in[1:])
		s.Strides[axis] = shaped.Static(int64(step))
		if size == 0 {
			s.Offsets[axis] = shaped.Static(0) // MLIR wants even an empty slice to start inside
		}
		return s.New(b, tensorop.ExtractSlice, []*ir.Type{tensorType(x.dtype, shape)}, in[0]).Result(0)
	}, append([]*node{x}, bounds...)...)
}

// Pad adds copies of value before and after the elements along one axis.
func (x Expr[T]) Pad(axis, before, after int, value T) Expr[T] {
	return apply[T]("Pad", func(c *call) *node {
		low, high := make([]int, x.n.rank()), make([]int, x.n.rank())
		axis := c.axis(axis, x.n.rank())
		low[axis], high[axis] = c.count("padding", before, 0), c.count("padding", after, 0)
		return c.pad(x.n, low, high, ir.ScalarAttr{Type: elemType(x.n.dtype), Bits: array.Of([]T{value}).Bits(0)})
	}, x)
}

func (c *call) pad(x *node, low, high []int, value ir.Attr) *node {
	if slices.Max(low) == 0 && slices.Max(high) == 0 {
		return x
	}
	shape := slices.Clone(x.shape)
	var lows, highs []int64
	for axis := range shape {
		lows, highs = append(lows, int64(low[axis])), append(highs, int64(high[axis]))
		if shape[axis] != Dynamic {
			shape[axis] += low[axis] + high[axis]
		}
	}
	return c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		filler := arith.Const(b, value)
		op := b.NewGrouped(tensorop.Pad, []*ir.Type{tensorType(x.dtype, shape)}, in, nil, nil)
		op.SetAttr("static_low", ir.Array(ir.I64, lows...)).SetAttr("static_high", ir.Array(ir.I64, highs...))
		ir.AtEnd(op.AddRegion().AddBlock(shaped.IndexTypes(len(shape))...), b.Loc).New(tensorop.Yield, nil, filler)
		return op.Result(0)
	}, x)
}

// Concat joins tensors along one axis. Their other sizes must be equal.
func Concat[T array.Element](axis int, parts ...Expr[T]) Expr[T] {
	return apply[T]("Concat", func(c *call) *node {
		if len(parts) == 0 {
			c.fail("there is nothing to join")
		}
		head := c.operands[0]
		axis, shape := c.axis(axis, head.rank()), slices.Clone(head.shape)
		for _, x := range c.operands[1:] {
			if x.rank() != head.rank() {
				c.fail("the numbers of axes differ")
			}
			for _, other := range without(x, axis) {
				shape[other] = c.agree(shape[other], x.shape[other])
			}
			if shape[axis] == Dynamic || x.shape[axis] == Dynamic {
				shape[axis] = Dynamic
			} else {
				shape[axis] += x.shape[axis]
			}
		}
		return c.node(head.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
			for i, x := range c.operands[1:] {
				for _, other := range without(x, axis) {
					if x.shape[other] == Dynamic || head.shape[other] == Dynamic {
						same := arith.Compare(b, arith.EQ, tensorop.Size(b, in[0], other), tensorop.Size(b, in[i+1], other))
						c.assert(b, same, "operands 0 and %d differ in the size of axis %d", i+1, other)
					}
				}
			}
			op := b.New(tensorop.Concat, []*ir.Type{tensorType(head.dtype, shape)}, in...)
			return op.SetAttr("dim", ir.IntAttr(ir.I64, int64(axis))).Result(0)
		}, c.operands...)
	}, anys(parts)...)
}
