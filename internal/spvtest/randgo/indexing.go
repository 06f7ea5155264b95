package randgo

import "fmt"

// The statements here index slices by arithmetic on counters and arguments, as most real kernels do. The compiler
// removes the checks that it can prove, so the guards are often just right, and sometimes off by one.

// term returns an int from counters, arguments, lengths and small constants.
func (g *gen) term(depth int) string {
	if depth == 0 {
		known := filter(g.scope, func(v *variable) bool {
			return v.isInteger() && (v.trip != "" || v.body == nil && v.access > copyOnly) || v.kind == slice
		})
		if len(known) == 0 || g.oneIn(6) {
			return fmt.Sprintf("id(%d)", g.IntN(6)-1)
		}
		v := known[max(g.IntN(len(known)), g.IntN(len(known)))]
		if v.kind == slice {
			return "len(" + v.name + ")"
		}
		return "int(" + v.name + ")"
	}
	x, y, n := g.term(depth-1), g.term(g.IntN(depth)), 1+g.IntN(4)
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y)
	case 1:
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "/", "%"), pick(g, fmt.Sprint(n), "max("+y+", 1)", "("+y+" + 1)"))
	case 2:
		return fmt.Sprintf("choose(%s < %s, %[1]s, %[3]s)", x, g.term(0), y)
	case 3:
		return fmt.Sprintf("int(%s(%s) %s %[1]s(%[4]s))", pick(g, "int32", "int32", "uint32", "int64", "uint", "int8"), x, pick(g, "+", "-", "*", "/", "&"), y)
	case 4:
		return fmt.Sprintf("(%s %s %d)", x, pick(g, "&", ">>", "<<", "*", "*-"), n)
	case 5:
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-", "*"), pick(g, "(1<<30)", "(1<<31)", "(1<<32)", "(1<<62)"))
	case 6, 7:
		return fmt.Sprintf("(%s %s %d)", x, pick(g, "+", "-"), n)
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "+", "-", "*"), y)
}

func (g *gen) indexing() {
	p, ok := g.place(copyOnly, func(t *typ) bool { return t.isSequence() && t.n > 0 && t.elem.holds((*typ).isScalar) })
	if !ok {
		return
	}
	k, n, slack := g.name("k"), "len("+p.text+")", func() string { return pick(g, "", "", "", "", "", "", "+1", "-1") }
	guard, index := "true", k
	switch g.IntN(8) {
	case 0:
	case 1:
		index = fmt.Sprintf("min(max(%s, id(0)%s), id(%s)-1%s)", k, slack(), n, slack())
	case 2:
		index = fmt.Sprintf("%s %% (id(%s)%s)", pick(g, k, "max("+k+", 0)"), n, slack())
	case 3:
		guard = pick(g, k+" >= 0", k+" < "+n, k+" < "+g.term(0), k+" > "+g.term(0))
	case 4:
		guard = fmt.Sprintf("%s(%s) < %[1]s(%[3]s%s)", pick(g, "uint", "uint", "uint32"), k, n, slack())
	case 5:
		guard = fmt.Sprintf("!(%s < 0%s || %[1]s >= %[3]s%s)", k, slack(), n, slack())
	case 6:
		guard, index = fmt.Sprintf("0%s < %s && %[2]s <= %s%s", slack(), k, n, slack()), pick(g, k+"-1", n+"-"+k)
	default:
		guard = fmt.Sprintf("%s >= 0%s && %[1]s < %[3]s%s", k, slack(), n, slack())
	}
	elem := g.descend(place{p.text + "[" + index + "]", p.elem, p.of}, (*typ).isScalar)
	g.line("if %s := %s; %s { h = h*31 + %s }", k, g.term(g.IntN(3)), guard, g.digest(elem.text, elem.typ))
}

// indexingLoop has bounds of that kind too.
func (g *gen) indexingLoop() {
	if g.loops > 2 {
		return
	}
	i, lo := g.name("i"), pick(g, "0", "1", "-2", fmt.Sprintf("min(max(%s, -3), 9)", g.term(1)))
	hi := pick(g, "3", fmt.Sprintf("min(%s, 11)", g.term(1)), fmt.Sprintf("min(%s, 11)", g.term(0)))
	if g.oneIn(3) {
		g.line("for %s, end := %s, %s; %[1]s %[4]s end; %s {", i, hi, lo, pick(g, ">", ">="), g.step(i, "-", pick(g, 1, 1, 2)))
	} else {
		g.line("for %s, end := %s, %s; %[1]s %[4]s end; %s {", i, lo, hi, pick(g, "<", "<", "<="), g.step(i, "+", pick(g, 1, 1, 2)))
	}
	g.loopBody(func() {
		g.counter(i, intType, "("+i+"+3)", 15)
		g.indexing()
	})
}
