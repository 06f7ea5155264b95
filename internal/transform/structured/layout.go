package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// layout says how a tensor is packed. The packed one has first the dimensions outer, counted in tiles, and then a tile of each of inner.
type layout struct {
	outer, inner []int
	tiles        []shaped.Mixed
}

func layoutOf(op *ir.Op) layout {
	dims, n := linalg.PackedDims(op), len(ir.Ints(op.Attr("inner_dims_pos")))
	l := layout{make([]int, len(dims)), make([]int, n), make([]shaped.Mixed, n)}
	for dim, d := range dims {
		if l.outer[d.Outer] = dim; d.Inner >= 0 {
			l.inner[d.Inner-len(dims)], l.tiles[d.Inner-len(dims)] = dim, d.Tile
		}
	}
	return l
}

// reordered returns the layout whose dimension i is dimension order[i] of l, if that keeps the inner ones last.
func (l layout) reordered(order []int) (layout, bool) {
	rank := len(l.outer)
	inner := slices.Clone(order[rank:])
	for i := range inner {
		if inner[i] -= rank; inner[i] < 0 {
			return l, false
		}
	}
	return layout{perm.Pick(l.outer, order[:rank]), perm.Pick(l.inner, inner), perm.Pick(l.tiles, inner)}, true
}

// stripMined returns the order of the packed dimensions in which each tile follows its count, and the groups that make the plain ones of those.
func (l layout) stripMined() (order []int, groups [][]int) {
	lengths := make([]int, len(l.outer))
	for dim, at := range perm.Inverse(l.outer) {
		order, lengths[dim] = append(order, at), 1
		if i := slices.Index(l.inner, dim); i >= 0 {
			order, lengths[dim] = append(order, len(l.outer)+i), 2
		}
	}
	return order, consecutive(lengths...)
}

func (l layout) set(op *ir.Op, groups ...[]*ir.Value) *ir.Op {
	static, dynamic := shaped.Split(l.tiles)
	op.SetGroups(append(groups, dynamic)...)
	if !slices.IsSorted(l.outer) {
		op.SetAttr("outer_dims_perm", ir.Array(ir.I64, perm.Int64s(l.outer)...))
	}
	return op.SetAttr("inner_dims_pos", ir.Array(ir.I64, perm.Int64s(l.inner)...)).SetAttr("static_inner_tiles", ir.Array(ir.I64, static...))
}

// pack packs v into dest, or into a new tensor if that is nil. padding has one value or none.
func (l layout) pack(b *ir.Builder, v, dest *ir.Value, padding []*ir.Value) *ir.Op {
	if dest == nil {
		sizes := linalg.Sizes(b, v)
		for i, dim := range l.inner {
			sizes[dim] = linalg.CeilDiv(b, sizes[dim], l.tiles[i])
		}
		dest = tensor.EmptyOf(b, v.Type().Elem(), append(perm.Pick(sizes, l.outer), l.tiles...))
	}
	return l.set(b.New(linalg.Pack, []*ir.Type{dest.Type()}), []*ir.Value{v}, []*ir.Value{dest}, padding)
}

func (l layout) unpack(b *ir.Builder, v, dest *ir.Value) *ir.Op {
	return l.set(b.New(linalg.Unpack, []*ir.Type{dest.Type()}), []*ir.Value{v}, []*ir.Value{dest})
}

// paddingOf returns the padding value of a pack, or zero if it needs none.
func paddingOf(b *ir.Builder, pack *ir.Op) *ir.Value {
	if padding := pack.Group("padding_value"); len(padding) > 0 {
		return padding[0]
	}
	return arith.Zero(b, pack.Arg(0).Type().Elem())
}

// oneTile reports whether packed is known to be one tile that has all dimensions in their order, so that packing only pads.
func (l layout) oneTile(packed *ir.Type) bool {
	rank := len(l.outer)
	return packed.IsStatic() && slices.Equal(l.inner, perm.UpTo(rank)) && !slices.ContainsFunc(packed.Shape()[:rank], func(n int64) bool { return n != 1 })
}
