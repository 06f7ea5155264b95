package ir

import (
	"slices"
	"strings"
)

// element is one piece of an op's Syntax; see [OpDef].
type element struct {
	space  bool     // a space comes first
	tokens []string // the tokens of literal text
	kind   string   // the directive, or "" for text
	args   []string
	group  int // among the operand groups, then the result groups
	field  Field
	inner  []element // of an optional part
}

func (c *compiledDef) compileSyntax(def *OpDef) {
	groups := slices.Concat(c.operands, c.results)
	var outer []element
	optional := false
	for rest, first := def.Syntax, true; rest != ""; first = false {
		e := element{space: rest[0] == ' ' || first && !strings.Contains("([", rest[:1])}
		rest = strings.TrimLeft(rest, " ")
		if rest[0] != '{' {
			end := strings.IndexAny(rest+" ", " {")
			e.tokens, rest = splitTokens(rest[:end]), rest[end:]
			c.elements = append(c.elements, e)
			continue
		}
		var directive string
		directive, rest, _ = strings.Cut(rest[1:], "}")
		words := strings.Fields(directive)
		e.kind, e.args = words[0], words[1:]
		field, isField := def.Fields[e.kind]
		switch {
		case e.kind == "?":
			outer, c.elements, optional = append(c.elements, e), nil, true
			continue
		case e.kind == "/":
			outer[len(outer)-1].inner = c.elements
			c.elements, optional = outer, false
			continue
		case isField:
			e.kind, e.field = "field", field
			c.shown = append(c.shown, field.Attrs...)
		case len(e.args) == 0 && findGroup(c.operands, e.kind) >= 0:
			e.kind, e.group = "operands", findGroup(groups, e.kind)
		case e.kind == "type" || e.kind == "mixed":
			e.group, e.args = findGroup(groups, e.args[0]), e.args[1:]
		}
		if len(e.args) > 0 {
			c.shown = append(c.shown, e.args[0])
			if !optional && e.kind != "flag" {
				c.required = append(c.required, e.args[0])
			}
		}
		c.elements = append(c.elements, e)
	}
}

// splitTokens cuts literal text into words, arrows and single marks.
func splitTokens(text string) (tokens []string) {
	for text != "" {
		n := 1
		if strings.HasPrefix(text, "->") {
			n = 2
		}
		for isIdentStart(text[0]) && n < len(text) && isIdentPart(text[n]) {
			n++
		}
		tokens, text = append(tokens, text[:n]), text[n:]
	}
	return tokens
}

// syntaxParser reads one op by its Syntax.
type syntaxParser struct {
	*Parser
	op     *Op
	def    *compiledDef
	groups []group
	refs   [][]Ref
	types  [][]*Type
}

func (p *Parser) parseBySyntax(op *Op) {
	c := op.Def.compiled()
	groups := slices.Concat(c.operands, c.results)
	s := syntaxParser{p, op, c, groups, make([][]Ref, len(groups)), make([][]*Type, len(groups))}
	s.parse(c.elements)
	operands := make([][]*Value, len(c.operands))
	for i, g := range groups {
		switch {
		case i < len(operands) && s.types[i] == nil:
			operands[i] = p.ResolveAs(s.refs[i], s.typeOf(g.name))
		case i < len(operands):
			operands[i] = p.ResolveAll(s.refs[i], s.types[i])
		case s.types[i] != nil || g.variable:
			op.AddResults(s.types[i]...)
		default:
			op.AddResults(s.typeOf(g.name))
		}
	}
	op.SetGroups(operands...)
}

func (s *syntaxParser) typeOf(name string) *Type {
	i := findGroup(s.groups, name)
	if len(s.types[i]) > 0 {
		return s.types[i][0]
	}
	if t := s.groups[i].implied(s.typeOf); t != nil {
		return t
	}
	for j, g := range s.groups {
		if g.rule == "same" && g.other == name && len(s.types[j]) > 0 {
			return s.types[j][0]
		}
	}
	return nil
}

func (s *syntaxParser) parse(elements []element) {
	for _, e := range elements {
		switch e.kind {
		case "":
			for _, token := range e.tokens {
				s.Expect(token)
			}
		case "?":
			if s.starts(e.inner[0]) {
				s.parse(e.inner)
			}
		case "operands":
			if g := s.groups[e.group]; g.variable && !g.optional {
				s.refs[e.group] = s.Refs()
			} else if !g.optional || s.Peek("%") {
				s.refs[e.group] = []Ref{s.Ref()}
			}
		case "type":
			s.parseTypes(e.group)
		case "functype":
			s.parseFuncType()
		case "attrs":
			s.Attrs(s.op)
		case "attributes":
			s.KeywordAttrs(s.op)
		case "region":
			s.Region(s.op, nil)
		case "field":
			e.field.Parse(s.Parser, s.op)
		default:
			s.op.SetAttr(e.args[0], s.parseAttr(e))
		}
	}
}

func (s *syntaxParser) starts(e element) bool {
	switch e.kind {
	case "":
		return s.Peek(e.tokens[0])
	case "flag":
		return s.Peek(e.args[1])
	}
	return s.Peek("%")
}

func (s *syntaxParser) parseTypes(i int) {
	switch g := s.groups[i]; {
	case i < len(s.def.operands) && g.variable && len(s.refs[i]) == 0:
	case g.variable && !g.optional:
		s.types[i] = s.Types()
	default:
		s.types[i] = []*Type{s.Type()}
	}
}

