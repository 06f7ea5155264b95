package tensor_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/tensor"
)

func TestGoroutinesShareAFunction(t *testing.T) {
	x, w := in(tensor.Dynamic, 2, 4), randomGrid(t, 0, 90, 6)
	f := tensor.Func(x).Returns(x.Slice(2, 1, tensor.End).Reshape(-1, 6).MatMul(tensor.Const(w.data, w.shape...).Transpose()).Mean())
	files := make([]program.Files, 3)
	var wg sync.WaitGroup
	for i := range files {
		wg.Go(func() {
			p, err := spvgen.Compile(f, spvgen.Options{})
			if assert.NoError(t, err) {
				files[i], err = p.Encode()
				assert.NoError(t, err)
			}
		})
	}
	wg.Wait()
	assert.Equal(t, files[0], files[1])
	assert.Equal(t, files[0], files[2])
}

func TestAnExprKeepsNoSliceOfTheCaller(t *testing.T) {
	try(t, func(t *trial) {
		data, shape := []float32{1, 2}, []int{2, 1}
		x := tensor.Const(data, shape...).Reshape(shape...)
		data[0], shape[0], x.Shape()[0] = 9, 9, 9
		expectData(t, x, []int{2, 1}, []float32{1, 2})
	})
}

func TestFloat64(t *testing.T) {
	tr := &trial{T: t}
	x := input(tr, []float64{1e10 + 1, -1e10}, 2)
	expectData(tr, x.Sum(), nil, []float64{1})
	expectData(tr, tensor.Cast[float64](tensor.Cast[float32](x)).Sum(), nil, []float64{0})
	expectData(tr, tensor.Cast[int64](x), []int{2}, []int64{1e10 + 1, -1e10})
	tr.runOn(devices.Soft(t, soft.Options{}), tensor.Func(tr.inputs...).Returns(tr.results...), spvgen.Options{})
}

func TestABadIndexFailsOnlyItsCall(t *testing.T) {
	table, indices := in(5, 8), tensor.Input[int32](3)
	f := tensor.Func(table, indices).Returns(tensor.Gather(table, 0, indices).Sum(1))
	rows := array.Of(make([]float32, 40), 5, 8)
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe, err := spvgen.Load(device, f, spvgen.Options{})
		require.NoError(t, err)
		defer exe.Close()
		for _, bad := range []int32{5, -1, math.MaxInt32, math.MinInt32} {
			_, err = exe.Call(t.Context(), rows, array.Of([]int32{0, 4, bad}, 3))
			assert.ErrorIs(t, err, driver.ErrAssertion)
		}
		_, err = exe.Call(t.Context(), rows, array.Of([]int32{0, 4, 2}, 3))
		assert.NoError(t, err)
	})
}
