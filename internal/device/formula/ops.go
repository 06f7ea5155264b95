package formula

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// contract is the fastmath attribute that lets a multiply-add round once or twice.
var contract = ir.DialectAttr{Name: "arith.fastmath", Body: "contract"}

func (x Val) either(onInts, onFloats *ir.OpDef, y any) Val {
	if x.Type().IsFloat() {
		return x.Binary(onFloats, y)
	}
	return x.Binary(onInts, y)
}

// Add is x + y.
func (x Val) Add(y any) Val { return x.either(arith.AddI, arith.AddF, y) }

// Sub is x - y.
func (x Val) Sub(y any) Val { return x.either(arith.SubI, arith.SubF, y) }

// From is y - x.
func (x Val) From(y any) Val { return x.Like(y).Sub(x) }

// Mul is x * y.
func (x Val) Mul(y any) Val { return x.either(arith.MulI, arith.MulF, y) }

// Div is x / y, signed for integers.
func (x Val) Div(y any) Val { return x.either(arith.DivSI, arith.DivF, y) }

// Under is y / x.
func (x Val) Under(y any) Val { return x.Like(y).Div(x) }

// MulAdd is x*y + z on floats, fused or not.
func (x Val) MulAdd(y, z any) Val {
	sum := x.B.Value(math.Fma, x.Type(), x.Value, x.Like(y).Value, x.Like(z).Value)
	sum.Op().SetAttr("fastmath", contract)
	return Val{sum, x.B}
}

// MulWide returns both halves of the unsigned product.
func (x Val) MulWide(y Val) (low, high Val) {
	op := x.B.New(arith.MulUIExtended, []*ir.Type{x.Type(), x.Type()}, x.Value, y.Value)
	return x.B.Of(op.Result(0)), x.B.Of(op.Result(1))
}

// Neg is -x.
func (x Val) Neg() Val {
	if x.Type().IsFloat() {
		return x.Unary(arith.NegF)
	}
	return x.From(0)
}

// Abs is |x|.
func (x Val) Abs() Val {
	if x.Type().IsFloat() {
		return x.Unary(math.AbsF)
	}
	return x.Less(0).Select(x.Neg(), x)
}

// And is x & y.
func (x Val) And(y any) Val { return x.Binary(arith.AndI, y) }

// Or is x | y.
func (x Val) Or(y any) Val { return x.Binary(arith.OrI, y) }

// Xor is x ^ y.
func (x Val) Xor(y any) Val { return x.Binary(arith.XOrI, y) }

// Not inverts every bit.
func (x Val) Not() Val { return x.Xor(-1) }

// Shl is x << y.
func (x Val) Shl(y any) Val { return x.Binary(arith.ShLI, y) }

// Shr is x >> y, filling with zeros.
func (x Val) Shr(y any) Val { return x.Binary(arith.ShRUI, y) }

// Sar is x >> y, filling with the sign.
func (x Val) Sar(y any) Val { return x.Binary(arith.ShRSI, y) }

// Min is the lesser signed integer.
func (x Val) Min(y any) Val { return x.Binary(arith.MinSI, y) }

// Max is the greater signed integer.
func (x Val) Max(y any) Val { return x.Binary(arith.MaxSI, y) }

// Compare compares integers.
func (x Val) Compare(p arith.Predicate, y any) Val {
	return x.B.folded(arith.Compare(x.B.Builder, p, x.Value, x.Like(y).Value).Op())
}

func (x Val) compare(onInts arith.Predicate, onFloats arith.FloatPredicate, y any) Val {
	if x.Type().IsFloat() {
		return x.B.folded(arith.CompareF(x.B.Builder, onFloats, x.Value, x.Like(y).Value).Op())
	}
	return x.Compare(onInts, y)
}

// Eq is x == y. It and the other comparisons treat NaN as Go does, and integers as signed.
func (x Val) Eq(y any) Val { return x.compare(arith.EQ, arith.OEQ, y) }

// NotEq is x != y.
func (x Val) NotEq(y any) Val { return x.compare(arith.NE, arith.UNE, y) }

// Less is x < y.
func (x Val) Less(y any) Val { return x.compare(arith.SLT, arith.OLT, y) }

// AtMost is x <= y.
func (x Val) AtMost(y any) Val { return x.compare(arith.SLE, arith.OLE, y) }

// Greater is x > y.
func (x Val) Greater(y any) Val { return x.compare(arith.SGT, arith.OGT, y) }

// AtLeast is x >= y.
func (x Val) AtLeast(y any) Val { return x.compare(arith.SGE, arith.OGE, y) }

// Below is x < y on unsigned integers.
func (x Val) Below(y any) Val { return x.Compare(arith.ULT, y) }

// IsNaN tests a float.
func (x Val) IsNaN() Val { return x.compare(arith.NE, arith.UNO, x) }

// Select is yes where x holds, else no. At least one of them is a Val.
func (x Val) Select(yes, no any) Val {
	typed, ok := yes.(Val)
	if !ok {
		typed = no.(Val)
	}
	return x.B.Op(arith.Select, typed.Type(), x, typed.Like(yes), typed.Like(no))
}

// Bits returns the integer that has the bits of x.
func (x Val) Bits() Val { return x.As(ir.IntType(x.Type().Width(), ir.Signless)) }

// As returns the value of type t that has the bits of x.
func (x Val) As(t *ir.Type) Val {
	if cast := x.DefinedBy(arith.Bitcast); cast != nil {
		x = x.B.Of(cast.Arg(0))
	}
	return x.Cast(arith.Bitcast, t)
}

// Signed converts a signed integer to the integer or float type t.
func (x Val) Signed(t *ir.Type) Val { return x.resize(t, arith.SIToFP, arith.IndexCast, arith.ExtSI) }

// Unsigned converts an unsigned integer to the integer or float type t.
func (x Val) Unsigned(t *ir.Type) Val {
	return x.resize(t, arith.UIToFP, arith.IndexCastUI, arith.ExtUI)
}

func (x Val) resize(t *ir.Type, toFloat, index, extend *ir.OpDef) Val {
	switch {
	case t.IsFloat():
		return x.Cast(toFloat, t)
	case t == ir.Index || x.Type() == ir.Index:
		return x.Cast(index, t)
	case t.Width() < x.Type().Width():
		return x.Cast(arith.TruncI, t)
	}
	return x.Cast(extend, t)
}

// Halves splits an i64 into two i32.
func (x Val) Halves() (low, high Val) { return x.Unsigned(ir.I32), x.Shr(32).Unsigned(ir.I32) }

// Join makes an i64 of two i32.
func Join(low, high Val) Val { return low.Unsigned(ir.I64).Or(high.Unsigned(ir.I64).Shl(32)) }
