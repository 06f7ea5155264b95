package texel_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/spirv/spec"
)

func TestEveryDeclaredFormatIsKnown(t *testing.T) {
	for declared := spec.ImageFormatRgba32f; declared <= spec.ImageFormatR8ui; declared++ {
		assert.NotNil(t, texel.Of(declared), declared)
	}
	assert.Nil(t, texel.Of(spec.ImageFormatUnknown))
}

func TestComponents(t *testing.T) {
	for _, c := range []struct {
		format    string
		component int
		element   uint32
		value     float32
	}{
		{"rgba8", 1, 51, 0.2},
		{"r8_snorm", 0, 0x81, -1},
		{"rg16f", 1, 0xc100, -2.5},
		{"rgb10_a2", 3, 3 << 30, 1},
		{"r11f_g11f_b10f", 1, 0x3e0 << 11, 1.5},
		{"r11f_g11f_b10f", 2, 0x200 << 22, 2},
	} {
		f := texel.Find(c.format)
		assert.Equal(t, c.value, math.Float32frombits(f.Decode(c.component, c.element)), c.format)
		assert.Equal(t, c.element, f.Encode(c.component, math.Float32bits(c.value)), c.format)
	}
}

func TestFromPicture(t *testing.T) {
	grey, err := array.Parse("1x2x1xui8=51,255", 0)
	require.NoError(t, err)
	for format, text := range map[string]string{"rgba32f": "1x2x4xf32=0.2,0.2,0.2,1,1,1,1,1", "r32ui": "1x2x1xui32=51,255"} {
		want, err := array.Parse(text, 0)
		require.NoError(t, err)
		got, err := texel.Find(format).From(grey)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
