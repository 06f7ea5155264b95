package shader

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/program"
)

// The array for an image has the shape [layers,] [depth,] [height,] width [, channels].

// setFormats gives a format to the slots that a launch names.
func (k *kernel) setFormats(formats map[string]string) error {
	hasTexels := func(r *resource) bool { return r.aliases[0].Image != nil }
	return eachNamed(k, formats, "image or texel buffer", hasTexels, func(r *resource, element int, name string) error {
		image, format := *r.aliases[0].Image, texel.Find(name)
		switch {
		case image.Format != "" && image.Format != name:
			return fmt.Errorf("the shader declares the format %s", image.Format)
		case image.Format == "" && (format == nil || !r.takes(format)):
			var names []string
			for _, f := range texel.Formats {
				if r.takes(f) {
					names = append(names, f.Name)
				}
			}
			return fmt.Errorf("%q is not among the formats that suit it: %s", name, strings.Join(names, ", "))
		}
		image.Format = name
		for _, aliases := range k.slots[r.first+element*r.levels:][:r.levels] {
			aliases[0].Image = &image
		}
		return nil
	})
}

// takes reports whether a resource that declares no format can have this one.
func (r *resource) takes(f *texel.Format) bool {
	image := r.aliases[0].Image
	isSampled := r.kind() == program.SampledImage || r.kind() == program.CombinedImage
	return f.Scalar() == image.scalar() && (f.Depth || !r.compared) && (isSampled && image.Dim != "3d" || !f.Depth) && (isSampled || f.Kind != texel.SRGB)
}

// rank returns that of an image's array, without the channels.
func (m *Image) rank() int { return m.axes() + count(m.Arrayed || m.Dim == "cube") }

func (m *Image) shapeText() string {
	names := []string{"DEPTH", "HEIGHT", "WIDTH"}[3-m.axes():]
	switch {
	case m.Dim == "cube" && !m.Arrayed:
		names = append([]string{"6"}, names...)
	case m.Arrayed:
		names = append([]string{"LAYERS"}, names...)
	}
	return strings.Join(names, "x")
}

// defaultFormat returns that of a slot whose input does not decide.
func (b *Binding) defaultFormat() *texel.Format {
	return cmp.Or(texel.Find(b.Image.Format), texel.First(func(f *texel.Format) bool {
		return b.resource.takes(f) && f.DType == b.Image.scalar() && (f.Channels == 4 || f.Depth)
	}))
}

// texelsOf returns the format of an input, and its shape unless it is a texel buffer.
func (k *kernel) texelsOf(b *Binding, h header) (*texel.Format, *program.Image, error) {
	m, channels := b.Image, 1
	if len(h.shape) == m.rank()+1 {
		channels = h.shape[m.rank()]
	}
	format := cmp.Or(texel.Find(m.Format), texel.First(func(f *texel.Format) bool {
		return b.resource.takes(f) && f.DType == h.dtype && f.Channels == channels
	}))
	if m.Dim == "buffer" {
		if format == nil || len(h.shape) != 2 {
			format = b.defaultFormat()
		}
		if h.bytes == 0 || h.bytes%int64(format.Bytes()) != 0 {
			return nil, nil, fmt.Errorf("its input has %d bytes, and a texel of %s has %d", h.bytes, format.Name, format.Bytes())
		}
		return format, nil, nil
	}
	given := (&array.Array{DType: h.dtype, Shape: h.shape}).Type()
	switch {
	case format == nil || len(h.shape) != m.rank() && len(h.shape) != m.rank()+1:
		format = b.defaultFormat()
		return nil, nil, fmt.Errorf("its input is %s, and a %s image of %s takes an array such as %sx%dx%v",
			given, m.Dim, m.Texel, m.shapeText(), format.Channels, format.DType)
	case channels != format.Channels || h.dtype != format.DType && (h.dtype.IsFloat() || format.DType.IsFloat() || h.dtype.Size() != format.DType.Size()):
		return nil, nil, fmt.Errorf("its input is %s, and a %s image of %s takes %sx%dx%v", given, m.Dim, format.Name, m.shapeText(), format.Channels, format.DType)
	}
	shape := &program.Image{Dim: m.Dim, Arrayed: m.Arrayed, Size: [3]int{1, 1, 1}, Layers: 1}
	for axis := range m.axes() {
		shape.Size[axis] = h.shape[m.rank()-1-axis]
	}
	if m.rank() > m.axes() {
		shape.Layers = h.shape[0]
	}
	if err := shape.Validate(); err != nil {
		return nil, nil, fmt.Errorf("its input is %s, but %w", given, err)
	}
	return format, shape, nil
}

