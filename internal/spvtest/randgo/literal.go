package randgo

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/internal/spvtest/randgo/sample"
)

// literal returns a constant of a scalar type, or a composite of constants.
func (g *gen) literal(t *typ) string {
	switch t.kind {
	case integer:
		return fmt.Sprintf("%v(%s)", t, g.number(t))
	case float:
		return fmt.Sprintf("%v(%v)", t, sample.Finite(g.Rand))
	case boolean:
		return fmt.Sprintf("%v(%v)", t, g.oneIn(2))
	case complexNumber:
		return fmt.Sprintf("%v(complex(%v, %v))", t, sample.Finite(g.Rand), sample.Finite(g.Rand))
	}
	return g.composite(t, g.literal)
}

// number returns the digits of an integer that fits t.
func (g *gen) number(t *typ) string {
	bits := sample.Integer(g.Rand, t.bits) << (64 - t.bits)
	if t.signed {
		return fmt.Sprint(int64(bits) >> (64 - t.bits))
	}
	return fmt.Sprint(bits >> (64 - t.bits))
}

// composite lists all the parts of an array or a struct, or some of them with their keys.
func (g *gen) composite(t *typ, part func(*typ) string) string {
	var parts []string
	keyed := g.oneIn(3) || t.leaves() > 20
	add := func(key any, of *typ) {
		if !keyed {
			parts = append(parts, part(of))
		} else if g.IntN(max(t.n, 4)) < 3 {
			parts = append(parts, fmt.Sprintf("%v: %s", key, part(of)))
		}
	}
	for i := range t.n {
		add(i, t.elem)
	}
	for _, f := range t.fields {
		add(f.name, f.typ)
	}
	return fmt.Sprintf("(%v{%s})", t, strings.Join(parts, ", "))
}

// declareTable declares a package variable, which is only read.
func (g *gen) declareTable() {
	t, name := g.someType((*typ).isPlain), g.name("table")+"$"
	if t.isSmall() && !g.oneIn(4) {
		t = arrayOf(pick(g, 1, 3, 4, 9, 16), t)
	}
	text := strings.TrimSuffix(strings.TrimPrefix(g.literal(t), "("), ")")
	if t.isScalar() {
		text += ")"
	}
	g.line("var %s = %s", name, text)
	g.declare(name, t).access = copyOnly
}
