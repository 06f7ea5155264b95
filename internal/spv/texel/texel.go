// Package texel describes the formats of images and texel buffers, and converts their components.
package texel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/x448/float16"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Kind says what the bits of a component stand for.
type Kind uint8

// The kinds. A shader sees all but the last two as floats.
const (
	Float Kind = iota
	UNorm
	SNorm
	SRGB
	UInt
	SInt
)

// Format is a layout of texels. In an array, a texel is Channels elements of DType.
type Format struct {
	// Name is the layout qualifier of GLSL, where there is one.
	Name     string
	Vulkan   uint32 // the VkFormat
	Kind     Kind
	DType    array.DType
	Channels int
	// Fields are the widths of the components, the lowest first, if they are packed in one element.
	Fields []int
	Depth  bool
}

// Formats lists them all. Of those that suit an array, the first is the default.
var Formats = func() (list []*Format) {
	for _, family := range []struct {
		suffix string
		kind   Kind
		dtype  array.DType
		vulkan [3]uint32
	}{
		{"8", UNorm, array.U8, [3]uint32{9, 16, 37}},
		{"8_snorm", SNorm, array.I8, [3]uint32{10, 17, 38}},
		{"8ui", UInt, array.U8, [3]uint32{13, 20, 41}},
		{"8i", SInt, array.I8, [3]uint32{14, 21, 42}},
		{"16", UNorm, array.U16, [3]uint32{70, 77, 91}},
		{"16_snorm", SNorm, array.I16, [3]uint32{71, 78, 92}},
		{"16ui", UInt, array.U16, [3]uint32{74, 81, 95}},
		{"16i", SInt, array.I16, [3]uint32{75, 82, 96}},
		{"16f", Float, array.F16, [3]uint32{76, 83, 97}},
		{"32ui", UInt, array.U32, [3]uint32{98, 101, 107}},
		{"32i", SInt, array.I32, [3]uint32{99, 102, 108}},
		{"32f", Float, array.F32, [3]uint32{100, 103, 109}},
	} {
		for i, channels := range []string{"r", "rg", "rgba"} {
			list = append(list, &Format{
				Name: channels + family.suffix, Vulkan: family.vulkan[i], Kind: family.kind, DType: family.dtype, Channels: len(channels),
			})
		}
	}
	return append(list,
		&Format{Name: "rgba8_srgb", Vulkan: 43, Kind: SRGB, DType: array.U8, Channels: 4},
		&Format{Name: "rgb10_a2ui", Vulkan: 68, Kind: UInt, DType: array.U32, Channels: 1, Fields: []int{10, 10, 10, 2}},
		&Format{Name: "rgb10_a2", Vulkan: 64, Kind: UNorm, DType: array.U32, Channels: 1, Fields: []int{10, 10, 10, 2}},
		&Format{Name: "r11f_g11f_b10f", Vulkan: 122, Kind: Float, DType: array.U32, Channels: 1, Fields: []int{11, 11, 10}},
		&Format{Name: "d16", Vulkan: 124, Kind: UNorm, DType: array.U16, Channels: 1, Depth: true},
		&Format{Name: "d32f", Vulkan: 126, Kind: Float, DType: array.F32, Channels: 1, Depth: true},
	)
}()

// First returns the first format that passes a test, or nil.
func First(test func(*Format) bool) *Format {
	if i := slices.IndexFunc(Formats, test); i >= 0 {
		return Formats[i]
	}
	return nil
}

// Find returns the format with a name, or nil.
func Find(name string) *Format { return First(func(f *Format) bool { return f.Name == name }) }

// Of returns the format that an image type declares, or nil.
func Of(declared spec.ImageFormat) *Format {
	name := declared.String()
	return First(func(f *Format) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, "_", ""), name) })
}

// Declared returns the format as an image type has it, or Unknown if none can.
func (f *Format) Declared() spec.ImageFormat {
	for declared := spec.ImageFormatRgba32f; declared <= spec.ImageFormatR8ui; declared++ {
		if Of(declared) == f {
			return declared
		}
	}
	return spec.ImageFormatUnknown
}

// Bytes returns the size of a texel.
func (f *Format) Bytes() int { return f.Channels * f.DType.Size() }

// Components returns how many of red, green, blue and alpha a texel has.
func (f *Format) Components() int { return max(f.Channels, len(f.Fields)) }

