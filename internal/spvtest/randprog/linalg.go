package randprog

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// access is an operand of a linalg op, and the loop that runs along each of its dimensions.
type access struct {
	*value
	loops []int
}

func whole(v *value) access { return access{v, upTo(v.rank())} }

func values(accesses []access) []*value {
	return mapped(accesses, func(a access) *value { return a.value })
}

func indexingMaps(loops int, accesses ...access) string {
	return commas(mapped(accesses, func(a access) *ir.AffineMap { return ir.Projection(loops, a.loops...) }))
}

// structured starts a linalg op. It returns the text that names the op's results, and the values that stand for outs afterwards.
func (g *generator) structured(outs ...*value) (string, []*value) {
	if g.memrefs {
		return "", outs
	}
	results := mapped(outs, func(v *value) *value { return g.newValue(v.elem(), v.sizes, v.bound) })
	return commas(results) + " = ", results
}

func (g *generator) arrow(outs ...*value) string {
	if g.memrefs {
		return ""
	}
	return fmt.Sprintf(either(len(outs) == 1, " -> %s", " -> (%s)"), types(outs))
}

// generic writes a linalg.generic, which reduces the loops that its first output lacks.
// The bound of each result is that of its output, or of what the body yields if that is more.
func (g *generator) generic(loops int, ins, outs []access, body func(args []scalar) []scalar) []*value {
	iterators := slices.Repeat([]string{`"reduction"`}, loops)
	for _, loop := range outs[0].loops {
		iterators[loop] = `"parallel"`
	}
	operands := slices.Concat(ins, outs)
	names, results := g.structured(values(outs)...)
	g.line("%slinalg.generic {indexing_maps = [%s], iterator_types = [%s]}", names, indexingMaps(loops, operands...), commas(iterators))
	g.line("    ins(%s) outs(%s) {", typed(values(ins)...), typed(values(outs)...))
	args := mapped(operands, func(a access) scalar { return scalar{g.name(), a.elem(), a.bound} })
	g.line("^bb0(%s):", commas(mapped(args, func(s scalar) string { return s.name + ": " + s.t.String() })))
	g.nested("}"+g.arrow(values(outs)...), func() {
		yields := body(args)
		g.line("linalg.yield %s : %s", commas(yields), commas(mapped(yields, func(s scalar) *ir.Type { return s.t })))
		for i, s := range yields {
			results[i].bound = max(results[i].bound, s.bound)
		}
	})
	return results
}

// namedOp writes a named op of one output, whose elements are then at most bound.
func (g *generator) namedOp(head string, bound float64, ins string, out *value) *value {
	names, results := g.structured(out)
	g.line("%slinalg.%s ins(%s) outs(%s)%s", names, head, ins, typed(out), g.arrow(out))
	results[0].bound = max(wrapped(out.elem(), bound), 1)
	return results[0]
}

// each applies f to each element of x.
func (g *generator) each(x *value, elem *ir.Type, f func(scalar) scalar) *value {
	out := g.empty(elem, x.sizes, 1)
	return g.generic(x.rank(), []access{whole(x)}, []access{whole(out)}, func(args []scalar) []scalar { return []scalar{f(args[0])} })[0]
}

// conform returns x, or a function of it, with the given elements and a bound of at most limit.
func (g *generator) conform(x *value, elem *ir.Type, limit float64) *value {
	if x.elem() == elem && x.bound <= limit {
		return x
	}
	return g.each(x, elem, func(s scalar) scalar { return g.tame(g.convert(s, elem), limit) })
}

func (g *generator) copyOf(x *value) *value {
	out := g.empty(x.elem(), x.sizes, x.bound)
	if g.memrefs && g.chance(0.5) {
		g.line("memref.copy %v, %v : %v to %v", x, out, x.t, out.t)
		return out
	}
	return g.namedOp("copy", x.bound, typed(x), out)
}

// plain returns x, or a copy of it whose type has no layout.
func (g *generator) plain(x *value) *value {
	if x.t.Layout() == nil {
		return x
	}
	return g.copyOf(x)
}

// start returns the output of a reduction: a fill, or something that other ops use too. Its bound is at most smallBound.
func (g *generator) start(elem *ir.Type, sizes []size) *value {
	if g.chance(0.3) {
		v := g.operand(elem, sizes, smallBound, nil)
		if g.memrefs {
			return g.copyOf(v)
		}
		return v
	}
	c := g.constant(elem, oneOf(g, 0.0, 0, 0, 1))
	v := g.namedOp("fill", 1, fmt.Sprint(c, " : ", elem), g.empty(elem, sizes, 1))
	if !g.memrefs && g.chance(0.3) {
		v.used = true
		g.pool = append(g.pool, v)
	}
	return v
}

