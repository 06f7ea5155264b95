package shaped

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// The last operand groups of an op that has a slice, and their syntax.
const (
	SliceOperands = " offsets:index... sizes:index... strides:index..."
	SliceSyntax   = "{mixed offsets static_offsets} {mixed sizes static_sizes} {mixed strides static_strides}"
)

// Slice is a strided box in a tensor or memref, with one entry for each of its dimensions.
type Slice struct{ Offsets, Sizes, Strides []Mixed }

// Box returns the slice with strides of 1. Nil offsets stand for zeros.
func Box(offsets, sizes []Mixed) Slice {
	if offsets == nil {
		offsets = make([]Mixed, len(sizes))
	}
	return Slice{offsets, sizes, slices.Repeat(Statics(1), len(sizes))}
}

// SliceOf returns the slice of an extract_slice, insert_slice, parallel_insert_slice, subview or reinterpret_cast.
func SliceOf(op *ir.Op) Slice {
	return Slice{List(op, "offsets", "static_offsets"), List(op, "sizes", "static_sizes"), List(op, "strides", "static_strides")}
}

// New creates an op of def whose operands are first, and then those of s.
func (s Slice) New(b *ir.Builder, def *ir.OpDef, results []*ir.Type, first ...*ir.Value) *ir.Op {
	op := b.New(def, results)
	groups := slices.Collect(slices.Chunk(first, 1))
	for i, list := range [][]Mixed{s.Offsets, s.Sizes, s.Strides} {
		static, values := Split(list)
		op.SetAttr([...]string{"static_offsets", "static_sizes", "static_strides"}[i], ir.Array(ir.I64, static...))
		groups = append(groups, values)
	}
	op.SetGroups(groups...)
	return op
}

// Shape returns the static sizes.
func (s Slice) Shape() []int64 {
	shape, _ := Split(s.Sizes)
	return shape
}

// Equal reports whether two slices have the same entries.
func (s Slice) Equal(other Slice) bool {
	return slices.Equal(s.Offsets, other.Offsets) && slices.Equal(s.Sizes, other.Sizes) && slices.Equal(s.Strides, other.Strides)
}

// Covers reports whether s is known to be the whole of a value of type t.
func (s Slice) Covers(t *ir.Type) bool {
	return t.IsStatic() && s.Equal(Box(nil, Statics(t.Shape()...)))
}

// Kept returns the dimensions of s that a value of the given shape has. The others have size 1 and are dropped.
// It returns nil if the shape is not that of s less such dimensions.
func (s Slice) Kept(shape []int64) []int {
	kept := []int{}
	for dim, size := range s.Sizes {
		if len(kept) < len(shape) && shape[len(kept)] == size.Static {
			kept = append(kept, dim)
		} else if size.Static != 1 {
			return nil
		}
	}
	if len(kept) < len(shape) {
		return nil
	}
	return kept
}

// Check verifies that s lies in a value of type whole, as far as that is known, and has the type part.
func (s Slice) Check(whole, part *ir.Type) error {
	if rank := whole.Rank(); whole.IsUnranked() || len(s.Offsets) != rank || len(s.Sizes) != rank || len(s.Strides) != rank {
		return fmt.Errorf("needs an offset, a size and a stride for each dimension of %v", whole)
	}
	for dim, limit := range whole.Shape() {
		if err := checkExtent(s.Offsets[dim].Static, s.Sizes[dim].Static, s.Strides[dim].Static, limit); err != nil {
			return fmt.Errorf("is out of bounds in dimension %d of %v: %w", dim, whole, err)
		}
	}
	if part.IsUnranked() || part.Elem() != whole.Elem() || s.Kept(part.Shape()) == nil {
		return fmt.Errorf("has a slice of type %v, not %v", whole.WithShape(s.Shape()...), part)
	}
	return nil
}

func checkExtent(offset, size, stride, limit int64) error {
	switch {
	case offset < 0 && offset != ir.Dynamic || size < 0 && size != ir.Dynamic:
		return fmt.Errorf("its offset or size is negative")
	case offset == ir.Dynamic || limit == ir.Dynamic || size == 0:
		return nil
	case size == ir.Dynamic && offset <= limit:
		return nil
	case offset >= limit:
		return fmt.Errorf("it starts at %d", offset)
	// Dividing, rather than multiplying, cannot overflow.
	case stride > 0 && size-1 > (limit-1-offset)/stride, stride < 0 && stride != ir.Dynamic && size-1 > offset/-stride:
		return fmt.Errorf("it takes %d elements from %d, in steps of %d", size, offset, stride)
	}
	return nil
}
