package randprog

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

func (g *generator) load(x *value, at []string) scalar {
	op := either(g.memrefs, "memref.load", "tensor.extract")
	return scalar{g.emit("%s %v[%s] : %v", op, x, commas(at), x.t), x.elem(), x.bound}
}

// near returns the indices of an element of x that depend on leaves.
func (g *generator) near(x *value, leaves []scalar) []string {
	return mapped(x.sizes, func(s size) string { return g.below(oneOf(g, leaves...), g.extent(s)) })
}

// sample reads one fixed element of x.
func (g *generator) sample(x *value) scalar {
	return g.load(x, mapped(x.sizes, func(s size) string { return g.index(g.Int64N(s.n), false) }))
}

// evolve writes a few steps, and returns a value that can take the place of x.
func (g *generator) evolve(x *value) *value {
	g.pool = append(g.pool, x)
	for range g.IntN(3) {
		g.step()
	}
	var ins []access
	if last := g.pool[len(g.pool)-1]; slices.Equal(last.sizes, x.sizes) && last.root != x.root {
		if !g.memrefs && g.chance(0.7) {
			return g.conform(last, x.elem(), x.bound)
		}
		ins = append(ins, whole(last))
	} else if last.root != x.root {
		// What the steps computed must count, whatever its shape.
		ins = append(ins, access{g.summary(last), nil})
	}
	return g.overwrite(x, ins...)
}

// summary reduces x to rank 0.
func (g *generator) summary(x *value) *value {
	return g.generic(x.rank(), []access{whole(x)}, []access{{g.start(ir.I32, nil), nil}}, func(args []scalar) []scalar {
		return []scalar{g.apply("arith.addi", anything, g.convert(args[0], ir.I32), args[1])}
	})[0]
}

// loop repeats steps on x. With tensors it carries two, which may trade places.
func (g *generator) loop(x *value) *value {
	if g.depth >= maxDepth {
		return nil
	}
	low, stride := oneOf[int64](g, 0, 0, 1, -2), oneOf[int64](g, 1, 1, 2)
	high := g.index(low+stride*oneOf[int64](g, 0, 1, 2, 3, 3), g.chance(0.5))
	head := fmt.Sprintf("scf.for %s = %s to %s step %s", g.name(), g.index(low, false), high, g.index(stride, false))
	if g.memrefs {
		g.line("%s {", head)
		g.nested("}", func() { g.evolve(x) })
		return x
	}
	like := func() *value { return g.newValue(x.elem(), x.sizes, x.bound) }
	y, a, b, results := g.operand(x.elem(), x.sizes, x.bound, nil), like(), like(), []*value{like(), like()}
	g.line("%s = %s iter_args(%v = %v, %v = %v) -> (%s) {", commas(results), head, a, x, b, y, types(results))
	g.nested("}", func() {
		g.pool = append(g.pool, b)
		next := g.evolve(a)
		g.line("scf.yield %s", typed(pickAll([]*value{next, oneOf(g, a, b, b, next, x)}, g.Perm(2))...))
	})
	g.pool = append(g.pool, results[1])
	return results[0]
}

// condition runs steps on x depending on an argument or on data.
func (g *generator) condition(x *value) *value {
	if g.depth >= maxDepth {
		return nil
	}
	s := scalar{g.index(g.Int64N(3), true), ir.Index, 2}
	if !x.isEmpty() && g.chance(0.5) {
		s = g.sample(x)
	}
	p := g.compare(s, g.constant(s.t, 1))
	names, results := g.structured(x)
	g.line("%sscf.if %v%s {", names, p, g.arrow(x))
	for _, closing := range []string{"} else {", "}"} {
		g.nested(closing, func() {
			v := x
			if g.chance(0.7) {
				v = g.evolve(x)
			}
			g.yield(v)
		})
	}
	return results[0]
}