// order returns loops, now and then shuffled.
func (g *generator) order(loops []int) []int {
	if g.chance(0.6) {
		return loops
	}
	return pickAll(loops, g.Perm(len(loops)))
}

func (g *generator) some(loops []int, p float64) []int {
	return slices.DeleteFunc(slices.Clone(loops), func(int) bool { return !g.chance(p) })
}

// sides returns up to two more inputs for a nest of the given ranges.
func (g *generator) sides(ranges []size, apart *value) (ins []access) {
	for range g.IntN(3) {
		loops := g.order(g.some(upTo(len(ranges)), 0.7))
		ins = append(ins, access{g.operand(g.elem(), pickAll(ranges, loops), anything, apart), loops})
	}
	return ins
}

// withIndex now and then adds the index of a loop to leaves.
func (g *generator) withIndex(leaves []scalar, ranges []size) []scalar {
	if len(ranges) == 0 || g.chance(0.75) {
		return leaves
	}
	loop := g.IntN(len(ranges))
	return append(slices.Clip(leaves), scalar{g.emit("linalg.index %d : index", loop), ir.Index, float64(ranges[loop].n)})
}

// elementwise also broadcasts and transposes, and may have two results.
func (g *generator) elementwise(x *value) *value {
	ranges := slices.Clone(x.sizes)
	if x.rank() < 4 && g.chance(0.6/float64(1+2*x.rank())) {
		ranges = append(ranges, g.anySize(g.maxElements/count(ranges)))
	}
	ins := append(g.sides(ranges, nil), whole(x))
	var outs []access
	for range oneOf(g, 1, 1, 1, 1, 2) {
		loops := g.order(upTo(len(ranges)))
		out := g.empty(g.elem(), pickAll(ranges, loops), 1)
		outs = append(outs, access{out, loops})
	}
	results := g.generic(len(ranges), ins, outs, func(args []scalar) []scalar {
		return mapped(outs, func(out access) scalar { return g.blend(out.elem(), g.withIndex(args[:len(ins)], ranges)) })
	})
	g.pool = append(g.pool, results[1:]...)
	return results[0]
}

// named writes a transpose, a broadcast, or a named binary op.
func (g *generator) named(x *value) *value {
	var out *value
	var op, dims string
	switch {
	case x.rank() > 1 && g.chance(0.5):
		order := g.Perm(x.rank())
		out, op, dims = g.empty(x.elem(), pickAll(x.sizes, order), x.bound), "transpose", "permutation = ["+commas(order)+"]"
	case x.rank() < 4 && g.chance(0.5):
		at := g.IntN(x.rank() + 1)
		sizes := slices.Insert(slices.Clone(x.sizes), at, g.anySize(g.maxElements/count(x.sizes)))
		out, op, dims = g.empty(x.elem(), sizes, x.bound), "broadcast", fmt.Sprintf("dimensions = [%d]", at)
	case x.elem() == ir.I1:
		return nil
	default:
		limit := math.Sqrt(capacity(x.elem()))
		x = g.conform(x, x.elem(), limit)
		y := g.operand(x.elem(), x.sizes, limit, nil)
		if out = oneOf(g, x, y); g.memrefs || g.chance(0.5) {
			out = g.empty(x.elem(), x.sizes, 1)
		}
		return g.namedOp(oneOf(g, "add", "sub", "mul", "max", "min"), max(x.bound*y.bound, x.bound+y.bound), typed(x, y), out)
	}
	names, results := g.structured(out)
	g.line("%slinalg.%s ins(%s) outs(%s) %s", names, op, typed(x), typed(out), dims)
	return results[0]
}

// summand returns a type in which n terms can be added to a start, and the greatest bound of a term.
func (g *generator) summand(elem *ir.Type, n int64) (*ir.Type, float64) {
	room := func(t *ir.Type) float64 { return math.Floor((capacity(t) - smallBound) / float64(n)) }
	switch {
	case elem == ir.I1 || !elem.IsFloat() && elem.Width() < 32 && g.chance(0.5):
		return ir.I32, anything
	case !elem.IsFloat():
		return elem, anything
	case room(elem) < 1 || g.chance(0.3):
		return ir.F32, room(ir.F32)
	}
	return elem, room(elem)
}

