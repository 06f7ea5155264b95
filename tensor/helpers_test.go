package tensor_test

import (
	"iter"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/spvgentest"
	"github.com/spvgen/spvgen/tensor"
)

type floats = tensor.Expr[float32]

// trial collects a function, its arguments, and the results that plain loops give.
type trial struct {
	*testing.T
	// dynamic makes the sizes of inputs dynamic, but for 1, which must stay to be broadcast.
	dynamic         bool
	inputs, results []tensor.Any
	args, want      []*array.Array
}

// try runs a trial with static and with dynamic shapes, on SwiftShader and under the sanitizer.
func try(t *testing.T, build func(t *trial)) {
	t.Helper()
	for _, kind := range []string{"static", "dynamic"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			tr := &trial{T: t, dynamic: kind == "dynamic"}
			build(tr)
			f := tensor.Func(tr.inputs...).Returns(tr.results...)
			tr.runOn(devices.Soft(t, soft.Options{Sanitize: true}), f, spvgen.Options{})
			text, err := f.MLIR()
			require.NoError(t, err)
			spvtest.MLIROpt(t, text)
			// SwiftShader takes seconds to compile a kernel that is tiled for any size.
			tr.runOn(devices.Get(t, "swiftshader"), spvgen.MLIR("printed.mlir", []byte(text)), spvgen.Options{NoOpt: tr.dynamic})
		})
	}
}

func (t *trial) runOn(device *driver.Device, source spvgen.Source, options spvgen.Options) {
	exe, err := spvgen.Load(device, source, options)
	require.NoError(t, err)
	defer exe.Close()
	got, err := exe.Call(t.Context(), t.args...)
	require.NoError(t, err)
	require.Len(t, got, len(t.want))
	for i, want := range t.want {
		if !spvgentest.Near(t, got[i], want, array.Tolerance{Abs: 1e-5, Rel: 1e-5}) {
			t.Logf("in result %d, on %s", i, device.Target().Name)
		}
	}
}

// input adds an argument with the given elements.
func input[T array.Element](t *trial, data []T, shape ...int) tensor.Expr[T] {
	declared := slices.Clone(shape)
	for axis, size := range shape {
		if t.dynamic && size != 1 {
			declared[axis] = tensor.Dynamic
		}
	}
	x := tensor.Input[T](declared...)
	t.inputs, t.args = append(t.inputs, x), append(t.args, array.Of(data, shape...))
	return x
}

// grid is an array for plain loops to read.
type grid struct {
	data  []float32
	shape []int
}

// at reads an element. An axis of size 1 takes any index.
func (g grid) at(index ...int) float32 {
	flat := 0
	for axis, size := range g.shape {
		if size != 1 {
			flat = flat*size + index[axis]
		}
	}
	return g.data[flat]
}

func randomGrid(t testing.TB, seed int, shape ...int) grid {
	a, err := array.Random(uint64(seed), array.F32, shape...)
	require.NoError(t, err)
	data, err := array.Elements[float32](a)
	require.NoError(t, err)
	return grid{data, shape}
}

// random adds an argument with random elements.
func (t *trial) random(shape ...int) (floats, grid) {
	g := randomGrid(t, len(t.args), shape...)
	return input(t, g.data, shape...), g
}

// points yields every index of a shape, in row-major order.
func points(shape ...int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if len(shape) == 0 {
			yield(nil)
			return
		}
		for i := range shape[0] {
			for rest := range points(shape[1:]...) {
				if !yield(append([]int{i}, rest...)) {
					return
				}
			}
		}
	}
}

// expect adds a result, with its shape and a function that gives each element.
func expect[T array.Element](t *trial, x tensor.Expr[T], shape []int, element func(i []int) T) {
	t.Helper()
	var want []T
	for i := range points(shape...) {
		want = append(want, element(i))
	}
	expectData(t, x, shape, want)
}

func expectData[T array.Element](t *trial, x tensor.Expr[T], shape []int, want []T) {
	t.Helper()
	require.NoError(t, x.Err())
	if !t.dynamic {
		assert.True(t, slices.Equal(shape, x.Shape()), "the shape is %v, not %v", x.Shape(), shape)
	}
	t.results, t.want = append(t.results, x), append(t.want, array.Of(want, shape...))
}

// sum adds a term over every index of a shape.
func sum(shape []int, term func(k []int) float32) (total float32) {
	for k := range points(shape...) {
		total += term(k)
	}
	return total
}
