package randprog

import (
	"fmt"

	"github.com/spvgen/spvgen/ir"
)

// launch writes a kernel whose invocations trade elements of x. It uses only the ops whose results do not depend on the
// size of a subgroup: shuffles as wide as the workgroup, and reductions over a cluster or the workgroup.
func (g *generator) launch(x *value) *value {
	if !g.memrefs || x.isEmpty() {
		return nil
	}
	kind, threads := g.IntN(3), oneOf[int64](g, 2, 4, 8, 16, 32, 64)
	if kind == 0 {
		threads = oneOf(g, threads, 3, 6, 20, 33)
	}
	t, limit := g.summand(x.elem(), threads)
	out := g.empty(t, []size{g.size(3), {n: threads}}, 1)
	ids, one := mapped(upTo(12), func(int) string { return g.name() }), g.index(1, false)
	axes := func(ids []string, n string) string {
		return fmt.Sprintf("(%s) in (%s = %s, %s = %s, %s = %[5]s)", commas(ids[:3]), ids[3], n, ids[4], one, ids[5])
	}
	g.line("gpu.launch blocks%s threads%s {", axes(ids, g.extent(out.sizes[0])), axes(ids[6:], g.index(threads, false)))
	g.nested("}", func() {
		block, thread := scalar{ids[0], ir.Index, 3}, scalar{ids[6], ir.Index, float64(threads)}
		loaded := g.load(x, g.near(x, []scalar{g.apply("arith.addi", 70, block, thread)}))
		s := g.tame(g.blend(t, []scalar{thread, loaded}), limit)
		if kind == 1 {
			s = g.shuffle(s, threads)
		} else {
			s = g.reduceLanes(s, threads, kind == 0)
		}
		g.store(s, out, []string{block.name, thread.name})
		g.line("gpu.terminator")
		out.bound = max(s.bound, 1)
	})
	return out
}

// shuffle returns what another lane has, or 0 if there is no such lane.
func (g *generator) shuffle(s scalar, width int64) scalar {
	read, valid := g.name(), g.name()
	g.line("%s, %s = gpu.shuffle %s %v, %v, %v : %v", read, valid, oneOf(g, "xor", "up", "down", "idx"), s,
		g.constant(ir.I32, float64(g.Int64N(width))), g.constant(ir.I32, float64(width)), s.t)
	return scalar{g.emit("arith.select %s, %s, %v : %v", valid, read, g.constant(s.t, 0), s.t), s.t, s.bound}
}

// reduceLanes combines s over a workgroup, or over clusters in it.
func (g *generator) reduceLanes(s scalar, threads int64, all bool) scalar {
	op, bound := "add", wrapped(s.t, s.bound*float64(threads))
	if g.chance(0.5) {
		op, bound = byType(s.t, oneOf(g, "maximumf", "minnumf"), oneOf(g, "maxsi", "minsi", "minui")), s.bound
	}
	if all {
		return scalar{g.emit("gpu.all_reduce %s %v uniform {} : (%v) -> %[3]v", op, s, s.t), s.t, bound}
	}
	return scalar{g.emit("gpu.subgroup_reduce %s %v cluster(size = %d) : (%v) -> %[4]v", op, s, max(threads>>g.IntN(3), 2), s.t), s.t, bound}
}
