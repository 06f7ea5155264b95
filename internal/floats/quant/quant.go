// Package quant describes GGUF's blocks of quantized weights. The reader of such files and the builder of kernels both follow this one table.
package quant

import (
	"encoding/binary"

	"github.com/x448/float16"

	"github.com/spvgen/spvgen/array"
)

// Format is a kind of block. A weight is (its bits - Zero) * the product of the Scales + the product of the Offsets.
type Format struct {
	Bytes int
	// Shape has the block's weights, in row-major order. Along each axis, every field takes equal steps.
	Shape                 []int
	Bits, Scales, Offsets []Field
	Zero                  int
	// Negated is set if the offset is subtracted.
	Negated bool
}

// Field is an array in each block.
type Field struct {
	Name string
	// DType is U8, I8 or F16.
	DType array.DType
	// Start is its first byte. Shape is that of the format, with 1 where the weights share an element, or nil for one element.
	Start int
	Shape []int
	// A weight takes Width bits of its byte, or with 0 all. Each step along an axis moves them by that axis's Shifts. They are worth 1<<Place.
	Width, Place int
	Shifts       []int
	// unpack, if set, gives byte i of a field that is not stored as plain bytes.
	unpack func(stored []byte, i int) byte
}

func half(name string, start int) Field { return Field{Name: name, DType: array.F16, Start: start} }

func nibbles(start int, shape []int, shifts ...int) Field {
	return Field{Name: "low", DType: array.U8, Start: start, Shape: shape, Width: 4, Shifts: shifts}
}

func upper(start, width int, shape []int, shifts ...int) Field {
	return Field{Name: "high", DType: array.U8, Start: start, Shape: shape, Width: width, Place: 4, Shifts: shifts}
}

// sixBits is the scales (0) or the minima (1) of a block of Q4_K or Q5_K. Twelve bytes hold eight of each.
func sixBits(name string, which int) Field {
	return Field{Name: name, DType: array.U8, Start: 4, Shape: []int{4, 2, 1}, unpack: func(stored []byte, i int) byte {
		if i < 4 {
			return stored[4*which+i] & 63
		}
		return stored[4+i]>>(4*which)&15 | stored[4*which+i-4]>>6<<4
	}}
}

var (
	scale  = []Field{half("scale", 0)}
	offset = []Field{half("min", 2)}

	scalesK  = []Field{half("scale", 0), sixBits("scales", 0)}
	offsetsK = []Field{half("min", 2), sixBits("mins", 1)}
)

// Formats has each format by its name in GGUF.
var Formats = map[string]*Format{
	"Q8_0": {Bytes: 34, Shape: []int{32}, Scales: scale, Bits: []Field{{Name: "values", DType: array.I8, Start: 2, Shape: []int{32}}}},
	"Q4_0": {Bytes: 18, Shape: []int{2, 16}, Scales: scale, Zero: 8, Bits: []Field{nibbles(2, []int{1, 16}, 4, 0)}},
	"Q4_1": {Bytes: 20, Shape: []int{2, 16}, Scales: scale, Offsets: offset, Bits: []Field{nibbles(4, []int{1, 16}, 4, 0)}},
	"Q5_0": {Bytes: 22, Shape: []int{2, 2, 8}, Scales: scale, Zero: 16,
		Bits: []Field{nibbles(6, []int{1, 2, 8}, 4, 0, 0), upper(2, 1, []int{2, 2, 1}, 0, 0, 1)}},
	"Q5_1": {Bytes: 24, Shape: []int{2, 2, 8}, Scales: scale, Offsets: offset,
		Bits: []Field{nibbles(8, []int{1, 2, 8}, 4, 0, 0), upper(4, 1, []int{2, 2, 1}, 0, 0, 1)}},
	"Q4_K": {Bytes: 144, Shape: []int{4, 2, 32}, Scales: scalesK, Offsets: offsetsK, Negated: true,
		Bits: []Field{nibbles(16, []int{4, 1, 32}, 0, 4, 0)}},
	"Q5_K": {Bytes: 176, Shape: []int{4, 2, 32}, Scales: scalesK, Offsets: offsetsK, Negated: true,
		Bits: []Field{nibbles(48, []int{4, 1, 32}, 0, 4, 0), upper(16, 1, []int{1, 1, 32}, 2, 1, 0)}},
	"Q6_K": {Bytes: 210, Shape: []int{2, 2, 2, 2, 16}, Zero: 32,
		Scales: []Field{half("scale", 208), {Name: "scales", DType: array.I8, Start: 192, Shape: []int{2, 2, 2, 2, 1}}},
		Bits:   []Field{nibbles(0, []int{2, 1, 2, 2, 16}, 0, 4, 0, 0, 0), upper(128, 2, []int{2, 1, 1, 2, 16}, 0, 4, 2, 0, 0)}},
}

// Separator follows the name of a tensor in those of its fields.
const Separator = "#"

// Parameter returns the name of the parameter that holds the field of every block of a tensor.
// It names the format, since fields of two formats may have one type and different meanings.
func (f *Field) Parameter(tensor, format string) string {
	return tensor + Separator + format + "." + f.Name
}

func product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// Weights returns how many a block holds.
func (f *Format) Weights() int { return product(f.Shape) }

// Bytes returns the size of the field of one block, as plain elements.
func (f *Field) Bytes() int { return f.DType.Size() * product(f.Shape) }

// ShapeIn returns the shape of the field of all the blocks, which have the given shape. It leaves out the shared axes.
func (f *Field) ShapeIn(blocks []int) []int {
	shape := append([]int{}, blocks...)
	for _, size := range f.Shape {
		if size > 1 {
			shape = append(shape, size)
		}
	}
	return shape
}

// Read fills to with the field's bytes in a block, from byte first on.
func (f *Field) Read(to, block []byte, first int) {
	if f.unpack == nil {
		copy(to, block[f.Start+first:])
		return
	}
	for i := range to {
		to[i] = f.unpack(block[f.Start:], first+i)
	}
}

// value returns what the field gives to the weight at an index.
func (f *Field) value(block []byte, index []int) float32 {
	at, shift := 0, 0
	for axis, size := range f.Shape {
		at = at*size + index[axis]%size
	}
	for axis, step := range f.Shifts {
		shift += step * index[axis]
	}
	if f.DType == array.F16 {
		return float16.Frombits(binary.LittleEndian.Uint16(block[f.Start+2*at:])).Float32()
	}
	var b [1]byte
	f.Read(b[:], block, at)
	switch {
	case f.DType == array.I8:
		return float32(int8(b[0]))
	case f.Width > 0:
		return float32(b[0] >> shift & (1<<f.Width - 1) << f.Place)
	}
	return float32(b[0])
}

// Decode fills to with the weights of whole blocks.
func (f *Format) Decode(to []float32, blocks []byte) {
	index, weights := make([]int, len(f.Shape)), f.Weights()
	times := func(fields []Field, block []byte) float32 {
		v := float32(1)
		for i := range fields {
			v *= fields[i].value(block, index)
		}
		return v
	}
	for i := range to {
		block := blocks[i/weights*f.Bytes:]
		for axis, rest := len(index)-1, i; axis >= 0; axis-- {
			index[axis], rest = rest%f.Shape[axis], rest/f.Shape[axis]
		}
		bits := float32(-f.Zero)
		for j := range f.Bits {
			bits += f.Bits[j].value(block, index)
		}
		switch to[i] = bits * times(f.Scales, block); {
		case f.Negated:
			to[i] -= times(f.Offsets, block)
		case f.Offsets != nil:
			to[i] += times(f.Offsets, block)
		}
	}
}
