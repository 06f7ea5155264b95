package ir

import (
	"bytes"
	"cmp"
	"strings"
)

// Attr reads an attribute.
func (p *Parser) Attr() Attr {
	switch {
	case p.PeekInt():
		return p.scalarAttr()
	case p.Peek("true") || p.Peek("false"):
		return p.ScalarOf(I1)
	case p.Peek(`"`):
		return StringAttr(p.Quoted())
	case p.Peek("["):
		var elems []Attr
		p.List("[", "]", func() { elems = append(elems, p.Attr()) })
		return List(elems...)
	case p.Peek("{"):
		return Dict(p.entries()...)
	case p.Peek("@"):
		symbol := SymbolAttr{Name: p.SymbolName()}
		if p.Accept("::") {
			symbol.Nested = p.SymbolName()
		}
		return symbol
	case p.Peek("#"):
		return p.dialectAttr()
	case p.Accept("unit"):
		return UnitAttr{}
	case p.Peek("dense") || p.Peek("dense_resource") || p.Peek("sparse"):
		return p.DenseOf(nil)
	case p.Accept("array"):
		return p.arrayAttr()
	case p.Accept("strided"):
		return p.stridedAttr()
	case p.Accept("affine_map"):
		return p.affineMap()
	case p.Accept("affine_set"):
		return p.affineSet()
	case p.Peek("loc"):
		p.SkipLoc()
		return UnitAttr{}
	}
	return p.Type()
}

// ScalarOf reads a literal of type t, with no type after it.
func (p *Parser) ScalarOf(t *Type) ScalarAttr { return ScalarAttr{t, p.bits(p.number(), t)} }

func (p *Parser) scalarAttr() Attr {
	n, t := p.number(), I64
	if p.Accept(":") {
		t = p.Type()
	} else if bytes.ContainsRune(p.text[n.at:n.end], '.') {
		t = F64
	}
	return ScalarAttr{t, p.bits(n, t)}
}

func (p *Parser) dialectAttr() Attr {
	loc, name := p.Loc(), p.sigilName('#', "an attribute")
	if p.Peek("<") && p.pos == p.lastEnd {
		// A blank body keeps #name<> apart from #name.
		a := DialectAttr{name[1:], cmp.Or(p.AngleText(), " ")}
		if a.Name == "complex.number" && p.Accept(":") {
			p.Type() // the body has it too
		}
		return a
	}
	if alias := p.useAlias(loc, name); alias != nil {
		return alias
	}
	if !strings.Contains(name, ".") {
		panic(loc.Errorf("the alias %s is not defined", name))
	}
	return DialectAttr{Name: name[1:]}
}

// namedAttr reads an attribute that must be #name<...>, or an alias of one.
func (p *Parser) namedAttr(name string) Attr {
	loc, a := p.Loc(), p.dialectAttr()
	if d, ok := a.(DialectAttr); !ok || d.Name != name {
		panic(loc.Errorf("expected #%s, not %v", name, a))
	}
	return a
}

func (p *Parser) arrayAttr() Attr {
	p.Expect("<")
	elem := p.Type()
	var values []int64
	if !p.Accept(">") {
		p.List(":", ">", func() {
			s := p.ScalarOf(elem)
			if elem.IsFloat() || elem == I1 {
				values = append(values, int64(s.Bits))
			} else {
				values = append(values, s.Int())
			}
		})
	}
	return Array(elem, values...)
}

func (p *Parser) stridedAttr() Attr {
	size := func() int64 {
		if p.Accept("?") {
			return Dynamic
		}
		return p.Int()
	}
	var strides []int64
	var offset int64
	p.Expect("<")
	p.List("[", "]", func() { strides = append(strides, size()) })
	if p.Accept(",") {
		p.Expect("offset", ":")
		offset = size()
	}
	p.Expect(">")
	return Strided(strides, offset)
}
