package tensor_test

import (
	"math"
	"testing"

	"github.com/x448/float16"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/tensor"
)

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type number interface{ integer | float32 }

// pairs adds results that are computed from each pair of xs and ys.
type pairs[T array.Element] struct {
	t      *trial
	xs, ys []T
	x, y   tensor.Expr[T]
}

func newPairs[T array.Element](t *trial, xs, ys []T) pairs[T] {
	return pairs[T]{t, xs, ys, input(t, xs, len(xs), 1), input(t, ys, len(ys))}
}

func expectPairs[T, U array.Element](p pairs[T], op func(x, y tensor.Expr[T]) tensor.Expr[U], f func(x, y T) U) {
	expect(p.t, op(p.x, p.y), []int{len(p.xs), len(p.ys)}, func(i []int) U { return f(p.xs[i[0]], p.ys[i[1]]) })
}

func expectEach[T, U array.Element](p pairs[T], op func(x tensor.Expr[T]) tensor.Expr[U], f func(x T) U) {
	expect(p.t, op(p.x), []int{len(p.xs), 1}, func(i []int) U { return f(p.xs[i[0]]) })
}

func expectArithmetic[T number](p pairs[T]) {
	type E = tensor.Expr[T]
	expectPairs(p, E.Add, func(x, y T) T { return x + y })
	expectPairs(p, E.Sub, func(x, y T) T { return x - y })
	expectPairs(p, E.Mul, func(x, y T) T { return x * y })
	expectPairs(p, E.Div, func(x, y T) T { return x / y })
	expectPairs(p, E.Maximum, func(x, y T) T { return max(x, y) })
	expectPairs(p, E.Minimum, func(x, y T) T { return min(x, y) })
	expectPairs(p, E.Equal, func(x, y T) bool { return x == y })
	expectPairs(p, E.NotEqual, func(x, y T) bool { return x != y })
	expectPairs(p, E.Less, func(x, y T) bool { return x < y })
	expectPairs(p, E.LessEqual, func(x, y T) bool { return x <= y })
	expectPairs(p, E.Greater, func(x, y T) bool { return x > y })
	expectPairs(p, E.GreaterEqual, func(x, y T) bool { return x >= y })
	expectEach(p, E.Neg, func(x T) T { return -x })
	expectEach(p, E.ReLU, func(x T) T { return max(x, 0) })
	expectEach(p, func(x E) E { return x.MulScalar(3).AddScalar(2) }, func(x T) T { return x*3 + 2 })
	expectEach(p, tensor.Cast[bool, T], func(x T) bool { return x != 0 })
	expectEach(p, tensor.Cast[float32, T], func(x T) float32 { return float32(x) })
}

func tryIntegers[T integer](t *testing.T, xs, ys []T) {
	type E = tensor.Expr[T]
	t.Run(array.DTypeOf[T]().String(), func(t *testing.T) {
		try(t, func(t *trial) {
			p := newPairs(t, xs, ys)
			expectArithmetic(p)
			expectPairs(p, E.Rem, func(x, y T) T { return x % y })
			expectPairs(p, E.And, func(x, y T) T { return x & y })
			expectPairs(p, E.Or, func(x, y T) T { return x | y })
			expectPairs(p, E.Xor, func(x, y T) T { return x ^ y })
			expectEach(p, E.Not, func(x T) T { return ^x })
			expectEach(p, tensor.Cast[int8, T], func(x T) int8 { return int8(x) })
			expectEach(p, tensor.Cast[uint64, T], func(x T) uint64 { return uint64(x) })
			if array.DTypeOf[T]().IsSigned() {
				expectEach(p, E.Abs, func(x T) T { return max(x, -x) })
			}
		})
	})
}

func TestIntegers(t *testing.T) {
	tryIntegers(t, []int32{0, -7, 7, math.MaxInt32, -300}, []int32{7, -2, 3})
	tryIntegers(t, []int64{0, -7, 1 << 40, math.MaxInt64}, []int64{1 << 33, -2})
	tryIntegers(t, []uint8{0, 7, 200, 255, 128}, []uint8{7, 201, 3})
}