// flow returns a scalar of type t that conditions and loops compute from leaves and from elements of x.
func (g *generator) flow(t *ir.Type, depth int, x *value, leaves []scalar) scalar {
	result := scalar{g.name(), t, min(capacity(t), 30)}
	inner := func(more ...scalar) scalar {
		return g.tame(g.flow(t, depth-1, x, slices.Concat(leaves, more)), result.bound)
	}
	switch kind := g.IntN(5); {
	case depth == 0 || kind == 0:
		return g.blend(t, []scalar{leaves[len(leaves)-1], oneOf(g, leaves...), g.load(x, g.near(x, leaves))})
	case kind == 2:
		g.widenedLoop(result, leaves)
		return result
	case kind == 1:
		g.line("%v = scf.if %v -> (%v) {", result, g.expr(ir.I1, 1, leaves), t)
		for _, closing := range []string{"} else {", "}"} {
			g.nested(closing, func() { g.line("scf.yield %v : %v", inner(), t) })
		}
		return result
	}
	trips, first := g.below(oneOf(g, leaves...), g.index(5, false)), g.tame(g.expr(t, 1, leaves), result.bound)
	zero, one := g.index(0, false), g.index(1, false)
	i, carried := scalar{g.name(), ir.Index, 5}, scalar{g.name(), t, result.bound}
	if g.chance(0.7) {
		g.line("%v = scf.for %v = %s to %s step %s iter_args(%v = %v) -> (%v) {", result, i, zero, oneOf(g, trips, one, g.index(3, false)), one, carried, first, t)
		g.nested("}", func() { g.line("scf.yield %v : %v", inner(i, carried), t) })
		return result
	}
	g.line("%s, %v = scf.while (%v = %s, %v = %v) : (index, %v) -> (index, %[7]v) {", g.name(), result, i, zero, carried, first, t)
	g.nested("} do {", func() {
		g.line("scf.condition(%s) %v, %v : index, %v", g.emit("arith.cmpi slt, %v, %s : index", i, trips), i, carried, t)
	})
	g.line("^bb0(%v: index, %v: %v):", i, carried, t)
	g.nested("}", func() {
		g.line("scf.yield %s, %v : index, %v", g.emit("arith.addi %v, %s : index", i, one), inner(i, carried), t)
	})
	return result
}

// parallelHead returns the start of a parallel loop over the elements of x, and its counters.
func (g *generator) parallelHead(x *value) (string, []scalar) {
	at := g.counters(x.sizes)
	all := func(n int64) string { return commas(slices.Repeat([]string{g.index(n, false)}, x.rank())) }
	return fmt.Sprintf("scf.parallel (%s) = (%s) to (%s) step (%s)", commas(at), all(0), commas(mapped(x.sizes, g.extent)), all(1)), at
}

func (g *generator) loadAt(x *value, at []scalar) scalar { return g.load(x, mapped(at, scalar.String)) }

// pointwise computes each element of a new value with scalar control flow.
func (g *generator) pointwise(x *value) *value {
	if x.rank() == 0 {
		return nil
	}
	t, other := g.elem(), g.table()
	element := func(at []scalar) scalar { return g.flow(t, 2, other, append(slices.Clip(at), g.loadAt(x, at))) }
	if !g.memrefs {
		v := g.newValue(t, x.sizes, 1)
		g.line("%v = tensor.generate %s {", v, g.dynamicSizes(x.sizes))
		at := g.indexBlock(x.sizes)
		g.nested("} : "+v.t.String(), func() {
			s := element(at)
			g.line("tensor.yield %v : %v", s, t)
			v.bound = max(s.bound, 1)
		})
		return v
	}
	v := g.empty(t, x.sizes, 1)
	head, at := g.parallelHead(x)
	g.line("%s {", head)
	g.nested("}", func() {
		s := element(at)
		g.store(s, v, mapped(at, scalar.String))
		v.bound = max(s.bound, 1)
	})
	return v
}

// rows updates x one slice at a time, in order or in parallel.
func (g *generator) rows(x *value) *value {
	if x.rank() < 2 || x.sizes[0].n > 70 || g.depth >= maxDepth {
		return nil
	}
	i, parallel, n := g.name(), g.chance(0.5), g.extent(x.sizes[0])
	head := fmt.Sprintf("scf.forall (%s) in (%s)", i, n)
	if !parallel {
		head = fmt.Sprintf("scf.for %s = %s to %s step %s", i, g.index(0, false), n, g.index(1, false))
	}
	return g.carry(head, either(parallel, "shared_outs", "iter_args"), x, func(inside *value) {
		offsets, known := slices.Repeat([]string{"0"}, x.rank()), make([]int64, x.rank())
		offsets[0], known[0] = i, ir.Dynamic
		b := g.newBox(offsets, known, slices.Concat([]size{{n: 1}}, x.sizes[1:]), slices.Repeat([]int64{1}, x.rank()))
		b.sizes = b.sizes[1:]
		row := g.overwrite(g.take(inside, b))
		switch {
		case g.memrefs:
		case parallel:
			g.line("scf.forall.in_parallel { tensor.parallel_insert_slice %v into %v%s : %v into %v }", row, inside, b.text, row.t, x.t)
		default:
			g.yield(g.put(row, inside, b))
		}
	})
}

