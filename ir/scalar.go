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
// A type without a [Type.Format] keeps the bits of a float64.
func (t *Type) FloatBits(v float64) uint64 {
	switch {
	case t == F32:
		return uint64(math.Float32bits(float32(v)))
	case t.format != nil:
		return t.format.Bits(v)
	}
	return math.Float64bits(v)
}

// FloatValue returns the value of bits in the float type t.
func (t *Type) FloatValue(bits uint64) float64 {
	switch {
	case t == F32:
		return float64(math.Float32frombits(uint32(bits)))
	case t == BF16:
		return float64(math.Float32frombits(uint32(bits << 16)))
	case t.format != nil:
		return t.format.Value(bits)
	}
	return math.Float64frombits(bits)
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
