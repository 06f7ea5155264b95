package ir

// affineNames reads (d0, d1)[s0] and returns a reader for the names declared.
func (p *Parser) affineNames() (dims, symbols int, leaf func() *AffineExpr) {
	names := map[string]*AffineExpr{}
	declare := func(count *int, expr func(int) *AffineExpr) func() {
		return func() {
			loc, name := p.Loc(), p.Word()
			if names[name] != nil {
				panic(loc.Errorf("%s is declared twice", name))
			}
			names[name] = expr(*count)
			if *count++; *count > maxRank {
				panic(loc.Errorf("there are more dimensions or symbols than the limit of %d", maxRank))
			}
		}
	}
	p.List("(", ")", declare(&dims, Dim))
	if p.Peek("[") {
		p.List("[", "]", declare(&symbols, Symbol))
	}
	return dims, symbols, func() *AffineExpr {
		loc, name := p.Loc(), p.Word()
		if names[name] == nil {
			panic(loc.Errorf("%s is not a dimension or symbol here", name))
		}
		return names[name]
	}
}

func (p *Parser) affineMap() *AffineMap {
	p.Expect("<")
	dims, symbols, leaf := p.affineNames()
	p.Expect("->")
	var results []*AffineExpr
	p.List("(", ")", func() { results = append(results, p.AffineExpr(leaf)) })
	p.Expect(">")
	return Map(dims, symbols, results...)
}

func (p *Parser) affineSet() *AffineSet {
	p.Expect("<")
	dims, symbols, leaf := p.affineNames()
	p.Expect(":")
	var constraints []Constraint
	p.List("(", ")", func() {
		left := p.AffineExpr(leaf)
		if p.Accept("<=") {
			constraints = append(constraints, Constraint{Expr: p.AffineExpr(leaf).Add(left.Mul(-1))})
			return
		}
		equal := p.Accept("==")
		if !equal {
			p.Expect(">=")
		}
		constraints = append(constraints, Constraint{left.Add(p.AffineExpr(leaf).Mul(-1)), equal})
	})
	p.Expect(">")
	return Set(dims, symbols, constraints...)
}

// AffineExpr reads an affine expression. leaf reads a dimension or a symbol.
func (p *Parser) AffineExpr(leaf func() *AffineExpr) *AffineExpr {
	// Each operator deepens the tree, so it counts as nesting until the expression ends.
	defer func(depth int) { p.depth = depth }(p.depth)
	for e := p.affineTerm(leaf); ; p.nest() {
		switch {
		case p.Accept("+"):
			e = e.Add(p.affineTerm(leaf))
		case p.Accept("-"):
			e = e.Add(p.affineTerm(leaf).Mul(-1))
		default:
			return e
		}
	}
}

func (p *Parser) affineTerm(leaf func() *AffineExpr) *AffineExpr {
	for e := p.affineFactor(leaf); ; p.nest() {
		kind, loc := AffineMul, p.Loc()
		switch {
		case p.Accept("*"):
		case p.Accept("mod"):
			kind = AffineMod
		case p.Accept("floordiv"):
			kind = AffineFloorDiv
		case p.Accept("ceildiv"):
			kind = AffineCeilDiv
		default:
			return e
		}
		f := p.affineFactor(leaf)
		if f.hasDim() && (kind != AffineMul || e.hasDim()) {
			panic(loc.Errorf("this is not affine: the right side must be constant or symbolic"))
		}
		e = e.Apply(kind, f)
	}
}

func (e *AffineExpr) hasDim() bool {
	return e.Kind == AffineDim || e.L != nil && (e.L.hasDim() || e.R.hasDim())
}

func (p *Parser) affineFactor(leaf func() *AffineExpr) *AffineExpr {
	defer p.nest()()
	switch {
	case p.PeekInt():
		return Const(p.Int())
	case p.Accept("-"):
		return p.affineFactor(leaf).Mul(-1)
	case p.Accept("("):
		e := p.AffineExpr(leaf)
		p.Expect(")")
		return e
	}
	return leaf()
}