// total reduces x to a scalar with a parallel loop, and spreads that over a new value.
func (g *generator) total(x *value) *value {
	if x.rank() == 0 {
		return nil
	}
	t, limit := g.summand(x.elem(), count(x.sizes))
	op, growth := g.combiner(t, count(x.sizes))
	head, at := g.parallelHead(x)
	sum, bound := g.emit("%s init (%v) -> %v {", head, g.constant(t, 1), t), 0.0
	g.nested("}", func() {
		term, a, b := g.tame(g.convert(g.loadAt(x, at), t), limit), scalar{name: g.name(), t: t}, scalar{name: g.name(), t: t}
		g.line("scf.reduce(%v : %v) {", term, t)
		g.line("^bb0(%v: %v, %v: %[2]v):", a, t, b)
		g.nested("}", func() { g.line("scf.reduce.return %v : %v", g.apply(op, 1, a, b), t) })
		bound = term.bound*growth + 1
	})
	return g.namedOp("fill", bound, sum+" : "+t.String(), g.empty(t, x.sizes[:g.IntN(x.rank()+1)], 1))
}

// histogram adds the elements of x to bins that depend on them, with atomics.
func (g *generator) histogram(x *value) *value {
	if !g.memrefs || x.rank() == 0 {
		return nil
	}
	t, limit := g.summand(x.elem(), count(x.sizes))
	bins := g.start(t, []size{g.size(g.maxElements)})
	head, at := g.parallelHead(x)
	g.line("%s {", head)
	g.nested("}", func() {
		s := g.loadAt(x, at)
		term, kind := g.tame(g.convert(s, t), limit), byType(t, oneOf(g, "addf", "maximumf"), oneOf(g, "addi", "maxs", "mins"))
		g.emit("memref.atomic_rmw %s %v, %v[%s] : (%v, %v) -> %[5]v", kind, term, bins, commas(g.near(bins, append(at, s))), t, bins.t)
		bins.bound = wrapped(t, term.bound*float64(count(x.sizes))+smallBound)
	})
	return bins
}

// sweep updates x in sequential loops that also read x, so that only some of them may run in parallel.
func (g *generator) sweep(x *value) *value {
	if x.rank() == 0 || count(x.sizes) > maxSerial {
		return nil
	}
	at, order := g.counters(x.sizes), g.order(upTo(x.rank()))
	read, written := mapped(at, scalar.String), mapped(at, scalar.String)
	other, moved, kind := g.operand(g.elem(), x.sizes, anything, nil), g.IntN(x.rank()), g.IntN(5)
	var nest func(x *value, depth int) *value
	nest = func(x *value, depth int) *value {
		if depth == x.rank() {
			switch kind {
			case 0:
				read[moved] = g.emit("arith.subi %v, %s : index", at[moved], g.index(1, false))
			case 1:
				written[moved] = g.emit("arith.subi %v, %s : index", at[moved], g.index(1, false))
			case 2:
				read[moved] = g.index(0, false)
				written[moved] = read[moved]
			case 3:
				read[moved] = g.emit("arith.subi %s, %v : index", g.extent(x.sizes[moved]), at[moved])
			}
			return g.store(g.tame(g.blend(x.elem(), []scalar{g.load(x, read), g.loadAt(other, at)}), x.bound), x, written)
		}
		dim, one := order[depth], g.index(1, false)
		head := fmt.Sprintf("scf.for %v = %s to %s step %s", at[dim], either(dim == moved, one, g.index(0, false)), g.extent(x.sizes[dim]), one)
		return g.carry(head, "iter_args", x, func(x *value) { g.yield(nest(x, depth+1)) })
	}
	return nest(x, 0)
}

// store returns x with s as one element.
func (g *generator) store(s scalar, x *value, at []string) *value {
	names, results := g.structured(x)
	g.line(either(g.memrefs, "%smemref.store %v, %v[%s] : %v", "%stensor.insert %v into %v[%s] : %v"), names, s, x, commas(at), x.t)
	return results[0]
}

// carry writes a loop whose body updates x, and returns x as it is afterwards.
func (g *generator) carry(head, keyword string, x *value, body func(x *value)) *value {
	inside := x
	names, results := g.structured(x)
	if !g.memrefs {
		inside = g.newValue(x.elem(), x.sizes, x.bound)
		head += fmt.Sprintf(" %s(%v = %v)", keyword, inside, x)
	}
	g.line("%s%s%s {", names, head, g.arrow(x))
	g.nested("}", func() { body(inside) })
	return results[0]
}

func (g *generator) yield(x *value) {
	if !g.memrefs {
		g.line("scf.yield %s", typed(x))
	}
}
