package calc

import (
	"math"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	mathop "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// Scalar is a value in the body of a nest. Where a method takes an Operand, a number has the type of the receiver.
type Scalar struct {
	P    *Point
	Type array.DType
	v    *ir.Value
	// affine is set, and v is not, for an index that is a linear function of the loops.
	affine *ir.AffineExpr
	// loop is set for the index of a loop itself.
	loop bool
}

// Operand is a Scalar, a size.Size, an int or a float64.
type Operand = any

// Op has the scalar op for each kind of element, or nil where there is none.
type Op struct{ Float, Signed, Unsigned, Bool *ir.OpDef }

// The ops on two scalars of one type.
var (
	Add = Op{arith.AddF, arith.AddI, arith.AddI, nil}
	Sub = Op{arith.SubF, arith.SubI, arith.SubI, nil}
	Mul = Op{arith.MulF, arith.MulI, arith.MulI, nil}
	Div = Op{arith.DivF, arith.DivSI, arith.DivUI, nil}
	Rem = Op{arith.RemF, arith.RemSI, arith.RemUI, nil}
	Max = Op{arith.MaximumF, arith.MaxSI, arith.MaxUI, arith.OrI}
	Min = Op{arith.MinimumF, arith.MinSI, arith.MinUI, arith.AndI}
	And = Op{nil, arith.AndI, arith.AndI, arith.AndI}
	Or  = Op{nil, arith.OrI, arith.OrI, arith.OrI}
	Xor = Op{nil, arith.XOrI, arith.XOrI, arith.XOrI}
	Shl = Op{nil, arith.ShLI, arith.ShLI, nil}
	Shr = Op{nil, arith.ShRSI, arith.ShRUI, nil}
)

func (o Op) of(t array.DType) *ir.OpDef {
	def := o.Unsigned
	switch {
	case t.IsFloat():
		def = o.Float
	case isSigned(t):
		def = o.Signed
	case t == array.Bool:
		def = o.Bool
	}
	Check(def != nil, "it does not take %s", t.NumpyName())
	return def
}

// Range returns the least and the greatest value of a type.
func Range(t array.DType) (lo, hi float64) {
	switch bits := elemType(t).Width(); {
	case t.IsFloat():
		return math.Inf(-1), math.Inf(1)
	case isSigned(t):
		return -math.Ldexp(1, bits-1), math.Ldexp(1, bits-1) - 1
	default:
		return 0, math.Ldexp(1, bits) - 1
	}
}

func bitsOf(t array.DType, value float64) uint64 {
	if t.IsFloat() {
		return elemType(t).FloatBits(value)
	}
	return elemType(t).IntBits(int64(value))
}

func (p *Point) scalar(t array.DType, v *ir.Value) Scalar { return Scalar{P: p, Type: t, v: v} }

// Of returns an operand as a scalar of type t.
func (p *Point) Of(t array.DType, operand Operand) Scalar {
	switch x := operand.(type) {
	case int:
		return p.Of(t, size.Of(x))
	case float64:
		return p.scalar(t, arith.Bits(p.b, elemType(t), bitsOf(t, x)))
	case size.Size:
		switch n, ok := x.Const(); {
		case !ok:
			return p.scalar(Index, p.g.index(x)).To(t)
		case t == Index && n > math.MinInt32 && n <= math.MaxInt32:
			return Scalar{P: p, Type: Index, affine: ir.Const(n)}
		case t.IsFloat():
			return p.Of(t, float64(n))
		default:
			return p.scalar(t, arith.Int(p.b, elemType(t), n))
		}
	}
	x := operand.(Scalar)
	Check(x.Type == t, "its operands have the types %s and %s, which must be the same", t.NumpyName(), x.Type.NumpyName())
	return x
}

// Index returns an operand as an index.
func (p *Point) Index(operand Operand) Scalar { return p.Of(Index, operand) }

// Like returns an operand in the type of x.
func (x Scalar) Like(operand Operand) Scalar { return x.P.Of(x.Type, operand) }

func (x Scalar) value() *ir.Value {
	if x.affine == nil {
		return x.v
	}
	b := x.P.b
	weights, constant, _ := x.affine.Linear(len(x.P.loops))
	var total *ir.Value
	add := func(v *ir.Value) {
		if total != nil {
			v = arith.Binary(b, arith.AddI, total, v)
		}
		total = v
	}
	for loop, w := range weights {
		if w == 1 {
			add(linalg.NewIndex(b, loop))
		} else if w != 0 {
			add(arith.Binary(b, arith.MulI, linalg.NewIndex(b, loop), arith.Idx(b, w)))
		}
	}
	if constant != 0 || total == nil {
		add(arith.Idx(b, constant))
	}
	return total
}

// Apply returns op of x and y.
func (x Scalar) Apply(op Op, operand Operand) Scalar {
	y := x.Like(operand)
	if x.affine != nil && y.affine != nil {
		factor, constant := y.constant()
		switch {
		case op == Add:
			return Scalar{P: x.P, affine: x.affine.Add(y.affine)}
		case op == Sub:
			return Scalar{P: x.P, affine: x.affine.Add(y.affine.Mul(-1))}
		case op == Mul && constant:
			return Scalar{P: x.P, affine: x.affine.Mul(factor)}
		}
	}
	return x.P.scalar(x.Type, arith.Binary(x.P.b, op.of(x.Type), x.value(), y.value()))
}

// constant returns the value of an affine index that no loop moves.
func (x Scalar) constant() (int64, bool) {
	weights, constant, _ := x.affine.Linear(len(x.P.loops))
	for _, w := range weights {
		if w != 0 {
			return 0, false
		}
	}
	return constant, true
}

// Add returns x + y.
func (x Scalar) Add(y Operand) Scalar { return x.Apply(Add, y) }

// Sub returns x - y.
func (x Scalar) Sub(y Operand) Scalar { return x.Apply(Sub, y) }

// Mul returns x * y.
func (x Scalar) Mul(y Operand) Scalar { return x.Apply(Mul, y) }

// Div returns x / y.
func (x Scalar) Div(y Operand) Scalar { return x.Apply(Div, y) }

// MulAdd returns x * y + z for floats, rounded once.
func (x Scalar) MulAdd(y, z Operand) Scalar {
	return x.P.scalar(x.Type, x.P.b.Value(mathop.Fma, elemType(x.Type), x.v, x.Like(y).v, x.Like(z).v))
}

// Max returns the greater of x and y, or NaN if either is.
func (x Scalar) Max(y Operand) Scalar { return x.Apply(Max, y) }

// Min returns the lesser of x and y, or NaN if either is.
func (x Scalar) Min(y Operand) Scalar { return x.Apply(Min, y) }

// And returns x & y.
func (x Scalar) And(y Operand) Scalar { return x.Apply(And, y) }

// Or returns x | y.
func (x Scalar) Or(y Operand) Scalar { return x.Apply(Or, y) }

// Not flips every bit.
func (x Scalar) Not() Scalar { return x.Apply(Xor, -1) }

// Clamp returns x, or the bound that it is past.
func (x Scalar) Clamp(lo, hi Operand) Scalar { return x.Max(lo).Min(hi) }

// Mod returns the remainder that has the sign of y.
func (x Scalar) Mod(operand Operand) Scalar {
	y := x.Like(operand)
	r := x.Apply(Rem, y)
	zero := r
	if x.Type.IsFloat() {
		zero = r.Apply(Op{Float: mathop.CopySign}, y)
	}
	return r.Equal(0).Select(zero, r.Less(0).Apply(Xor, y.Less(0)).Select(r.Add(y), r))
}

// Math returns a function of a float.
func (x Scalar) Math(def *ir.OpDef) Scalar {
	return x.P.scalar(x.Type, x.P.b.Value(Op{Float: def}.of(x.Type), elemType(x.Type), x.v))
}

// Neg returns -x.
func (x Scalar) Neg() Scalar {
	if x.Type.IsFloat() {
		return x.Math(arith.NegF)
	}
	return x.Like(0).Sub(x)
}

// Abs returns the absolute value.
func (x Scalar) Abs() Scalar {
	if x.Type.IsFloat() {
		return x.Math(mathop.AbsF)
	}
	return x.Less(0).Select(x.Neg(), x)
}

func (x Scalar) compare(float arith.FloatPredicate, signed, unsigned arith.Predicate, operand Operand) Scalar {
	a, b := x.value(), x.Like(operand).value()
	switch {
	case x.Type.IsFloat():
		return x.P.scalar(array.Bool, arith.CompareF(x.P.b, float, a, b))
	case isSigned(x.Type):
		return x.P.scalar(array.Bool, arith.Compare(x.P.b, signed, a, b))
	}
	return x.P.scalar(array.Bool, arith.Compare(x.P.b, unsigned, a, b))
}

// Equal returns x == y. Like every comparison, it is false if either is NaN.
func (x Scalar) Equal(y Operand) Scalar { return x.compare(arith.OEQ, arith.EQ, arith.EQ, y) }

// Less returns x < y.
func (x Scalar) Less(y Operand) Scalar { return x.compare(arith.OLT, arith.SLT, arith.ULT, y) }

// AtMost returns x <= y.
func (x Scalar) AtMost(y Operand) Scalar { return x.compare(arith.OLE, arith.SLE, arith.ULE, y) }

// Greater returns x > y.
func (x Scalar) Greater(y Operand) Scalar { return x.compare(arith.OGT, arith.SGT, arith.UGT, y) }

// AtLeast returns x >= y.
func (x Scalar) AtLeast(y Operand) Scalar { return x.compare(arith.OGE, arith.SGE, arith.UGE, y) }

// Inside returns 0 <= x < n.
func (x Scalar) Inside(n Operand) Scalar { return x.AtLeast(0).And(x.Less(n)) }

// IsNaN is false for integers.
func (x Scalar) IsNaN() Scalar { return x.compare(arith.UNO, arith.NE, arith.NE, x) }

// Select returns yes where x is true, and else no. One of them must be a Scalar.
func (x Scalar) Select(yes, no Operand) Scalar {
	like, ok := yes.(Scalar)
	if !ok {
		like = no.(Scalar)
	}
	return x.P.scalar(like.Type, arith.Choose(x.P.b, x.P.Of(array.Bool, x).v, like.Like(yes).value(), like.Like(no).value()))
}

// Assert makes a call fail unless x is true.
func (x Scalar) Assert(message string) { cf.NewAssert(x.P.b, x.v, x.P.g.Label+": "+message) }

// Wide returns x in the type that formulas on it are computed in.
func (x Scalar) Wide() Scalar { return x.To(Wide(x.Type)) }

// To converts x as C does.
func (x Scalar) To(t array.DType) Scalar {
	from, to := elemType(x.Type), elemType(t)
	pick := func(signed bool, ifSigned, otherwise *ir.OpDef) Scalar {
		if signed {
			otherwise = ifSigned
		}
		return x.P.scalar(t, x.P.b.Value(otherwise, to, x.value()))
	}
	switch {
	case from == to:
		x.Type = t
		return x
	case t == array.Bool:
		return x.compare(arith.UNE, arith.NE, arith.NE, 0)
	case x.Type == Index && t.IsFloat(), t == Index && (x.Type.IsFloat() || x.Type == array.Bool):
		return x.To(array.I32).To(t)
	case x.Type == Index || t == Index:
		return pick(isSigned(x.Type), arith.IndexCast, arith.IndexCastUI)
	case x.Type.IsFloat() && t.IsFloat() && from.Width() == to.Width():
		return x.To(array.F32).To(t)
	case x.Type.IsFloat() && t.IsFloat():
		return pick(from.Width() < to.Width(), arith.ExtF, arith.TruncF)
	case x.Type.IsFloat() && t.Size() < 4:
		return x.To(array.I32).To(t)
	case x.Type.IsFloat():
		return pick(isSigned(t), arith.FPToSI, arith.FPToUI)
	case t.IsFloat():
		return pick(isSigned(x.Type), arith.SIToFP, arith.UIToFP)
	case from.Width() > to.Width():
		return pick(true, arith.TruncI, nil)
	}
	return pick(isSigned(x.Type), arith.ExtSI, arith.ExtUI)
}

// Bitcast returns the bits of x as another type of the same width.
func (x Scalar) Bitcast(t array.DType) Scalar {
	if elemType(x.Type) == elemType(t) || x.Type == array.Bool && IsInt(t) && t.Size() == 1 {
		return x.To(t)
	}
	Check(elemType(x.Type).Width() == elemType(t).Width(), "%s and %s differ in width", x.Type.NumpyName(), t.NumpyName())
	return x.P.scalar(t, x.P.b.Value(arith.Bitcast, elemType(t), x.v))
}
