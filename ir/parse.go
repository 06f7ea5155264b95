package ir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/sys/infile"
)

// Limits on the text, which docs/limits.md states.
const (
	maxNesting        = 1000 // bounds recursion in the parser, and so in every pass
	maxRank           = 64   // of a type, and the dimensions of a map
	maxEntries        = 10000
	maxExpansion      = 64 << 20
	maxExpansionRatio = 16
)

// Parser reads MLIR text. An [OpDef] uses it to read a custom form.
// Its methods stop at the first error, by a panic that [Parse] turns into its result.
type Parser struct {
	src          *source
	text         []byte
	pos, lastEnd int
	depth        int
	aliases      map[string]alias
	expanded     int // bytes of text that the uses of aliases have stood for
	resources    map[string][]*DenseAttr
	values       *valueScope
	blocks       *blockScope
}

// Parse reads and verifies a file. Unless the file is one module, its ops are put in a new one.
// The ops of a dialect are known if the program imports its package. Errors are of type [*Error].
// The text is UTF-8, or UTF-16 with a byte order mark. The result refers to text, which must not change.
func Parse(name string, text []byte) (module *Op, err error) {
	mistaken := infile.Expect(text, infile.MLIR)
	text = infile.Text(text)
	p := &Parser{src: newSource(name, text), text: text, aliases: map[string]alias{}, resources: map[string][]*DenseAttr{}}
	if mistaken != nil {
		return nil, p.Loc().Errorf("%v", mistaken)
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			module, err = nil, r
		default:
			module, err = nil, p.Loc().Errorf("malformed text before this point (%v)", r)
		}
	}()
	module = p.file()
	if err := Verify(module); err != nil {
		return nil, err
	}
	return module, nil
}

func (p *Parser) file() *Op {
	p.advance(0)
	module := NewModule(Loc{p.src, 0})
	body := module.Body(0)
	leave := p.enterRegion(true)
	for p.pos < len(p.text) {
		switch {
		case p.Peek("#") || p.Peek("!"):
			p.defineAlias()
		case p.Accept("{-#"):
			p.metadata()
		default:
			p.op(body)
		}
	}
	leave()
	if only := body.first; only == body.last && only.Is(Module) {
		only.Detach()
		return only
	}
	return module
}

// alias is what a #name or !name stands for, and the length of that as text.
type alias struct {
	value  Attr
	length int
}

func (p *Parser) defineAlias() {
	loc, name := p.Loc(), p.sigilName(p.at(0), "an alias")
	if _, taken := p.aliases[name]; taken {
		panic(loc.Errorf("the alias %s is defined twice", name))
	}
	p.Expect("=")
	start := p.pos + p.expanded
	value := p.Attr()
	p.aliases[name] = alias{value, p.lastEnd + p.expanded - start}
}

// useAlias returns what the name at loc stands for, or nil.
func (p *Parser) useAlias(loc Loc, name string) Attr {
	a := p.aliases[name]
	// Aliases of aliases could double in length with each line.
	if p.expanded += a.length; p.expanded > maxExpansion+maxExpansionRatio*len(p.text) {
		panic(loc.Errorf("with %s, the aliases expand to more than the limit of %d MiB plus %d times the file's size",
			name, maxExpansion>>20, maxExpansionRatio))
	}
	return a.value
}

// SkipLoc reads loc(...) if it comes next. Errors name the place in the file that was read, so it is dropped.
func (p *Parser) SkipLoc() {
	if p.Accept("loc") {
		p.enclosed('(')
	}
}

func (p *Parser) op(block *Block) {
	type binding struct {
		ref   Ref
		count int
	}
	var bindings []binding
	total := 0
	for p.Peek("%") {
		b := binding{p.Ref(), 1}
		if p.Accept(":") {
			b.count = int(max(min(p.Int(), 1<<30), 1))
		}
		bindings, total = append(bindings, b), total+b.count
		if !p.Accept(",") {
			p.Expect("=")
			break
		}
	}
	op := &Op{Loc: p.Loc()}
	generic := p.Peek(`"`)
	if !generic && p.PeekWord() == "" {
		p.expected("an operation")
	}
	op.Def = definitionFor(op.Loc, p.Word())
	block.Insert(op, nil)
	switch {
	case generic:
		p.genericForm(op)
	case op.Def.Parse != nil:
		op.Def.Parse(p, op)
	case op.Def.Syntax != "":
		p.parseBySyntax(op)
	default:
		panic(op.Errorf("can only be written in the generic form"))
	}
	p.SkipLoc()
	if total > 0 && total != len(op.results) {
		panic(op.Errorf("has %d results, but %d are named", len(op.results), total))
	}
	rest := op.results
	for _, b := range bindings {
		p.define(b.ref, rest[:b.count])
		rest = rest[b.count:]
	}
}

func definitionFor(loc Loc, name string) *OpDef {
	def := LookupOp(name)
	if def == nil && !strings.Contains(name, ".") {
		def = cmp.Or(LookupOp("builtin."+name), LookupOp("func."+name), LookupOp("transform."+name))
	}
	if def == nil {
		panic(loc.Errorf("unknown or unsupported op '%s'%s", name, loweringHint(name)))
	}
	return def
}

