package tensor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spvgen/spvgen/tensor"
)

// padded reads an image of [batch, channel, space...], and gives outside beyond its edges.
func (g grid) padded(outside float32, index ...int) float32 {
	for axis, i := range index {
		if i < 0 || i >= g.shape[axis] {
			return outside
		}
	}
	return g.at(index...)
}

func TestConv(t *testing.T) {
	for name, c := range map[string]struct{ groups, inputs, outputs int }{
		"dense": {1, 3, 2}, "grouped": {2, 2, 6}, "depthwise": {3, 1, 3},
	} {
		t.Run(name, func(t *testing.T) {
			try(t, func(t *trial) {
				x, a := t.random(2, c.groups*c.inputs, 7, 6)
				w := randomGrid(t, 5, c.outputs, c.inputs, 3, 2)
				filter := tensor.Const(w.data, w.shape...)
				want := func(i []int) float32 {
					group := i[1] / (c.outputs / c.groups)
					return sum(w.shape[1:], func(k []int) float32 {
						return w.at(i[1], k[0], k[1], k[2]) * a.padded(0, i[0], group*c.inputs+k[0], 2*i[2]+k[1]-1, i[3]+2*k[2]-1)
					})
				}
				options := tensor.ConvOptions{Stride: []int{2, 1}, Padding: []int{1}, Dilation: []int{1, 2}, Groups: c.groups}
				expect(t, x.Conv(filter, options), []int{2, c.outputs, 4, 6}, want)

				options.ChannelsLast = true
				last := x.Transpose(0, 2, 3, 1).Conv(filter.Transpose(2, 3, 1, 0), options)
				expect(t, last, []int{2, 4, 6, c.outputs}, func(i []int) float32 { return want([]int{i[0], i[3], i[1], i[2]}) })
			})
		})
	}
}

func TestConvOfOtherRanks(t *testing.T) {
	try(t, func(t *trial) {
		line := input(t, []int32{1, 2, 4, 8}, 1, 1, 4)
		expectData(t, line.Conv(tensor.Const([]int32{-1, 1}, 1, 1, 2), tensor.ConvOptions{}), []int{1, 1, 3}, []int32{1, 2, 4})

		x, a := t.random(1, 2, 3, 2, 4)
		w := randomGrid(t, 5, 1, 2, 2, 2, 1)
		expect(t, x.Conv(tensor.Const(w.data, w.shape...), tensor.ConvOptions{}), []int{1, 1, 2, 1, 4}, func(i []int) float32 {
			return sum(w.shape, func(k []int) float32 { return w.at(k...) * a.at(0, k[1], i[2]+k[2], k[3], i[4]) })
		})
	})
}

func TestPool(t *testing.T) {
	try(t, func(t *trial) {
		x, a := t.random(2, 3, 7, 5)
		overlapping := tensor.PoolOptions{Size: []int{3}, Stride: []int{2}, Padding: []int{1}}
		window := func(i []int, outside float32) (elements []float32) {
			for k := range points(3, 3) {
				elements = append(elements, a.padded(outside, i[0], i[1], 2*i[2]+k[0]-1, 2*i[3]+k[1]-1))
			}
			return elements
		}
		expect(t, x.MaxPool(overlapping), []int{2, 3, 4, 3}, func(i []int) float32 {
			return slices.Max(window(i, float32(math.Inf(-1))))
		})
		expect(t, x.AvgPool(overlapping), []int{2, 3, 4, 3}, func(i []int) float32 {
			return sum([]int{9}, func(k []int) float32 { return window(i, 0)[k[0]] }) / 9
		})
		dilated := tensor.PoolOptions{Size: []int{1, 2}, Dilation: []int{2}, ChannelsLast: true}
		expect(t, x.MaxPool(dilated), []int{2, 3, 3, 5}, func(i []int) float32 {
			return max(a.at(i[0], i[1], 2*i[2], i[3]), a.at(i[0], i[1], 2*i[2]+2, i[3]))
		})
	})
}