// combiner returns an associative op for t, and how many terms of bound 1 the result of n terms can be worth.
func (g *generator) combiner(t *ir.Type, n int64) (string, float64) {
	switch {
	case t != ir.I1 && g.chance(0.6):
		return byType(t, "arith.addf", "arith.addi"), float64(n)
	case t.IsFloat():
		return oneOf(g, "arith.maximumf", "arith.minimumf", "arith.maxnumf"), 1
	}
	return oneOf(g, "arith.maxsi", "arith.minsi", "arith.maxui", "arith.xori", "arith.ori", "arith.andi", "arith.muli"), anything
}

func (g *generator) reduce(x *value) *value {
	kept := g.order(g.some(upTo(x.rank()), 0.55))
	if len(kept) == x.rank() {
		return nil
	}
	return g.reduceTo(x, kept)
}

// normalize combines x with its own reduction once or twice, as softmax and layer normalization do.
func (g *generator) normalize(x *value) *value {
	if x.rank() == 0 {
		return nil
	}
	kept := upTo(x.rank() - 1)
	if g.chance(0.3) {
		kept = g.some(upTo(x.rank())[1:], 0.7)
	}
	for range 1 + g.IntN(2) {
		reduced := g.reduceTo(x, kept)
		if g.chance(0.3) {
			reduced = g.each(reduced, x.elem(), func(s scalar) scalar { return g.blend(x.elem(), []scalar{s}) })
		}
		ins, out := append(g.sides(x.sizes, nil), whole(x), access{reduced, kept}), g.empty(x.elem(), x.sizes, 1)
		x.used, reduced.used = true, true
		x = g.generic(x.rank(), ins, []access{whole(out)}, func(args []scalar) []scalar {
			return []scalar{g.blend(x.elem(), args[:len(ins)])}
		})[0]
		g.pool = append(g.pool, reduced)
	}
	return x
}

// gather reads another value, and a scalar from outside, in the body of an elementwise op.
func (g *generator) gather(x *value) *value {
	t, table, outside := g.elem(), g.table(), g.sample(g.table())
	return g.each(x, t, func(s scalar) scalar { return g.flow(t, g.IntN(2), table, []scalar{outside, s}) })
}

// shifted reads x backwards, in steps, or with each element repeated.
func (g *generator) shifted(x *value) *value {
	if x.rank() == 0 || x.isEmpty() {
		return nil
	}
	dim, sizes, index := g.IntN(x.rank()), slices.Clone(x.sizes), slices.Clone(ir.IdentityMap(x.rank()).Results)
	switch n := sizes[dim].n; {
	case n < 50 && g.chance(0.3):
		sizes[dim].n, index[dim] = 2*n-1, index[dim].Apply(ir.AffineFloorDiv, ir.Const(2))
	case n > 2 && g.chance(0.6):
		sizes[dim].n, index[dim] = n/2, index[dim].Mul(oneOf[int64](g, 1, 2)).Add(ir.Const(1))
	default:
		index[dim] = index[dim].Mul(-1).Add(ir.Const(n - 1))
	}
	out := g.empty(x.elem(), sizes, x.bound)
	names, results := g.structured(out)
	g.line("%slinalg.generic {indexing_maps = [%v, %v], iterator_types = [%s]} ins(%s) outs(%s) {", names,
		ir.Map(x.rank(), 0, index...), ir.IdentityMap(x.rank()), commas(slices.Repeat([]string{`"parallel"`}, x.rank())), typed(x), typed(out))
	element := g.name()
	g.line("^bb0(%s: %v, %s: %[2]v):", element, x.elem(), g.name())
	g.nested("}"+g.arrow(out), func() { g.line("linalg.yield %s : %v", element, x.elem()) })
	return results[0]
}

func (g *generator) reduceTo(x *value, kept []int) *value {
	sizes := pickAll(x.sizes, kept)
	terms := count(x.sizes) / count(sizes)
	t, limit := g.summand(x.elem(), terms)
	if x.elem() == ir.I1 && g.chance(0.5) {
		t = ir.I1
	}
	op, growth := g.combiner(t, terms)
	ins := []access{whole(x)}
	if g.chance(0.3) {
		ins = append(ins, g.sides(x.sizes, nil)...)
	}
	return g.generic(x.rank(), ins, []access{{g.start(t, sizes), kept}}, func(args []scalar) []scalar {
		term := g.convert(args[0], t)
		if len(ins) > 1 {
			term = g.blend(t, g.withIndex(args[:len(ins)], x.sizes))
		}
		term = g.tame(term, limit)
		return []scalar{g.apply(op, max(term.bound, 1)*growth+smallBound, pickAll([]scalar{args[len(ins)], term}, g.Perm(2))...)}
	})[0]
}

