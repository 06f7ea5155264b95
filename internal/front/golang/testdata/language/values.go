// Package language has kernels for each part of the language. Its test runs in a module of its own, after spvgen generate.
package language

import (
	"cmp"
	"encoding/binary"
	"image"
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/spvgen/spvgen/gpu"
)

func operators[T gpu.Integer](x, y T, count uint8) (r [10]T) {
	r = [10]T{x + y, x - y, x * y, x&^y | x ^ y, -x, x << count, x >> count, min(x, y), max(x, y, 3)}
	if y != 0 {
		r[9] = x/y + x%y
	}
	return r
}

type Results struct {
	I8  [10]int8
	U16 [10]uint16
	I32 [10]int32
	U32 [10]uint32
	Int [10]int
	U64 [10]uint64
}

//spvgen:kernel
func Integers(edges []int64, out []Results) {
	gpu.For2(len(edges), len(edges), func(i, j int) {
		x, y, count := edges[i], edges[j], uint8(edges[j])
		out[i*len(edges)+j] = Results{operators(int8(x), int8(y), count), operators(uint16(x), uint16(y), count), operators(int32(x), int32(y), count),
			operators(uint32(x), uint32(y), count), operators(int(x), int(y), count), operators(uint64(x), uint64(y), count)}
	})
}

//spvgen:kernel
func Bits(x []uint64, out [][8]uint64) {
	gpu.For(len(x), func(i int) {
		v := x[i]
		high, low := bits.Mul64(v, v+3)
		sum, carry := bits.Add64(v, v, 1)
		out[i] = [8]uint64{high ^ low, sum + carry, bits.RotateLeft64(v, -i), bits.Reverse64(v), uint64(bits.Reverse8(uint8(v))),
			uint64(bits.Len(uint(v))<<8 | bits.LeadingZeros16(uint16(v))), uint64(bits.OnesCount32(uint32(v))), uint64(bits.TrailingZeros64(v))}
	})
}

// Singles needs no float64, so it runs on SwiftShader.
//
//spvgen:kernel
func Singles(x []float32, out [][9]float32) {
	gpu.For(len(x), func(i int) {
		v := float64(x[i])
		sin, cos := math.Sincos(v)
		r := [9]float32{float32(math.Sqrt(math.Abs(v))), float32(math.Floor(v)), float32(sin), float32(cos), float32(math.Exp(-v)),
			float32(math.Hypot(v, 2)), float32(math.Max(v, 0.5)), float32(math.Mod(v, 2))}
		if math.IsNaN(v) || math.IsInf(v, 1) || math.Signbit(v) {
			r[8] = math.Float32frombits(0x40490FDB)
		}
		out[i] = r
	})
}

//spvgen:kernel
func Doubles(x []float64, out [][8]float64) {
	gpu.For(len(x), func(i int) {
		v := x[i]
		fraction, exponent := math.Frexp(v)
		whole, _ := math.Modf(v)
		z := cmplx.Exp(complex(v, 1)) / complex(1, v)
		out[i] = [8]float64{math.Gamma(v), math.Ldexp(fraction, exponent+2), whole, math.Erfinv(v / 10), math.J0(v), math.Pow(2.5, v), real(z), cmplx.Abs(z)}
	})
}

type Record struct {
	Flag  bool
	Small int16
	_     int32
	Wide  int
	At    [2]complex64
}

type counter struct{ total int }

func (c *counter) add(n int) int { c.total += n; return c.total }
func (c counter) doubled() int   { return 2 * c.total }

type labelled struct {
	counter
	label uint8
}

type pair[T any] struct{ a, b T }

func (p pair[T]) swapped() pair[T] { return pair[T]{p.b, p.a} }

func twice[T interface{ doubled() int }](v T) int { return v.doubled() }

func total(values ...int) (sum int) {
	for _, v := range values {
		sum += v
	}
	return
}

