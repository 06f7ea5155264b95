package schedule

import (
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

const (
	// VectorBytes is the size of a wide access, of a texel, and of the padding after each line of a panel.
	VectorBytes = 16
	// VectorWidth is the number of words in that.
	VectorWidth = VectorBytes / 4
)

// Vectorizable reports whether elements of type t are words, which have cheap shuffles.
func Vectorizable(t *ir.Type) bool { return t == ir.F32 || t == ir.I32 }

// LoadWidth returns the most elements of type elem that one load can read.
func LoadWidth(elem *ir.Type) int64 {
	if elem == ir.F32 || elem == ir.I32 || elem == ir.I16 || elem == ir.I8 || elem.IsNarrowFloat() {
		return VectorBytes / int64(elem.Bytes())
	}
	return 1
}

// StoreWidth returns the most elements of type elem that one store can write.
func StoreWidth(elem *ir.Type, t *target.Target) int64 {
	if elem == ir.F32 && t.PackedStores && t.Int64 {
		return 2 * VectorWidth
	}
	return LoadWidth(elem)
}

// LeastStore returns the fewest elements that are worth storing together. Narrow ones are as soon as they fill
// a word, since a part of one may take atomics.
func LeastStore(elem *ir.Type) int64 {
	if width := LoadWidth(elem); width > VectorWidth {
		return width / VectorWidth
	}
	return VectorWidth
}

// FitsTexels reports whether any buffer of the given type can be read through a texel view.
// The views hold f32. A processor copies any bits through them, but a GPU may tidy what looks like a NaN or a denormal.
func FitsTexels(buffer *ir.Type, t *target.Target) bool {
	elem, count := buffer.Elem(), buffer.NumElements()
	if count == ir.Dynamic {
		count = t.MaxBindingBytes / int64(elem.Bytes())
	}
	return (elem == ir.F32 || t.CPU && LoadWidth(elem) > 1) && count <= t.MaxTexelElements*LoadWidth(elem)
}

// RowWidth returns what the length of a row must be a multiple of for its version with wide accesses, or 1 if it needs none.
func RowWidth(elem *ir.Type, t *target.Target) int64 {
	switch {
	case !t.CPU:
		return LoadWidth(elem)
	case elem.Width() == 32 && !t.Abreast:
		return StoreWidth(ir.F32, t)
	}
	return 1
}
