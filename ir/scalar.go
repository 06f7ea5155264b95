package ir

import (
	"math"
	"strconv"
	"strings"
)

// A scalar of any type is handled as its bits, zero-extended to a uint64.
// The methods below convert between bits and Go's numbers.

// IntBits returns the bits of v in the integer type t.
func (t *Type) IntBits(v int64) uint64 {
	if t.width >= 64 {
		return uint64(v)
	}
	return uint64(v) & (1<<t.width - 1)
}

// IntValue returns the signed value of bits in the integer type t.
func (t *Type) IntValue(bits uint64) int64 {
	if t.width >= 64 || t.width == 0 {
		return int64(bits)
	}
	return int64(bits<<(64-t.width)) >> (64 - t.width)
}

// FloatBits returns the bits of v, rounded to the nearest value of the float type t.
// Types other than f16, bf16 and f32 keep the bits of a float64.
func (t *Type) FloatBits(v float64) uint64 {
	switch t {
	case F32:
		return uint64(math.Float32bits(float32(v)))
	case F16:
		return halfBits(v, 10)
	case BF16:
		return halfBits(v, 7)
	}
	return math.Float64bits(v)
}

// FloatValue returns the value of bits in the float type t.
func (t *Type) FloatValue(bits uint64) float64 {
	switch t {
	case F32:
		return float64(math.Float32frombits(uint32(bits)))
	case BF16:
		return float64(math.Float32frombits(uint32(bits << 16)))
	case F16:
		exponent, fraction := int(bits>>10&31), float64(bits&1023)
		sign := 1 - float64(bits>>15&1)*2
		switch {
		case exponent == 0:
			return sign * math.Ldexp(fraction, -24)
		case exponent < 31:
			return sign * math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			return sign * math.Inf(1)
		}
		return math.Copysign(math.NaN(), sign)
	}
	return math.Float64frombits(bits)
}

// halfBits rounds once, to a 16-bit format. Going through float32 would round twice.
func halfBits(v float64, fractionBits int) uint64 {
	sign := math.Float64bits(v) >> 63 << 15
	inf := uint64(0x7FFF) >> fractionBits << fractionBits
	switch {
	case math.IsNaN(v):
		return sign | inf | 1<<(fractionBits-1)
	case math.IsInf(v, 0):
		return sign | inf
	case v == 0:
		return sign
	}
	least := 2 - 1<<(14-fractionBits)
	exponent := max(math.Ilogb(v), least)
	significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(v), fractionBits-exponent)))
	// The leading one of a normal number, and any carry, add to the exponent field.
	return sign | min(uint64(exponent-least)<<fractionBits+significand, inf)
}

// literal spells a scalar without its type.
func (t *Type) literal(bits uint64) string {
	switch {
	case t == I1:
		return strconv.FormatBool(bits != 0)
	case t.sign == Unsigned:
		return strconv.FormatUint(bits, 10)
	case !t.IsFloat():
		return strconv.FormatInt(t.IntValue(bits), 10)
	}
	v := t.FloatValue(bits)
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return "0x" + strings.ToUpper(strconv.FormatUint(bits, 16))
	}
	text := strconv.FormatFloat(v, 'e', 6, 64)
	if back, _ := strconv.ParseFloat(text, 64); t.FloatBits(back) == bits {
		return text
	}
	if t == F32 {
		return strconv.FormatFloat(v, 'e', 8, 64)
	}
	return strconv.FormatFloat(v, 'e', 16, 64)
}
