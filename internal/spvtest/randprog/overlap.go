package randprog

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// maxSerial bounds the elements of an op that has to run in order.
const maxSerial = 2000

// overlapping uses x through a view of rank 2 whose strides are equal, zero, or too short for its rows.
func (g *generator) overlapping(x *value) *value {
	if !g.memrefs || x.isEmpty() {
		return nil
	}
	x = g.plain(x)
	room := count(x.sizes) - 1
	offset := g.Int64N(room/4 + 1)
	room -= offset
	var sizes, strides []size
	for _, stride := range oneOf(g, []int64{1, 1}, []int64{1, 1}, []int64{2, 2}, []int64{2, 1}, []int64{1, 3}, []int64{0, 1}, []int64{4, 0}) {
		s := g.size(min(room/max(stride, 1)+1, 40))
		sizes, strides, room = append(sizes, s), append(strides, g.sized(stride)), room-(s.n-1)*stride
	}
	v := g.derived(x, sizes)
	v.t = v.t.WithLayout(ir.Strided(mapped(strides, size.static), offset))
	number := func(s size) string { return either(s.dynamic, g.index(s.n, s.dynamic), commas([]int64{s.n})) }
	g.line("%v = memref.reinterpret_cast %v to offset: [%d], sizes: [%s], strides: [%s] : %v to %v",
		v, x, offset, commas(mapped(sizes, g.mixed)), commas(mapped(strides, number)), x.t, v.t)
	// Points that write one element run in order, but only if the types show it.
	if v.t.IsStatic() && !strides[0].dynamic && !strides[1].dynamic && g.chance(0.3) {
		g.overwrite(v)
		return x
	}
	return oneOf(g, g.elementwise, g.contract, g.normalize, g.argMax)(v)
}

// twin returns another memref with the type and the bound of x, which has no layout. The two count as one root.
func (g *generator) twin(x *value) *value {
	y := g.copyOf(g.operand(x.elem(), x.sizes, x.bound, nil))
	y.root, y.bound = x.root, x.bound
	return y
}

// choose returns x or another memref, as a select, a branch or a loop decides. It may then update one through the other.
func (g *generator) choose(x *value) *value {
	if !g.memrefs {
		return nil
	}
	x = g.plain(x)
	pair := pickAll([]*value{x, g.twin(x)}, g.Perm(2))
	v, n := g.derived(x, x.sizes), scalar{g.index(g.Int64N(3), true), ir.Index, 2}
	switch g.IntN(3) {
	case 0:
		g.line("%v = arith.select %v, %s : %v", v, g.compare(n, g.constant(n.t, 1)), commas(pair), v.t)
	case 1:
		g.line("%v = scf.if %v -> %v { scf.yield %s } else { scf.yield %s }", v, g.compare(n, g.constant(n.t, 1)), v.t, typed(pair[0]), typed(pair[1]))
	default:
		a, b := g.derived(x, x.sizes), g.derived(x, x.sizes)
		g.line("%v, %s = scf.for %s = %s to %v step %s iter_args(%v = %v, %v = %v) -> (%s) {",
			v, g.name(), g.name(), g.index(0, false), n, g.index(1, false), a, pair[0], b, pair[1], types(pair))
		g.nested("}", func() {
			g.overwrite(b, whole(a))
			g.line("scf.yield %s", typed(b, a))
		})
	}
	g.pool = append(g.pool, pair...)
	if x.rank() > 0 && count(x.sizes) <= maxSerial && g.chance(0.7) {
		b := g.randomBox(x)
		if len(b.sizes) == x.rank() {
			parts := pickAll([]*value{g.take(v, b), g.take(x, g.corner(b))}, g.Perm(2))
			g.overwrite(parts[0], whole(parts[1]))
		}
	}
	return v
}

// corner returns the box at the origin that has the sizes of b, which drops no dimension.
func (g *generator) corner(b box) box {
	rank := len(b.sizes)
	return g.newBox(slices.Repeat([]string{"0"}, rank), make([]int64, rank), b.sizes, slices.Repeat([]int64{1}, rank))
}

// chosenByElement reads each element from one of two memrefs, which a kernel chooses between.
func (g *generator) chosenByElement(x *value) *value {
	if !g.memrefs || x.rank() == 0 {
		return nil
	}
	x = g.plain(x)
	choices, out := []*value{x, g.twin(x)}, g.empty(x.elem(), x.sizes, x.bound)
	head, at := g.parallelHead(x)
	g.line("%s {", head)
	g.nested("}", func() {
		leaves := append(slices.Clip(at), g.loadAt(x, at))
		for range 1 + g.IntN(3) {
			v := g.derived(x, x.sizes)
			g.line("%v = arith.select %v, %v, %v : %v", v, g.expr(ir.I1, 1, leaves), choices[len(choices)-1], oneOf(g, choices...), v.t)
			choices = append(choices, v)
		}
		g.store(g.loadAt(choices[len(choices)-1], at), out, mapped(at, scalar.String))
	})
	return out
}
