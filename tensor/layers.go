package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// RMSNorm returns x / Sqrt(Mean(x*x) + epsilon), with the mean along the last axis. A gain that is then multiplied costs no kernel.
func (x Expr[T]) RMSNorm(epsilon float64) Expr[T] {
	return apply[T]("RMSNorm", func(c *call) *node {
		c.needFloats(x.n)
		return c.cast(c.normalize(c.widen(x.n), epsilon), x.n.dtype)
	}, x)
}

// LayerNorm is [Expr.RMSNorm] of x less its mean along the last axis.
func (x Expr[T]) LayerNorm(epsilon float64) Expr[T] {
	return apply[T]("LayerNorm", func(c *call) *node {
		c.needFloats(x.n)
		wide, last := c.widen(x.n), c.axis(-1, x.n.rank())
		return c.cast(c.normalize(c.binary(subtract, wide, c.expandDims(c.mean(wide, []int{last}), last)), epsilon), x.n.dtype)
	}, x)
}

func (c *call) normalize(x *node, epsilon float64) *node {
	last := c.axis(-1, x.rank())
	squares := c.expandDims(c.reduce(add, c.binary(multiply, x, x), []int{last}), last)
	return c.elementwise(x.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value {
		t := e[0].Type()
		padded := arith.Binary(b, arith.AddF, arith.Binary(b, arith.DivF, e[1], e[2]), arith.Float(b, t, epsilon))
		return arith.Binary(b, arith.MulF, e[0], b.Value(math.Rsqrt, t, padded))
	}, x, squares, c.countAlong(x, []int{last}, x.dtype))
}

// AttentionOptions say which keys a query sees, and how its scores are scaled. The zero value is valid.
type AttentionOptions struct {
	// Scale multiplies the scores. The default is 1 / Sqrt(depth).
	Scale float64
	// Causal hides later keys. The last query sees every key, as new tokens do those of a cache that they have been added to.
	Causal bool
	// Mask, if it is set, is true where a query sees a key. It is broadcast to [..., queries, keys].
	Mask Expr[bool]
}

// Attention returns Softmax(scale * query·keyᵀ)·value, for a query of shape [..., queries, depth], a key of [..., keys, depth]
// and a value of [..., keys, width]. A query that sees no key gives zeros. The scores are computed in at least float32, and seldom stored.
//
// The last axis of the batch is that of the heads. If key and value have fewer, each of theirs serves a run of the query's.
func Attention[T array.Element](query, key, value Expr[T], options AttentionOptions) Expr[T] {
	operands := []Any{query, key, value}
	if options.Mask.n != nil {
		operands = append(operands, options.Mask)
	}
	return apply[T]("Attention", func(c *call) *node {
		q, k, v, rank := query.n, key.n, value.n, query.n.rank()
		c.needFloats(q)
		if rank < 2 || k.rank() != rank || v.rank() != rank {
			c.fail("query, key and value need the same number of axes, at least 2")
		}
		mask := c.seen(q, k, options)
		if options.Scale != 0 {
			q, k, v = c.rescale(c.widen(q), options.Scale), c.widen(k), c.widen(v)
		}
		heads := rank - 3
		if heads < 0 || q.shape[heads] == Dynamic || k.shape[heads] == Dynamic || q.shape[heads] == k.shape[heads] {
			return c.cast(c.attend(q, k, v, mask), query.n.dtype)
		}
		groups := k.shape[heads]
		if groups == 0 || q.shape[heads]%groups != 0 {
			c.fail("%d heads cannot be shared among %d", groups, q.shape[heads])
		}
		run := q.shape[heads] / groups
		if mask != nil && mask.rank() >= 3 {
			if own := mask.rank() - 3; mask.shape[own] == 1 {
				mask = c.expandDims(mask, own)
			} else {
				mask = c.splitAxis(c.withSize(mask, own, q.shape[heads]), own, groups, run)
			}
		}
		grouped := c.attend(c.splitAxis(q, heads, groups, run), c.repeat(k, heads+1, run), c.repeat(v, heads+1, run), mask)
		return c.cast(c.joinAxes(grouped, heads), query.n.dtype)
	}, operands...)
}

// rescale multiplies a query so that the usual scale of the scores comes to the given one.
func (c *call) rescale(q *node, scale float64) *node {
	return c.elementwise(q.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value {
		t := e[0].Type()
		return arith.Binary(b, arith.MulF, e[0], arith.Binary(b, arith.MulF, b.Value(math.Sqrt, t, e[1]), arith.Float(b, t, scale)))
	}, q, c.countAlong(q, []int{q.rank() - 1}, q.dtype))
}

// seen returns the mask that the options come to, or nil.
func (c *call) seen(q, k *node, options AttentionOptions) *node {
	row, mask := q.rank()-2, options.Mask.n
	if mask != nil && mask.rank() > q.rank() {
		c.fail("the mask has more axes than the scores")
	}
	if !options.Causal || q.shape[row] == 1 {
		return mask
	}
	shape := []int{q.shape[row], k.shape[row]}
	causal := c.node(array.Bool, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		sizes := []*ir.Value{tensorop.Size(b, in[0], row), tensorop.Size(b, in[1], row)}
		earlier := b.Value(arith.IndexCast, ir.I32, arith.Binary(b, arith.SubI, sizes[1], sizes[0]))
		out := empty(b, tensorType(array.Bool, shape), func(axis int) *ir.Value { return sizes[axis] })
		return build.Elementwise(b, nil, out, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
			return arith.Compare(b, arith.SLE, position(b, 1), arith.Binary(b, arith.AddI, position(b, 0), earlier))
		}).Result(0)
	}, q, k)
	if mask == nil {
		return causal
	}
	return c.binary(bitwise(arith.AndI), mask, causal)
}

func (c *call) attend(q, k, v, mask *node) *node {
	row := q.rank() - 2
	scores := append(slices.Clone(q.shape[:row+1]), c.agree(k.shape[row], v.shape[row]))
	for axis := range row {
		scores[axis] = c.agree(c.agree(q.shape[axis], k.shape[axis]), v.shape[axis])
	}
	c.agree(q.shape[row+1], k.shape[row+1])
	shape, operands := append(slices.Clone(scores[:row+1]), v.shape[row+1]), []*node{q, k, v}
	if mask != nil {
		for axis, size := range mask.shape {
			if size != 1 {
				c.agree(size, scores[len(scores)-mask.rank()+axis])
			}
		}
		operands = append(operands, mask)
	}
	return c.node(q.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		out := empty(b, tensorType(q.dtype, shape), func(axis int) *ir.Value {
			if axis > row {
				return tensorop.Size(b, in[2], axis)
			}
			return tensorop.Size(b, in[0], axis)
		})
		return b.NewGrouped(tmtensor.Attention, []*ir.Type{out.Type()}, in, []*ir.Value{out}).Result(0)
	}, operands...)
}
