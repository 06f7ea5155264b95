// Package array holds dense arrays in host memory, and reads and writes them as .npy files and as text.
// It also reads .npz archives, and reads and writes .png files.
package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Limits on an array. They stop a few bytes of input from asking for all of memory.
const (
	MaxRank  = 32
	MaxBytes = min(16<<30, math.MaxInt)
)

// Array is a dense, row-major, little-endian array. A scalar has an empty shape.
type Array struct {
	DType DType
	Shape []int
	Data  []byte
	// Record is nil unless the array came from a structured .npy file.
	Record *Record
}

// ByteSize returns the size of the data of an array, or an error if there can be no such array.
func ByteSize(dtype DType, shape []int) (int, error) {
	size := dtype.Size()
	if size == 0 {
		return 0, fmt.Errorf("invalid element type")
	}
	if len(shape) > MaxRank {
		return 0, fmt.Errorf("rank %d is over the limit of %d", len(shape), MaxRank)
	}
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("shape %v has a negative size", shape)
		}
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	for _, n := range shape {
		if size > MaxBytes/n {
			return 0, fmt.Errorf("%s is over the limit of %d GiB for an array", typeString(dtype, shape), MaxBytes>>30)
		}
		size *= n
	}
	return size, nil
}

// New returns an array of zeros.
func New(dtype DType, shape ...int) (*Array, error) {
	size, err := ByteSize(dtype, shape)
	if err != nil {
		return nil, err
	}
	return &Array{DType: dtype, Shape: slices.Clone(shape), Data: make([]byte, size)}, nil
}

// FromBits returns the 0-d array whose element has the given bits. For a scalar from a value, see [Of].
func FromBits(dtype DType, bits uint64) *Array {
	a := &Array{DType: dtype, Data: make([]byte, dtype.Size())}
	a.SetBits(0, bits)
	return a
}

// Random returns an array that depends only on the arguments. Floats, and the parts of complex numbers, are uniform in [-1, 1).
// Integers are in [1, 7], so that they serve as divisors, steps and small indices.
func Random(seed uint64, dtype DType, shape ...int) (*Array, error) {
	a, err := New(dtype, shape...)
	if err != nil {
		return nil, err
	}
	source := rand.NewPCG(seed, 0x9e3779b97f4a7c15)
	parts := a.Parts()
	for i := range parts.Len() {
		draw := source.Uint64() >> 40
		switch {
		case parts.DType.IsFloat():
			parts.SetFloat(i, float64(draw)/(1<<23)-1)
		case dtype == Bool:
			a.SetBits(i, draw)
		default:
			a.SetBits(i, 1+draw%7)
		}
	}
	return a, nil
}

// Clone returns a copy that shares nothing with a.
func (a *Array) Clone() *Array {
	return &Array{DType: a.DType, Shape: slices.Clone(a.Shape), Data: slices.Clone(a.Data), Record: a.Record}
}

// Parts returns an array of complex numbers as one of floats, with a last dimension of 2 and the same memory. It returns any other as it is.
func (a *Array) Parts() *Array {
	if !a.DType.IsComplex() {
		return a
	}
	return &Array{DType: a.DType.Part(), Shape: append(slices.Clone(a.Shape), 2), Data: a.Data}
}

// Check returns an error unless the data has the size that the type and shape call for.
func (a *Array) Check() error {
	size, err := ByteSize(a.DType, a.Shape)
	if err == nil && size != len(a.Data) {
		err = fmt.Errorf("%s takes %d bytes, but the data has %d", a.Type(), size, len(a.Data))
	}
	if err == nil && a.Record != nil {
		err = a.Record.check(size)
	}
	return err
}

// Len returns the number of elements.
func (a *Array) Len() int { return len(a.Data) / a.DType.Size() }

// Type spells the shape and element type, as in "2x3xf32".
func (a *Array) Type() string { return typeString(a.DType, a.Shape) }

func typeString(dtype DType, shape []int) string {
	var b strings.Builder
	for _, n := range shape {
		b.WriteString(strconv.Itoa(n) + "x")
	}
	return b.String() + dtype.String()
}

// Bits returns the bits of element i, zero-extended. Those of a complex number are in [Array.Parts].
func (a *Array) Bits(i int) uint64 {
	switch a.DType.Size() {
	case 1:
		return uint64(a.Data[i])
	case 2:
		return uint64(binary.LittleEndian.Uint16(a.Data[2*i:]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(a.Data[4*i:]))
	}
	return binary.LittleEndian.Uint64(a.Data[8*i:])
}

// SetBits sets element i to the low bits of bits.
func (a *Array) SetBits(i int, bits uint64) {
	switch a.DType.Size() {
	case 1:
		if a.DType == Bool {
			bits &= 1
		}
		a.Data[i] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(a.Data[2*i:], uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(a.Data[4*i:], uint32(bits))
	default:
		binary.LittleEndian.PutUint64(a.Data[8*i:], bits)
	}
}

// Int returns element i as an integer. A float is truncated.
func (a *Array) Int(i int) int64 {
	switch {
	case a.DType.Part().IsFloat():
		return int64(a.Float(i))
	case a.DType.IsSigned():
		shift := 64 - 8*a.DType.Size()
		return int64(a.Bits(i)<<shift) >> shift
	}
	return int64(a.Bits(i))
}

// Float returns element i as a float, or the real part of a complex number.
func (a *Array) Float(i int) float64 {
	switch {
	case a.DType.IsComplex():
		return real(a.Complex(i))
	case a.DType.IsFloat():
		return a.DType.decodeFloat(a.Bits(i))
	case a.DType.IsSigned():
		return float64(a.Int(i))
	}
	return float64(a.Bits(i))
}

// Complex returns element i as a complex number.
func (a *Array) Complex(i int) complex128 {
	if !a.DType.IsComplex() {
		return complex(a.Float(i), 0)
	}
	parts := Array{DType: a.DType.Part(), Data: a.Data}
	return complex(parts.Float(2*i), parts.Float(2*i+1))
}

// SetComplex sets element i to v, or to its real part if the array is not complex.
func (a *Array) SetComplex(i int, v complex128) {
	if !a.DType.IsComplex() {
		a.SetFloat(i, real(v))
		return
	}
	parts := Array{DType: a.DType.Part(), Data: a.Data}
	parts.SetFloat(2*i, real(v))
	parts.SetFloat(2*i+1, imag(v))
}

// SetFloat sets element i to v, rounded to a float type or truncated to an integer type.
func (a *Array) SetFloat(i int, v float64) {
	switch {
	case a.DType.IsComplex():
		a.SetComplex(i, complex(v, 0))
	case a.DType.IsFloat():
		a.SetBits(i, a.DType.encodeFloat(v))
	default:
		a.SetBits(i, uint64(int64(v)))
	}
}
