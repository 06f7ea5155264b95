package randprog

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// box is a slice, as text and as far as types know it.
type box struct {
	text  string
	slice shaped.Slice
	sizes []size // less those that are dropped
}

// newBox makes a box from the text of its offsets, and what types know of them.
func (g *generator) newBox(offsets []string, known []int64, sizes []size, strides []int64) box {
	static := func(n int64) shaped.Mixed { return shaped.Mixed{Static: n} }
	return box{
		text:  fmt.Sprintf("[%s] [%s] [%s]", commas(offsets), commas(mapped(sizes, g.mixed)), commas(strides)),
		slice: shaped.Slice{Offsets: mapped(known, static), Sizes: mapped(mapped(sizes, size.static), static), Strides: mapped(strides, static)},
		sizes: sizes,
	}
}

func (g *generator) randomBox(x *value) box {
	var offsets, sizes []size
	var strides []int64
	for _, s := range x.sizes {
		offset, stride := size{}, int64(1)
		if s.n > 0 && g.chance(0.6) {
			offset, stride = g.sized(g.Int64N((s.n+1)/2)), oneOf[int64](g, 1, 1, 1, 2, 3)
			most := (s.n-1-offset.n)/stride + 1
			s = g.sized(oneOf(g, most, most, 1+g.Int64N(most), 1))
			if g.degenerate && g.chance(0.1) {
				s = size{0, true}
			}
		}
		offsets, sizes, strides = append(offsets, offset), append(sizes, s), append(strides, stride)
	}
	b := g.newBox(mapped(offsets, g.mixed), mapped(offsets, size.static), sizes, strides)
	if g.chance(0.5) {
		b.sizes = slices.DeleteFunc(sizes, func(s size) bool { return s == size{n: 1} })
	}
	return b
}

// derived names a value with the elements of x, which for a memref is a view of it.
func (g *generator) derived(x *value, sizes []size) *value {
	v := g.newValue(x.elem(), sizes, x.bound)
	if g.memrefs {
		v.root = x.root
	}
	return v
}

func (g *generator) take(x *value, b box) *value {
	v := g.derived(x, b.sizes)
	if g.memrefs {
		v.t = memref.SubViewType(x.t, b.slice, v.t.Shape())
	}
	g.line("%v = %s %v%s : %v to %v", v, either(g.memrefs, "memref.subview", "tensor.extract_slice"), x, b.text, x.t, v.t)
	return v
}

// put returns x with part in box b. For memrefs, part is the view of that box.
func (g *generator) put(part, x *value, b box) *value {
	if g.memrefs {
		return x
	}
	v := g.newValue(x.elem(), x.sizes, x.bound)
	g.line("%v = tensor.insert_slice %v into %v%s : %v into %v", v, part, x, b.text, part.t, x.t)
	return v
}

func (g *generator) slice(x *value) *value {
	if x.rank() == 0 {
		return nil
	}
	return g.take(x, g.randomBox(x))
}

// overwrite computes new elements for x from its own, in place if it is a memref. They keep within its bound.
func (g *generator) overwrite(x *value, more ...access) *value {
	ins := append(more, whole(g.operand(g.elem(), x.sizes, anything, x)))
	return g.generic(x.rank(), ins, []access{whole(x)}, func(args []scalar) []scalar {
		leaves := args[:len(args)-oneOf(g, 0, 0, 1)]
		return []scalar{g.tame(g.blend(x.elem(), g.withIndex(leaves, x.sizes)), x.bound)}
	})[0]
}

// update changes all of x, or a part. A tensor may get another part of itself, which overlaps.
func (g *generator) update(x *value) *value {
	if x.rank() == 0 || g.chance(0.3) {
		return g.overwrite(x, g.sides(x.sizes, x)...)
	}
	b := g.randomBox(x)
	if g.memrefs || g.chance(0.5) {
		return g.put(g.overwrite(g.take(x, b)), x, b)
	}
	if len(b.sizes) < x.rank() {
		return g.put(g.operand(x.elem(), b.sizes, x.bound, nil), x, b)
	}
	return g.put(g.take(x, g.corner(b)), x, b)
}

