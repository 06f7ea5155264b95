package ir

// Ref is the name of a value, read before its type is known.
type Ref struct {
	name  string
	index int
	loc   Loc
}

// Same reports whether two references name the same value.
func (r Ref) Same(other Ref) bool { return r.name == other.name && r.index == other.index }

// valueScope holds the names of one isolated region.
type valueScope struct {
	defined map[string][]*Value
	order   []string // so that a nested region can drop its names
	forward map[string][]forwardUse
}

// forwardUse stands in for a value that is used above its definition.
type forwardUse struct {
	ref   Ref
	value *Value
}

type blockScope struct {
	byName map[string]*Block
	uses   []blockUse
}

type blockUse struct {
	name string
	loc  Loc
}

// enterRegion opens the scopes of a region. leave reports the names that were never defined.
func (p *Parser) enterRegion(isolated bool) (leave func()) {
	values, blocks := p.values, p.blocks
	if isolated {
		p.values = &valueScope{defined: map[string][]*Value{}, forward: map[string][]forwardUse{}}
	}
	p.blocks = &blockScope{}
	mark := len(p.values.order)
	return func() {
		for _, use := range p.blocks.uses {
			if p.blocks.byName[use.name].region == nil {
				panic(use.loc.Errorf("there is no block %s in this region", use.name))
			}
		}
		for _, name := range p.values.order[mark:] {
			delete(p.values.defined, name)
		}
		p.values.order = p.values.order[:mark]
		if isolated {
			p.values.checkResolved()
		}
		p.values, p.blocks = values, blocks
	}
}

func (s *valueScope) checkResolved() {
	var first *Ref
	for _, uses := range s.forward {
		if ref := &uses[0].ref; first == nil || ref.loc.offset < first.loc.offset {
			first = ref
		}
	}
	if first != nil {
		panic(first.loc.Errorf("%s is not defined here", first.name))
	}
}

func (p *Parser) define(ref Ref, values []*Value) {
	s := p.values
	if _, taken := s.defined[ref.name]; taken {
		panic(ref.loc.Errorf("%s is defined twice", ref.name))
	}
	s.defined[ref.name], s.order = values, append(s.order, ref.name)
	for _, use := range s.forward[ref.name] {
		use.value.ReplaceUses(p.Resolve(use.ref, use.value.typ))
	}
	delete(s.forward, ref.name)
}

// Ref reads %name or %name#n.
func (p *Parser) Ref() Ref {
	ref := Ref{loc: p.Loc()}
	ref.name = p.sigilName('%', "a value")
	if p.at(0) == '#' && isDigit(p.at(1)) {
		p.advance(1)
		ref.index = int(p.bits(p.number(), I16))
	}
	return ref
}

// Refs reads values separated by commas, or nothing. A comma that no value follows is left.
func (p *Parser) Refs() (refs []Ref) {
	for p.Peek("%") {
		refs = append(refs, p.Ref())
		comma := p.pos
		if !p.Accept(",") || !p.Peek("%") {
			p.pos = comma
			break
		}
	}
	return refs
}

// Resolve returns the value that ref names, which must have type t. A nil t allows any type, but no later definition.
func (p *Parser) Resolve(ref Ref, t *Type) *Value {
	values, ok := p.values.defined[ref.name]
	switch {
	case !ok && t == nil:
		panic(ref.loc.Errorf("%s is not defined here", ref.name))
	case !ok:
		v := &Value{typ: t}
		p.values.forward[ref.name] = append(p.values.forward[ref.name], forwardUse{ref, v})
		return v
	case ref.index >= len(values):
		panic(ref.loc.Errorf("%s has only %d results", ref.name, len(values)))
	case t != nil && values[ref.index].typ != t:
		panic(ref.loc.Errorf("%s has type %v, but is used as %v", ref.name, values[ref.index].typ, t))
	}
	return values[ref.index]
}

// ResolveAs resolves refs that all have type t.
func (p *Parser) ResolveAs(refs []Ref, t *Type) []*Value {
	values := make([]*Value, len(refs))
	for i, ref := range refs {
		values[i] = p.Resolve(ref, t)
	}
	return values
}

// ResolveAll resolves each of refs with its own type.
func (p *Parser) ResolveAll(refs []Ref, ts []*Type) []*Value {
	if len(refs) != len(ts) {
		panic(Loc{p.src, p.lastEnd - 1}.Errorf("there are %d types for %d values", len(ts), len(refs)))
	}
	values := make([]*Value, len(refs))
	for i, ref := range refs {
		values[i] = p.Resolve(ref, ts[i])
	}
	return values
}

// Successor reads ^name.
func (p *Parser) Successor() *Block {
	s := p.blocks
	loc, name := p.Loc(), p.sigilName('^', "a block")
	if s.byName == nil {
		s.byName = map[string]*Block{}
	}
	if s.byName[name] == nil {
		s.byName[name], s.uses = NewBlock(), append(s.uses, blockUse{name, loc})
	}
	return s.byName[name]
}
