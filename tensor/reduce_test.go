package tensor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spvgen/spvgen/tensor"
)

func TestReductions(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(3, 5, 13)
		row := func(i []int) []float32 { return a.data[(i[0]*5+i[1])*13:][:13] }
		outer := func(i []int) float32 {
			return sum([]int{3, 13}, func(k []int) float32 { return a.at(k[0], i[0], k[1]) })
		}
		expect(t, x.Sum(2, 0), []int{5}, outer)
		expect(t, x.Mean(0, -1), []int{5}, func(i []int) float32 { return outer(i) / 39 })
		expect(t, x.Sum(), nil, func([]int) float32 { return sum(a.shape, func(k []int) float32 { return a.at(k...) }) })
		expect(t, x.Max(-1), []int{3, 5}, func(i []int) float32 { return slices.Max(row(i)) })
		expect(t, x.Min(2), []int{3, 5}, func(i []int) float32 { return slices.Min(row(i)) })
		expect(t, x.ArgMax(2), []int{3, 5}, func(i []int) int32 { return int32(slices.Index(row(i), slices.Max(row(i)))) })
		expect(t, x.Sub(x.Max(2).ExpandDims(2)), a.shape, func(i []int) float32 { return a.at(i...) - slices.Max(row(i)) })
	})
}

func TestSoftmax(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(3, 11)
		exp := func(i, j int) float32 { return float32(math.Exp(float64(a.at(i, j)))) }
		expect(t, x.Softmax(-1), a.shape, func(i []int) float32 {
			return exp(i[0], i[1]) / sum([]int{11}, func(k []int) float32 { return exp(i[0], k[0]) })
		})
		expect(t, x.Softmax(0), a.shape, func(i []int) float32 {
			return exp(i[0], i[1]) / sum([]int{3}, func(k []int) float32 { return exp(k[0], i[1]) })
		})
		expectData(t, input(t, []float32{1000, 1000}, 2).Softmax(0), []int{2}, []float32{0.5, 0.5})
	})
}

func TestTiesNaNsAndEmptyAxes(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	try(t, func(t *trial) {
		x := input(t, []float32{1, 5, 5, 1, 9, nan, 0, nan, -inf, -inf, -inf, -inf}, 3, 4)
		expectData(t, x.ArgMax(1), []int{3}, []int32{1, 1, 0})
		expectData(t, x.ArgMin(1), []int{3}, []int32{0, 1, 0})
		expectData(t, x.Max(1), []int{3}, []float32{5, nan, -inf})

		bytes := input(t, []uint8{3, 200, 100}, 3)
		expectData(t, bytes.ArgMax(0), nil, []int32{1})
		expectData(t, bytes.Sum(), nil, []uint8{47})

		empty := input(t, []float32{}, 2, 0)
		expectData(t, empty.Sum(1), []int{2}, []float32{0, 0})
		expectData(t, empty.Max(1), []int{2}, []float32{-inf, -inf})
		expectData(t, empty.Add(tensor.Const([]float32{}, 0)), []int{2, 0}, nil)
		expectData(t, input(t, []float32{4}).Mean(), nil, []float32{4})
	})
}

func TestMatMul(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(2, 1, 3, 7)
		y, b := t.random(3, 7, 5)
		v, c := t.random(7)
		depth := []int{7}
		expect(t, x.MatMul(y), []int{2, 3, 3, 5}, func(i []int) float32 {
			return sum(depth, func(k []int) float32 { return a.at(i[0], 0, i[2], k[0]) * b.at(i[1], k[0], i[3]) })
		})
		expect(t, x.MatMul(v), []int{2, 1, 3}, func(i []int) float32 {
			return sum(depth, func(k []int) float32 { return a.at(i[0], 0, i[2], k[0]) * c.at(k[0]) })
		})
		expect(t, v.MatMul(y), []int{3, 5}, func(i []int) float32 {
			return sum(depth, func(k []int) float32 { return c.at(k[0]) * b.at(i[0], k[0], i[1]) })
		})
		m := input(t, []int32{1, 2, 3, -4}, 2, 2)
		expectData(t, m.MatMul(m), []int{2, 2}, []int32{7, -6, -9, 22})
	})
}

func TestEinsum(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(3, 5)
		y, b := t.random(5, 5)
		z, c := t.random(2, 5)
		expect(t, tensor.Einsum("ij, jk, lk -> li", x, y, z), []int{2, 3}, func(i []int) float32 {
			return sum([]int{5, 5}, func(k []int) float32 { return a.at(i[1], k[0]) * b.at(k...) * c.at(i[0], k[1]) })
		})
		expect(t, tensor.Einsum("ba", x), []int{5, 3}, func(i []int) float32 { return a.at(i[1], i[0]) })
		expect(t, tensor.Einsum("ii->i", y), []int{5}, func(i []int) float32 { return b.at(i[0], i[0]) })
		expect(t, tensor.Einsum("ii", y), nil, func([]int) float32 {
			return sum([]int{5}, func(k []int) float32 { return b.at(k[0], k[0]) })
		})
		expect(t, tensor.Einsum("i...,j...->i...j", x, z), []int{3, 5, 2}, func(i []int) float32 {
			return a.at(i[0], i[1]) * c.at(i[2], i[1])
		})
	})
}
