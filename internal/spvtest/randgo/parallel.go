package randgo

import (
	"fmt"
	"slices"
	"strings"
)

// The body of a parallel loop reads what is outside it, but for one sequence of which each trip has its own element,
// and one that all update with the same atomic function.

func (g *gen) launch() {
	pick(g, g.parallelFor, g.parallelFor, g.parallelFor, g.parallelFor, g.reduction, g.reduction, pick(g, g.workgroups, g.workgroups, g.parallelFor))()
}

// output returns a sequence for a parallel loop to write to.
func (g *gen) output(wanted func(elem *typ) bool) *variable {
	found := filter(g.scope, func(v *variable) bool {
		return v.access == writable && v.owner != nil && v.isSequence() && v.n > 0 && v.elem.leaves() > 0 && wanted(v.elem)
	})
	if len(found) == 0 {
		return nil
	}
	return pick(g, found...)
}

// enterParallel starts a body in which the trip with the given number has that element of out. out may be nil.
// It returns a function that stores the hash there.
func (g *gen) enterParallel(b *body, out *variable, trip string) (finish func()) {
	hidden := []*variable{nil}
	if out != nil {
		hidden = append(hidden, out.owner)
	}
	counts := g.output(g.hasAtomics)
	if counts == nil || slices.Contains(hidden, counts.owner) || counts.memory != counts.elem.name || g.oneIn(2) {
		counts = nil
	} else {
		hidden = append(hidden, counts.owner)
	}
	g.freeze(hidden...)
	if !g.parallel {
		g.effects = append(g.effects, g.roughly(trip))
	}
	g.launches, g.parallel, g.loops = !g.parallel && g.oneIn(3), true, g.loops+1
	g.enter(b)
	if counts != nil {
		update := g.atomicUpdate(counts)
		g.effects = append(g.effects, update, update, update)
		update()
	}
	if out == nil {
		return func() {}
	}
	own := g.declare("(*"+g.name("p")+")", out.elem)
	own.memory = out.memory
	g.line("%s := &%s[%s]; _ = %[1]s", strings.Trim(own.name, "(*)"), out.name, trip)
	return func() {
		p := g.descend(place{own.name, own.typ, own}, (*typ).isScalar)
		switch {
		case p.isNumber():
			g.line("%v += %s(h ^ h>>16)", p, p.name)
		case p.kind == boolean:
			g.line("%v = h%%3 == 0", p)
		default:
			g.line("%v = %s(complex(float32(h), 1))", p, p.name)
		}
	}
}

func (g *gen) hasAtomics(t *typ) bool { return t.isAtomic() && (t.bits == 32 || !g.narrowAtomics) }

// atomicUpdate returns a statement whose executions give the same in any order.
func (g *gen) atomicUpdate(counts *variable) func() {
	operation := pick(g, "Add", "Add", "Min", "Max", "And", "Or", "Xor")
	if counts.elem.kind == float {
		operation = pick(g, "Min", "Max")
	}
	return func() {
		g.line("gpu.Atomic%s(&%s[%s], %s)", operation, counts.name, g.index(place{counts.name, counts.typ, counts}), g.hashed(counts.elem))
	}
}

func (g *gen) parallelFor() {
	out := g.output((*typ).isPlain)
	if out == nil {
		g.reduction()
		return
	}
	names, trips := []string{g.name("i")}, []int{out.n}
	sizes, trip, over := []string{pick(g, fmt.Sprint(out.n), g.below(out.n+1), fmt.Sprintf("min(%s, %d)", g.leaf(intType), out.n))}, names[0], ""
	switch {
	case g.risky(8):
		sizes[0] = fmt.Sprintf("len(%s) + %s", out.name, g.below(2))
	case out.n >= 8 && g.oneIn(3):
		names, trips, sizes, trip = nil, pick(g, []int{2, 4}, []int{4, 2}, []int{1, 8}, []int{2, 2, 2}), nil, "0"
		for _, n := range trips {
			names, sizes = append(names, g.name("i")), append(sizes, pick(g, fmt.Sprint(n), g.below(n+1), fmt.Sprintf("min(%s, %d)", g.leaf(intType), n)))
			trip = fmt.Sprintf("(%s*%d+%s)", trip, n, names[len(names)-1])
		}
	case out.kind == slice && !g.oneIn(3):
		sizes[0], trips[0], over = "len("+out.name+")", 1<<10, out.name
	}
	g.line("gpu.For%s(%s, func(%s int) {", []string{"", "2", "3"}[len(names)-1], strings.Join(sizes, ", "), strings.Join(names, ", "))
	g.nested(func() {
		for i, name := range names {
			g.counter(name, intType, name, trips[i]).over = over
		}
		finish := g.enterParallel(&body{}, out, trip)
		g.statements(2 + g.IntN(5))
		finish()
	})
	g.line("})")
}

