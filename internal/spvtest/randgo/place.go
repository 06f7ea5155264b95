package randgo

import (
	"fmt"
	"math/bits"
	"slices"
)

type access int

const (
	copyOnly access = iota // its address may not be taken
	readOnly
	writable // for a pointer or a slice, what it refers to
)

type variable struct {
	name string
	*typ
	access
	// owner is the variable whose memory this is or refers to. It is nil if that may change.
	owner *variable
	// memory is the same for two variables if one reference can be pointed at either.
	memory string
	// moves is set for a pointer or a slice that may be assigned to, in the body that declares it.
	moves bool
	body  *body
	// trip, for the counter of a loop, is an int from 0 to below trips, and below the length of over.
	trip  string
	trips int
	over  string
}

func (g *gen) declare(name string, t *typ) *variable {
	v := &variable{name: name, typ: t, access: writable, memory: t.core().name, body: g.body}
	v.owner, g.scope = v, append(g.scope, v)
	return v
}

// place is a variable, or a part of one.
type place struct {
	text string
	*typ
	of *variable
}

func (p place) String() string { return p.text }

func (g *gen) place(need access, wanted func(*typ) bool) (place, bool) {
	return g.placeAmong(filter(g.scope, func(v *variable) bool { return v.access >= need }), wanted)
}

func (g *gen) placeAmong(variables []*variable, wanted func(*typ) bool) (place, bool) {
	found := filter(variables, func(v *variable) bool { return v.holds(wanted) })
	if len(found) == 0 {
		return place{}, false
	}
	v := found[max(g.IntN(len(found)), g.IntN(len(found)))] // the later ones depend on more
	return g.descend(place{v.name, v.typ, v}, wanted), true
}

// descend returns a wanted part of p, which must hold one.
func (g *gen) descend(p place, wanted func(*typ) bool) place {
	for {
		fields := filter(p.fields, func(f field) bool { return f.holds(wanted) })
		if deeper := len(fields) > 0 || p.hasElements() && p.elem.holds(wanted); !deeper || wanted(p.typ) && g.oneIn(2) {
			return p
		}
		switch p.kind {
		case pointer:
			p.text, p.typ = "(*"+p.text+")", p.elem
		case structure:
			f := pick(g, fields...)
			p.text, p.typ = p.text+"."+f.name, f.typ
		default:
			p.text, p.typ = p.text+"["+g.index(p)+"]", p.elem
		}
	}
}

// index returns one into a sequence that is not empty.
func (g *gen) index(p place) string {
	counters := filter(g.scope, func(v *variable) bool { return v.trip != "" })
	if len(counters) > 0 && !g.oneIn(4) {
		if text := g.affineIndex(p, pick(g, counters...), pick(g, counters...)); text != "" {
			return text
		}
	}
	switch {
	case g.risky(25):
		return pick(g, g.leaf(g.someInteger()), g.below(p.n+2), g.below(p.n+1)+"-1", g.below(p.n)+"+"+g.below(2)+"<<32")
	case g.oneIn(3):
		return fmt.Sprint(g.IntN(p.n))
	case g.oneIn(4):
		return fmt.Sprintf("%s&%d", g.leaf(g.someInteger()), min(1<<(bits.Len(uint(p.n))-1)-1, 127))
	case p.kind == slice && g.oneIn(2):
		return fmt.Sprintf("uint(%s)%%uint(len(%v))", g.leaf(g.someInteger()), p)
	}
	return g.below(p.n)
}

// affineIndex returns an index whose check can leave the loops of two counters, or nothing if none fits.
func (g *gen) affineIndex(p place, i, j *variable) string {
	room := p.n - i.trips
	switch {
	case g.risky(4):
		factor := pick(g, "1", "1", "2", "-1", "(1<<32)", "(1<<62)", "(-1<<63)", "(1<<32+1)", g.below(3), g.leaf(intType))
		return fmt.Sprintf("%s*%s+%s", i.trip, factor, pick(g, "0", "1", fmt.Sprint(max(room, 0)+1), j.trip, g.below(3)))
	case i.over == p.text:
		return pick(g, i.trip, fmt.Sprintf("len(%v)-1-%s", p, i.trip))
	case room < 0:
		return ""
	case i != j && i.trips*j.trips <= p.n:
		return fmt.Sprintf("%s*%d+%s", i.trip, j.trips, j.trip)
	case j.trips <= room+1 && g.oneIn(2):
		return i.trip + "+" + j.trip
	case 2*i.trips <= p.n && g.oneIn(2):
		return fmt.Sprintf("%s*%s+1", i.trip, pick(g, "2", g.below(3)))
	}
	return pick(g, i.trip, fmt.Sprintf("%s+%d", i.trip, room), fmt.Sprintf("%d-%s", p.n-1, i.trip), i.trip+"+"+g.below(room+1))
}

