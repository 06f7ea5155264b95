package randgo

import (
	"fmt"
	"math"
	"math/big"
)

func (g *gen) loop() {
	pick(g, g.countedLoop, g.countedLoop, g.countedLoop, g.rangeOverInteger, g.rangeOverElements, g.rangeOverElements, g.fuelledLoop, g.fuelledLoop, g.shrinkingLoop)()
}

// loopBody follows a head. declare adds the loop's variables.
func (g *gen) loopBody(declare func()) {
	g.breakable(func() {
		g.loops++
		declared := len(g.scope)
		declare()
		for _, v := range g.scope[declared:] {
			g.observe(v)
		}
		g.block(false)
	}, "break", "continue")
}

func (g *gen) counter(name string, t *typ, trip string, trips int) *variable {
	v := g.declare(name, t)
	v.access, v.trip, v.trips = copyOnly, trip, trips
	return v
}

// base returns a number near an end of t, 0, 2^31 or 2^32, which has room in t for so many above it.
func (g *gen) base(t *typ, room int) *big.Int {
	least, _ := t.limits()
	lo := big.NewInt(least)
	hi := new(big.Int).Lsh(big.NewInt(1), uint(t.bits))
	hi.Add(hi, lo).Sub(hi, big.NewInt(int64(room)+1))
	near := big.NewInt(pick[int64](g, 0, 0, 1<<31, 1<<32, -1<<31, math.MaxInt64))
	near.Sub(near, big.NewInt(int64(g.IntN(room+1))))
	if base := pick(g, lo, hi, new(big.Int), near, near, near); base.Cmp(lo) >= 0 && base.Cmp(hi) <= 0 {
		return base
	}
	return pick(g, lo, hi)
}

// countedLoop has a counter that does not wrap, though it may come to the very end of its type.
func (g *gen) countedLoop() {
	t, i, step, span := pick(g, intType, g.someInteger()), g.name("i"), pick(g, 1, 1, 1, 2, 3), 1+g.IntN(8)
	up, inclusive := !g.oneIn(3), g.oneIn(3)
	beyond, equals := step-1, ""
	if inclusive {
		beyond, equals = step, "="
	}
	base := g.base(t, span+beyond)
	if !up {
		base.Add(base, big.NewInt(int64(beyond)))
	}
	origin := fmt.Sprintf("%v(%v)", t, base)
	if g.oneIn(4) {
		origin = g.name("v")
		least, greatest := t.limits()
		g.line("%s := min(max(%s, %d), %d); _ = %[1]s", origin, g.leaf(t), least+int64(beyond), greatest-int64(span+beyond))
	}
	lo := origin + pick(g, "", "", fmt.Sprintf(" + %v(%s)", t, g.below(span+1)))
	hi := origin + pick(g, fmt.Sprint(" + ", span), fmt.Sprintf(" + %v(%s)", t, g.below(span+1)), fmt.Sprintf(" + %d - %v(%s)", span, t, g.below(2)))
	// A limit that reads memory is computed once, since the body could keep it ahead of the counter.
	if up && g.oneIn(4) {
		g.outlivedLoop(i, t, lo, fmt.Sprintf("for end := %s; %s <%s end; %s {", hi, i, equals, g.step(i, "+", step)))
		return
	}
	if up {
		g.line("for %s, end := %s, %s; %s; %s {", i, lo, hi, pick(g, i+" <"+equals+" end", "end >"+equals+" "+i), g.step(i, "+", step))
	} else {
		g.line("for %s, end := %s, %s; %s >%s end; %s {", i, hi, lo, i, equals, g.step(i, "-", step))
	}
	trips := span + 1
	if up && !inclusive {
		trips = span
	}
	g.loopBody(func() { g.counter(i, t, fmt.Sprintf("int(%s-%s)", i, origin), trips) })
}

// outlivedLoop has a counter that is declared before it, and so shows where it has ended.
func (g *gen) outlivedLoop(i string, t *typ, first, head string) {
	g.line("%s := %s; %s", i, first, head)
	g.declare(i, t).access = copyOnly
	g.loopBody(func() {})
}

func (g *gen) step(i, sign string, by int) string {
	if by == 1 && !g.oneIn(4) {
		return i + sign + sign
	}
	return pick(g, fmt.Sprintf("%s %s= %d", i, sign, by), fmt.Sprintf("%s = %[1]s %s %d", i, sign, by))
}

