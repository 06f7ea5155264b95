package randgo

import (
	"fmt"
	"slices"
	"strings"
)

// Each body has a variable h, a hash of the path that it has taken and of the variables whose scopes have ended.

// statements writes up to n, and then adds the variables that they declare to the hash.
func (g *gen) statements(n int) {
	declared := len(g.scope)
	for ; n > 0 && g.budget > 0; n-- {
		g.budget--
		g.statement()
	}
	for _, v := range g.scope[declared:] {
		g.observe(v)
	}
}

func (g *gen) observe(v *variable) {
	p := place{v.name, v.typ, v}
	switch {
	case !v.holds((*typ).isScalar):
	case v.isSequence() && v.elem.holds((*typ).isScalar) && g.oneIn(2):
		elem := g.descend(place{"e", v.elem, v}, (*typ).isScalar)
		g.line("for _, e := range %v { h = h*31 + %s }", p, g.digest(elem.text, elem.typ))
	default:
		for range min(max(v.leaves(), 1), 2) {
			part := g.descend(p, (*typ).isScalar)
			g.line("h = h*31 + %s", g.digest(part.text, part.typ))
		}
	}
}

// block writes the inside of a branch or a loop, which may end with a jump.
func (g *gen) block(jumps bool) {
	g.line("h = h*3 + %d", 1+g.IntN(99))
	if g.statements(1 + g.IntN(3)); jumps && g.oneIn(3) {
		g.line("%s", g.jump())
	}
}

func (g *gen) statement() {
	choices := []func(){g.declareVariable, g.declareVariable, g.declareVariable, g.assign, g.assign, g.assign, g.update, g.update,
		g.declareReference, g.moveReference, g.bulk, g.call, g.call, g.leave}
	if g.indent < 6 {
		choices = append(choices, g.ifStatement, g.ifStatement, pick(g, g.switchStatement, g.gotos, g.declareClosure), pick(g, g.switchStatement, g.declareClosure))
	}
	if g.loops < 3 {
		choices = append(choices, g.loop, g.loop, g.loop, g.loop)
	}
	if g.launches {
		choices = append(choices, g.launch)
	}
	if g.moves && g.oneIn(2) {
		choices = []func(){g.moveReference}
	}
	if g.indexes && !g.oneIn(4) {
		choices = []func(){g.indexing, g.indexing, g.indexingLoop}
	}
	pick(g, slices.Concat(choices, g.effects)...)()
}

func (g *gen) declareVariable() {
	name, t := g.name("v"), g.someType((*typ).isPlain)
	if g.oneIn(5) {
		g.line("var %s %v; _ = %s", name, t, name)
	} else {
		g.line("%s := %s; _ = %s", name, g.operand(t, 3), name)
	}
	g.declare(name, t)
}

func (g *gen) assign() {
	p, ok := g.place(writable, func(t *typ) bool { return t.isScalar() || t.isCheap() })
	if !ok {
		g.declareVariable()
		return
	}
	if q, _ := g.place(writable, p.is); g.oneIn(5) {
		g.line("%v, %v = %v, %s", p, q, q, pick(g, p.text, g.expr(p.typ, 1)))
	} else {
		g.line("%v = %s", p, g.operand(p.typ, 3))
	}
}

func (g *gen) update() {
	p, ok := g.place(writable, (*typ).isNumber)
	switch {
	case !ok:
		g.declareVariable()
	case g.oneIn(5):
		g.line("%v%s", p, pick(g, "++", "--"))
	case p.kind == float || g.oneIn(2):
		g.line("%v %s %s", p, pick(g, "+=", "-="), g.operand(p.typ, 2))
	case g.oneIn(4):
		g.line("%v %s %s", p, pick(g, "/=", "%="), g.divisor(p.typ, 1))
	case g.oneIn(3):
		g.line("%v %s %s", p, pick(g, "<<=", ">>="), g.count(1))
	case g.hasAtomics(p.typ) && !strings.Contains(p.text, ".") && p.of.memory == p.name && g.oneIn(2):
		operation := pick(g, "Add", "Min", "Max", "And", "Or", "Xor", "Swap", "CompareAndSwap")
		args := g.operand(p.typ, 1)
		if operation == "CompareAndSwap" {
			args = pick(g, "id("+p.text+")", g.leaf(p.typ)) + ", " + args
		}
		g.line("{ old := gpu.Atomic%s(&%v, %s); h += %s }", operation, p, args, g.digest("old", p.typ))
	default:
		g.line("%v %s %s", p, pick(g, "*=", "&=", "|=", "^=", "&^="), g.operand(p.typ, 2))
	}
}

