package randprog

import (
	"math"

	"github.com/spvgen/spvgen/ir"
)

// scalar is a value whose magnitude is at most bound.
type scalar struct {
	name  string
	t     *ir.Type
	bound float64
}

func (s scalar) String() string { return s.name }

// capacity returns the magnitude up to which t holds every integer.
func capacity(t *ir.Type) float64 {
	switch t {
	case ir.F32:
		return 1 << 24
	case ir.F16:
		return 1 << 11
	case ir.BF16:
		return 1 << 8
	case ir.I1:
		return 1
	}
	return math.Ldexp(1, min(t.Width()-1, 52)) - 1
}

// anything is the bound of an integer that may have wrapped around.
var anything = math.Inf(1)

func literal(t *ir.Type, n float64) ir.ScalarAttr {
	if t.IsFloat() {
		return ir.FloatAttr(t, n)
	}
	return ir.IntAttr(t, int64(n))
}

func (g *generator) constant(t *ir.Type, n float64) scalar {
	return scalar{g.emit("arith.constant %v", literal(t, n)), t, math.Abs(n)}
}

// wrapped returns the bound of a result of type t that would be bound if t had no limit.
func wrapped(t *ir.Type, bound float64) float64 {
	switch {
	case t == ir.I1:
		return 1
	case !(bound <= capacity(t)): // also zero times anything
		return anything
	}
	return bound
}

// apply writes an op whose operands have the type of its result.
func (g *generator) apply(op string, bound float64, args ...scalar) scalar {
	t := args[0].t
	return scalar{g.emit("%s %s : %v", op, commas(args), t), t, wrapped(t, bound)}
}

// byType chooses the name of an op.
func byType(t *ir.Type, float, integer string) string { return either(t.IsFloat(), float, integer) }

// tame returns a function of s whose magnitude is at most limit, which is at least 1.
func (g *generator) tame(s scalar, limit float64) scalar {
	if s.bound <= limit {
		return s
	}
	bound := math.Floor(min(limit, oneOf(g, 4.0, 6, 10, 30)))
	switch {
	case !s.t.IsFloat() || g.chance(0.3):
		return g.apply(byType(s.t, "arith.remf", "arith.remsi"), bound, s, g.constant(s.t, bound+1))
	case g.chance(0.2):
		return g.apply("arith.maximumf", bound, g.apply("arith.minimumf", s.bound, s, g.constant(s.t, bound)), g.constant(s.t, -bound))
	}
	return g.convert(g.tame(g.convert(s, ir.I32), limit), s.t)
}

func (g *generator) convert(s scalar, to *ir.Type) scalar {
	switch {
	case s.t == to:
		return s
	case to == ir.I1:
		return g.compare(s, g.constant(s.t, 0))
	case s.t.IsFloat() && to.IsFloat() && s.t.Width() == to.Width():
		return g.convert(g.convert(s, ir.F32), to)
	case s.t == ir.Index && to.IsFloat() || s.t.IsFloat() && to == ir.Index:
		return g.convert(g.convert(s, ir.I32), to)
	case s.t.IsFloat() || to.IsFloat():
		s = g.tame(s, capacity(to))
	}
	return scalar{g.emit("arith.%s %v : %v to %v", castName(s.t, to), s, s.t, to), to, wrapped(to, s.bound)}
}

func castName(from, to *ir.Type) string {
	switch {
	case from == ir.Index || to == ir.Index:
		return "index_cast"
	case from == ir.I1:
		return byType(to, "uitofp", "extui")
	case from.IsFloat() != to.IsFloat():
		return byType(to, "sitofp", "fptosi")
	case from.Width() < to.Width():
		return byType(to, "extf", "extsi")
	}
	return byType(to, "truncf", "trunci")
}

