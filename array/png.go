package array

import (
	"bufio"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
)

const (
	pngMagic = "\x89PNG"
	// maxPixels is a picture of 16,384 by 16,384, which is as large as Vulkan devices take.
	maxPixels = 1 << 28
)

// readPNG returns the rows of a picture as RGBA, with alpha apart from the colour: ui8, or ui16 if the file has 16 bits.
func readPNG(file *io.SectionReader) (*Array, error) {
	config, err := png.DecodeConfig(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nil, fmt.Errorf("the .png file is cut short or damaged: %w", err)
	}
	switch pixels := int64(config.Width) * int64(config.Height); {
	case pixels > maxPixels:
		return nil, fmt.Errorf("a picture of %d by %d is over the limit of %d pixels", config.Width, config.Height, maxPixels)
	case pixels/8 > maxDeflation*file.Size():
		return nil, fmt.Errorf("the .png file is too short for a picture of %d by %d", config.Width, config.Height)
	}
	picture, err := png.Decode(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("the .png file is cut short or damaged: %w", err)
	}
	return FromImage(picture), nil
}

// FromImage returns a copy of a picture, of shape height, width and 4: RGBA, with alpha apart from the colour.
// Its elements are ui8, or ui16 if the picture has 16 bits.
func FromImage(picture image.Image) *Array {
	bounds, dtype := picture.Bounds(), U8
	switch picture.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64, *image.Alpha16:
		dtype = U16
	}
	a := &Array{DType: dtype, Shape: []int{bounds.Dy(), bounds.Dx(), 4}, Data: make([]byte, bounds.Dy()*bounds.Dx()*4*dtype.Size())}
	i, shift := 0, 16-8*dtype.Size()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := straight(picture.At(x, y))
			for _, v := range [...]uint16{c.R, c.G, c.B, c.A} {
				a.SetBits(i, uint64(v>>shift))
				i++
			}
		}
	}
	return a
}

// straight does not go through a premultiplied colour, which would lose that of a transparent pixel.
func straight(c color.Color) color.NRGBA64 {
	if n, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: uint16(n.R) * 0x101, G: uint16(n.G) * 0x101, B: uint16(n.B) * 0x101, A: uint16(n.A) * 0x101}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// Picture returns an array as the RGBA picture that shows it, whose dtype is U8 or U16. The shape must be height and width,
// and then optionally 1 (grey), 2 (red and green), 3 or 4 channels. Further axes in front are stacked from top to bottom.
// Floats from 0 to 1 are black to white, and the others are clamped.
func (a *Array) Picture(dtype DType) (*Array, error) {
	if err := a.Check(); err != nil {
		return nil, err
	}
	shape := a.Shape
	if len(shape) == 2 || len(shape) > 2 && shape[len(shape)-1] > 4 {
		shape = append(slices.Clone(shape), 1)
	}
	if len(shape) < 3 || a.Len() == 0 {
		return nil, fmt.Errorf("%s is not a picture, which has a height and a width, and then up to 4 channels", a.Type())
	}
	white := map[DType]float64{Bool: 1, U8: math.MaxUint8, I8: math.MaxUint8, U16: math.MaxUint16, I16: math.MaxUint16}[a.DType]
	if white == 0 && !a.DType.IsFloat() {
		return nil, fmt.Errorf("%s is not a picture, which has floats or integers of 8 or 16 bits", a.Type())
	}
	width, channels := shape[len(shape)-2], shape[len(shape)-1]
	picture, err := New(dtype, a.Len()/channels/width, width, 4)
	if err != nil {
		return nil, err
	}
	full := float64(uint64(1)<<(8*dtype.Size()) - 1)
	for i := range picture.Len() {
		pixel, c, v := i/4, i%4, 0.0
		if channels == 1 && c < 3 {
			c = 0
		}
		switch {
		case c < channels && white != 0:
			v = float64(a.Bits(pixel*channels+c)) / white
		case c < channels:
			v = a.Float(pixel*channels + c)
		case c == 3:
			v = 1
		}
		if v > 0 { // and so not NaN
			picture.SetBits(i, uint64(math.Round(min(v, 1)*full)))
		}
	}
	return picture, nil
}

// WritePNG writes an array of shape height and width, and then optionally 1 to 4 channels, as a .png file.
// Integers of 16 bits keep them. Floats from 0 to 1 are black to white in 8 bits.
func (a *Array) WritePNG(w io.Writer) error {
	dtype := U8
	if a.DType == U16 || a.DType == I16 {
		dtype = U16
	}
	picture, err := a.Picture(dtype)
	if err != nil {
		return err
	}
	bounds := image.Rect(0, 0, picture.Shape[1], picture.Shape[0])
	if dtype == U8 {
		return png.Encode(w, &image.NRGBA{Pix: picture.Data, Stride: 4 * bounds.Dx(), Rect: bounds})
	}
	for element := range slices.Chunk(picture.Data, 2) {
		slices.Reverse(element)
	}
	return png.Encode(w, &image.NRGBA64{Pix: picture.Data, Stride: 8 * bounds.Dx(), Rect: bounds})
}
