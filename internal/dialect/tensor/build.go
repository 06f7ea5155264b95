package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// NewEmpty returns a tensor of type t whose elements are not defined.
func NewEmpty(b *ir.Builder, t *ir.Type, dynamic ...*ir.Value) *ir.Value {
	return b.Value(Empty, t, dynamic...)
}

// EmptyOf is [NewEmpty] for the given sizes.
func EmptyOf(b *ir.Builder, elem *ir.Type, sizes []shaped.Mixed) *ir.Value {
	shape, dynamic := shaped.Split(sizes)
	return NewEmpty(b, ir.TensorType(elem, shape...), dynamic...)
}

// NewInsert returns t with one element replaced.
func NewInsert(b *ir.Builder, element, t *ir.Value, at ...*ir.Value) *ir.Value {
	return b.Value(Insert, t.Type(), append([]*ir.Value{element, t}, at...)...)
}

// InsertAll returns what a [FromElements] of type t does, by one insertion after another.
func InsertAll(b *ir.Builder, t *ir.Type, elements []*ir.Value) *ir.Value {
	result := NewEmpty(b, t)
	for i, v := range elements {
		at, rest := make([]*ir.Value, t.Rank()), int64(i)
		for dim, n := range slices.Backward(t.Shape()) {
			at[dim], rest = arith.Idx(b, rest%n), rest/n
		}
		result = NewInsert(b, v, result, at...)
	}
	return result
}

// NewExtract reads an element of t.
func NewExtract(b *ir.Builder, t *ir.Value, at ...*ir.Value) *ir.Value {
	return b.Value(Extract, t.Type().Elem(), append([]*ir.Value{t}, at...)...)
}

// Size returns a size of t, which is a constant if it is static.
func Size(b *ir.Builder, t *ir.Value, dim int) *ir.Value { return shaped.Size(b, Dim, t, dim) }

// Sizes returns all sizes of t.
func Sizes(b *ir.Builder, t *ir.Value) []shaped.Mixed { return shaped.Sizes(b, Dim, t) }

// NewInsertSlice returns whole with part in its slice s.
func NewInsertSlice(b *ir.Builder, part, whole *ir.Value, s shaped.Slice) *ir.Value {
	return s.New(b, InsertSlice, []*ir.Type{whole.Type()}, part, whole).Result(0)
}

// NewPad creates a tensor.pad. Its type has the sizes of shape, and those that its operands tell.
func NewPad(b *ir.Builder, source *ir.Value, low, high []shaped.Mixed, shape []int64, body func(b *ir.Builder, at []*ir.Value) *ir.Value) *ir.Op {
	known := make([]int64, len(shape))
	for dim, n := range source.Type().Shape() {
		known[dim] = max(shape[dim], shaped.Add(n, shaped.Add(low[dim].Static, high[dim].Static)))
	}
	staticLow, lows := shaped.Split(low)
	staticHigh, highs := shaped.Split(high)
	op := b.NewGrouped(Pad, []*ir.Type{source.Type().WithShape(known...)}, []*ir.Value{source}, lows, highs)
	op.SetAttr("static_low", ir.Array(ir.I64, staticLow...)).SetAttr("static_high", ir.Array(ir.I64, staticHigh...))
	block := op.AddRegion().AddBlock(shaped.IndexTypes(len(shape))...)
	inner := ir.AtEnd(block, op.Loc)
	inner.New(Yield, nil, body(inner, block.Args()))
	return op
}