func (s *syntaxParser) parseFuncType() {
	loc, t := s.Loc(), s.FuncType()
	ins, outs := t.ins, t.outs
	for i := range s.def.operands {
		n := min(len(s.refs[i]), len(ins))
		s.types[i], ins = append([]*Type{}, ins[:n]...), ins[n:]
	}
	if len(ins) > 0 {
		panic(loc.Errorf("there are more types than operands"))
	}
	for i := len(s.def.operands); i < len(s.groups); i++ {
		s.types[i], outs = append([]*Type{}, outs...), nil
	}
	s.op.AddResults(outs...)
}

func (s *syntaxParser) parseAttr(e element) Attr {
	switch e.kind {
	case "int":
		return IntAttr(scalarType(e.args[1]), s.Int())
	case "ints":
		return Array(I64, s.Ints()...)
	case "mixed":
		var static []int64
		s.refs[e.group], static = s.Mixed("[", "]")
		return Array(I64, static...)
	case "symbol":
		return StringAttr(s.SymbolName())
	case "flag":
		if !s.Accept(e.args[1]) {
			return nil
		}
		return UnitAttr{}
	case "enum":
		return IntAttr(I64, int64(s.OneOf(e.args[1:]...)))
	case "body":
		if s.Peek("#") {
			return s.namedAttr(e.args[1])
		}
		return DialectAttr{e.args[1], s.AngleText()}
	}
	return s.Attr()
}

// syntaxPrinter writes one op by its Syntax.
type syntaxPrinter struct {
	*Printer
	op      *Op
	values  [][]*Value
	regions []*Region
}

// printBySyntax reports false, and prints nothing, for an op that does not fit its definition.
func (p *Printer) printBySyntax(op *Op) bool {
	c := op.Def.compiled()
	operands, err := op.splitOperands()
	results, err2 := split(c.results, op.results, nil)
	if err != nil || err2 != nil || op.missingAttr() != "" {
		return false
	}
	p.write(op.Name())
	s := syntaxPrinter{p, op, slices.Concat(operands, results), op.regions}
	s.print(c.elements)
	return true
}

func (op *Op) missingAttr() string {
	for _, name := range op.Def.compiled().required {
		if op.Attr(name) == nil {
			return name
		}
	}
	return ""
}

func (s *syntaxPrinter) print(elements []element) {
	for _, e := range elements {
		if e.kind == "?" && !s.present(e.inner) || e.kind == "flag" && s.op.Attr(e.args[0]) == nil {
			continue
		}
		// The space is written with the next text, if there is any.
		s.space = s.space || e.space
		switch e.kind {
		case "":
			s.write(strings.Join(e.tokens, ""))
		case "?":
			s.print(e.inner)
		case "operands":
			s.Printf("%v", s.values[e.group])
		case "type":
			s.Printf("%v", TypesOf(s.values[e.group]))
		case "functype":
			s.Printf("%v", FuncType(TypesOf(s.op.Args()), TypesOf(s.op.results)))
		case "attrs":
			s.Attrs(s.op)
		case "attributes":
			s.KeywordAttrs(s.op)
		case "region":
			s.Region(s.regions[0], 0)
			s.regions = s.regions[1:]
		case "field":
			e.field.Print(s.Printer, s.op)
		default:
			s.printAttr(e, s.op.Attr(e.args[0]))
		}
	}
}

func (s *syntaxPrinter) present(elements []element) bool {
	for _, e := range elements {
		switch {
		case e.kind == "operands" || e.kind == "type":
			return len(s.values[e.group]) > 0
		case e.kind == "field":
			return slices.ContainsFunc(e.field.Attrs, func(name string) bool { return s.op.Attr(name) != nil })
		case len(e.args) > 0:
			return s.op.Attr(e.args[0]) != nil
		}
	}
	return false
}

func (s *syntaxPrinter) printAttr(e element, a Attr) {
	switch e.kind {
	case "int":
		s.write(intText(s.op.IntAttr(e.args[0])))
	case "ints":
		s.Printf("[%v]", Ints(a))
	case "mixed":
		s.write("[")
		s.Mixed(s.values[e.group], Ints(a))
		s.write("]")
	case "symbol":
		s.Printf("%v", SymbolAttr{Name: s.op.StringAttr(e.args[0])})
	case "flag":
		s.write(e.args[1])
	case "enum":
		s.write(e.args[1+s.op.IntAttr(e.args[0])])
	case "body":
		s.write("<" + a.(DialectAttr).Body + ">")
	default:
		s.Printf("%v", a)
	}
}

// checkSyntaxAttrs verifies the attributes that directives show, as the generic form may give anything.
func (op *Op) checkSyntaxAttrs(elements []element) *Error {
	for _, e := range elements {
		if err := op.checkSyntaxAttrs(e.inner); err != nil {
			return err
		}
		if len(e.args) == 0 || op.Attr(e.args[0]) == nil {
			continue
		}
		a, ok := op.Attr(e.args[0]), true
		switch e.kind {
		case "int", "enum":
			var s ScalarAttr
			s, ok = a.(ScalarAttr)
			ok = ok && s.Type.IsIntOrIndex() && (e.kind == "int" || s.Bits < uint64(len(e.args)-1))
		case "ints":
			_, ok = a.(*ArrayAttr)
		case "mixed":
			_, ok = a.(*ArrayAttr)
			ok = ok && countDynamic(Ints(a)) == len(op.Group(op.Def.compiled().operands[e.group].name))
		case "symbol":
			_, ok = a.(StringAttr)
		case "body":
			_, ok = a.(DialectAttr)
		}
		if !ok {
			return op.Errorf("cannot have %v as its %s", a, e.args[0])
		}
	}
	return nil
}

func countDynamic(values []int64) (n int) {
	for _, v := range values {
		if v == Dynamic {
			n++
		}
	}
	return n
}