//spvgen:kernel
func Structs(records []Record, scale Record) (last Record, count uint8) {
	gpu.For(len(records), func(i int) {
		r := &records[i]
		l := labelled{label: uint8(i)}
		step := l.add
		// Go's compiler reads l.total after the call.
		r.Wide = l.total + step(int(r.Small)) + twice(l) + total(i, scale.Wide, 3) + total()
		p := pair[complex64]{r.At[0], r.At[i%2]}.swapped()
		r.At, r.Flag = [2]complex64{p.a + scale.At[1], -p.b}, *r == scale || image.Pt(i, 1).In(image.Rect(0, 0, 3, 3))
	})
	return records[len(records)-1], uint8(len(records))
}

var (
	squares = makeSquares()
	primes  = []int32{2, 3, 5, 7, 11, 13, 17}
)

func makeSquares() (table [100]int32) {
	for i := range table {
		table[i] = int32(i * i)
	}
	return table
}

//spvgen:kernel
func Arrays(x []int32, out [][5]int32) {
	gpu.For(len(x)/8, func(i int) {
		window := [8]int32(x[8*i:])
		for j := 1; j < len(window); j++ {
			for k := j; k > 0 && cmp.Less(window[k], window[k-1]); k-- {
				window[k], window[k-1] = window[k-1], window[k]
			}
		}
		var large [300]int32
		copy(large[i:], window[:])
		copy(large[i+1:], large[i:i+4])
		clear(large[:i+1])
		var best *int32
		for j := range x[:8] {
			if best == nil || x[j] > *best {
				best = &x[j]
			}
		}
		out[i] = [5]int32{window[4], slices.Max(large[:]), large[i+3], squares[i] + primes[i%len(primes)] + int32("spvgen"[i%6]), *best}
	})
}

var (
	weights = [3]int32{1, 2, 1}
	scaled  = func(n int32) int32 { return 3 * n }
)

func weigh(w, x []int32) (sum int32) {
	for i, v := range w {
		sum += v * x[i]
	}
	return sum
}

//spvgen:kernel
func Tables(x []int32, data []byte) (sum int32, calls int) {
	counted := func() [2]int { calls++; return [2]int{} }
	for range 3 {
		for range counted() {
			sum += scaled(weigh(weights[:], x)) + int32(binary.LittleEndian.Uint16(data))
		}
	}
	return sum, calls + copy(data, "spv")
}

type grid struct {
	Tag   uint16
	Cells [40][50]float32
}

func (g grid) corner() float32 { g.Cells[39][49]++; return g.Cells[39][49] }

//spvgen:kernel
func Large(grids []grid) {
	gpu.For(len(grids)/2, func(i int) {
		a, b := &grids[2*i], &grids[2*i+1]
		*a, *b = *b, *a
		kept := a.Cells
		a.Cells = [40][50]float32{}
		a.Cells[i] = kept[39]
		b.Cells[0][0] = b.corner() + b.corner()
	})
}

var sines = func() (table [1000]float32) {
	for i := range table {
		table[i] = float32(math.Sin(float64(i) / 100))
	}
	return table
}()

// Scratch gives each trip more than a device keeps privately, and all of them more than it can allocate.
//
//spvgen:kernel
func Scratch(x [][16]uint8, n int, sum *float32) {
	gpu.For(len(x), func(i int) {
		var bytes [1032]uint8
		copy(bytes[:16], x[i][:])
		x[i] = [16]uint8(bytes[int(x[i][0]&1)*1016:])
	})
	gpu.For(n, func(i int) {
		if i%(n/4) == 0 {
			var wide [16000]float32
			wide[i%7] = 1
			gpu.AtomicAdd(sum, wide[i%7]+sines[i%1000])
		}
	})
}

//spvgen:kernel
func Swaps(a, b, out []int32) {
	gpu.For(len(out), func(i int) {
		p, q, random := a, b, rand.NewPCG(1, uint64(i))
		for range a[i] {
			switch out[i] & 3 {
			case 0:
				out[i]++
			case 1:
				out[i] += int32(random.Uint64() & 7)
			default:
				p, q = q, p
				out[i] += p[i]
			}
		}
	})
}

//spvgen:kernel
func Halves(pairs [][2]uint16, quads [][4]int16) {
	gpu.For(len(pairs), func(i int) {
		p, q := pairs[i], quads[i]
		pairs[i], quads[i] = [2]uint16{p[1], uint16(q[0])}, [4]int16{q[3], q[2], q[1], int16(p[0])}
	})
}