func TestFloats(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	try(t, func(t *trial) {
		expectArithmetic(newPairs(t, []float32{0, -2.5, 3, inf, nan}, []float32{3, -0.25, nan}))
	})
}

func TestMath(t *testing.T) {
	try(t, func(t *trial) {
		p := newPairs(t, []float32{0.25, -2.5, 3.5, 0.5, -0.7}, []float32{2, -0.75, 3})
		unary := func(op func(floats) floats, f func(float64) float64) {
			expectEach(p, op, func(x float32) float32 { return float32(f(float64(x))) })
		}
		unary(floats.Abs, math.Abs)
		unary(floats.Exp, math.Exp)
		unary(floats.Log, math.Log)
		unary(floats.Sqrt, math.Sqrt)
		unary(floats.Rsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) })
		unary(floats.Sin, math.Sin)
		unary(floats.Cos, math.Cos)
		unary(floats.Tanh, math.Tanh)
		unary(floats.Erf, math.Erf)
		unary(floats.Floor, math.Floor)
		unary(floats.Ceil, math.Ceil)
		unary(floats.Round, math.Round)
		unary(floats.Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) })
		expectPairs(p, floats.Pow, func(x, y float32) float32 { return float32(math.Pow(float64(x), float64(y))) })
		expectPairs(p, floats.Rem, func(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) })
		expectEach(p, tensor.Cast[int16, float32], func(x float32) int16 { return int16(x) })
		expectEach(p, tensor.Cast[float16.Float16, float32], float16.Fromfloat32)
		expectEach(p, func(x floats) tensor.Expr[uint8] { return tensor.Cast[uint8](x.Abs().MulScalar(64)) },
			func(x float32) uint8 { return uint8(max(x, -x) * 64) })
	})
}

func TestBooleans(t *testing.T) {
	type E = tensor.Expr[bool]
	try(t, func(t *trial) {
		p := newPairs(t, []bool{false, true}, []bool{true, false, true})
		expectPairs(p, E.And, func(x, y bool) bool { return x && y })
		expectPairs(p, E.Or, func(x, y bool) bool { return x || y })
		expectPairs(p, E.Xor, func(x, y bool) bool { return x != y })
		expectPairs(p, E.Less, func(x, y bool) bool { return !x && y })
		expectEach(p, E.Not, func(x bool) bool { return !x })
		expectData(t, tensor.Cast[float32](p.y), []int{3}, []float32{1, 0, 1})
		expectData(t, tensor.Cast[int32](p.y), []int{3}, []int32{1, 0, 1})
		expectData(t, p.y.And(tensor.Const([]bool{true, true, false}, 3)), []int{3}, []bool{true, false, false})
		expectData(t, p.x.Max(), nil, []bool{true})
		expectData(t, p.x.Min(), nil, []bool{false})
	})
}

func TestBroadcastingAndWhere(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(3, 1, 7)
		y, b := t.random(5, 1)
		s, c := t.random()
		w := randomGrid(t, 9, 7)
		got := tensor.Where(x.Less(y), x.Mul(s), tensor.Const(w.data, 7))
		expect(t, got, []int{3, 5, 7}, func(i []int) float32 {
			if a.at(i...) < b.at(i[1:]...) {
				return a.at(i...) * c.at()
			}
			return w.at(i[2])
		})
		// An argument, a constant and an earlier result may all be returned as they are.
		expectData(t, x, a.shape, a.data)
		expectData(t, tensor.Const(w.data, 7), w.shape, w.data)
		t.results, t.want = append(t.results, got), append(t.want, t.want[0])
	})
}

func TestHalvesAreSummedInFloat32(t *testing.T) {
	const n = 5000
	ones := make([]float16.Float16, n)
	for i := range ones {
		ones[i] = float16.Fromfloat32(1)
	}
	try(t, func(t *trial) {
		x := input(t, ones, n)
		total := []float16.Float16{float16.Fromfloat32(n)}
		expectData(t, x.Sum(), nil, total)
		expectData(t, x.MatMul(x), nil, total)
		expectData(t, x.Mean(), nil, ones[:1])
	})
}
