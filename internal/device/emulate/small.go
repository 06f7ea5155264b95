package emulate

import (
	"math"

	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/ir"
)

// The parts of an f32.
const (
	fractionBits = 23
	signBit      = 0x80000000
	infinityBits = 0x7F800000
	nanBits      = 0x7FC00000
)

// rebiasOf returns the difference between the bits of equal numbers in f32 and in f, once their exponents are at one place.
func rebiasOf(f *floats.Format) int { return (127 - f.Bias) << fractionBits }

// fromSmall returns the f32 that equals a float of at most 8 bits.
func fromSmall(bits val, f *floats.Format) val {
	magnitude := bits.And(f.Magnitude())
	normal := magnitude.Mul(1 << (fractionBits - f.Fraction)).Add(rebiasOf(f))
	if f.Specials == floats.Powers {
		// The least power is a denormal f32, and the greatest code must be a NaN and no infinity. One bit makes both.
		return magnitude.Sub(1).Below(f.Largest()).Select(normal, normal.Or(1<<(fractionBits-1))).As(ir.F32)
	}
	denormal := magnitude.Signed(ir.F32).Mul(math.Ldexp(1, f.LeastExponent()-f.Fraction)).Bits()
	value := magnitude.Less(1<<f.Fraction).Select(denormal, normal)
	switch f.Specials {
	case floats.IEEE, floats.TopIsNaN:
		value = magnitude.Greater(f.Largest()).Select(normal.Or(infinityBits), value)
	case floats.MinusZeroIsNaN:
		value = bits.And(f.Sign()|f.Magnitude()).Eq(f.Sign()).Select(nanBits, value)
	}
	return value.Or(atTop(bits, f.Width()).And(signBit)).As(ir.F32)
}

// toSmall rounds an f32 to the nearest float of at most 8 bits, as [floats.Format.Bits] does.
func toSmall(x val, f *floats.Format) val {
	magnitude := x.Bits().And(signBit - 1)
	if f.Specials == floats.Powers {
		// A tie goes up. Among the denormals it lies at three quarters of the least normal number.
		code := magnitude.Min(infinityBits).Add(1 << (fractionBits - 1)).Shr(fractionBits)
		return magnitude.Less(3<<(fractionBits-2)).Select(0, code)
	}
	normal := shiftToNearest(magnitude.Sub(rebiasOf(f)), fractionBits-f.Fraction).Min(f.Overflow())
	// Beside this number, the last place of an f32 is that of a denormal, so the addition does the rounding.
	denormal := x.Abs().Add(math.Ldexp(1, fractionBits+f.LeastExponent()-f.Fraction)).Bits().And(f.Magnitude())
	code := magnitude.Less(rebiasOf(f)+1<<fractionBits).Select(denormal, normal)
	signed := code.Or(x.Bits().Shr(32 - f.Width()).And(f.Sign()))
	switch f.Specials {
	case floats.MinusZeroIsNaN:
		return code.Eq(0).Select(0, signed)
	case floats.TopIsNaN:
		return signed
	}
	return magnitude.Greater(infinityBits).Select(f.NaN(), signed)
}
