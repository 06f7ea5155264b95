package ir

import (
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/internal/floats"
)

// Type reads a type.
func (p *Parser) Type() *Type {
	defer p.nest()()
	switch {
	case p.Peek("("):
		return p.FuncType()
	case p.Peek("!"):
		return p.dialectType()
	}
	word := p.PeekWord()
	if t := scalarType(word); t != nil {
		p.advance(len(word))
		return t
	}
	switch {
	case p.Accept("tensor"):
		return p.shapedType(tensorKind)
	case p.Accept("memref"):
		return p.shapedType(memrefKind)
	case p.Accept("vector"):
		return p.shapedType(vectorKind)
	case p.Accept("none"):
		return DialectType("none", nil)
	case p.Accept("complex"):
		return p.complexType()
	case p.Accept("tuple"):
		return DialectType(word+"<"+p.AngleText()+">", nil)
	}
	p.expected("a type")
	return nil
}

func (p *Parser) complexType() *Type {
	p.Expect("<")
	loc, part := p.Loc(), p.Type()
	if !part.IsInt() && !part.IsFloat() {
		panic(loc.Errorf("the parts of a complex number must be floats or integers, not %v", part))
	}
	p.Expect(">")
	return ComplexType(part)
}

// scalarType returns the type called name, or nil.
func scalarType(name string) *Type {
	for _, common := range [...]*Type{F32, Index, I32, I64, I1, I8, I16, F16, BF16, F64} {
		if common.text == name {
			return common
		}
	}
	for sign, prefix := range []string{"i", "si", "ui"} {
		if digits, ok := strings.CutPrefix(name, prefix); ok {
			if width, err := strconv.ParseUint(digits, 10, 24); err == nil {
				return IntType(int(width), Signedness(sign))
			}
		}
	}
	switch {
	case name == "f80" || name == "f128":
		width, _ := strconv.Atoi(name[1:])
		return floatType(name, width)
	case name == "tf32":
		return floatType(name, 19)
	case floats.Named(name) != nil:
		return FloatType(floats.Named(name))
	}
	return nil
}

// Types reads one or more types separated by commas.
func (p *Parser) Types() []*Type {
	ts := []*Type{p.Type()}
	for p.Accept(",") {
		ts = append(ts, p.Type())
	}
	return ts
}

// ResultTypes reads what follows an arrow: one type, or any number in parentheses.
func (p *Parser) ResultTypes() (ts []*Type) {
	if !p.Peek("(") {
		return []*Type{p.Type()}
	}
	p.List("(", ")", func() { ts = append(ts, p.Type()) })
	return ts
}

// FuncType reads (ins) -> outs.
func (p *Parser) FuncType() *Type {
	var ins []*Type
	p.List("(", ")", func() { ins = append(ins, p.Type()) })
	p.Expect("->")
	return FuncType(ins, p.ResultTypes())
}

func (p *Parser) dialectType() *Type {
	loc, name := p.Loc(), p.sigilName('!', "a type")
	if alias, ok := p.useAlias(loc, name).(*Type); ok {
		return alias
	}
	dialect, known := dialectOf(name[1:])
	if !known {
		panic(loc.Errorf("unknown or unsupported type %s%s", name, loweringHint(name[1:])))
	}
	if dialect.Type != nil {
		if t := dialect.Type(p, name[1:]); t != nil {
			return t
		}
	}
	if p.Peek("<") && p.pos == p.lastEnd {
		name += "<" + p.AngleText() + ">"
	}
	return DialectType(name, nil)
}

// Shape reads the sizes before an element type, such as 4x?x.
func (p *Parser) Shape() (shape []int64) {
	for p.Peek("?") || isDigit(p.at(0)) {
		size := Dynamic
		if !p.Accept("?") {
			loc := p.Loc()
			var err error
			if size, err = strconv.ParseInt(string(p.advance(p.span(0, isDigit))), 10, 64); err != nil {
				panic(loc.Errorf("this size is too large"))
			}
		}
		if shape = append(shape, size); len(shape) > maxRank {
			p.Failf("the rank is above the limit of %d", maxRank)
		}
		p.Times()
	}
	return shape
}

// Times reads the x after a size.
func (p *Parser) Times() {
	if p.at(0) != 'x' {
		p.expected("'x'")
	}
	p.advance(1)
}

func (p *Parser) shapedType(kind typeKind) *Type {
	p.Expect("<")
	loc, t := p.Loc(), Type{kind: kind}
	if t.unranked = p.Accept("*"); t.unranked {
		p.Times()
	} else {
		t.shape = p.Shape()
	}
	if p.Peek("[") {
		p.Failf("scalable vectors are not supported")
	}
	if t.elem = p.Type(); t.elem.IsTensor() || t.elem.IsFunc() || kind == vectorKind && (t.elem.IsShaped() || t.elem.IsComplex()) {
		panic(loc.Errorf("%v cannot be an element type here", t.elem))
	}
	for kind != vectorKind && p.Accept(",") {
		p.layoutOrSpace(&t)
	}
	p.Expect(">")
	if kind == vectorKind && t.NumElements() <= 0 {
		panic(loc.Errorf("the sizes of a vector must be positive constants"))
	}
	return shaped(t)
}

func (p *Parser) layoutOrSpace(t *Type) {
	loc, a := p.Loc(), p.Attr()
	if t.kind == tensorKind {
		t.layout = a
		return
	}
	rank := len(t.shape)
	switch a := a.(type) {
	case *StridedAttr:
		t.layout, rank = a, len(a.Strides)
	case *AffineMap:
		if rank = a.Dims; !a.IsIdentity() {
			t.layout = a
		}
	default:
		if s, ok := a.(ScalarAttr); !ok || s.Bits != 0 {
			t.space = a
		}
	}
	if rank != len(t.shape) {
		panic(loc.Errorf("this layout is for rank %d, but the memref has rank %d", rank, len(t.shape)))
	}
}