func (g *generator) compare(x, y scalar) scalar {
	op := "cmpi " + oneOf(g, "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
	if x.t.IsFloat() {
		op = "cmpf " + oneOf(g, "oeq", "one", "olt", "ole", "ogt", "oge", "une", "ult", "uge")
	}
	return scalar{g.emit("arith.%s, %v, %v : %v", op, x, y, x.t), ir.I1, 1}
}

// below returns an index in [0, n) that depends on s.
func (g *generator) below(s scalar, n string) string {
	i := g.apply("math.absi", 1000, g.convert(g.tame(s, 1000), ir.I32))
	return g.emit("arith.remui %v, %s : index", g.convert(i, ir.Index), n)
}

// anyType returns a type to compute in.
func (g *generator) anyType() *ir.Type {
	if g.extremes && g.chance(0.4) {
		return ir.Index
	}
	return g.elem()
}

// expr returns a random function of type t of some leaves.
func (g *generator) expr(t *ir.Type, depth int, leaves []scalar) scalar {
	if depth <= 0 {
		if g.wraps(t) && g.chance(0.25) {
			return g.extremeConstant(t)
		}
		if g.chance(0.15) {
			return g.constant(t, g.number(min(5, capacity(t))))
		}
		return g.convert(oneOf(g, leaves...), t)
	}
	sub := func(t *ir.Type) scalar { return g.expr(t, depth-1-g.IntN(2), leaves) }
	switch g.IntN(8) {
	case 0:
		other := g.anyType()
		p, x, y := g.compare(sub(other), sub(other)), sub(t), sub(t)
		return scalar{g.emit("arith.select %v, %v, %v : %v", p, x, y, t), t, max(x.bound, y.bound)}
	case 1:
		return g.convert(sub(g.anyType()), t)
	case 2, 3:
		return g.unary(sub(t))
	}
	return g.binary(sub(t), sub(t))
}

// blend returns a random function of type t in which every one of leaves has a part.
func (g *generator) blend(t *ir.Type, leaves []scalar) scalar {
	s := g.expr(t, g.IntN(3), leaves)
	for _, leaf := range leaves {
		s = g.binary(s, g.convert(leaf, t))
	}
	return s
}

func (g *generator) unary(x scalar) scalar {
	switch {
	case x.t == ir.I1:
		return g.apply("arith.xori", 1, x, g.constant(x.t, 1))
	case x.t.IsFloat() && g.chance(0.5):
		return g.apply(oneOf(g, "arith.negf", "math.absf"), x.bound, x)
	case x.t.IsFloat():
		part := g.apply("arith.mulf", x.bound, x, g.constant(x.t, oneOf(g, 0.5, 0.25)))
		return g.apply(oneOf(g, "math.floor", "math.ceil", "math.round", "math.roundeven", "math.trunc"), x.bound, part)
	}
	switch g.IntN(4) {
	case 0:
		return g.apply(oneOf(g, "math.absi", "math.ctpop", "math.ctlz", "math.cttz"), max(x.bound, 64), x)
	case 1:
		return g.apply(oneOf(g, "arith.shli", "arith.shrui", "arith.shrsi"), anything, x, g.constant(x.t, float64(g.IntN(x.t.Width()))))
	case 2:
		return g.apply(oneOf(g, "arith.divui", "arith.remui", "arith.ceildivui"), anything, x, g.constant(x.t, oneOf(g, 1.0, 2, 3, 8, -5)))
	}
	op := oneOf(g, "arith.divsi", "arith.remsi", "arith.floordivsi", "arith.ceildivsi")
	return g.apply(op, x.bound, x, g.constant(x.t, oneOf(g, 1.0, 2, 3, 4, 7, -2, -3)))
}

func (g *generator) binary(x, y scalar) scalar {
	t := x.t
	within := func(limit float64) {
		if t.IsFloat() {
			x, y = g.tame(x, limit), g.tame(y, limit)
		}
	}
	switch kind := g.IntN(8); {
	case t == ir.I1:
		return g.apply(oneOf(g, "arith.xori", "arith.xori", "arith.andi", "arith.ori", "arith.addi", "arith.maxsi"), 1, x, y)
	case kind == 0:
		op := byType(t, oneOf(g, "maximumf", "minimumf", "maxnumf", "minnumf"), oneOf(g, "maxsi", "minsi", "maxui", "minui"))
		return g.apply("arith."+op, max(x.bound, y.bound), x, y)
	case kind == 1 && !t.IsFloat():
		return g.apply(oneOf(g, "arith.andi", "arith.ori", "arith.xori"), 2*max(x.bound, y.bound), x, y)
	case kind <= 2:
		within(math.Sqrt(capacity(t)))
		return g.apply(byType(t, "arith.mulf", "arith.muli"), x.bound*y.bound, x, y)
	}
	within(capacity(t) / 2)
	return g.apply("arith."+oneOf(g, "add", "add", "sub")+byType(t, "f", "i"), x.bound+y.bound, x, y)
}