func checkLevel(first *program.Binding, level int, format *texel.Format, shape *program.Image) error {
	switch want := first.Image.AtLevel(level); {
	case level >= first.Image.MaxLevels():
		return fmt.Errorf("an image of the size %v has at most %d levels", first.Image.Size, first.Image.MaxLevels())
	case *shape != want || format.Name != first.Format:
		return fmt.Errorf("after the first level it must have the size %v, %d layers and the format %s", want.Size, want.Layers, first.Format)
	}
	return nil
}

// fromPicture converts an array as a PNG file gives it, or one of floats, if the slot cannot take it as it is.
func (k *kernel) fromPicture(b *Binding, a *array.Array, mayCopy bool) (*array.Array, error) {
	_, _, err := k.texelsOf(b, headerOf(a))
	if err == nil || b.Image.Dim == "buffer" || a.DType != array.U8 && a.DType != array.U16 && !a.DType.IsFloat() {
		return a, nil
	}
	picture := *a
	if len(a.Shape) == b.Image.rank() {
		picture.Shape = append(slices.Clone(a.Shape), 1)
	}
	format := cmp.Or(texel.Find(b.Image.Format), texel.First(func(f *texel.Format) bool {
		if a.DType.IsFloat() && len(picture.Shape) > 0 && picture.Shape[len(picture.Shape)-1] < 3 {
			return b.resource.takes(f) && f.DType == array.F32 && f.Channels == picture.Shape[len(picture.Shape)-1]
		}
		return b.resource.takes(f) && f.DType == a.DType && f.Channels == 4
	}), b.defaultFormat())
	convert := (*texel.Format).From
	if a.DType.IsFloat() {
		convert = fromFloats
	}
	converted, failure := convert(format, &picture)
	switch {
	case failure != nil || len(picture.Shape) != b.Image.rank()+1:
		return a, nil // and texelsOf says what is wrong
	case b.resource.written && !mayCopy:
		return nil, fmt.Errorf("%s: %w", b.label(), errors.Join(err, errors.New("a converted copy would hide what the shader writes")))
	}
	return converted, nil
}

// fromFloats rounds the values that a shader is to read to a format. The last axis has the format's components, or RGB for RGBA.
func fromFloats(f *texel.Format, a *array.Array) (*array.Array, error) {
	last := len(a.Shape) - 1
	if last < 0 || f.Scalar() != array.F32 || f.Kind == texel.SRGB || a.Shape[last] != f.Components() && (a.Shape[last] != 3 || f.Components() != 4) {
		return nil, errors.New("the floats do not suit the format")
	}
	made, err := array.New(f.DType, append(slices.Clone(a.Shape[:last]), f.Channels)...)
	if err != nil {
		return nil, err
	}
	n := a.Shape[last]
	for i := range a.Len() / n {
		for c := range f.Components() {
			value, at := float32(1), i*f.Channels+f.Element(c)
			if c < n {
				value = float32(a.Float(i*n + c))
			}
			if f.Kind != texel.Float && (value > 1 || value < -float32(count(f.Kind == texel.SNorm))) {
				return nil, errors.New("the floats are out of the format's range") // as those from 0 to 255 are
			}
			made.SetBits(at, made.Bits(at)|uint64(f.Encode(c, math.Float32bits(value))))
		}
	}
	return made, nil
}
