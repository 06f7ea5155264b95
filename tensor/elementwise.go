package tensor

import (
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// Add returns x + y.
//
// Like every elementwise operation, it broadcasts as numpy does: shapes are aligned at their last axes,
// and an axis that is missing or has size 1 is repeated. A Dynamic axis is never repeated.
func (x Expr[T]) Add(y Expr[T]) Expr[T] { return x.binary("Add", add, y) }

// Sub returns x - y.
func (x Expr[T]) Sub(y Expr[T]) Expr[T] { return x.binary("Sub", subtract, y) }

// Mul returns x * y, element by element.
func (x Expr[T]) Mul(y Expr[T]) Expr[T] { return x.binary("Mul", multiply, y) }

// Div returns x / y. Integers are divided as in Go, except that a divisor of 0 gives an arbitrary value.
func (x Expr[T]) Div(y Expr[T]) Expr[T] { return x.binary("Div", divide, y) }

// Rem returns x % y, or for floats math.Mod. It has the sign of x.
func (x Expr[T]) Rem(y Expr[T]) Expr[T] { return x.binary("Rem", remainder, y) }

// Pow returns x to the power y, for floats.
func (x Expr[T]) Pow(y Expr[T]) Expr[T] { return x.binary("Pow", byKind{float: math.PowF}, y) }

// Maximum returns the greater of x and y, or NaN if either is NaN.
func (x Expr[T]) Maximum(y Expr[T]) Expr[T] { return x.binary("Maximum", maximum, y) }

// Minimum returns the lesser of x and y, or NaN if either is NaN.
func (x Expr[T]) Minimum(y Expr[T]) Expr[T] { return x.binary("Minimum", minimum, y) }

// And returns x & y, for integers and booleans.
func (x Expr[T]) And(y Expr[T]) Expr[T] { return x.binary("And", bitwise(arith.AndI), y) }

// Or returns x | y, for integers and booleans.
func (x Expr[T]) Or(y Expr[T]) Expr[T] { return x.binary("Or", bitwise(arith.OrI), y) }

// Xor returns x ^ y, for integers and booleans.
func (x Expr[T]) Xor(y Expr[T]) Expr[T] { return x.binary("Xor", bitwise(arith.XOrI), y) }

// AddScalar returns x + value.
func (x Expr[T]) AddScalar(value T) Expr[T] { return x.binary("AddScalar", add, Scalar(value)) }

// MulScalar returns x * value.
func (x Expr[T]) MulScalar(value T) Expr[T] { return x.binary("MulScalar", multiply, Scalar(value)) }

// ReLU returns the greater of x and 0.
func (x Expr[T]) ReLU() Expr[T] {
	return apply[T]("ReLU", func(c *call) *node { return c.binary(maximum, x.n, c.scalar(x.n.dtype, 0)) }, x)
}

// Neg returns -x.
func (x Expr[T]) Neg() Expr[T] {
	if array.DTypeOf[T]().IsFloat() {
		return x.unary("Neg", byKind{float: arith.NegF})
	}
	return apply[T]("Neg", func(c *call) *node { return c.binary(subtract, c.scalar(x.n.dtype, 0), x.n) }, x)
}

// Not returns ^x for integers, and !x for booleans.
func (x Expr[T]) Not() Expr[T] {
	return apply[T]("Not", func(c *call) *node { return c.binary(bitwise(arith.XOrI), x.n, c.scalar(x.n.dtype, -1)) }, x)
}

// Abs returns the absolute value of floats and signed integers.
func (x Expr[T]) Abs() Expr[T] { return x.unary("Abs", byKind{float: math.AbsF, signed: math.AbsI}) }

// Exp returns e to the power x. It and the other functions of package math take floats.
func (x Expr[T]) Exp() Expr[T] { return x.unary("Exp", byKind{float: math.Exp}) }

// Log returns the natural logarithm.
func (x Expr[T]) Log() Expr[T] { return x.unary("Log", byKind{float: math.Log}) }

// Sqrt returns the square root.
func (x Expr[T]) Sqrt() Expr[T] { return x.unary("Sqrt", byKind{float: math.Sqrt}) }

// Rsqrt returns 1 over the square root.
func (x Expr[T]) Rsqrt() Expr[T] { return x.unary("Rsqrt", byKind{float: math.Rsqrt}) }

// Sin returns the sine of x radians.
func (x Expr[T]) Sin() Expr[T] { return x.unary("Sin", byKind{float: math.Sin}) }

// Cos returns the cosine of x radians.
func (x Expr[T]) Cos() Expr[T] { return x.unary("Cos", byKind{float: math.Cos}) }

// Tanh returns the hyperbolic tangent.
func (x Expr[T]) Tanh() Expr[T] { return x.unary("Tanh", byKind{float: math.Tanh}) }

// Erf returns the error function.
func (x Expr[T]) Erf() Expr[T] { return x.unary("Erf", byKind{float: math.Erf}) }

// Floor rounds down.
func (x Expr[T]) Floor() Expr[T] { return x.unary("Floor", byKind{float: math.Floor}) }

// Ceil rounds up.
func (x Expr[T]) Ceil() Expr[T] { return x.unary("Ceil", byKind{float: math.Ceil}) }

// Round rounds to the nearest integer, and halves away from zero.
func (x Expr[T]) Round() Expr[T] { return x.unary("Round", byKind{float: math.Round}) }

// Sigmoid returns 1 / (1 + Exp(-x)).
func (x Expr[T]) Sigmoid() Expr[T] {
	return apply[T]("Sigmoid", func(c *call) *node {
		c.needFloats(x.n)
		wide := c.widen(x.n)
		return c.cast(c.elementwise(wide.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value {
			t := e[0].Type()
			one, power := arith.Float(b, t, 1), b.Value(math.Exp, t, b.Value(arith.NegF, t, e[0]))
			return arith.Binary(b, arith.DivF, one, arith.Binary(b, arith.AddF, one, power))
		}, wide), x.n.dtype)
	}, x)
}

// byKind has the scalar op for each kind of element, or nil where there is none.
type byKind struct{ float, signed, unsigned, boolean *ir.OpDef }

var (
	add       = byKind{arith.AddF, arith.AddI, arith.AddI, nil}
	subtract  = byKind{arith.SubF, arith.SubI, arith.SubI, nil}
	multiply  = byKind{arith.MulF, arith.MulI, arith.MulI, nil}
	divide    = byKind{arith.DivF, arith.DivSI, arith.DivUI, nil}
	remainder = byKind{arith.RemF, arith.RemSI, arith.RemUI, nil}
	maximum   = byKind{arith.MaximumF, arith.MaxSI, arith.MaxUI, arith.OrI}
	minimum   = byKind{arith.MinimumF, arith.MinSI, arith.MinUI, arith.AndI}
)

func bitwise(def *ir.OpDef) byKind { return byKind{nil, def, def, def} }

func (c *call) choose(ops byKind, dtype array.DType) *ir.OpDef {
	def := ops.unsigned
	switch {
	case dtype.IsFloat():
		def = ops.float
	case dtype.IsSigned():
		def = ops.signed
	case dtype == array.Bool:
		def = ops.boolean
	}
	if def == nil {
		c.failOnType(dtype)
	}
	return def
}

func (x Expr[T]) unary(op string, ops byKind) Expr[T] {
	return apply[T](op, func(c *call) *node {
		def := c.choose(ops, x.n.dtype)
		return c.elementwise(x.n.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value { return b.Value(def, e[0].Type(), e[0]) }, x.n)
	}, x)
}

func (x Expr[T]) binary(op string, ops byKind, y Expr[T]) Expr[T] {
	return apply[T](op, func(c *call) *node { return c.binary(ops, x.n, y.n) }, x, y)
}

func (c *call) binary(ops byKind, x, y *node) *node {
	def := c.choose(ops, x.dtype)
	return c.elementwise(x.dtype, func(b *ir.Builder, e []*ir.Value) *ir.Value { return arith.Binary(b, def, e[0], e[1]) }, x, y)
}

func (c *call) scalar(dtype array.DType, value float64) *node {
	a := array.FromBits(dtype, 0)
	a.SetFloat(0, value)
	return c.constant(a)
}

// elementwise broadcasts the operands against each other.
func (c *call) elementwise(dtype array.DType, element body, operands ...*node) *node {
	rank := 0
	for _, x := range operands {
		rank = max(rank, x.rank())
	}
	n := c.nest(rank)
	n.broadcast = rank
	for _, x := range operands {
		n.read(x, span(rank-x.rank(), rank)...)
	}
	return n.yield(dtype, span(0, rank), nil, element)
}
