// Package imagefilter shows how to test a GLSL image filter on a machine without a GPU.
package imagefilter

import (
	"context"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/spvgentest"
)

var update = flag.Bool("update", false, "write testdata/blurred.png anew")

// blur runs both passes. The image between them stays on the device.
func blur(t *testing.T, device *driver.Device, picture *array.Array, radius int) *array.Array {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	s, err := shader.Read(spvgentest.GLSL(t, "blur.comp"))
	require.NoError(t, err)
	pipeline := s.Load(device)

	height, width := picture.Shape[0], picture.Shape[1]
	between, err := device.NewBuffer(ctx, array.U8, height, width, 4)
	require.NoError(t, err)
	blurred, err := array.New(array.U8, height, width, 4)
	require.NoError(t, err)

	pass := func(source, target driver.Value, direction [2]int) {
		require.NoError(t, pipeline.Run(ctx, shader.Launch{
			Grid:   [3]int{(width + 7) / 8, (height + 7) / 8},
			Bind:   map[string]driver.Value{"source": source, "target": target},
			Values: map[string]any{"direction": direction, "radius": radius},
		}))
	}
	pass(picture, between, [2]int{1, 0})
	pass(between, blurred, [2]int{0, 1})
	return blurred
}

func load(t *testing.T, path string) *array.Array {
	picture, err := array.Load(path)
	require.NoError(t, err)
	return picture
}

// reference is the mean of the square round each pixel.
func reference(picture *array.Array, radius int) *array.Array {
	height, width, want := picture.Shape[0], picture.Shape[1], picture.Clone()
	for i := range want.Len() {
		y, x, channel, sum := i/4/width, i/4%width, i%4, 0.0
		for v := y - radius; v <= y+radius; v++ {
			for u := x - radius; u <= x+radius; u++ {
				sum += picture.Float((min(max(v, 0), height-1)*width+min(max(u, 0), width-1))*4 + channel)
			}
		}
		want.SetFloat(i, sum/float64((2*radius+1)*(2*radius+1))+0.5)
	}
	return want
}

func TestAgainstGo(t *testing.T) {
	device, picture := spvgentest.SwiftShader(t), load(t, "testdata/shapes.png")
	for _, radius := range []int{0, 1, 4} {
		spvgentest.Near(t, blur(t, device, picture, radius), reference(picture, radius), array.Tolerance{Int: 1})
	}
}

func TestAgainstAPicture(t *testing.T) {
	got := blur(t, spvgentest.SwiftShader(t), load(t, "testdata/shapes.png"), 2)
	if *update {
		file, err := os.Create("testdata/blurred.png")
		require.NoError(t, err)
		require.NoError(t, got.WritePNG(file))
		require.NoError(t, file.Close())
	}
	spvgentest.Near(t, got, load(t, "testdata/blurred.png"), array.Tolerance{Int: 1})
}

func TestSanitized(t *testing.T) {
	device, err := soft.Open(soft.Options{Sanitize: true})
	require.NoError(t, err)
	blur(t, device, load(t, "testdata/shapes.png"), 2)
	require.NoError(t, device.Close())
}
