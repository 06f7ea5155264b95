package mathlib

import (
	gomath "math"

	"github.com/spvgen/spvgen/ir"
)

// format describes f32 or f64.
type format struct {
	float, integer *ir.Type
	fraction, bias int
}

var (
	single = format{ir.F32, ir.I32, 23, 127}
	double = format{ir.F64, ir.I64, 52, 1023}

	inf = gomath.Inf(1)
	nan = gomath.NaN()
)

func formatOf(x val) format { return pick(x, single, double) }

// pick chooses by the type of x.
func pick[T any](x val, forF32, forF64 T) T {
	if x.Type() == ir.F64 {
		return forF64
	}
	return forF32
}

func (f format) signBit() uint64  { return 1 << (f.float.Width() - 1) }
func (f format) leadBit() uint64  { return 1 << f.fraction }
func (f format) infinity() uint64 { return f.signBit() - f.leadBit() }

// The tests below look at bits, so that they see denormals on devices that flush them.

func magnitudeBits(x val) val { return x.Bits().And(formatOf(x).signBit() - 1) }
func signBits(x val) val      { return x.Bits().And(formatOf(x).signBit()) }
func isNegative(x val) val    { return x.Bits().Less(0) }
func isZero(x val) val        { return magnitudeBits(x).Eq(0) }
func isInf(x val) val         { return magnitudeBits(x).Eq(formatOf(x).infinity()) }
func isFinite(x val) val      { return magnitudeBits(x).Less(formatOf(x).infinity()) }
func isNormal(x val) val      { return isFinite(x).And(magnitudeBits(x).AtLeast(formatOf(x).leadBit())) }

// timesSign negates x where sign has its sign bit set.
func timesSign(x, sign val) val { return x.Bits().Xor(signBits(sign)).As(x.Type()) }

// unpack returns the integer m and the i32 e for which |x| is m * 2^e.
func unpack(x val) (m, e val) {
	f := formatOf(x)
	bits := magnitudeBits(x)
	field := bits.Shr(f.fraction).Unsigned(ir.I32).Max(1)
	m = bits.Sub(field.Sub(1).Unsigned(f.integer).Shl(f.fraction))
	return m, field.Sub(f.bias + f.fraction)
}

// normalBits returns the bits of a normal number, and the i32 lift for which that is |x| * 2^lift.
func normalBits(x val) (bits, lift val) {
	f := formatOf(x)
	// A denormal is its own bits, read as an integer, times a power of two.
	bits = magnitudeBits(x)
	denormal := bits.Less(f.leadBit())
	return denormal.Select(bits.Signed(f.float).Bits(), bits), denormal.Select(f.bias+f.fraction-1, x.B.Const(ir.I32, 0))
}

// twoTo returns 2^k, which must be a normal number.
func (f format) twoTo(k val) val {
	return k.Add(f.bias).Unsigned(f.integer).Shl(f.fraction).As(f.float)
}

// scale returns x * 2^k. It takes two steps, so that k may lie beyond the range of exponents.
func scale(x, k val) val {
	f, half := formatOf(x), k.Sar(1)
	return x.Mul(f.twoTo(half)).Mul(f.twoTo(k.Sub(half)))
}

// polynomial evaluates the coefficients, the constant one first.
func polynomial(x val, coefficients ...float64) val {
	last := len(coefficients) - 1
	sum := x.Like(coefficients[last])
	for i := last - 1; i >= 0; i-- {
		sum = sum.MulAdd(x, coefficients[i])
	}
	return sum
}

// series evaluates the first n terms of a power series.
func series(x val, n int, coefficient func(i int) float64) val {
	coefficients := make([]float64, n)
	for i := range coefficients {
		coefficients[i] = coefficient(i)
	}
	return polynomial(x, coefficients...)
}

func factorial(n int) float64 {
	product := 1.0
	for i := 2; i <= n; i++ {
		product *= float64(i)
	}
	return product
}

// alternating is (-1)^i.
func alternating(i int) float64 { return float64(1 - i%2*2) }

// exactSum returns x + y and the error of its rounding.
func exactSum(x, y val) (sum, rest val) {
	sum = x.Add(y)
	fromY := sum.Sub(x)
	return sum, x.Sub(sum.Sub(fromY)).Add(y.Sub(fromY))
}

// exactProduct returns x * y and the error of its rounding, which in f64 may be off in its last bits.
func exactProduct(x, y val) (product, rest val) { return splitProduct(x, y, 0) }

// splitProduct multiplies the halves of x and y. If it adds half a unit before it cuts them, no bit is lost, but a half may overflow.
func splitProduct(x, y val, rounding int) (product, rest val) {
	split := func(v val) (high, low val) {
		dropped := formatOf(v).fraction/2 + 1
		high = v.Bits().Add(rounding).And(-1 << dropped).As(v.Type())
		return high, v.Sub(high)
	}
	xHigh, xLow := split(x)
	yHigh, yLow := split(y)
	product = x.Mul(y)
	rest = xHigh.Mul(yHigh).Sub(product).Add(xHigh.Mul(yLow)).Add(xLow.Mul(yHigh))
	return product, rest.Add(xLow.Mul(yLow))
}
