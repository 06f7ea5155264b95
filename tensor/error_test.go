package tensor_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/tensor"
)

func in(shape ...int) floats { return tensor.Input[float32](shape...) }

// lineAbove returns the place of the line before the call.
func lineAbove() (string, int) {
	_, file, line, _ := runtime.Caller(1)
	return file, line - 1
}

func TestAMisuseNamesItsLineAndShapes(t *testing.T) {
	x, y := in(tensor.Dynamic, 3), in(4, 5)
	product := x.MatMul(y)
	file, line := lineAbove()
	_, err := spvgen.Compile(tensor.Func(x, y).Returns(product.Exp().Sum()), spvgen.Options{})

	var misuse *tensor.Error
	require.ErrorAs(t, err, &misuse)
	reason := "the sizes 3 and 4 do not match"
	assert.Equal(t, &tensor.Error{File: file, Line: line, Op: "MatMul", Shapes: [][]int{{-1, 3}, {4, 5}}, Reason: reason}, misuse)
	assert.EqualError(t, err, fmt.Sprintf("%s:%d: error: MatMul of [? 3] and [4 5]: %s", file, line, reason))
	assert.Nil(t, product.Shape())
}

func TestARefusalByTheCompilerNamesTheLine(t *testing.T) {
	x := tensor.Input[float64](100)
	y := x.Mul(x)
	file, line := lineAbove()
	_, err := spvgen.Compile(tensor.Func(x).Returns(y), spvgen.Options{})
	var fault *ir.Error
	require.ErrorAs(t, err, &fault)
	assert.Regexp(t, fmt.Sprintf(`^\Q%s:%d\E: error: .*f64`, file, line), err.Error())
}

func TestMisuses(t *testing.T) {
	x, ints, image := in(2, 3), tensor.Input[int32](3), in(1, 4, 5, 5)
	conv := func(filter floats, o tensor.ConvOptions) error { return image.Conv(filter, o).Err() }
	for want, err := range map[string]error{
		"Input: shape [-3] has a negative size":                    in(-3).Err(),
		"over the limit":                                           in(1<<20, 1).Add(in(1 << 20)).Err(),
		"Const: the shape [2 2] takes 4 elements":                  tensor.Const([]float32{1}, 2, 2).Err(),
		"Const: shape [-1] has a negative size":                    tensor.Const([]float32{1}, tensor.Dynamic).Err(),
		"Add: operand 1 is an Expr that was never set":             x.Add(floats{}).Err(),
		"Add of [2 3] and [2]: the sizes 3 and 2":                  x.Add(in(2)).Err(),
		"Where of [2], [3] and [2 3]: the sizes":                   tensor.Where(tensor.Input[bool](2), in(3), x).Err(),
		"Exp of [3]: it is not defined for int32":                  ints.Exp().Err(),
		"Mean of [3]: it is not defined for int32":                 ints.Mean().Err(),
		"Not of [2 3]: it is not defined for float32":              x.Not().Err(),
		"Sum of [2]: it is not defined for bool":                   tensor.Input[bool](2).Sum().Err(),
		"Sum of [2 3]: there is no axis 2":                         x.Sum(2).Err(),
		"Softmax of []: there is no axis 0":                        in().Softmax(0).Err(),
		"Max of [2 3]: axis 1 is named twice":                      x.Max(1, -1).Err(),
		"ArgMax of [0]: axis 0 must have a size of at least 1":     in(0).ArgMax(0).Err(),
		"MatMul of [] and [2 3]: a scalar is not a matrix":         in().MatMul(x).Err(),
		"MatMul of [2 1] and [2 3]: the sizes 1 and 2":             in(2, 1).MatMul(x).Err(),
		`"ij,jk" is for 2 operands, but there are 1`:               tensor.Einsum("ij,jk", x).Err(),
		`"" is for 1 operands, but there are 0`:                    tensor.Einsum[float32]("").Err(),
		`"i" does not fit operand 0`:                               tensor.Einsum("i", x).Err(),
		`"i.j" has '.', which is not a letter`:                     tensor.Einsum("i.j", x).Err(),
		`'k' must be in an operand`:                                tensor.Einsum("ij->k", x).Err(),
		`'i' must be in an operand, and once`:                      tensor.Einsum("ij->ii", x).Err(),
		`needs "..." in its result`:                                tensor.Einsum("...i->i", x).Err(),
		"[0] does not list all 2 axes":                             x.Transpose(0).Err(),
		"Squeeze of [2 3]: the sizes 2 and 1":                      x.Squeeze(0).Err(),
		"the elements do not fit the shape [4 -1]":                 x.Reshape(4, -1).Err(),
		"the elements do not fit the shape [0 -1]":                 x.Reshape(0, -1).Err(),
		"the elements do not fit the shape [-2 5]":                 in(tensor.Dynamic, 3).Reshape(tensor.Keep, 5).Err(),
		"[-1 -1] may have one -1":                                  x.Reshape(-1, -1).Err(),
		"there is no axis 2 to keep":                               x.Reshape(2, 3, tensor.Keep).Err(),
		"Slice of [2 3]: axis 1 must have a size of at least 4":    x.Slice(1, 0, 4).Err(),
		"the start 2 is after the stop 1":                          x.Slice(1, 2, 1).Err(),
		"the start -1 is after the stop 1":                         x.Slice(1, -1, 1).Err(),
		"the bound must be from":                                   x.Slice(1, math.MinInt, 1).Err(),
		"the step must be from 1":                                  x.Every(0, 0).Err(),
		"the padding must be from 0":                               x.Pad(0, -1, 0, 0).Err(),
		"Concat: there is nothing to join":                         tensor.Concat[float32](0).Err(),
		"Concat of [2 3] and [3]: the numbers of axes differ":      tensor.Concat(0, x, in(3)).Err(),
		"Concat of [2 3] and [2 4]: the sizes 3 and 4":             tensor.Concat(0, x, in(2, 4)).Err(),
		"the indices must be integers":                             tensor.Gather(x, 0, x).Err(),
		"the same number of axes":                                  conv(x, tensor.ConvOptions{}),
		"the filter must have a static shape":                      conv(in(tensor.Dynamic, 4, 1, 1), tensor.ConvOptions{}),
		"the input has 4 channels, but the filter takes 3":         conv(in(1, 3, 1, 1), tensor.ConvOptions{}),
		"3 output channels cannot be split into 2 groups":          conv(in(3, 2, 1, 1), tensor.ConvOptions{Groups: 2}),
		"the stride has 3 values, for 2 spatial axes":              conv(in(1, 4, 1, 1), tensor.ConvOptions{Stride: []int{1, 1, 1}}),
		"axis 3 must have a size of at least 6":                    conv(in(1, 4, 1, 6), tensor.ConvOptions{}),
		"MaxPool of [1 4 5 5]: the options lack the window's Size": image.MaxPool(tensor.PoolOptions{}).Err(),
	} {
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "error_test.go:")
	}
}

