package tensor

import (
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Equal returns x == y. As in Go, only NotEqual holds for a NaN.
func (x Expr[T]) Equal(y Expr[T]) Expr[bool] { return x.compare("Equal", equal, y) }

// NotEqual returns x != y.
func (x Expr[T]) NotEqual(y Expr[T]) Expr[bool] { return x.compare("NotEqual", notEqual, y) }

// Less returns x < y.
func (x Expr[T]) Less(y Expr[T]) Expr[bool] {
	return x.compare("Less", less, y)
}

// LessEqual returns x <= y.
func (x Expr[T]) LessEqual(y Expr[T]) Expr[bool] {
	return x.compare("LessEqual", relation{arith.OLE, arith.SLE, arith.ULE}, y)
}

// Greater returns x > y.
func (x Expr[T]) Greater(y Expr[T]) Expr[bool] {
	return x.compare("Greater", greater, y)
}

// GreaterEqual returns x >= y.
func (x Expr[T]) GreaterEqual(y Expr[T]) Expr[bool] {
	return x.compare("GreaterEqual", relation{arith.OGE, arith.SGE, arith.UGE}, y)
}

// Where returns x where condition holds, and y elsewhere. All three are broadcast.
func Where[T array.Element](condition Expr[bool], x, y Expr[T]) Expr[T] {
	return apply[T]("Where", func(c *call) *node {
		return c.elementwise(x.n.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value {
			return arith.Choose(b, e[0], e[1], e[2])
		}, condition.n, x.n, y.n)
	}, condition, x, y)
}

// Cast converts elements as Go does: Cast[float32](x). A boolean becomes 0 or 1, and a number is true unless
// it is 0. A float that does not fit the integer type gives an arbitrary value.
func Cast[To, From array.Element](x Expr[From]) Expr[To] {
	return apply[To]("Cast", func(c *call) *node { return c.cast(x.n, array.DTypeOf[To]()) }, x)
}

// relation has the predicate for each kind of element. Booleans count as unsigned.
type relation struct {
	float            arith.FloatPredicate
	signed, unsigned arith.Predicate
}

var (
	equal    = relation{arith.OEQ, arith.EQ, arith.EQ}
	notEqual = relation{arith.UNE, arith.NE, arith.NE}
	less     = relation{arith.OLT, arith.SLT, arith.ULT}
	greater  = relation{arith.OGT, arith.SGT, arith.UGT}
)

func (r relation) holds(b *ir.Builder, dtype array.DType, x, y *ir.Value) *ir.Value {
	switch {
	case dtype.IsFloat():
		return arith.CompareF(b, r.float, x, y)
	case dtype.IsSigned():
		return arith.Compare(b, r.signed, x, y)
	}
	return arith.Compare(b, r.unsigned, x, y)
}

func (x Expr[T]) compare(op string, r relation, y Expr[T]) Expr[bool] {
	return apply[bool](op, func(c *call) *node {
		return c.elementwise(array.Bool, func(b *ir.Builder, e []*ir.Value) *ir.Value {
			return r.holds(b, x.n.dtype, e[0], e[1])
		}, x.n, y.n)
	}, x, y)
}

func (c *call) cast(x *node, to array.DType) *node {
	if x.dtype == to {
		return x
	}
	return c.elementwise(to, func(b *ir.Builder, e []*ir.Value) *ir.Value { return convert(b, e[0], x.dtype, to) }, x)
}

// widen turns f16 and bf16 into f32, for sums and other work of several steps: f16 cannot count past 2048.
func (c *call) widen(x *node) *node {
	if x.dtype == array.F16 || x.dtype == array.BF16 {
		return c.cast(x, array.F32)
	}
	return x
}

func convert(b *ir.Builder, v *ir.Value, from, to array.DType) *ir.Value {
	t := elemType(to)
	var def *ir.OpDef
	switch narrows := t.Width() < v.Type().Width(); {
	case t == v.Type():
		return v
	case to == array.Bool:
		return notEqual.holds(b, from, v, arith.Zero(b, v.Type()))
	case from.IsFloat() && to.IsFloat() && from.Size() == to.Size():
		return convert(b, convert(b, v, from, array.F32), array.F32, to)
	case from.IsFloat() && to.IsFloat() && narrows:
		def = arith.TruncF
	case from.IsFloat() && to.IsFloat():
		def = arith.ExtF
	case from.IsFloat() && to.IsSigned():
		def = arith.FPToSI
	case from.IsFloat():
		def = arith.FPToUI
	case to.IsFloat() && from.IsSigned():
		def = arith.SIToFP
	case to.IsFloat():
		def = arith.UIToFP
	case narrows:
		def = arith.TruncI
	case from.IsSigned():
		def = arith.ExtSI
	default:
		def = arith.ExtUI
	}
	return b.Value(def, t, v)
}
