// Package floats describes the binary formats of floats narrower than f64, and converts between their bits and Go's numbers.
package floats

import "math"

// Specials says which codes of a format are not numbers.
type Specials uint8

// The kinds of format.
const (
	// IEEE: the greatest exponent is for infinities and NaNs.
	IEEE Specials = iota
	// TopIsNaN: there is no infinity, and only the greatest magnitude is NaN.
	TopIsNaN
	// MinusZeroIsNaN: there is no infinity and no negative zero, whose code is the one NaN.
	MinusZeroIsNaN
	// Finite: every code is a number.
	Finite
	// Powers: there is only an exponent, and so no sign and no zero. The greatest code is NaN.
	Powers
)

// Format is a sign, then the bits of an exponent, then those of a fraction.
type Format struct {
	// Name is as in MLIR.
	Name                     string
	Exponent, Fraction, Bias int
	Specials                 Specials
}

// The formats of 16 and 32 bits.
var (
	F16  = &Format{"f16", 5, 10, 15, IEEE}
	BF16 = &Format{"bf16", 8, 7, 127, IEEE}
	F32  = &Format{"f32", 8, 23, 127, IEEE}
)

// Small has the formats that fit in a byte.
var Small = [...]*Format{
	{"f8E5M2", 5, 2, 15, IEEE},
	{"f8E4M3", 4, 3, 7, IEEE},
	{"f8E3M4", 3, 4, 3, IEEE},
	{"f8E4M3FN", 4, 3, 7, TopIsNaN},
	{"f8E5M2FNUZ", 5, 2, 16, MinusZeroIsNaN},
	{"f8E4M3FNUZ", 4, 3, 8, MinusZeroIsNaN},
	{"f8E4M3B11FNUZ", 4, 3, 11, MinusZeroIsNaN},
	{"f8E8M0FNU", 8, 0, 127, Powers},
	{"f6E2M3FN", 2, 3, 1, Finite},
	{"f6E3M2FN", 3, 2, 3, Finite},
	{"f4E2M1FN", 2, 1, 1, Finite},
}

// Named returns the small format called name, or nil.
func Named(name string) *Format {
	for _, f := range Small {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Width returns the number of bits.
func (f *Format) Width() int {
	if f.Specials == Powers {
		return f.Exponent
	}
	return 1 + f.Exponent + f.Fraction
}

// Magnitude returns the mask of all bits but the sign.
func (f *Format) Magnitude() uint64 { return 1<<(f.Exponent+f.Fraction) - 1 }

// Sign returns the mask of the sign, or 0.
func (f *Format) Sign() uint64 { return (1<<f.Width() - 1) &^ f.Magnitude() }

// Largest returns the code of the greatest finite number.
func (f *Format) Largest() uint64 {
	switch f.Specials {
	case IEEE:
		return f.Magnitude() - 1<<f.Fraction
	case TopIsNaN, Powers:
		return f.Magnitude() - 1
	}
	return f.Magnitude()
}

// Overflow returns the code for what is too large: infinity, or else NaN, or else the greatest number.
func (f *Format) Overflow() uint64 {
	if f.Specials == Finite {
		return f.Largest()
	}
	return f.Largest() + 1
}

// NaN returns the code that a NaN is converted to, which is zero if the format has none.
func (f *Format) NaN() uint64 {
	switch f.Specials {
	case IEEE:
		return f.Overflow() | 1<<(f.Fraction-1)
	case Finite:
		return 0
	}
	return f.Overflow()
}

// LeastExponent returns that of the least normal number.
func (f *Format) LeastExponent() int {
	if f.Specials == Powers {
		return -f.Bias
	}
	return 1 - f.Bias
}

// Value returns the number whose code is in the low bits.
func (f *Format) Value(bits uint64) float64 {
	magnitude, negative := bits&f.Magnitude(), bits&f.Sign() != 0
	field, fraction := int(magnitude>>f.Fraction), float64(magnitude&(1<<f.Fraction-1))
	var v float64
	switch {
	case f.Specials == IEEE && magnitude == f.Overflow():
		v = math.Inf(1)
	case magnitude > f.Largest(), f.Specials == MinusZeroIsNaN && negative && magnitude == 0:
		v = math.NaN()
	case field == 0 && f.Specials != Powers:
		v = math.Ldexp(fraction, f.LeastExponent()-f.Fraction)
	default:
		v = math.Ldexp(float64(uint64(1)<<f.Fraction)+fraction, field-f.Bias-f.Fraction)
	}
	if negative {
		return math.Copysign(v, -1)
	}
	return v
}

// Rounding is a rounding mode, numbered as in MLIR.
type Rounding int64

// The rounding modes.
const (
	NearestEven Rounding = iota
	Downward
	Upward
	TowardZero
	NearestAway
)

// Bits returns the code of the number that is nearest to v, ties to even.
func (f *Format) Bits(v float64) uint64 { return f.Round(v, NearestEven) }

// Round returns the code that v rounds to. A format without a sign takes the magnitude.
func (f *Format) Round(v float64, mode Rounding) uint64 {
	var sign uint64
	if math.Signbit(v) {
		sign = f.Sign()
	}
	var code uint64
	switch {
	case math.IsNaN(v) && f.Specials == Finite:
		return f.NaN()
	case math.IsNaN(v):
		code = f.NaN()
	case math.IsInf(v, 0):
		code = f.Overflow()
	case v != 0:
		code = f.roundMagnitude(math.Abs(v), mode, sign != 0)
	}
	if code == 0 && f.Specials == MinusZeroIsNaN {
		return 0
	}
	return sign | code
}

func (f *Format) roundMagnitude(v float64, mode Rounding, negative bool) uint64 {
	round, limit := math.Floor, f.Largest()
	switch {
	case mode == NearestEven:
		round, limit = math.RoundToEven, f.Overflow()
	case mode == NearestAway:
		round, limit = math.Round, f.Overflow()
	case mode == Upward && !negative, mode == Downward && negative:
		round, limit = math.Ceil, f.Overflow()
	}
	exponent := max(math.Ilogb(v), f.LeastExponent())
	// The leading one of a normal number, and any carry, add to the exponent field.
	code := uint64(exponent-f.LeastExponent())<<f.Fraction + uint64(round(math.Ldexp(v, f.Fraction-exponent)))
	if f.Specials == Powers {
		code = max(code, 1) - 1
	}
	return min(code, limit)
}
