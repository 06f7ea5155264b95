package array

import (
	"fmt"
	"math"

	"github.com/spvgen/spvgen/internal/floats"
)

// DType is an element type. The zero value is not a valid type.
type DType uint8

// The element types. A Bool takes one byte, which is 0 or 1, and a float of 6 or 4 bits the low bits of one.
// A complex number is its real part and then its imaginary part.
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
	F8E5M2
	F8E4M3
	F8E3M4
	F8E4M3FN
	F8E5M2FNUZ
	F8E4M3FNUZ
	F8E4M3B11FNUZ
	F8E8M0FNU
	F6E2M3FN
	F6E3M2FN
	F4E2M1FN
	C64
	C128
	// SmallFloat is what a .npy file of floats of one byte holds, since it does not say which. It passes for any of them.
	SmallFloat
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

	F8E5M2:        {"f8E5M2", "float8_e5m2", 'V', 1},
	F8E4M3:        {"f8E4M3", "float8_e4m3", 'V', 1},
	F8E3M4:        {"f8E3M4", "float8_e3m4", 'V', 1},
	F8E4M3FN:      {"f8E4M3FN", "float8_e4m3fn", 'V', 1},
	F8E5M2FNUZ:    {"f8E5M2FNUZ", "float8_e5m2fnuz", 'V', 1},
	F8E4M3FNUZ:    {"f8E4M3FNUZ", "float8_e4m3fnuz", 'V', 1},
	F8E4M3B11FNUZ: {"f8E4M3B11FNUZ", "float8_e4m3b11fnuz", 'V', 1},
	F8E8M0FNU:     {"f8E8M0FNU", "float8_e8m0fnu", 'V', 1},
	F6E2M3FN:      {"f6E2M3FN", "float6_e2m3fn", 'V', 1},
	F6E3M2FN:      {"f6E3M2FN", "float6_e3m2fn", 'V', 1},
	F4E2M1FN:      {"f4E2M1FN", "float4_e2m1fn", 'V', 1},
	C64:           {"complex<f32>", "complex64", 'c', 8},
	C128:          {"complex<f64>", "complex128", 'c', 16},
	SmallFloat:    {"byte", "void8", 'V', 1},
}

// ParseDType reads an element type as MLIR spells it (i1, i32, si8, ui8, bf16, f32, f8E4M3FN, complex<f32>), or as
// numpy does (bool, uint8, float32). "index" is I64.
func ParseDType(name string) (DType, error) {
	if name == "index" {
		return I64, nil
	}
	for d := Bool; d <= C128; d++ {
		info := dtypes[d]
		if name == info.name || name == info.numpy || info.kind == 'i' && name == "s"+info.name {
			return d, nil
		}
	}
	return 0, fmt.Errorf("unknown element type %q: use i1, i8 to i64, ui8 to ui64, index, f16, bf16, f32, f64, complex64, complex128, or a small float such as f8E4M3FN", name)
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
	if d > SmallFloat {
		return 0
	}
	return dtypes[d].size
}

// IsFloat reports whether d is a floating-point type.
func (d DType) IsFloat() bool { return d >= F16 && d <= F4E2M1FN }

// IsSmallFloat reports whether d is a known floating-point type of one byte.
func (d DType) IsSmallFloat() bool { return d > F64 && d.IsFloat() }

// IsComplex reports whether d is a complex type.
func (d DType) IsComplex() bool { return d == C64 || d == C128 }

// Part returns the type of each part of a complex type, and any other type itself.
func (d DType) Part() DType {
	switch d {
	case C64:
		return F32
	case C128:
		return F64
	}
	return d
}

// PassesFor reports whether an array of d can be given where one of want is needed.
func (d DType) PassesFor(want DType) bool { return d == want || d == SmallFloat && want.IsSmallFloat() }

// IsSigned reports whether d is a signed integer type.
func (d DType) IsSigned() bool { return d >= I8 && d <= I64 }

// MarshalText implements encoding.TextMarshaler.
func (d DType) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *DType) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDType(string(text))
	return err
}

// format returns that of a float narrower than f32.
func (d DType) format() *floats.Format {
	switch d {
	case F16:
		return floats.F16
	case BF16:
		return floats.BF16
	}
	return floats.Small[d-F8E5M2]
}

// decodeFloat returns the value of a floating-point element.
func (d DType) decodeFloat(bits uint64) float64 {
	switch d {
	case F32:
		return float64(math.Float32frombits(uint32(bits)))
	case F64:
		return math.Float64frombits(bits)
	}
	return d.format().Value(bits)
}

// encodeFloat rounds v to the nearest element, ties to even.
func (d DType) encodeFloat(v float64) uint64 {
	switch d {
	case F32:
		return uint64(math.Float32bits(float32(v)))
	case F64:
		return math.Float64bits(v)
	}
	return d.format().Bits(v)
}

// holds reports whether a floating-point type has v, rounding apart.
func (d DType) holds(v float64) bool {
	switch rounded := d.decodeFloat(d.encodeFloat(v)); {
	case math.IsNaN(v) || math.IsNaN(rounded):
		return math.IsNaN(v) && math.IsNaN(rounded)
	case math.IsInf(v, 0) || math.IsInf(rounded, 0):
		return v == rounded
	case d == F8E8M0FNU:
		return v > 0
	}
	// A type without infinity or NaN gives its greatest number for anything above.
	return !d.IsSmallFloat() || d.format().Specials != floats.Finite || math.Abs(v) <= d.decodeFloat(d.format().Largest())
}
