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
		ranges = append(ranges, g.size(maxElements/count(ranges)))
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
		sizes := slices.Insert(slices.Clone(x.sizes), at, g.size(maxElements/count(x.sizes)))
		out, op, dims = g.empty(x.elem(), sizes, x.bound), "broadcast", fmt.Sprintf("dimensions = [%d]", at)
	case x.elem() == ir.I1:
		return nil
	default:
		limit := math.Sqrt(capacity(x.elem()))
		x = g.conform(x, x.elem(), limit)
		y := g.operand(x.elem(), x.sizes, limit, nil)
		bound := max(x.bound*y.bound, x.bound+y.bound)
		return g.namedOp(oneOf(g, "add", "sub", "mul", "max", "min"), bound, typed(x, y), g.empty(x.elem(), x.sizes, 1))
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

// argMax finds the first greatest element along one dimension, which depends on the order of the loop.
func (g *generator) argMax(x *value) *value {
	if x.rank() == 0 || x.elem() == ir.I1 {
		return nil
	}
	dim := g.IntN(x.rank())
	kept := slices.Delete(upTo(x.rank()), dim, dim+1)
	outs := []access{{g.start(x.elem(), pickAll(x.sizes, kept)), kept}, {g.start(ir.I32, pickAll(x.sizes, kept)), kept}}
	results := g.generic(x.rank(), []access{whole(x)}, outs, func(args []scalar) []scalar {
		place := g.convert(scalar{g.emit("linalg.index %d : index", dim), ir.Index, float64(x.sizes[dim].n)}, ir.I32)
		better := g.emit("%s, %v, %v : %v", byType(x.elem(), "arith.cmpf ogt", "arith.cmpi sgt"), args[0], args[1], x.elem())
		yields := []scalar{args[0], place}
		for i, s := range yields {
			yields[i].name = g.emit("arith.select %s, %v, %v : %v", better, s, args[1+i], s.t)
		}
		return yields
	})
	g.pool = append(g.pool, results[0])
	return results[1]
}

// product prepares the operands of a sum of n products of x and a value with the sizes other. It also returns the bound of the sum.
func (g *generator) product(x *value, other, result []size, n int64) (lhs, rhs, out *value, bound float64) {
	elem := x.elem()
	if elem == ir.I1 {
		elem = ir.I8
	}
	t, limit := g.summand(elem, n)
	lhs = g.conform(x, elem, max(limit/smallBound, 1))
	rhs = g.operand(elem, other, max(math.Floor(limit/min(lhs.bound, capacity(elem))), 1), nil)
	return lhs, rhs, g.start(t, result), lhs.bound*rhs.bound*float64(n) + smallBound
}

// contract writes a contraction with any batch dimensions and transpositions.
func (g *generator) contract(x *value) *value {
	var right, result []int
	terms := int64(1)
	for loop, s := range x.sizes {
		switch {
		case loop == x.rank()-1 && terms == 1 || g.chance(0.25):
			right, terms = append(right, loop), terms*s.n
		case g.chance(0.25):
			right, result = append(right, loop), append(result, loop)
		default:
			result = append(result, loop)
		}
	}
	ranges := slices.Clone(x.sizes)
	if len(result) < 4 && len(right) < 4 && g.chance(0.85) {
		widest := max(count(pickAll(ranges, result)), count(pickAll(ranges, right)))
		ranges = append(ranges, g.size(min(maxWork/count(ranges), maxElements/widest)))
		right, result = append(right, x.rank()), append(result, x.rank())
	}
	right, result = g.order(right), g.order(result)
	lhs, rhs, out, bound := g.product(x, pickAll(ranges, right), pickAll(ranges, result), terms)
	ins := pickAll([]access{whole(lhs), {rhs, right}}, g.Perm(2))
	return g.generic(len(ranges), ins, []access{{out, result}}, func(args []scalar) []scalar {
		t := out.elem()
		term := g.apply(byType(t, "arith.mulf", "arith.muli"), bound, g.convert(args[0], t), g.convert(args[1], t))
		return []scalar{g.apply(byType(t, "arith.addf", "arith.addi"), bound, args[2], term)}
	})[0]
}

func (g *generator) matmul(x *value) *value {
	if x.rank() == 0 || x.rank() > 3 {
		return nil
	}
	rows, k := x.sizes[:x.rank()-1], x.sizes[x.rank()-1]
	n := g.size(min(maxWork/count(x.sizes), maxElements/count(rows), maxElements/(k.n*x.sizes[0].n)))
	op, other, result := [...]string{"vecmat", "matmul", "batch_matmul"}[x.rank()-1], []size{k, n}, append(slices.Clone(rows), n)
	switch {
	case x.rank() == 3:
		other = []size{rows[0], k, n}
	case g.chance(0.2):
		op, other, result = [...]string{"dot", "matvec"}[x.rank()-1], []size{k}, rows
	}
	lhs, rhs, out, bound := g.product(x, other, result, k.n)
	return g.namedOp(op, bound, typed(lhs, rhs), out)
}

// window writes a convolution or a pooling in two dimensions.
func (g *generator) window(x *value) *value {
	first := g.chance(0.4) // the channels come before the rows and columns
	layout := func(batch, rows, columns, channels size) []size {
		if first {
			return []size{batch, channels, rows, columns}
		}
		return []size{batch, rows, columns, channels}
	}
	if x.rank() != 4 {
		x = g.argument(g.elem(), layout(g.size(2), g.size(20), g.size(36), g.size(17)), smallBound)
	}
	image, channels := x.sizes[1:3], x.sizes[3]
	if first {
		image, channels = x.sizes[2:], x.sizes[1]
	}
	var kernel, result [2]size
	var strides, dilations [2]int64
	for i, s := range image {
		strides[i], dilations[i] = oneOf[int64](g, 1, 1, 2, 3), oneOf[int64](g, 1, 1, 1, 2)
		kernel[i].n = min(oneOf[int64](g, 1, 2, 3, 3, 5), (s.n-1)/dilations[i]+1)
		result[i] = size{(s.n-1-(kernel[i].n-1)*dilations[i])/strides[i] + 1, s.dynamic}
	}
	taps, sizes := count(kernel[:]), layout(x.sizes[0], result[0], result[1], channels)
	var op string
	var other []size
	switch g.IntN(4) {
	case 0:
		op, other = either(first, "pooling_nchw_", "pooling_nhwc_")+oneOf(g, "max", "sum"), kernel[:]
	case 1:
		op = either(first, "depthwise_conv_2d_nchw_chw", "depthwise_conv_2d_nhwc_hwc")
		other = layout(size{}, kernel[0], kernel[1], channels)[1:]
	default:
		filters := g.size(min(4*maxWork/(count(sizes)*taps), maxElements*channels.n/count(sizes)))
		op, other = "conv_2d_nhwc_hwcf", []size{kernel[0], kernel[1], channels, filters}
		if first || g.chance(0.3) {
			op, other = either(first, "conv_2d_nchw_fchw", "conv_2d_nhwc_fhwc"), layout(filters, kernel[0], kernel[1], channels)
		}
		taps, sizes = taps*channels.n, layout(x.sizes[0], result[0], result[1], filters)
	}
	lhs, rhs, out, bound := g.product(x, other, sizes, taps)
	head := fmt.Sprintf("%s {strides = dense<[%s]> : tensor<2xi64>, dilations = dense<[%s]> : tensor<2xi64>}", op, commas(strides[:]), commas(dilations[:]))
	return g.namedOp(head, bound, typed(lhs, rhs), out)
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
