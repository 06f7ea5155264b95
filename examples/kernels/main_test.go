package main

import (
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/spvgentest"
)

func randomSlice[T any](n int, element func(r *rand.Rand) T) []T {
	r, all := rand.New(rand.NewPCG(1, uint64(n))), make([]T, n)
	for i := range all {
		all[i] = element(r)
	}
	return all
}

func floats(n int) []float32 { return randomSlice(n, (*rand.Rand).Float32) }

func randomBytes(n int) []byte {
	return randomSlice(n, func(r *rand.Rand) byte { return byte(r.Uint32()) })
}

func cloud(n int) []Body {
	return randomSlice(n, func(r *rand.Rand) Body { return Body{Vec{r.Float32(), r.Float32(), r.Float32()}, r.Float32()} })
}

func onEachDevice(t *testing.T, test func(t *testing.T, device *driver.Device)) {
	t.Run("swiftshader", func(t *testing.T) { test(t, spvgentest.SwiftShader(t)) })
	t.Run("lavapipe", func(t *testing.T) {
		device := spvgentest.Open(t, "lavapipe", vulkan.Options{})
		test(t, device)
		require.NoError(t, device.Close())
	})
	for name, options := range map[string]soft.Options{"executor": {}, "sanitizer": {Sanitize: true}} {
		t.Run(name, func(t *testing.T) {
			device, err := soft.Open(options)
			require.NoError(t, err)
			test(t, device)
			require.NoError(t, device.Close())
		})
	}
}

func TestKernelsMatchGo(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device *driver.Device) {
		spvgentest.Compare(t, device, Saxpy, LoadSaxpy, 2, floats(1001), floats(1000))
		spvgentest.Compare(t, device, Histogram, LoadHistogram, randomBytes(5003), new([256]uint32))
		spvgentest.Compare(t, device, NBody, LoadNBody, cloud(70), make([]Vec, 70), 0.001, 3)
		spvgentest.Compare(t, device, Blur, LoadBlur, Gray{floats(37 * 21), 37, 21}, make([]float32, 37*21))
		spvgentest.Compare(t, device, Mandelbrot, LoadMandelbrot, wholeSet(45, 30), 100, make([]color.RGBA, 45*30))
		spvgentest.Compare(t, device, MatMul, LoadMatMul, 33, 45, 19, floats(33*19), floats(19*45), make([]float32, 33*45), array.Tolerance{Rel: 1e-6})
	})
}

func TestAShortSliceFailsAtItsLine(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device *driver.Device) {
		blur, err := LoadBlur(device)
		require.NoError(t, err)
		err = blur.Call(t.Context(), Gray{floats(99), 10, 10}, make([]float32, 100))
		assert.ErrorIs(t, err, driver.ErrAssertion)
		assert.ErrorContains(t, err, "blur.go:13:9: error: index out of range in g.Pix[")
	})
}

func TestThePicture(t *testing.T) {
	picture, err := draw(spvgentest.SwiftShader(t), 30, 20)
	require.NoError(t, err)
	assert.Equal(t, color.RGBA{A: 255}, picture.At(22, 10), "0 is in the set")
	assert.Equal(t, color.RGBA{3, 7, 75, 255}, picture.At(0, 0), "the corner is outside after one step")
}
