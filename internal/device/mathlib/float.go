package mathlib

import (
	gomath "math"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// Allows reports whether op has a fastmath flag, such as "nnan".
func Allows(op *ir.Op, flag string) bool {
	flags, _ := op.Attr("fastmath").(ir.DialectAttr)
	return flags.Body == "fast" || strings.Contains(flags.Body, flag)
}

func sqrt(x val) val    { return x.Unary(math.Sqrt) }
func trunc(x val) val   { return x.Unary(math.Trunc) }
func nearest(x val) val { return x.Unary(math.RoundEven) }
func toInt(x val) val   { return x.Cast(arith.FPToSI, ir.I32) }

func copySign(x, sign val) val { return magnitudeBits(x).Or(signBits(sign)).As(x.Type()) }

func round(x val) val {
	a := x.Abs()
	whole := trunc(a)
	return copySign(a.Sub(whole).AtLeast(0.5).Select(whole.Add(1), whole), x)
}

func clamp(x, low, high val) val { return maximum(minimum(x, high), low) }

// extremum expands maximumf and minimumf, as cheaply as their operands and flags allow.
func extremum(op *ir.Op, args []val) []val {
	x, y := args[0], args[1]
	exact, beats := maximum, val.Greater
	if op.Is(arith.MinimumF) {
		exact, beats = minimum, val.Less
	}
	if _, ok := x.Scalar(); ok {
		x, y = y, x
	}
	if _, constant := y.Scalar(); constant || !Allows(op, "nsz") {
		return []val{exact(x, y)}
	}
	wins := beats(x, y)
	if !Allows(op, "nnan") {
		wins = wins.Or(x.IsNaN())
	}
	return []val{wins.Select(x, y)}
}

// extremeNumber expands maxnumf and minnumf. The built-ins NMax and NMin take three times as long on
// SwiftShader, and MLIR's spirv dialect lacks them.
func extremeNumber(op *ir.Op, args []val) []val {
	x, y := args[0], args[1]
	if _, ok := number(x); ok {
		x, y = y, x
	}
	beats := val.Greater
	if op.Is(arith.MinNumF) {
		beats = val.Less
	}
	wins := beats(x, y)
	if _, ok := number(y); !ok && !Allows(op, "nnan") {
		wins = wins.Or(y.IsNaN())
	}
	return []val{wins.Select(x, y)}
}

// number returns the value of x if it is a constant other than NaN.
func number(x val) (float64, bool) {
	c, ok := x.Scalar()
	if !ok {
		return 0, false
	}
	return c.Float(), !gomath.IsNaN(c.Float())
}

// minimum selects both ways round. The two agree unless the operands are zeros or hold a NaN, and
// then the union of their bits is the answer.
func minimum(x, y val) val {
	if c, ok := number(y); ok {
		if gomath.Signbit(c) {
			return x.AtLeast(y).Select(y, x)
		}
		return x.Greater(y).Select(y, x)
	}
	one, other := x.Less(y).Select(x, y), y.Less(x).Select(y, x)
	return one.Bits().Or(other.Bits()).As(x.Type())
}

// maximum is like minimum, but keeps the sign bit only if both selections have it.
func maximum(x, y val) val {
	if c, ok := number(y); ok {
		if gomath.Signbit(c) {
			return x.Less(y).Select(y, x)
		}
		return x.AtMost(y).Select(y, x)
	}
	one, other := x.Greater(y).Select(x, y).Bits(), y.Greater(x).Select(y, x).Bits()
	return one.Or(other).Xor(one.Xor(other).And(formatOf(x).signBit())).As(x.Type())
}

// spareBits is how far a significand can be shifted within its integer.
func (f format) spareBits() int { return f.float.Width() - f.fraction - 1 }

func (f format) remainderTrips() int { return 2*f.bias/f.spareBits() + 1 }

// floatRemainder divides the significands as integers, a few bits at a time, which is exact.
func floatRemainder(x, y val) val {
	f := formatOf(x)
	mx, ex := unpack(x)
	my, ey := unpack(y)
	my = my.Max(1)
	rest := repeatWhilePositive([]val{ex.Sub(ey), mx.Binary(arith.RemUI, my)}, func(state []val) []val {
		step := state[0].Min(f.spareBits())
		return []val{state[0].Sub(step), state[1].Shl(step.Unsigned(f.integer)).Binary(arith.RemUI, my)}
	})[1]
	result := timesSign(scale(rest.Signed(f.float), ey), x)
	result = magnitudeBits(x).Less(magnitudeBits(y)).Select(x, result)
	return isFinite(x).Not().Or(isZero(y)).Or(y.IsNaN()).Select(nan, result)
}