func (g *gen) reduction() {
	name, i, t, n := g.name("v"), g.name("i"), g.someType((*typ).isNumber), pick(g, 3, 8, 8, 70, 300, 5000)
	if g.parallel {
		n = min(n, 8)
	}
	size, function, end := pick(g, fmt.Sprint(n), g.below(n+1), g.below(n+2)+"-1", fmt.Sprintf("%d - %s", n, g.below(3))), pick(g, "Sum", "Sum", "Min", "Max", "Reduce"), ""
	switch {
	case function == "Reduce":
		size, t, end = size+", affine{1, 0}", affineType, ", compose"
	case t.kind == float: // whose sums depend on the order
		function = pick(g, "Min", "Max")
	}
	g.line("%s := gpu.%s(%s, func(%s int) %v {", name, function, size, i, t)
	g.nested(func() {
		g.counter(i, intType, i, n)
		g.enterParallel(&body{results: []*typ{t}}, nil, i)
		if n > 300 {
			g.loops, g.launches = 3, false
		}
		g.statements(g.IntN(5))
		if t == affineType {
			g.line("return affine{h | 1, %s}", g.expr(uint32Type, 1))
		} else {
			g.line("%s", g.returnStatement())
		}
	})
	g.line("}%s); _ = %s", end, name)
	g.declare(name, t)
}

// affineType is the prelude's.
var affineType = func() *typ {
	t := basic[struct{ A, B uint32 }](structure)
	t.name, t.fields = "affine", []field{{"A", uint32Type}, {"B", uint32Type}}
	return t
}()

func (g *gen) workgroups() {
	out := g.output((*typ).isPlain)
	if out == nil || out.n < 8 || g.parallel {
		g.parallelFor()
		return
	}
	x, y, t := pick(g, 1, 2, 4, 8), pick(g, 1, 1, 2), g.someType(func(t *typ) bool { return t.isSmall() && t.leaves() > 0 })
	x /= min(x, y)
	size, i := x*y, g.name("i")
	g.line("gpu.Workgroups(gpu.X(%s), gpu.XY(%d, %d), func(at gpu.Invocation, shared *[%d]%v) { %s := at.Group.X*%[4]d + at.Index",
		pick(g, fmt.Sprintf("len(%s)/%d", out.name, size), g.below(8/size+1)), x, y, size, t, i)
	g.nested(func() {
		g.counter(i, intType, i, 1<<10)
		g.counter("at.Index", intType, "at.Index", size)
		g.counter("at.Local.Y", intType, "at.Local.Y", y)
		g.counter("at.Global.X", intType, "at.Global.X", 1<<10)
		g.narrowAtomics = true
		finish := g.enterParallel(&body{staysToEnd: true}, out, i)
		for range 1 + g.IntN(3) {
			g.statements(g.IntN(3))
			if !g.oneIn(4) {
				g.exchange(t, size)
				continue
			}
			g.line("for range %s {", pick(g, "2", "at.Group.X%3"))
			g.nested(func() { g.exchange(t, size); g.statements(1) })
			g.line("}")
		}
		finish()
	})
	g.line("})")
}

// exchange passes values between the invocations of a workgroup, through their array of t or a subgroup operation.
func (g *gen) exchange(t *typ, size int) {
	name, width := g.name("v"), max(size>>g.IntN(3), 1)
	switch number := g.someType((*typ).isNumber); g.IntN(5) {
	case 0:
		t = number
		g.line("%s := gpu.Shuffle(at, %d, %s, %s); _ = %[1]s", name, width, g.hashed(t), g.expr(intType, 1))
	case 1:
		function := pick(g, "Min", "Max")
		if t = number; t.isInteger() && g.oneIn(2) {
			function = "Sum"
		}
		g.line("%s := gpu.Subgroup%s(at, %d, %s); _ = %[1]s", name, function, width, g.hashed(t))
	case 2:
		if g.hasAtomics(t) && t.isInteger() {
			g.line("gpu.Atomic%s(&shared[%s], %s); at.Barrier(); %s := shared[%s]; at.Barrier(); _ = %[4]s", pick(g, "Add", "Max", "Xor"), g.below(size), g.hashed(t), name, g.below(size))
			break
		}
		fallthrough
	default:
		g.line("if %s { shared[at.Index] = %s }; at.Barrier(); %s := shared[%s]; at.Barrier(); _ = %[3]s", pick(g, "true", g.condition(0)), g.hashed(t), name, g.below(size))
	}
	g.observe(g.declare(name, t))
}
