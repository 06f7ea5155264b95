// Package build makes the elementwise linalg ops that several passes need.
package build

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Elementwise creates a linalg.generic that overwrites each element of out with what
// body computes from the same element of each of ins. All are tensors, or all memrefs.
func Elementwise(b *ir.Builder, ins []*ir.Value, out *ir.Value, body func(b *ir.Builder, elems []*ir.Value) *ir.Value) *ir.Op {
	rank := out.Type().Rank()
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(rank)}, len(ins)+1)
	iterators := slices.Repeat([]linalg.Iterator{linalg.Parallel}, rank)
	return linalg.NewGeneric(b, ins, []*ir.Value{out}, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{body(b, args[:len(ins)])}
	})
}

// Copy creates a linalg.generic that copies from into to.
func Copy(b *ir.Builder, from, to *ir.Value) *ir.Op {
	return Elementwise(b, []*ir.Value{from}, to, func(_ *ir.Builder, elems []*ir.Value) *ir.Value { return elems[0] })
}

// Indices returns the position of the current element, in the body of a linalg op with rank loops.
func Indices(b *ir.Builder, rank int) []*ir.Value {
	at := make([]*ir.Value, rank)
	for i := range at {
		at[i] = linalg.NewIndex(b, i)
	}
	return at
}

// DynamicSizes returns size(dim) for each dynamic dimension of t: the operands of an allocation.
func DynamicSizes(t *ir.Type, size func(dim int) *ir.Value) []*ir.Value {
	var sizes []*ir.Value
	for dim, n := range t.Shape() {
		if n == ir.Dynamic {
			sizes = append(sizes, size(dim))
		}
	}
	return sizes
}
