package gpu

import (
	"sync/atomic"
	"unsafe"
)

// Word is an integer type that can be updated atomically. Those of 32 bits are fast on every device.
type Word interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint
}

// Atomic is a type that can be updated atomically.
type Atomic interface{ Word | ~float32 }

// AtomicAdd adds v to *p in one step. Like the other atomic functions, it returns what *p held before.
func AtomicAdd[T Atomic](p *T, v T) T { return update(p, func(old T) T { return old + v }) }

// AtomicMin sets *p to min(*p, v) in one step.
func AtomicMin[T Atomic](p *T, v T) T { return update(p, func(old T) T { return min(old, v) }) }

// AtomicMax sets *p to max(*p, v) in one step.
func AtomicMax[T Atomic](p *T, v T) T { return update(p, func(old T) T { return max(old, v) }) }

// AtomicAnd sets *p to *p & v in one step.
func AtomicAnd[T Word](p *T, v T) T { return update(p, func(old T) T { return old & v }) }

// AtomicOr sets *p to *p | v in one step.
func AtomicOr[T Word](p *T, v T) T { return update(p, func(old T) T { return old | v }) }

// AtomicXor sets *p to *p ^ v in one step.
func AtomicXor[T Word](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

// AtomicSwap sets *p to v in one step.
func AtomicSwap[T Atomic](p *T, v T) T { return update(p, func(T) T { return v }) }

// AtomicCompareAndSwap sets *p to v if it holds expected, in one step. It did so if it returns expected.
func AtomicCompareAndSwap[T Word](p *T, expected, v T) T {
	return update(p, func(old T) T {
		if old == expected {
			return v
		}
		return old
	})
}

func update[T Atomic](p *T, change func(old T) T) T {
	if unsafe.Sizeof(*p) == 4 {
		return retry(p, change, atomic.LoadUint32, atomic.CompareAndSwapUint32)
	}
	return retry(p, change, atomic.LoadUint64, atomic.CompareAndSwapUint64)
}

// retry updates a T through the unsigned type of its size.
func retry[T Atomic, U uint32 | uint64](p *T, change func(T) T, load func(*U) U, swap func(p *U, old, v U) bool) T {
	for word := (*U)(unsafe.Pointer(p)); ; {
		bits := load(word)
		old := *(*T)(unsafe.Pointer(&bits))
		if v := change(old); swap(word, bits, *(*U)(unsafe.Pointer(&v))) {
			return old
		}
	}
}