func TestMisusesOfFunc(t *testing.T) {
	x, y := in(2), in(2)
	for want, f := range map[string]*tensor.Function{
		"the function has no results":                     tensor.Func(x),
		"this input, of shape [2], which is not an argum": tensor.Func(x).Returns(x.Add(y)),
		"argument 1 of the function is not an Input":      tensor.Func(x, x).Returns(x),
		"argument 0 of the function is not an Input":      tensor.Func(x.Neg()).Returns(x),
		"operand 0 is an Expr that was never set":         tensor.Func(x).Returns(nil),
		"the Function was not made by Func":               {},
	} {
		_, err := f.MLIR()
		assert.ErrorAs(t, err, new(*tensor.Error))
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "error_test.go:")
	}
}

func TestDynamicSizesAreCheckedAtTheCall(t *testing.T) {
	x, y := in(tensor.Dynamic, tensor.Dynamic), in(tensor.Dynamic, tensor.Dynamic)
	index := tensor.Input[int64]()
	cases := map[string]tensor.Any{
		"differs in size":                          x.Add(y),
		"Reshape: the elements do not fit":         x.Reshape(-1, 4),
		"Reshape: the elements do not fit the sh":  x.Reshape(7),
		"Slice: axis 1 must have a size of at":     x.Slice(1, 0, 4),
		"Slice: the start -1 is after the stop 1":  x.Slice(1, -1, 1),
		"Squeeze: axis 0 must have the size 1":     x.Squeeze(0),
		"Concat: operands 0 and 1 differ":          tensor.Concat(0, x, y),
		"ArgMax: axis 0 must have a size of at":    x.Slice(0, 2, tensor.End).ArgMax(0),
		"Gather: an index is out of range":         tensor.Gather(x, 0, index),
		"Gather: an index is out of":               tensor.Gather(x, 0, tensor.Scalar[int8](-1)).Sum(),
		"MaxPool: axis 2 must have a size of at l": x.ExpandDims(0).MaxPool(tensor.PoolOptions{Size: []int{4}}),
	}
	args := []*array.Array{array.Of(make([]float32, 6), 2, 3), array.Of(make([]float32, 2), 2, 1), array.Of([]int64{1 << 32})}
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		for want, result := range cases {
			exe, err := spvgen.Load(device, tensor.Func(x, y, index).Returns(result), spvgen.Options{NoOpt: device.Target().Name != soft.Name})
			require.NoError(t, err, want)
			_, err = exe.Call(t.Context(), args...)
			exe.Close()
			assert.ErrorIs(t, err, driver.ErrAssertion, want)
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, "error_test.go:")
		}
	})
}
