package randprog

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// extreme returns a value of the integer type t that is at or near an end of t or of a narrower type.
func (g *generator) extreme(t *ir.Type) ir.ScalarAttr {
	n := int64(1) << min(oneOf(g, 7, 8, 15, 16, 31, 31, 32, 32, 63), t.Width()-1)
	return ir.IntAttr(t, oneOf(g, n, -n)+oneOf[int64](g, -2, -1, -1, 0, 0, 1))
}

// wraps reports whether values of type t may be extreme.
func (g *generator) wraps(t *ir.Type) bool { return g.extremes && !t.IsFloat() && t != ir.I1 }

func (g *generator) extremeConstant(t *ir.Type) scalar {
	return scalar{g.emit("arith.constant %v", g.extreme(t)), t, anything}
}

// widen extends a narrow integer that depends on s to t, with or without its sign.
func (g *generator) widen(s scalar, t *ir.Type) scalar {
	narrow := oneOf(g, ir.I8, ir.I16, ir.I32, ir.I32)
	if narrow == t {
		narrow = ir.I8
	}
	if s = g.convert(s, narrow); g.chance(0.7) {
		return g.convert(s, t)
	}
	op := either(t == ir.Index, "index_castui", "extui")
	return scalar{g.emit("arith.%s %v : %v to %v", op, s, narrow, t), t, wrapped(t, math.Ldexp(1, narrow.Width()))}
}

// widenedLoop defines result by a short loop whose bounds are a widened value, or which compares its counter with one.
func (g *generator) widenedLoop(result scalar, leaves []scalar) {
	t := oneOf(g, ir.I32, ir.I64, ir.I64, ir.Index, ir.Index)
	wide, low := g.widen(leaves[len(leaves)-1], t), g.constant(t, oneOf(g, 0.0, 0, -2))
	if g.chance(0.5) {
		low = g.widen(oneOf(g, leaves...), t)
	}
	high := g.apply("arith.addi", anything, low, g.constant(t, float64(1+g.IntN(4))))
	first := g.tame(g.expr(result.t, 0, leaves), result.bound)
	i, carried := scalar{g.name(), t, wrapped(t, low.bound+4)}, scalar{g.name(), result.t, result.bound}
	g.line("%v = scf.for %v = %v to %v step %v iter_args(%v = %v) -> (%v)%s {",
		result, i, low, high, g.constant(t, oneOf(g, 1.0, 1, 3)), carried, first, result.t, either(t == ir.Index, "", " : "+t.String()))
	g.nested("}", func() {
		pair := pickAll([]scalar{wide, i}, g.Perm(2))
		terms := slices.Concat([]scalar{carried, g.compare(pair[0], pair[1])}, pair[:g.IntN(2)])
		g.line("scf.yield %v : %v", g.tame(g.blend(result.t, terms), result.bound), result.t)
	})
}
