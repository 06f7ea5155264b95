package array

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"
)

// Element lists the Go types that stand for a DType, but for complex64 and complex128. There is none for the floats of one byte.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float16.Float16 | BFloat16 | float32 | float64
}

// BFloat16 is the upper half of the bits of a float32.
type BFloat16 uint16

// BFloat16Of rounds to the nearest BFloat16, and ties to even.
func BFloat16Of(v float32) BFloat16 { return BFloat16(BF16.encodeFloat(float64(v))) }

// Float32 returns the same value.
func (v BFloat16) Float32() float32 { return math.Float32frombits(uint32(v) << 16) }

// DTypeOf returns the DType that T stands for.
func DTypeOf[T Element | complex64 | complex128]() DType {
	switch any(*new(T)).(type) {
	case bool:
		return Bool
	case int8:
		return I8
	case int16:
		return I16
	case int32:
		return I32
	case int64:
		return I64
	case uint8:
		return U8
	case uint16:
		return U16
	case uint32:
		return U32
	case uint64:
		return U64
	case float16.Float16:
		return F16
	case BFloat16:
		return BF16
	case float32:
		return F32
	case complex64:
		return C64
	case complex128:
		return C128
	default:
		return F64
	}
}

// Of returns the array whose memory is data, in row-major order. With no shape it is a scalar.
// A shape that does not fit the length of data is reported by Check, and by a call that is given the array.
func Of[T Element | complex64 | complex128](data []T, shape ...int) *Array {
	dtype := DTypeOf[T]()
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*dtype.Size())
	return &Array{DType: dtype, Shape: slices.Clone(shape), Data: bytes}
}

// Elements returns the elements of a, which must be of type T. The slice shares the array's memory,
// unless that is misaligned, as a part of a file may be.
func Elements[T Element | complex64 | complex128](a *Array) ([]T, error) {
	if want := DTypeOf[T](); a.DType != want {
		return nil, fmt.Errorf("the elements of %s are not %s", a.Type(), want.NumpyName())
	}
	if err := a.Check(); err != nil {
		return nil, err
	}
	if a.DType == Bool && slices.ContainsFunc(a.Data, func(b byte) bool { return b > 1 }) {
		return nil, fmt.Errorf("%s has an element that is neither 0 nor 1", a.Type())
	}
	start := unsafe.Pointer(unsafe.SliceData(a.Data))
	if uintptr(start)%unsafe.Alignof(*new(T)) == 0 {
		return unsafe.Slice((*T)(start), a.Len()), nil
	}
	aligned := make([]T, a.Len())
	copy(Of(aligned).Data, a.Data)
	return aligned, nil
}