// Scalar returns the type of the components in a shader: F32, I32 or U32.
func (f *Format) Scalar() array.DType {
	switch f.Kind {
	case UInt:
		return array.U32
	case SInt:
		return array.I32
	}
	return array.F32
}

// Element returns the position among a texel's elements of the one that holds a component.
func (f *Format) Element(component int) int { return min(component, f.Channels-1) }

func (f *Format) field(component int) (shift, width int) {
	if f.Fields == nil {
		return 0, 8 * f.DType.Size()
	}
	for _, before := range f.Fields[:component] {
		shift += before
	}
	return shift, f.Fields[component]
}

// Decode returns the 32 bits that a shader reads for a component, given the element that holds it.
func (f *Format) Decode(component int, element uint32) uint32 {
	shift, width := f.field(component)
	mask := uint32(uint64(1)<<width - 1)
	bits := element >> shift & mask
	signed := int32(bits<<(32-width)) >> (32 - width)
	switch {
	case f.Kind == UInt, f.Kind == Float && width == 32:
		return bits
	case f.Kind == SInt:
		return uint32(signed)
	case f.Kind == Float: // the narrower ones are halves without a sign, and with fewer digits
		return math.Float32bits(float16.Frombits(uint16(bits << max(15-width, 0))).Float32())
	case f.Kind == SNorm:
		return math.Float32bits(max(float32(signed)/float32(mask>>1), -1))
	}
	x := float64(bits) / float64(mask)
	switch {
	case f.Kind != SRGB || component == 3:
	case x <= 0.04045:
		x /= 12.92
	default:
		x = math.Pow((x+0.055)/1.055, 2.4)
	}
	return math.Float32bits(float32(x))
}

// Encode returns the bits that a component's value sets in its element. SRGB formats cannot be written.
func (f *Format) Encode(component int, value uint32) uint32 {
	shift, width := f.field(component)
	mask := uint32(uint64(1)<<width - 1)
	x, bits := math.Float32frombits(value), value
	switch {
	case f.Kind >= UInt || width == 32:
	case f.Kind == Float && width == 16:
		bits = uint32(float16.Fromfloat32(x).Bits())
	case f.Kind == Float && !math.IsInf(float64(x), 1):
		const largestHalf = 65504
		bits = uint32(float16.Fromfloat32(min(max(x, 0), largestHalf)).Bits()&0x7fff) >> (15 - width)
	case f.Kind == Float:
		bits = 0x7c00 >> (15 - width)
	case math.IsNaN(float64(x)):
		bits = 0
	case f.Kind == SNorm:
		bits = uint32(int32(math.RoundToEven(float64(min(max(x, -1), 1) * float32(mask>>1)))))
	default:
		bits = uint32(math.RoundToEven(float64(min(max(x, 0), 1) * float32(mask))))
	}
	return bits & mask << shift
}

// From converts a picture, an array of ui8 or ui16 whose last axis has grey, grey and alpha, RGB or RGBA.
// Integer formats get its numbers, and the others its fractions of full brightness.
func (f *Format) From(picture *array.Array) (*array.Array, error) {
	last := len(picture.Shape) - 1
	if picture.DType != array.U8 && picture.DType != array.U16 || last < 0 || picture.Shape[last] < 1 || picture.Shape[last] > 4 {
		return nil, fmt.Errorf("%s is not a picture", picture.Type())
	}
	made, err := array.New(f.DType, append(slices.Clone(picture.Shape[:last]), f.Channels)...)
	if err != nil {
		return nil, err
	}
	n, full := picture.Shape[last], uint64(1)<<(8*picture.DType.Size())-1
	sources := [][4]int{{0, 0, 0, -1}, {0, 0, 0, 1}, {0, 1, 2, -1}, {0, 1, 2, 3}}[n-1]
	for i := range picture.Len() / n {
		for c, source := range sources[:f.Components()] {
			number := full
			if source >= 0 {
				number = picture.Bits(i*n + source)
			}
			value := uint32(number)
			if f.Scalar() == array.F32 {
				value = math.Float32bits(float32(number) / float32(full))
			}
			at := i*f.Channels + f.Element(c)
			made.SetBits(at, made.Bits(at)|uint64(f.Encode(c, value)))
		}
	}
	return made, nil
}