// argMax finds the first or last extreme element along one dimension, in the ways that frameworks spell that.
func (g *generator) argMax(x *value) *value {
	if x.rank() == 0 || x.elem() == ir.I1 {
		return g.elementwise(x)
	}
	dim, t := oneOf(g, g.IntN(x.rank()), x.rank()-1), x.elem()
	kept := slices.Delete(upTo(x.rank()), dim, dim+1)
	best := g.IntN(2) // which output has the element, and not its place
	elems := []*ir.Type{t, oneOf(g, ir.I32, ir.I64)}
	outs := mapped(pickAll(elems, []int{best, 1 - best}), func(t *ir.Type) access { return access{g.start(t, pickAll(x.sizes, kept)), kept} })
	results := g.generic(x.rank(), []access{whole(x)}, outs, func(args []scalar) []scalar {
		element, old, oldPlace := args[0], args[1+best], args[2-best]
		place := g.convert(scalar{g.emit("linalg.index %d : index", dim), ir.Index, float64(x.sizes[dim].n)}, oldPlace.t)
		compare := func(relation string) scalar {
			return scalar{g.emit("arith.%s%s, %v, %v : %v", byType(t, "cmpf o", either(relation == "eq", "cmpi ", "cmpi s")), relation, element, old, t), ir.I1, 1}
		}
		relation := oneOf(g, "gt", "gt", "lt", "ge", "le")
		better := compare(relation)
		if g.chance(0.25) {
			earlier := scalar{g.emit("arith.cmpi slt, %v, %v : %v", place, oldPlace, place.t), ir.I1, 1}
			better = g.apply("arith.ori", 1, better, g.apply("arith.andi", 1, compare("eq"), earlier))
		}
		choose := func(x, y scalar) scalar {
			return scalar{g.emit("arith.select %v, %v, %v : %v", better, x, y, x.t), x.t, max(x.bound, y.bound)}
		}
		extreme := choose(element, old)
		if g.chance(0.4) {
			extreme = g.apply(either(relation[0] == 'g', "arith.max", "arith.min")+byType(t, "imumf", "si"), extreme.bound, element, old)
		}
		return pickAll([]scalar{extreme, choose(place, oldPlace)}, []int{best, 1 - best})
	})
	g.pool = append(g.pool, results[0])
	return results[1]
}

// moments reduces x in several ways in one op, as a mean and a variance do.
func (g *generator) moments(x *value) *value {
	kept := g.some(upTo(x.rank()), 0.5)
	if len(kept) == x.rank() {
		return nil
	}
	sizes := pickAll(x.sizes, kept)
	terms := count(x.sizes) / count(sizes)
	var outs []access
	var limits []float64
	for range 2 + g.IntN(2) {
		t, limit := g.summand(oneOf(g, x.elem(), g.elem()), terms)
		outs, limits = append(outs, access{g.start(t, sizes), kept}), append(limits, limit)
	}
	results := g.generic(x.rank(), []access{whole(x)}, outs, func(args []scalar) (yields []scalar) {
		for i, sum := range args[1:] {
			op, growth := g.combiner(sum.t, terms)
			term := g.tame(g.expr(sum.t, g.IntN(2), args[:1]), limits[i])
			yields = append(yields, g.apply(op, max(term.bound, 1)*growth+smallBound, sum, term))
		}
		return yields
	})
	g.pool = append(g.pool, results[1:]...)
	return results[0]
}

// inexact applies a function whose result is rounded, and so must not be used further.
func (g *generator) inexact(x *value) *value {
	if x.rank() > 0 && g.chance(0.5) {
		x = g.conform(x, ir.F32, 30)
		return g.namedOp(fmt.Sprintf("softmax dimension(%d)", g.IntN(x.rank())), 1, typed(x), g.empty(ir.F32, x.sizes, 1))
	}
	return g.each(x, ir.F32, func(s scalar) scalar {
		s = g.apply("arith.divf", 10, g.tame(s, 30), g.constant(ir.F32, 3))
		return g.apply(oneOf(g, "math.exp", "math.tanh", "math.erf", "math.sin", "math.atan"), 1, s)
	})
}