// bulk clears or copies elements.
func (g *gen) bulk() {
	p, ok := g.place(writable, (*typ).isSequence)
	if !ok {
		return
	}
	to, _ := g.subslice(p)
	from, _ := g.reference(sliceOf(0, p.elem), filter(g.scope, func(v *variable) bool { return v.access >= readOnly }))
	switch name := g.name("v"); {
	case g.oneIn(4):
		g.line("clear(%s)", to)
	case g.oneIn(4) && p.n > 0 && p.elem.isSmall():
		t := arrayOf(min(p.n, 2), p.elem)
		g.line("%s := %v(%v[:]); _ = %[1]s", name, t, p)
		g.declare(name, t)
	default:
		g.line("%s := copy(%s, %s); _ = %[1]s", name, to, from)
		g.declare(name, intType)
	}
}

func (g *gen) ifStatement() {
	g.line("if %s {", g.condition(1))
	g.nested(func() { g.block(true) })
	if name, t := g.name("v"), g.someInteger(); g.oneIn(4) {
		g.line("} else if %s := %s; %[1]s > %[3]s {", name, g.expr(t, 2), g.operand(t, 1))
		g.nested(func() { g.declare(name, t); g.block(true) })
	}
	if g.oneIn(2) {
		g.line("} else {")
		g.nested(func() { g.block(true) })
	}
	g.line("}")
}

// jump is a break, a continue or a goto. A label is written only if it is used.
type jump struct {
	keyword, label string
	used           bool
}

// jump returns a statement that leaves this point, or one that does nothing.
func (g *gen) jump() string {
	if len(g.jumps) == 0 || g.oneIn(6) {
		if g.body.staysToEnd {
			return "h++"
		}
		return g.returnStatement()
	}
	j := pick(g, g.jumps...)
	innermost := filter(g.jumps, func(other *jump) bool { return other.keyword == j.keyword })
	if j.keyword != "goto" && j == innermost[len(innermost)-1] && !g.oneIn(4) {
		return j.keyword
	}
	j.used = true
	return j.keyword + " " + j.label
}

func (g *gen) leave() {
	if g.risky(3) {
		g.line(`if %s { panic("at random") }`, g.condition(1))
	} else if len(g.jumps) > 0 || g.oneIn(3) {
		g.line("if %s { %s }", g.condition(1), g.jump())
	}
}

// breakable writes a loop or a switch, whose head is the last line so far, and which the keywords can leave.
func (g *gen) breakable(inside func(), keywords ...string) {
	head, label := len(g.lines)-1, g.name("L")
	var jumps []*jump
	for _, keyword := range keywords {
		jumps = append(jumps, &jump{keyword: keyword, label: label})
	}
	g.nested(func() {
		g.jumps = append(g.jumps, jumps...)
		inside()
	})
	if slices.ContainsFunc(jumps, func(j *jump) bool { return j.used }) {
		at := max(strings.Index(g.lines[head], "for "), strings.Index(g.lines[head], "switch "))
		g.lines[head] = g.lines[head][:at] + label + ": " + g.lines[head][at:]
	}
	g.line("}")
}

func (g *gen) switchStatement() {
	t, tagged, constants := g.someInteger(), !g.oneIn(3), g.Perm(8)
	if tagged {
		g.line("switch %s & 7 {", g.expr(t, 1))
	} else {
		g.line("switch {")
	}
	g.breakable(func() {
		cases := 1 + g.IntN(3)
		otherwise := g.IntN(cases + 1)
		for i := range cases {
			switch {
			case i == otherwise:
				g.line("default:")
			case tagged:
				g.line("case %d%s:", constants[i], pick(g, "", fmt.Sprint(", ", constants[4+i]), ", "+g.leaf(t)))
			default:
				g.line("case %s:", g.condition(1))
			}
			g.nested(func() {
				falls := i < cases-1 && g.oneIn(3)
				if g.block(!falls); falls {
					g.line("fallthrough")
				}
			})
		}
	}, "break")
}

// gotos writes two blocks, each with a label after it.
func (g *gen) gotos() {
	jumps := []*jump{{keyword: "goto", label: g.name("L")}, {keyword: "goto", label: g.name("L")}}
	for i, j := range jumps {
		g.line("{")
		g.nested(func() {
			g.jumps = append(g.jumps, jumps[i:]...)
			g.leave()
			g.block(false)
		})
		if j.used {
			g.line("}; %s: h ^= 77", j.label)
		} else {
			g.line("}")
		}
	}
}
