package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// ShiftLeft returns x << count, for integers. As in Go, a count of the width or more shifts out every bit. So does a negative one.
func (x Expr[T]) ShiftLeft(count Expr[T]) Expr[T] {
	return x.shift("ShiftLeft", byKind{signed: arith.ShLI, unsigned: arith.ShLI}, count)
}

// ShiftRight returns x >> count, which repeats the sign of a signed integer. The count is as for [Expr.ShiftLeft].
func (x Expr[T]) ShiftRight(count Expr[T]) Expr[T] {
	return x.shift("ShiftRight", byKind{signed: arith.ShRSI, unsigned: arith.ShRUI}, count)
}

func (x Expr[T]) shift(op string, ops byKind, count Expr[T]) Expr[T] {
	return apply[T](op, func(c *call) *node {
		def := c.choose(ops, x.n.dtype)
		return c.elementwise(x.n.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value {
			t := e[0].Type()
			most := arith.Int(b, t, int64(t.Width()-1))
			shifted := arith.Binary(b, def, e[0], arith.Binary(b, arith.MinUI, e[1], most))
			if def == arith.ShRSI {
				return shifted
			}
			return arith.Choose(b, arith.Compare(b, arith.ULE, e[1], most), shifted, arith.Zero(b, t))
		}, x.n, count.n)
	}, x, count)
}

// Bitcast returns the same bits as another type, which is not bool. A narrower type adds a last axis with the parts
// of each element, the least significant first. A wider type takes such an axis away.
func Bitcast[To, From array.Element](x Expr[From]) Expr[To] {
	return apply[To]("Bitcast", func(c *call) *node {
		from, to := x.n.dtype, array.DTypeOf[To]()
		switch {
		case from == array.Bool || to == array.Bool:
			c.failOnType(array.Bool)
		case from.Size() > to.Size():
			return c.splitBits(x.n, to)
		case from.Size() < to.Size():
			return c.joinBits(x.n, to)
		}
		return c.elementwise(to, func(b *ir.Builder, e []*ir.Value) *ir.Value { return reinterpret(b, e[0], elemType(to)) }, x.n)
	}, x)
}

func bitsType(dtype array.DType) *ir.Type { return ir.IntType(8*dtype.Size(), ir.Signless) }

func reinterpret(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return b.Value(arith.Bitcast, t, v)
}

func (c *call) splitBits(x *node, to array.DType) *node {
	n := c.nest(x.rank() + 1)
	n.sizes[x.rank()] = x.dtype.Size() / to.Size()
	n.read(x, span(0, x.rank())...)
	return n.yield(to, span(0, x.rank()+1), nil, func(b *ir.Builder, e []*ir.Value) *ir.Value {
		whole := reinterpret(b, e[0], bitsType(x.dtype))
		part := b.Value(arith.IndexCast, whole.Type(), linalg.NewIndex(b, x.rank()))
		shifted := arith.Binary(b, arith.ShRUI, whole, arith.Binary(b, arith.MulI, part, arith.Int(b, whole.Type(), int64(8*to.Size()))))
		return reinterpret(b, b.Value(arith.TruncI, bitsType(to), shifted), elemType(to))
	})
}

func (c *call) joinBits(x *node, to array.DType) *node {
	parts, last := to.Size()/x.dtype.Size(), c.axis(-1, x.rank())
	x = c.withSize(x, last, parts)
	n := c.nest(last)
	for part := range parts {
		n.readAt(x, append(slices.Clone(ir.IdentityMap(last).Results), ir.Const(int64(part))))
	}
	return n.yield(to, span(0, last), nil, func(b *ir.Builder, elems []*ir.Value) *ir.Value {
		var whole *ir.Value
		for part, e := range elems {
			wide := b.Value(arith.ExtUI, bitsType(to), reinterpret(b, e, bitsType(x.dtype)))
			whole = join(b, arith.OrI, whole, arith.Binary(b, arith.ShLI, wide, arith.Int(b, wide.Type(), int64(8*part*x.dtype.Size()))))
		}
		return reinterpret(b, whole, elemType(to))
	})
}
