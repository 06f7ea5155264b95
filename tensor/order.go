package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// CumSum returns the running sums along an axis: each includes its own element. They may be grouped in any way.
func (x Expr[T]) CumSum(axis int) Expr[T] {
	return apply[T]("CumSum", func(c *call) *node {
		axis, wide := c.axis(axis, x.n.rank()), c.widen(x.n)
		def, elem, kept := c.choose(add, wide.dtype), elemType(wide.dtype), without(wide, axis)
		rows := tensorType(wide.dtype, slices.Delete(slices.Clone(wide.shape), axis, axis+1))
		return c.cast(c.node(wide.dtype, wide.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
			totals := empty(b, rows, func(i int) *ir.Value { return tensorop.Size(b, in[0], kept[i]) })
			outs := []*ir.Value{emptyLike(b, in[0], elem), fill(b, totals, def)}
			op := b.NewGrouped(tmtensor.Scan, ir.TypesOf(outs), in, outs)
			op.SetAttr("dimension", ir.IntAttr(ir.I64, int64(axis))).SetAttr("inclusive", ir.IntAttr(ir.I1, 1))
			return withBody(op, []*ir.Type{elem, elem}, func(b *ir.Builder, e []*ir.Value) *ir.Value { return arith.Binary(b, def, e[0], e[1]) })
		}, wide), x.n.dtype)
	}, x)
}

// Sort returns the elements in ascending order along an axis, and the index that each had.
// Equal elements keep their order, and a NaN is greater than any number.
func (x Expr[T]) Sort(axis int) (sorted Expr[T], indices Expr[int32]) {
	return x.order("Sort", less, axis, End)
}

// TopK is [Expr.Sort] in descending order, cut to the first k. It takes one pass if k is small. With k = [End] it keeps all.
func (x Expr[T]) TopK(axis, k int) (values Expr[T], indices Expr[int32]) {
	return x.order("TopK", greater, axis, k)
}

func (x Expr[T]) order(op string, before relation, axis, k int) (Expr[T], Expr[int32]) {
	var indices *node
	values := apply[T](op, func(c *call) *node {
		axis, source := c.axis(axis, x.n.rank()), x.n
		if k != End {
			source = c.needSize(source, axis, c.count("k", k, 0))
		}
		cut := func(x *node) *node {
			if k == End {
				return x
			}
			return c.slice(x, axis, k, 1, func(*ir.Builder, *ir.Value, []*ir.Value) (_, _ shaped.Mixed) {
				return shaped.Static(0), shaped.Static(int64(k))
			})
		}
		elem := elemType(source.dtype)
		sorted := c.node(source.dtype, source.shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
			op := b.NewGrouped(tmtensor.Sort, ir.TypesOf(in), nil, in).SetAttr("dimension", ir.IntAttr(ir.I64, int64(axis)))
			return withBody(op, []*ir.Type{elem, elem, ir.I32, ir.I32}, func(b *ir.Builder, e []*ir.Value) *ir.Value {
				return before.holds(b, source.dtype, e[0], e[1])
			})
		}, source, c.iota(source, axis))
		indices = cut(c.result(sorted, 1, array.I32, source.shape))
		return cut(sorted)
	}, x)
	if values.n.err != nil {
		indices = values.n
	}
	return values, Expr[int32]{indices}
}

// result returns another result of the op whose first is x.
func (c *call) result(x *node, i int, dtype array.DType, shape []int) *node {
	return c.node(dtype, shape, func(_ *ir.Builder, in []*ir.Value) *ir.Value { return in[0].Op().Result(i) }, x)
}

// withBody gives a tm_tensor op its region, and returns its first result.
func withBody(op *ir.Op, args []*ir.Type, element body) *ir.Value {
	block := op.AddRegion().AddBlock(args...)
	b := ir.AtEnd(block, op.Loc)
	b.New(tmtensor.Yield, nil, element(b, block.Args()))
	return op.Result(0)
}
