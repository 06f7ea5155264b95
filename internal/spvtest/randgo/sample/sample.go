// Package sample makes the arguments of random kernels, and notes what calls leave.
// The program that runs the kernels as Go functions links it too, so it imports little.
package sample

import (
	"math"
	"math/rand/v2"
	"reflect"
)

const (
	// LeastLength is that of a slice, but in one call, whose slices may even be empty.
	LeastLength = 8
	// Calls is how many sets of arguments a kernel gets. The integers of the first half are small, and later ones may be extreme.
	Calls     = 10
	shortCall = 2
)

// Integer returns one that is often at an edge, to be cut to some bits.
func Integer(r *rand.Rand, bits int) uint64 {
	switch near := uint64(r.IntN(5) - 2); r.IntN(8) {
	case 0:
		return r.Uint64()
	case 1:
		return 1<<(bits-1) + near/2
	case 2:
		return 1<<(bits-1) - r.Uint64N(2)
	case 3:
		return []uint64{1 << 31, 1 << 32, 1<<64 - 1<<31, 1 << r.IntN(bits)}[r.IntN(4)] + near
	case 4:
		return near
	}
	return r.Uint64N(20)
}

// Finite returns a number that is far from denormal as a float32.
func Finite(r *rand.Rand) float64 {
	edges := []float64{0, 1, -1, 0.5, -2.5, 0.1, 1 << 24, 1 << 31, -1 << 31, 1 << 32, 1 << 63, 3e38, 255.5}
	return []float64{edges[r.IntN(len(edges))], float64(r.IntN(80)-40) / 4, float64(r.IntN(2e6)-1e6) / 977}[r.IntN(3)]
}

// Arguments returns those of one call of a function.
func Arguments(signature reflect.Type, seed uint64, call int) (args []reflect.Value) {
	r := rand.New(rand.NewPCG(seed, uint64(call)))
	float := func() float64 {
		if call > Calls/2 && r.IntN(8) == 0 {
			return []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[r.IntN(4)]
		}
		return Finite(r)
	}
	for typ := range signature.Ins() {
		v := reflect.New(typ).Elem()
		n := LeastLength + r.IntN([]int{1, 1, 4, 4, 70, 70, 300}[r.IntN(7)])
		if call == shortCall && r.IntN(3) == 0 {
			n = max(r.IntN(2*LeastLength)-LeastLength, 0)
		}
		switch typ.Kind() {
		case reflect.Slice:
			v.Set(reflect.MakeSlice(typ, n, n))
		case reflect.Pointer:
			v.Set(reflect.New(typ.Elem()))
		}
		args = append(args, v)
		Scalars(v, "", func(v reflect.Value, _ string) {
			bits := Integer(r, 8*int(min(v.Type().Size(), 8)))
			if call < Calls/2 || call == Calls/2 && r.IntN(4) > 0 {
				bits = bits%uint64(3+3*call) - uint64(call/3*2)
			}
			switch {
			case v.CanInt():
				v.SetInt(int64(bits))
			case v.CanUint():
				v.SetUint(bits)
			case v.CanFloat():
				v.SetFloat(float())
			case v.CanComplex():
				v.SetComplex(complex(float(), float()))
			default:
				v.SetBool(bits%2 == 0)
			}
		})
	}
	return args
}
