package array

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decodePNG(file []byte) (*Array, error) {
	return readPNG(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

func TestEveryKindOfPNGIsRGBA(t *testing.T) {
	bounds := image.Rect(0, 0, 2, 1)
	grey, clear := Of([]uint8{7, 7, 7, 255, 200, 200, 200, 255}, 1, 2, 4), Of([]uint8{9, 8, 7, 0, 200, 100, 50, 3}, 1, 2, 4)
	for name, c := range map[string]struct {
		picture image.Image
		want    *Array
	}{
		"grey":    {&image.Gray{Pix: []byte{7, 200}, Stride: 2, Rect: bounds}, grey},
		"RGB":     {&image.RGBA{Pix: grey.Data, Stride: 8, Rect: bounds}, grey},
		"RGBA":    {&image.NRGBA{Pix: clear.Data, Stride: 8, Rect: bounds}, clear},
		"palette": {&image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: bounds, Palette: color.Palette{color.NRGBA{200, 100, 50, 3}, color.NRGBA{9, 8, 7, 0}}}, clear},
		"16 bits": {&image.Gray16{Pix: []byte{1, 2, 0, 0}, Stride: 4, Rect: bounds}, Of([]uint16{258, 258, 258, 65535, 0, 0, 0, 65535}, 1, 2, 4)},
	} {
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, c.picture))
		got, err := decodePNG(file.Bytes())
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestWritePNG(t *testing.T) {
	deep := Of([]uint16{1, 2, 3, 0, 65535, 258, 6, 7}, 2, 1, 4)
	for a, want := range map[*Array]*Array{
		deep: deep,
		Of([]float32{0.5, -1, 2, float32(math.NaN())}, 1, 2, 2): Of([]uint8{128, 0, 0, 255, 255, 0, 0, 255}, 1, 2, 4),
		Of([]uint8{3, 4}, 2, 1, 1, 1):                           Of([]uint8{3, 3, 3, 255, 4, 4, 4, 255}, 2, 1, 4),
	} {
		var file bytes.Buffer
		require.NoError(t, a.WritePNG(&file))
		got, err := decodePNG(file.Bytes())
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	assert.ErrorContains(t, Of([]int32{1}, 1, 1).WritePNG(io.Discard), "not a picture")
	assert.ErrorContains(t, Of([]uint8{1}, 1).WritePNG(io.Discard), "not a picture")
}

func TestBadPNG(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, Of([]uint8{1}, 1, 1).WritePNG(&file))
	data := file.Bytes()
	_, err := decodePNG(data[:len(data)-15])
	require.ErrorContains(t, err, "cut short or damaged")
	for side, want := range map[uint32]string{16000: "too short for a picture", 100000: "over the limit"} {
		binary.BigEndian.PutUint32(data[16:], side)
		binary.BigEndian.PutUint32(data[20:], side)
		binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
		_, err = decodePNG(data)
		assert.ErrorContains(t, err, want)
	}
}
