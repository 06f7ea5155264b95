package arith

import (
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/ir"
)

// Const returns the constant with a scalar or dense value.
func Const(b *ir.Builder, value ir.Attr) *ir.Value {
	return b.New(Constant, []*ir.Type{TypeOf(value)}).SetAttr("value", value).Result(0)
}

// Bits returns the constant of type t, which may be shaped, whose elements have the given bits.
func Bits(b *ir.Builder, t *ir.Type, bits uint64) *ir.Value {
	if t.IsShaped() {
		return Const(b, ir.Dense(t, bits))
	}
	return Const(b, ir.ScalarAttr{Type: t, Bits: bits})
}

// Int returns v as a constant of the integer type t, or a splat of it.
func Int(b *ir.Builder, t *ir.Type, v int64) *ir.Value { return Bits(b, t, t.Elem().IntBits(v)) }

// Idx returns v as an index constant.
func Idx(b *ir.Builder, v int64) *ir.Value { return Int(b, ir.Index, v) }

// Float returns v as a constant of the float type t, or a splat of it.
func Float(b *ir.Builder, t *ir.Type, v float64) *ir.Value { return Bits(b, t, t.Elem().FloatBits(v)) }

// Zero returns the zero of type t.
func Zero(b *ir.Builder, t *ir.Type) *ir.Value {
	switch zero := (ir.ScalarAttr{Type: t.Part()}); {
	case t.IsComplex():
		return cplx.NewConstant(b, zero, zero)
	case t.Elem().IsComplex():
		return Const(b, &ir.DenseAttr{Type: t, Data: make([]byte, t.Elem().Bytes())})
	}
	return Bits(b, t, 0)
}

// Binary applies an op whose result has the type of its operands.
func Binary(b *ir.Builder, def *ir.OpDef, x, y *ir.Value) *ir.Value {
	return b.Value(def, x.Type(), x, y)
}

// Compare compares integers.
func Compare(b *ir.Builder, p Predicate, x, y *ir.Value) *ir.Value {
	return compare(b, CmpI, int64(p), x, y)
}

// CompareF compares floats.
func CompareF(b *ir.Builder, p FloatPredicate, x, y *ir.Value) *ir.Value {
	return compare(b, CmpF, int64(p), x, y)
}

func compare(b *ir.Builder, def *ir.OpDef, predicate int64, x, y *ir.Value) *ir.Value {
	v := b.Value(def, x.Type().WithElem(ir.I1), x, y)
	v.Op().SetAttr("predicate", ir.IntAttr(ir.I64, predicate))
	return v
}

// Choose returns x where cond holds, and y elsewhere.
func Choose(b *ir.Builder, cond, x, y *ir.Value) *ir.Value {
	return b.Value(Select, x.Type(), cond, x, y)
}

// AsIndex is [CastIndex] to an index.
func AsIndex(b *ir.Builder, v *ir.Value) *ir.Value { return CastIndex(b, v, ir.Index) }

// CastIndex turns an index into an integer of type t, or the reverse. A constant stays one.
func CastIndex(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if n, ok := v.ConstantInt(); ok {
		return Int(b, t, n)
	}
	if v.Type() == t {
		return v
	}
	return b.Value(IndexCast, t, v)
}
