package tensor_test

import (
	"testing"

	"github.com/spvgen/spvgen/tensor"
)

func TestTranspose(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(2, 3, 5)
		expect(t, x.Transpose(), []int{5, 3, 2}, func(i []int) float32 { return a.at(i[2], i[1], i[0]) })
		expect(t, x.Transpose(1, -1, 0), []int{3, 5, 2}, func(i []int) float32 { return a.at(i[2], i[0], i[1]) })
		expect(t, x.Iota(1), a.shape, func(i []int) int32 { return int32(i[1]) })
		expectData(t, x.ExpandDims(1), []int{2, 1, 3, 5}, a.data)
		expectData(t, x.Slice(0, 1, tensor.End).Squeeze(0), []int{3, 5}, a.data[15:])
	})
}

func TestReshape(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(2, 3, 6)
		expectData(t, x.Reshape(-1), []int{36}, a.data)
		expectData(t, x.Reshape(9, 4), []int{9, 4}, a.data)
		expectData(t, x.Reshape(4, -1, 1), []int{4, 9, 1}, a.data)
		expectData(t, x.Reshape(tensor.Keep, -1), []int{2, 18}, a.data)
		expectData(t, x.Reshape(tensor.Keep, tensor.Keep, 3, 2), []int{2, 3, 3, 2}, a.data)
		expect(t, x.Transpose().Reshape(-1, 2), []int{18, 2}, func(i []int) float32 { return a.at(i[1], i[0]%3, i[0]/3) })
		s, b := t.random()
		expectData(t, s.Reshape(1, 1), []int{1, 1}, b.data)
		expectData(t, s.Reshape(-1).Reshape(), nil, b.data)
		expectData(t, input(t, []float32{}, 0, 4).Reshape(tensor.Keep, 2, 2), []int{0, 2, 2}, nil)
	})
}

func TestSlice(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(3, 7)
		for _, s := range []struct{ start, stop, from, count int }{
			{1, 4, 1, 3}, {2, tensor.End, 2, 5}, {-3, tensor.End, 4, 3}, {1, -2, 1, 4}, {-5, -1, 2, 4}, {-5, 6, 2, 4},
			{7, 7, 0, 0}, {7, tensor.End, 0, 0},
		} {
			expect(t, x.Slice(1, s.start, s.stop), []int{3, s.count}, func(i []int) float32 { return a.at(i[0], s.from+i[1]) })
		}
		expect(t, x.Every(-1, 3), []int{3, 3}, func(i []int) float32 { return a.at(i[0], 3*i[1]) })
		expect(t, x.Pad(1, 2, 1, -9), []int{3, 10}, func(i []int) float32 {
			if i[1] < 2 || i[1] > 8 {
				return -9
			}
			return a.at(i[0], i[1]-2)
		})
	})
}

func TestConcat(t *testing.T) {
	try(t, func(t *trial) {
		x := input(t, []int32{1, 2, 3, 4}, 2, 2)
		y := input(t, []int32{5, 6}, 2, 1)
		expectData(t, tensor.Concat(-1, x, y, x.Neg()), []int{2, 5}, []int32{1, 2, 5, -1, -2, 3, 4, 6, -3, -4})
		expectData(t, tensor.Concat(0, tensor.Const([]int32{7, 8}, 1, 2), x), []int{3, 2}, []int32{7, 8, 1, 2, 3, 4})
		expectData(t, tensor.Concat(0, y), []int{2, 1}, []int32{5, 6})
	})
}

func TestGather(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(3, 200, 2)
		picks := []uint8{199, 0, 3, 3, 130, 1}
		expect(t, tensor.Gather(x, 1, input(t, picks, 2, 3)), []int{3, 2, 3, 2}, func(i []int) float32 {
			return a.at(i[0], int(picks[i[1]*3+i[2]]), i[3])
		})
		expectData(t, tensor.Gather(x, 0, input(t, []int64{2})), []int{200, 2}, a.data[800:])
		expect(t, tensor.Gather(x.Neg(), -1, tensor.Const([]int32{1}, 1)).Sum(1), []int{3, 1}, func(i []int) float32 {
			return sum([]int{200}, func(k []int) float32 { return -a.at(i[0], k[0], 1) })
		})
	})
}