// below returns an int from 0 to n-1 that is not a constant. The compiler can see that range in only some of its forms.
func (g *gen) below(n int) string {
	x := g.leaf(g.someInteger())
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("min(max(int(%s), 0), %d)", x, n-1)
	case 1:
		return fmt.Sprintf("((int(%s)%%%d+%d)%%%d)", x, n, n, n)
	case 2:
		return fmt.Sprintf("within(int(%s), %d)", x, n)
	}
	return fmt.Sprintf("int(%s(%s)%%%d)", pick(g, "uint", "uint16", "uint32", "uint32"), x, n)
}

// subslice returns a part of a sequence, and its least length.
func (g *gen) subslice(p place) (string, int) {
	cut := g.IntN(p.n + 1)
	switch {
	case g.risky(6):
		return fmt.Sprintf("%v[%s:%s]", p, g.below(3), pick(g, g.below(p.n+3), g.leaf(g.someInteger()))), 0
	case g.oneIn(6):
		return fmt.Sprintf("%v[:]", p), p.n
	case g.oneIn(5):
		return fmt.Sprintf("%v[%s:]", p, g.below(cut+1)), p.n - cut
	case g.oneIn(4):
		return fmt.Sprintf("%v[:%d+%s]", p, cut, g.below(p.n-cut+1)), cut
	case g.oneIn(3):
		return fmt.Sprintf("%v[%s:][:%d]", p, g.below(p.n-cut+1), cut), cut
	case g.oneIn(2):
		return fmt.Sprintf("%v[:%s:%d][:%d]", p, g.below(cut+1), cut, cut), cut
	}
	from := g.below(p.n - cut + 1)
	return fmt.Sprintf("%v[%s:%s+%d]", p, from, from, cut), cut
}

// reference returns a pointer or a slice of type t into one of some variables.
func (g *gen) reference(t *typ, among []*variable) (text string, into *variable) {
	if t.kind == pointer {
		p, ok := g.placeAmong(among, t.elem.is)
		if !ok {
			return "", nil
		}
		return "&" + p.text, p.of
	}
	p, ok := g.placeAmong(among, func(u *typ) bool { return u.isSequence() && u.elem.is(t.elem) && u.n >= t.n })
	if !ok {
		return "", nil
	}
	if text, least := g.subslice(p); least >= t.n {
		return text, p.of
	}
	return p.text + "[:]", p.of
}

func (g *gen) declareReference() {
	p, ok := g.place(readOnly, pick(g, (*typ).isPlain, (*typ).isSequence))
	if !ok || !p.isConcrete() {
		return
	}
	name, text, t := g.name("p"), "&"+p.text, pointerTo(p.typ)
	if p.kind == slice || p.kind == array && !g.oneIn(4) {
		var least int
		text, least = g.subslice(p)
		t = sliceOf(min(least, pick(g, 1, 2, least)), p.elem)
	}
	if g.oneIn(6) {
		text = fmt.Sprintf("[2]%v{%s, %s}[%s]", t, text, text, g.below(2))
	}
	if t.kind == pointer && g.risky(3) {
		g.line("var %s %v; if %s { %s = %s }; _ = %s", name, t, g.expr(boolType, 1), name, text, name)
	} else {
		g.line("%s := %s; _ = %s", name, text, name)
	}
	v := g.declare(name, t)
	if v.access, v.memory, v.owner = p.of.access, p.of.memory, p.of.owner; g.oneIn(2) || g.moves {
		v.moves, v.owner = true, nil
	}
}

// moveReference points one at a variable that lives as long.
func (g *gen) moveReference() {
	movable := filter(g.scope, func(v *variable) bool { return v.moves && v.body == g.body })
	if len(movable) == 0 {
		g.declareReference()
		return
	}
	v := pick(g, movable...)
	older := filter(g.scope[:slices.Index(g.scope, v)+1], func(w *variable) bool { return w.memory == v.memory && w.access >= v.access })
	if text, into := g.reference(v.typ, older); into != nil {
		g.line("if %s { %s = %s }", pick(g, "true", g.condition(0), g.condition(1)), v.name, text)
		g.observe(v)
	}
}

// freeze makes the variables so far read-only, and hides those that may reach the memory of some others.
func (g *gen) freeze(hidden ...*variable) {
	var scope []*variable
	for _, v := range g.scope {
		if len(hidden) == 0 || v.owner != nil && !slices.Contains(hidden, v.owner) {
			frozen := *v
			frozen.access = min(v.access, readOnly)
			scope = append(scope, &frozen)
		}
	}
	g.scope, g.effects = scope, nil
	g.functions = filter(g.functions, func(f *function) bool { return !f.captures || f.pure && len(hidden) == 0 })
}
