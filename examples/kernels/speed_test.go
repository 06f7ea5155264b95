package main

import (
	"context"
	"fmt"
	"image/color"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/spvgentest"
)

// race runs two functions by turns, and reports how many times as fast the first is, by their median times.
func race(b *testing.B, unit string, ours, theirs func()) {
	var times [2][]time.Duration
	ours()
	theirs()
	for b.Loop() {
		for i, run := range []func(){ours, theirs} {
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*median(0), "ms")
	b.ReportMetric(median(1)/median(0), unit)
}

// BenchmarkAgainstGo times whole calls on the built-in executor. Both sides use every core.
func BenchmarkAgainstGo(b *testing.B) {
	device, err := driver.Open("go")
	require.NoError(b, err)
	ctx := b.Context()
	b.Run("nbody", func(b *testing.B) {
		k, bodies, velocities := must(LoadNBody(device)), cloud(4096), make([]Vec, 4096)
		race(b, "x-Go", func() { check(k.Call(ctx, bodies, velocities, 1e-6, 1)) }, func() { NBody(bodies, velocities, 1e-6, 1) })
	})
	b.Run("mandelbrot", func(b *testing.B) {
		k, view, pixels := must(LoadMandelbrot(device)), wholeSet(1200, 800), make([]color.RGBA, 1200*800)
		race(b, "x-Go", func() { check(k.Call(ctx, view, 256, pixels)) }, func() { Mandelbrot(view, 256, pixels) })
	})
	b.Run("saxpy", func(b *testing.B) {
		k, x, y := must(LoadSaxpy(device)), floats(1<<21), floats(1<<21)
		race(b, "x-Go", func() { check(k.Call(ctx, 2, x, y)) }, func() { Saxpy(2, x, y) })
	})
	b.Run("histogram", func(b *testing.B) {
		k, data, counts := must(LoadHistogram(device)), randomBytes(1<<21), new([256]uint32)
		race(b, "x-Go", func() { check(k.Call(ctx, data, counts)) }, func() { Histogram(data, counts) })
	})
	b.Run("blur", func(b *testing.B) {
		k, picture, out := must(LoadBlur(device)), Gray{floats(1000 * 600), 1000, 600}, make([]float32, 1000*600)
		race(b, "x-Go", func() { check(k.Call(ctx, picture, out)) }, func() { Blur(picture, out) })
	})
	require.NoError(b, device.Close())
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// twin is a kernel and the same algorithm in GLSL. Arrays are the buffers of the shader too, in order.
type twin struct {
	name string
	load func(*driver.Device) *driver.Executable
	args []*array.Array
	// launches are those of the shader, without their buffers.
	launches []shader.Launch
}

// twins returns them at a size, which is 1 for tests.
func twins(size int) []twin {
	integer := func(n int) *array.Array { return array.Of([]int64{int64(n)}) }
	float := func(x float32) *array.Array { return array.Of([]float32{x}) }
	vector := func(n int) *array.Array { return array.Of(floats(n), n) }
	launch := func(x, y int, values map[string]any) []shader.Launch {
		return []shader.Launch{{Grid: [3]int{x, y}, Values: values}}
	}
	n, bodies, w, h, m := size*size<<13, 128*size, 64*size, 40*size, 32*size
	view, gravity := wholeSet(w, h), launch(bodies/64, 1, map[string]any{"dt": 1e-6, "n": bodies})
	gravity = append(gravity, gravity[0])
	gravity[1].Spec = map[string]string{"moving": "true"}
	return []twin{
		{"saxpy", func(d *driver.Device) *driver.Executable { return must(LoadSaxpy(d)).Executable },
			[]*array.Array{float(2), vector(n), vector(n)}, launch(n/64, 1, map[string]any{"a": 2, "n": n})},
		{"histogram", func(d *driver.Device) *driver.Executable { return must(LoadHistogram(d)).Executable },
			[]*array.Array{array.Of(randomBytes(n), n), array.Of(make([]uint32, 256), 256)}, launch(n/64, 1, map[string]any{"n": n})},
		{"nbody", func(d *driver.Device) *driver.Executable { return must(LoadNBody(d)).Executable },
			[]*array.Array{array.Of(floats(4*bodies), bodies, 4), array.Of(make([]float32, 3*bodies), bodies, 3), float(1e-6), integer(1)}, gravity},
		{"blur", func(d *driver.Device) *driver.Executable { return must(LoadBlur(d)).Executable },
			[]*array.Array{vector(w * h), integer(w), integer(h), vector(w * h)}, launch(w/16, h/4, map[string]any{"width": w, "height": h})},
		{"mandelbrot", func(d *driver.Device) *driver.Executable { return must(LoadMandelbrot(d)).Executable },
			[]*array.Array{integer(w), integer(h), float(real(view.Corner)), float(imag(view.Corner)), float(view.Step), integer(256), array.Of(make([]byte, 4*w*h), w*h, 4)},
			launch(w/8, h/8, map[string]any{"width": w, "height": h, "corner": []float32{real(view.Corner), imag(view.Corner)}, "step": view.Step, "limit": 256})},
		{"matmul", func(d *driver.Device) *driver.Executable { return must(LoadMatMul(d)).Executable },
			[]*array.Array{integer(m), integer(m), integer(m), vector(m * m), vector(m * m), vector(m * m)}, launch(size, size, map[string]any{"m": m, "n": m, "k": m})},
	}
}

// contender is one of the two, with its own buffers on the device.
type contender struct {
	run     func()
	buffers []*driver.Buffer
}

func (tw twin) prepare(t testing.TB, device *driver.Device) (kernel, glsl contender) {
	ctx, e := context.Background(), tw.load(device)
	s := must(shader.Read(spvgentest.GLSL(t, "testdata/"+tw.name+".comp")))
	var args []driver.Value
	bound := map[string]driver.Value{}
	for _, a := range tw.args {
		if args = append(args, a); len(a.Shape) > 0 {
			kernel.buffers, glsl.buffers = append(kernel.buffers, must(device.Upload(ctx, a))), append(glsl.buffers, must(device.Upload(ctx, a)))
			last := len(glsl.buffers) - 1
			args[len(args)-1], bound[fmt.Sprint("0:", last)] = kernel.buffers[last], glsl.buffers[last]
		}
	}
	kernel.run = func() { check(e.CallInto(ctx, nil, args...)) }
	pipelines := []*shader.Pipeline{s.Load(device), s.Load(device)}
	glsl.run = func() {
		for i, launch := range tw.launches {
			launch.Bind = bound
			check(pipelines[i].Run(ctx, launch))
		}
	}
	return kernel, glsl
}

func TestTheShadersDoTheSame(t *testing.T) {
	device := spvgentest.SwiftShader(t)
	for _, tw := range twins(1) {
		kernel, glsl := tw.prepare(t, device)
		kernel.run()
		glsl.run()
		for i, buffer := range kernel.buffers {
			spvgentest.Near(t, must(buffer.Download(t.Context())), must(glsl.buffers[i].Download(t.Context())), array.Tolerance{Abs: 1e-7, Rel: 1e-4})
		}
	}
}

// BenchmarkAgainstGLSL times calls on lavapipe, with the data already there.
func BenchmarkAgainstGLSL(b *testing.B) {
	device := spvgentest.Open(b, "lavapipe", vulkan.Options{})
	for _, tw := range twins(16) {
		b.Run(tw.name, func(b *testing.B) {
			kernel, glsl := tw.prepare(b, device)
			race(b, "x-GLSL", kernel.run, glsl.run)
		})
	}
	require.NoError(b, device.Close())
}
