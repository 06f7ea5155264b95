package ir

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Printer writes MLIR text. An [OpDef] uses it to write a custom form, which starts right after the op's name.
type Printer struct {
	out       strings.Builder
	generic   bool
	indent    int
	space     bool // a space is owed before the next text
	values    map[*Value]string
	blocks    map[*Block]int
	resources []*DenseAttr
}

// Print returns the text of op, in the custom form where there is one.
func Print(op *Op) string { return render(op, false) }

// PrintGeneric returns the text of op in the generic form.
func PrintGeneric(op *Op) string { return render(op, true) }

func (op *Op) String() string { return strings.TrimSuffix(Print(op), "\n") }

func render(op *Op, generic bool) string {
	p := &Printer{generic: generic, values: map[*Value]string{}, blocks: map[*Block]int{}}
	p.name(op, &counters{})
	p.op(op)
	p.write("\n")
	p.metadata()
	return p.out.String()
}

type counters struct{ results, args int }

// name numbers all values first, as a use may be printed before its definition.
func (p *Printer) name(op *Op, n *counters) {
	for i, v := range op.results {
		p.values[v] = "%" + strconv.Itoa(n.results)
		if len(op.results) > 1 {
			p.values[v] += "#" + strconv.Itoa(i)
		}
	}
	if len(op.results) > 0 {
		n.results++
	}
	if op.Has(Isolated) && op.Parent() != nil && op.Parent().Has(SymbolTable) {
		// MLIR does not let an isolated region reuse the names around it.
		inner := *n
		n = &inner
	}
	for _, r := range op.regions {
		for i, b := range r.blocks {
			p.blocks[b] = i
			for _, arg := range b.args {
				p.values[arg] = "%arg" + strconv.Itoa(n.args)
				n.args++
			}
			for inner := b.first; inner != nil; inner = inner.next {
				p.name(inner, n)
			}
		}
	}
}

func (p *Printer) write(text string) {
	if text == "" {
		return
	}
	if p.space && !strings.Contains(" ,)]\n", text[:1]) {
		p.out.WriteByte(' ')
	}
	p.space = false
	p.out.WriteString(text)
}

// Newline starts a line at the indentation of the current op.
func (p *Printer) Newline() { p.write("\n" + strings.Repeat("  ", p.indent)) }

// Printf is fmt.Printf, except that %v gives the name of a value or block, and
// the items of a slice of values, types or integers separated by commas.
func (p *Printer) Printf(format string, args ...any) {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case *Value:
			args[i] = p.Name(arg)
		case []*Value:
			args[i] = join(arg, p.Name)
		case []*Type:
			args[i] = join(arg, (*Type).String)
		case []int64:
			args[i] = join(arg, intText)
		case *Block:
			args[i] = "^bb" + strconv.Itoa(p.blocks[arg])
		}
	}
	p.write(fmt.Sprintf(format, args...))
}

// Name returns the name of v.
func (p *Printer) Name(v *Value) string {
	if name, ok := p.values[v]; ok {
		return name
	}
	return "%outside"
}

// Params writes "%a: t, %b: u".
func (p *Printer) Params(args []*Value) {
	p.write(join(args, func(v *Value) string { return p.Name(v) + ": " + v.typ.text }))
}

// TypedValues writes "%a, %b : t, u", or nothing.
func (p *Printer) TypedValues(values []*Value) {
	if len(values) > 0 {
		p.Printf("%v : %v", values, TypesOf(values))
	}
}

// ResultTypes writes " -> t" or " -> (t, u)", or nothing.
func (p *Printer) ResultTypes(ts []*Type) {
	if len(ts) > 0 {
		p.write(" -> " + resultsText(ts))
	}
}

// Mixed writes static, separated by commas, with the next of values for each Dynamic.
func (p *Printer) Mixed(values []*Value, static []int64) {
	p.write(join(static, func(n int64) string {
		if n != Dynamic {
			return intText(n)
		}
		name := p.Name(values[0])
		values = values[1:]
		return name
	}))
}

// Attrs writes " {...}" with op's attributes, if any remain without operandSegmentSizes,
// those that its Syntax shows, and those named.
func (p *Printer) Attrs(op *Op, shown ...string) { p.dictionary(" ", op, shown) }

// KeywordAttrs is Attrs with the keyword "attributes" first.
func (p *Printer) KeywordAttrs(op *Op, shown ...string) { p.dictionary(" attributes ", op, shown) }

