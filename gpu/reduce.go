package gpu

import (
	"math"
	"unsafe"
)

// Integer is any of Go's integer types.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Number is any integer or floating-point type.
type Number interface {
	Integer | ~float32 | ~float64
}

// Sum adds term(i) for each i from 0 to n-1. The terms are computed as in [For]. They are added in an order
// that depends on the device, and so do the last bits of a sum of floats.
func Sum[T Number](n int, term func(i int) T) T {
	return Reduce(n, 0, term, func(a, b T) T { return a + b })
}

// Min returns the least term(i), as the built-in min does. With no terms it is the greatest value of T, or +Inf.
func Min[T Number](n int, term func(i int) T) T {
	_, greatest := limits[T]()
	return Reduce(n, greatest, term, func(a, b T) T { return min(a, b) })
}

// Max returns the greatest term(i), as the built-in max does. With no terms it is the least value of T, or -Inf.
func Max[T Number](n int, term func(i int) T) T {
	least, _ := limits[T]()
	return Reduce(n, least, term, func(a, b T) T { return max(a, b) })
}

func limits[T Number]() (least, greatest T) {
	var zero T
	switch one := zero + 1; {
	case one/2 > 0:
		return T(math.Inf(-1)), T(math.Inf(1))
	case zero-one > 0:
		return 0, zero - one
	}
	greatest = T(uint64(1)<<(8*unsafe.Sizeof(zero)-1) - 1)
	return -greatest - 1, greatest
}

// Reduce combines term(i) for each i from 0 to n-1. The terms stay in order but may be grouped in any way,
// so combine must be associative, and must leave a value as it is if the other is identity.
// T may be a struct, such as a distance together with its index.
func Reduce[T any](n int, identity T, term func(i int) T, combine func(a, b T) T) T {
	// Devices run this code too.
	const most, shortest = 1024, 64
	if n <= shortest {
		return fold(0, n, identity, term, combine)
	}
	var parts [most]T
	size := max((n-1)/most+1, shortest)
	count := (n-1)/size + 1
	For(count, func(p int) {
		parts[p] = fold(p*size, min(p*size+size, n), identity, term, combine)
	})
	return fold(0, count, identity, func(p int) T { return parts[p] }, combine)
}

func fold[T any](lo, hi int, total T, term func(i int) T, combine func(a, b T) T) T {
	for i := lo; i < hi; i++ {
		total = combine(total, term(i))
	}
	return total
}
