package array

import (
	"fmt"
	"math"

	"github.com/x448/float16"
)

// DType is an element type. The zero value is not a valid type.
type DType uint8

// The element types. A Bool takes one byte, which is 0 or 1.
const (
	Bool DType = iota + 1
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F16
	BF16
	F32
	F64
)

var dtypes = [...]struct {
	name  string // as in MLIR
	numpy string
	kind  byte // as in a .npy header
	size  int
}{
	Bool: {"i1", "bool", 'b', 1},
	I8:   {"i8", "int8", 'i', 1},
	I16:  {"i16", "int16", 'i', 2},
	I32:  {"i32", "int32", 'i', 4},
	I64:  {"i64", "int64", 'i', 8},
	U8:   {"ui8", "uint8", 'u', 1},
	U16:  {"ui16", "uint16", 'u', 2},
	U32:  {"ui32", "uint32", 'u', 4},
	U64:  {"ui64", "uint64", 'u', 8},
	F16:  {"f16", "float16", 'f', 2},
	BF16: {"bf16", "bfloat16", 'V', 2}, // numpy has no bf16; ml_dtypes saves it as raw bytes
	F32:  {"f32", "float32", 'f', 4},
	F64:  {"f64", "float64", 'f', 8},
}

// ParseDType reads an element type as MLIR spells it (i1, i32, si8, ui8, bf16, f32), or as
// numpy does (bool, uint8, float32). "index" is I64.
func ParseDType(name string) (DType, error) {
	if name == "index" {
		return I64, nil
	}
	for d := Bool; d <= F64; d++ {
		info := dtypes[d]
		if name == info.name || name == info.numpy || info.kind == 'i' && name == "s"+info.name {
			return d, nil
		}
	}
	return 0, fmt.Errorf("unknown element type %q: use i1, i8 to i64, ui8 to ui64, index, f16, bf16, f32 or f64", name)
}

// String returns the name of the type in MLIR.
func (d DType) String() string {
	if d.Size() == 0 {
		return "invalid"
	}
	return dtypes[d].name
}

// NumpyName returns the name of the type in numpy.
func (d DType) NumpyName() string {
	if d.Size() == 0 {
		return "invalid"
	}
	return dtypes[d].numpy
}

// Size returns the bytes that one element takes, or 0 for an invalid type.
func (d DType) Size() int {
	if d > F64 {
		return 0
	}
	return dtypes[d].size
}

// IsFloat reports whether d is a floating-point type.
func (d DType) IsFloat() bool { return d >= F16 && d <= F64 }

// IsSigned reports whether d is a signed integer type.
func (d DType) IsSigned() bool { return d >= I8 && d <= I64 }

// MarshalText implements encoding.TextMarshaler.
func (d DType) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *DType) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDType(string(text))
	return err
}

// decodeFloat returns the value of a floating-point element.
func (d DType) decodeFloat(bits uint64) float64 {
	switch d {
	case F16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case BF16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	case F32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// encodeFloat rounds v to the nearest element, ties to even.
func (d DType) encodeFloat(v float64) uint64 {
	switch d {
	case F16:
		return uint64(float16.Fromfloat32(roundToOdd(v)).Bits())
	case BF16:
		if math.IsNaN(v) {
			return 0x7fc0
		}
		bits := math.Float32bits(roundToOdd(v))
		return uint64((bits + 0x7fff + bits>>16&1) >> 16)
	case F32:
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// roundToOdd narrows v so that a second rounding, to 16 bits, gives what a single one would.
func roundToOdd(v float64) float32 {
	f := float32(v)
	if float64(f) == v || math.IsNaN(v) {
		return f
	}
	bits := math.Float32bits(f)
	if math.Abs(float64(f)) > math.Abs(v) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}