func (p *Printer) dictionary(prefix string, op *Op, shown []string) {
	if rest, _ := partition(op.attrs, slices.Concat(shown, op.Def.compiled().shown)); len(rest) > 0 {
		p.write(prefix + dictText(rest))
	}
}

func partition(entries []NamedAttr, names []string) (others, named []NamedAttr) {
	for _, e := range entries {
		if slices.Contains(names, e.Name) {
			named = append(named, e)
		} else {
			others = append(others, e)
		}
	}
	return others, named
}

// RegionStyle says what a custom form leaves out of a region.
type RegionStyle uint8

// The parts that can be left out.
const (
	// HideArgs leaves out the entry block's label and arguments.
	HideArgs RegionStyle = 1 << iota
	// HideYield leaves out the op's Yield where it has no operands or attributes.
	HideYield
)

// Region writes " {...}".
func (p *Printer) Region(r *Region, style RegionStyle) {
	p.space = true
	p.region(r, style)
}

func (p *Printer) region(r *Region, style RegionStyle) {
	p.write("{")
	for i, b := range r.blocks {
		if i > 0 || style&HideArgs == 0 && (len(b.args) > 0 || b.first == nil) {
			p.Newline()
			p.Printf("%v", b)
			if len(b.args) > 0 {
				p.write("(")
				p.Params(b.args)
				p.write(")")
			}
			p.write(":")
		}
		p.indent++
		for op := b.first; op != nil; op = op.next {
			if style&HideYield == 0 || op.Def != r.op.Def.Yield || len(op.operands)+len(op.attrs) > 0 {
				p.Newline()
				p.op(op)
			}
		}
		p.indent--
	}
	p.Newline()
	p.write("}")
}

func (p *Printer) op(op *Op) {
	if n := len(op.results); n == 1 {
		p.write(p.Name(op.results[0]) + " = ")
	} else if n > 1 {
		p.Printf("%s:%d = ", strings.TrimSuffix(p.Name(op.results[0]), "#0"), n)
	}
	for _, e := range op.attrs {
		p.noteResources(e.Value)
	}
	switch {
	case !p.generic && op.Def.Print != nil && (op.Def.Fits == nil || op.Def.Fits(op)):
		p.write(strings.TrimPrefix(op.Name(), "builtin."))
		op.Def.Print(p, op)
	case !p.generic && op.Def.Syntax != "" && p.printBySyntax(op):
	default:
		p.genericForm(op)
	}
}

func (p *Printer) genericForm(op *Op) {
	p.Printf("%q(%v)", op.Name(), op.Args())
	if len(op.Successors) > 0 {
		p.write("[" + join(op.Successors, func(b *Block) string { return "^bb" + strconv.Itoa(p.blocks[b]) }) + "]")
	}
	others, props := partition(op.attrs, op.Def.compiled().props)
	if len(props) > 0 {
		p.write(" <" + dictText(props) + ">")
	}
	separator := " ("
	for _, r := range op.regions {
		p.write(separator)
		p.region(r, 0)
		separator = ", "
	}
	if len(op.regions) > 0 {
		p.write(")")
	}
	if len(others) > 0 {
		p.write(" " + dictText(others))
	}
	p.Printf(" : (%v) -> %s", TypesOf(op.Args()), resultsText(TypesOf(op.results)))
}

func (p *Printer) noteResources(a Attr) {
	switch a := a.(type) {
	case *DenseAttr:
		if a.Resource != "" && a.Data != nil {
			p.resources = append(p.resources, a)
		}
	case *ListAttr:
		for _, e := range a.Elems {
			p.noteResources(e)
		}
	case *DictAttr:
		for _, e := range a.Entries {
			p.noteResources(e.Value)
		}
	}
}

func (p *Printer) metadata() {
	if len(p.resources) == 0 {
		return
	}
	separator := "\n{-#\n  dialect_resources: {\n    builtin: {\n"
	written := map[string]bool{}
	for _, a := range p.resources {
		if !written[a.Resource] {
			alignment := binary.LittleEndian.AppendUint32(nil, max(a.alignment, 1))
			p.Printf(`%s      %s: "0x%s%s"`, separator, nameText(a.Resource), hexText(alignment), hexText(a.Data))
			written[a.Resource], separator = true, ",\n"
		}
	}
	p.write("\n    }\n  }\n#-}\n")
}