func (g *gen) rangeOverInteger() {
	t, i, n := pick(g, intType, g.someInteger()), g.name("i"), pick(g, 1, 2, 3, 4, 5, 8, 9)
	if !t.isConcrete() {
		t = intType
	}
	if g.loops == 0 && g.oneIn(8) {
		n = 70
	} else if g.loops == 0 && t.bits > 8 && g.oneIn(5) {
		g.longLoop(t)
		return
	}
	g.line("for %s := range %s {", i, pick(g, fmt.Sprintf("%v(%d)", t, n), fmt.Sprintf("%v(%s)", t, g.below(n+1)), fmt.Sprintf("min(%s, %d)", g.leaf(t), n)))
	g.loopBody(func() { g.counter(i, t, "int("+i+")", n) })
}

func (g *gen) rangeOverElements() {
	p, ok := g.place(copyOnly, func(t *typ) bool { return t.isSequence() && (g.loops == 0 || t.kind == array && t.n < 10) })
	if !ok {
		g.rangeOverInteger()
		return
	}
	i, e, over, trips := g.name("i"), g.name("e"), p.text, p.n
	if p.kind == slice {
		trips = 1 << 10
	} else if p.of.access > copyOnly {
		over = pick(g, over, over, "&"+over, over+"[:]")
	}
	g.line("for %s, %s := range %s { _ = %[2]s", i, e, over)
	g.loopBody(func() {
		if counter := g.counter(i, intType, i, trips); p.text == p.of.name && !p.of.moves {
			counter.over = p.text
		}
		g.declare(e, p.elem)
	})
}

// fuelledLoop may have any condition and any step, since a count of its trips ends it.
func (g *gen) fuelledLoop() {
	t, i, fuel, most := pick(g, intType, g.someInteger()), g.name("i"), g.name("n"), 1+g.IntN(7)
	ends := fmt.Sprintf("if %s++; %[1]s > %d { break }", fuel, most)
	switch base := g.base(t, 6); g.IntN(5) {
	case 0:
		g.line("%s := 0; for { %s", fuel, ends)
	case 1:
		g.line("%s := 0; for %[1]s < %d && %s { %[1]s++", fuel, most, g.expr(boolType, 2))
	default:
		near := func() string {
			return pick(g, fmt.Sprintf("(%v(%v) + %[1]v(%[3]s))", t, base, g.below(7)), g.operand(t, 1))
		}
		post := pick(g, g.step(i, "+", 1+g.IntN(5)), g.step(i, "-", 1+g.IntN(5)), i+" += "+g.operand(t, 0), i+" *= 3", i+" >>= 1")
		g.line("%s := 0; for %s := %s; %[2]s %[4]s %s; %s { %s", fuel, i, near(), pick(g, "<", "<", "<=", ">", ">=", "!="), near(), post, ends)
		g.loopBody(func() { g.declare(i, t).access = pick(g, copyOnly, copyOnly, writable) })
		return
	}
	g.loopBody(func() { g.counter(fuel, intType, "("+fuel+"-1)", most) })
}

// shrinkingLoop uses up a number or a slice. If it is risky, only a panic ends it.
func (g *gen) shrinkingLoop() {
	i := g.name("i")
	p, ok := g.place(readOnly, func(t *typ) bool { return t.isSequence() && t.n > 0 && t.n < 10 })
	switch {
	case ok && g.risky(2):
		index := pick(g, i, i+"/2", i+"^1")
		g.line("for %s := 0; %s; %[1]s++ { _ = %[3]v[%s]", i, pick(g, "", i+" < 1<<40", i+" != -1"), p, index)
		g.loopBody(func() { g.declare(i, intType).access = copyOnly })
	case ok && g.loops == 0:
		g.line("for %s := %v[:]; len(%[1]s) > 0; %[1]s = %[1]s[1:] {", i, p)
		g.loopBody(func() {
			v := g.declare(i, sliceOf(1, p.elem))
			v.access, v.owner, v.memory = p.of.access, p.of.owner, p.of.memory
		})
	default:
		t := g.someInteger()
		g.line("for %s := %s; %[1]s != 0; %[1]s /= %[3]d {", i, g.expr(t, 1), pick(g, 100, 127))
		g.loopBody(func() { g.declare(i, t).access = copyOnly })
	}
}

// longLoop only accumulates, so that the compiler may make it a parallel reduction.
func (g *gen) longLoop(t *typ) {
	i, total, sum := g.name("i"), g.name("v"), g.someInteger()
	g.line("%s := %s; for %s := range 5000 - %v(%s) {", total, g.operand(sum, 0), i, t, g.below(3))
	g.nested(func() {
		g.counter(i, t, "int("+i+")", 5000)
		term := fmt.Sprintf("%s + %v(%s)", g.expr(sum, 2), sum, i)
		g.line(pick(g, "%s += %s", "%s -= %s", "%s ^= %s", "%s *= (%s) | 1", "%s = max(%[1]s, %s)", "%s = min(%s, %[1]s)"), total, term)
	})
	g.line("}")
	g.declare(total, sum)
}