func (g *generator) pad(x *value) *value {
	if g.memrefs || x.rank() == 0 || count(x.sizes) > g.maxElements/2 {
		return nil
	}
	var low, high, sizes []size
	for dim, s := range x.sizes {
		before, after := size{}, size{}
		if dim == x.rank()-1 || g.chance(0.5) {
			before, after = g.sized(g.Int64N(3)), size{n: g.Int64N(4)}
		}
		low, high = append(low, before), append(high, after)
		sizes = append(sizes, size{before.n + s.n + after.n, before.dynamic || s.dynamic})
	}
	v, filler := g.derived(x, sizes), g.constant(x.elem(), oneOf(g, 0.0, 0, 1))
	g.line("%v = tensor.pad %v low[%s] high[%s] {", v, x, commas(mapped(low, g.mixed)), commas(mapped(high, g.mixed)))
	g.indexBlock(sizes)
	g.nested(fmt.Sprintf("} : %v to %v", x.t, v.t), func() { g.line("tensor.yield %v : %v", filler, filler.t) })
	return v
}

func (g *generator) counters(sizes []size) []scalar {
	return mapped(sizes, func(s size) scalar { return scalar{g.name(), ir.Index, float64(s.n)} })
}

// indexBlock writes the label of a block that takes an index for each of sizes.
func (g *generator) indexBlock(sizes []size) []scalar {
	at := g.counters(sizes)
	g.line("^bb0(%s):", commas(mapped(at, func(s scalar) string { return s.name + ": index" })))
	return at
}

func (g *generator) concat(x *value) *value {
	if g.memrefs || x.rank() == 0 || count(x.sizes) > g.maxElements/2 {
		return nil
	}
	dim, sizes := g.IntN(x.rank()), slices.Clone(x.sizes)
	sizes[dim] = oneOf(g, sizes[dim], g.anySize(sizes[dim].n))
	parts := pickAll([]*value{x, g.operand(x.elem(), sizes, x.bound, nil)}, g.Perm(2))
	sizes[dim] = size{sizes[dim].n + x.sizes[dim].n, sizes[dim].dynamic || x.sizes[dim].dynamic}
	v := g.derived(x, sizes)
	g.line("%v = tensor.concat dim(%d) %s : (%s) -> %v", v, dim, commas(parts), types(parts), v.t)
	return v
}

// pairAt returns the reassociation in which only dimension dim, of rank, is made of two.
func pairAt(rank, dim int) ir.Attr {
	groups := slices.Collect(slices.Chunk(upTo(rank+1), 1))
	return shaped.GroupsAttr(slices.Replace(groups, dim, dim+2, []int{dim, dim + 1}))
}

func (g *generator) collapse(x *value) *value {
	if x.rank() < 2 {
		return nil
	}
	x = g.plain(x)
	dim := g.IntN(x.rank() - 1)
	a, b := x.sizes[dim], x.sizes[dim+1]
	v := g.derived(x, slices.Replace(slices.Clone(x.sizes), dim, dim+2, size{a.n * b.n, a.dynamic || b.dynamic}))
	g.line("%v = %s.collapse_shape %v %v : %v into %v", v, g.dialect(), x, pairAt(v.rank(), dim), x.t, v.t)
	return v
}

func (g *generator) expand(x *value) *value {
	if x.rank() == 0 || x.rank() > 3 {
		return nil
	}
	x = g.plain(x)
	dim := g.IntN(x.rank())
	s, factor := x.sizes[dim], 1+g.Int64N(16)
	for s.n%factor != 0 {
		factor--
	}
	pair := pickAll([]size{{s.n / factor, s.dynamic}, {n: factor}}, g.Perm(2))
	v := g.derived(x, slices.Replace(slices.Clone(x.sizes), dim, dim+1, pair...))
	sizes := commas(mapped(v.sizes, g.mixed))
	g.line("%v = %s.expand_shape %v %v output_shape [%s] : %v into %v", v, g.dialect(), x, pairAt(x.rank(), dim), sizes, x.t, v.t)
	return v
}

// cast hides or reveals some sizes.
func (g *generator) cast(x *value) *value {
	if x.rank() == 0 || g.dynamicOdds == 0 {
		return nil
	}
	x = g.plain(x)
	v := g.derived(x, mapped(x.sizes, func(s size) size { return size{s.n, s.n == 0 || g.chance(0.5)} }))
	g.line("%v = %s.cast %v : %v to %v", v, g.dialect(), x, x.t, v.t)
	return v
}