func (p *Parser) genericForm(op *Op) {
	p.Expect("(")
	refs := p.Refs()
	p.Expect(")")
	if p.Peek("[") {
		p.List("[", "]", func() { op.Successors = append(op.Successors, p.Successor()) })
	}
	if p.Accept("<") {
		p.Attrs(op)
		p.Expect(">")
	}
	if p.Peek("(") {
		p.List("(", ")", func() { p.region(op, nil) })
	}
	p.Attrs(op)
	if old := op.Attr("operand_segment_sizes"); old != nil {
		op.SetAttr("operand_segment_sizes", nil).SetAttr(segmentSizes, Array(I32, Ints(old)...))
	}
	p.Expect(":")
	t := p.FuncType()
	op.AddArgs(p.ResolveAll(refs, t.ins)...)
	op.AddResults(t.outs...)
}

// Param is a block argument that an op's custom form declares outside the region.
type Param struct {
	Ref  Ref
	Type *Type
}

// Param reads %name: type.
func (p *Parser) Param() Param {
	ref := p.Ref()
	p.Expect(":")
	return Param{ref, p.Type()}
}

// Region reads {...} as op's next region, and adds the Yield of op's definition where it is missing.
// Unless params is nil, the region has an entry block with these arguments.
func (p *Parser) Region(op *Op, params []Param) *Region {
	r := p.region(op, params)
	if op.Def.Yield == nil {
		return r
	}
	if len(r.blocks) == 0 {
		r.AddBlock()
	}
	if b := r.blocks[len(r.blocks)-1]; b.last == nil || !b.last.Has(Terminator) {
		AtEnd(b, op.Loc).New(op.Def.Yield, nil)
	}
	return r
}

func (p *Parser) region(op *Op, params []Param) *Region {
	defer p.nest()()
	p.Expect("{")
	r := op.AddRegion()
	leave := p.enterRegion(op.Has(Isolated))
	var block *Block
	if len(params) > 0 || !p.Peek("^") && (params != nil || !p.Peek("}")) {
		block = r.AddBlock()
	}
	for _, param := range params {
		p.addParam(block, param)
	}
	if len(params) > 0 && p.Peek("^") {
		p.Failf("the first block cannot have a label, since the op names its arguments")
	}
	for !p.Accept("}") {
		if p.Peek("^") {
			block = p.blockHeader(r)
		} else {
			p.op(block)
		}
	}
	leave()
	return r
}

func (p *Parser) blockHeader(r *Region) *Block {
	loc, block := p.Loc(), p.Successor()
	if block.region != nil {
		panic(loc.Errorf("this block is defined twice"))
	}
	r.Append(block)
	if p.Peek("(") {
		p.List("(", ")", func() {
			param := p.Param()
			p.SkipLoc()
			p.addParam(block, param)
		})
	}
	p.Expect(":")
	return block
}

func (p *Parser) addParam(block *Block, param Param) {
	p.define(param.Ref, []*Value{block.AddArg(param.Type)})
	if block.Parent().Has(Isolated) {
		block.argNames = append(block.argNames, param.Ref.name[1:])
	}
}

// Mixed reads a list of values and integers between open and end. Each value leaves Dynamic among the integers.
func (p *Parser) Mixed(open, end string) (refs []Ref, static []int64) {
	p.List(open, end, func() {
		if p.Peek("%") {
			refs, static = append(refs, p.Ref()), append(static, Dynamic)
		} else {
			static = append(static, p.Int())
		}
	})
	return refs, static
}

// TypedValues reads "%a, %b : t, u", or nothing.
func (p *Parser) TypedValues() []*Value {
	refs := p.Refs()
	if len(refs) == 0 {
		return nil
	}
	p.Expect(":")
	return p.ResolveAll(refs, p.Types())
}

// Attrs reads a dictionary into op's attributes, if one comes next.
func (p *Parser) Attrs(op *Op) {
	if p.Peek("{") {
		for _, e := range p.entries() {
			op.SetAttr(e.Name, e.Value)
		}
	}
}

// KeywordAttrs reads "attributes {...}" into op's attributes, if it comes next.
func (p *Parser) KeywordAttrs(op *Op) {
	if p.Accept("attributes") {
		p.Attrs(op)
	}
}

func (p *Parser) entries() (entries []NamedAttr) {
	p.List("{", "}", func() {
		loc, e := p.Loc(), NamedAttr{p.Word(), UnitAttr{}}
		if len(entries) == maxEntries {
			panic(loc.Errorf("this dictionary has more entries than the limit of %d", maxEntries))
		}
		if slices.ContainsFunc(entries, func(old NamedAttr) bool { return old.Name == e.Name }) {
			panic(loc.Errorf("the attribute %s is given twice", e.Name))
		}
		if p.Accept("=") {
			e.Value = p.Attr()
		}
		entries = append(entries, e)
	})
	return entries
}
