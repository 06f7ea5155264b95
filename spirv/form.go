package spirv

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// form is the custom syntax of an instruction's op. Upstream's forms leave out types that SPIR-V
// does not fix, such as the signedness of an operand, so an op that does not fit its form is printed
// in the generic one. The notation is a list of items; one that starts with a comma is optional.
//
//	%0  %1*  word(%1)   an operand; those from that one on; an optional last operand
//	t0  t1*  tr  fn     their types; the result's type; (operand types) -> result type
//	=a  <a>  [a]        attribute a; the enumerant in it; the same, optional and quoted, with its literal
//	{}                  the other attributes
//	class0  pointee     the storage class of a pointer operand; what the first operand points to
//	storage             nothing, but storage_class is that of the result
//	~                   no space
//
// Rules such as 1=e0 give the types not shown, of an operand or of the result r. On the right is B
// for i1, I for i32, or a place, alone or after a letter: b for Booleans of its shape, e for its
// element or pointee, x for the element at the indices, p for a pointer to it. The place p is the pointee.
type form struct {
	items           []item
	rules           []string
	shown           []string
	operands        int // that are always there
	extra           int // that may follow
	result, anyAttr bool
	anyResult       bool
}

type itemKind uint8

const (
	textItem itemKind = iota
	operandItem
	restItem
	wrappedItem
	typeItem
	restTypesItem
	resultItem
	funcTypeItem
	attrItem
	enumItem
	bracketItem
	dictItem
	classItem
	pointeeItem
	storageItem
)

type item struct {
	kind  itemKind
	comma bool
	text  string
	index int
	slot  *spvop.Slot
}

func compileForm(syntax, rules string, info *spvop.Info) *form {
	f := &form{rules: strings.Fields(rules), result: strings.Contains(rules, "r=")}
	for word := range strings.FieldsSeq(syntax) {
		it := compileItem(word)
		for i, slot := range info.Slots {
			if slot.Attr == it.text && it.kind >= attrItem {
				it.slot = &info.Slots[i]
				f.shown = append(f.shown, slot.Attr)
			}
		}
		if it.kind == bracketItem || it.kind == enumItem && it.comma {
			f.shown = append(f.shown, it.slot.Literals)
		}
		switch it.kind {
		case operandItem:
			f.operands++
		case restItem:
			f.extra = 1 << 30
		case wrappedItem:
			f.extra = 1
		case resultItem:
			f.result = true
		case funcTypeItem:
			f.anyResult = true
		case dictItem:
			f.anyAttr = true
		}
		f.items = append(f.items, it)
	}
	return f
}

func compileItem(word string) item {
	it := item{text: word, comma: len(word) > 1 && word[0] == ','}
	if it.comma {
		word = word[1:]
	}
	if at := strings.IndexAny(word, "0123"); at >= 0 {
		it.index = int(word[at] - '0')
		word = word[:at] + "N" + word[at+1:]
	}
	kinds := map[string]itemKind{"%N": operandItem, "%N*": restItem, "tN": typeItem, "tN*": restTypesItem, "tr": resultItem,
		"fn": funcTypeItem, "{}": dictItem, "classN": classItem, "pointee": pointeeItem}
	switch it.kind = kinds[word]; {
	case len(word) < 3:
	case word == "storage":
		it.kind, it.text = storageItem, "storage_class"
	case strings.HasSuffix(word, "(%N)"):
		it.kind, it.text = wrappedItem, strings.TrimSuffix(word, "(%N)")
	case word[0] == '=':
		it.kind, it.text = attrItem, word[1:]
	case word[0] == '<':
		it.kind, it.text = enumItem, strings.Trim(word, "<>")
	case word[0] == '[':
		it.kind, it.text = bracketItem, strings.Trim(word, "[]")
	}
	return it
}

func (it *item) enumKind() spec.Kind {
	if it.slot.HasEnum {
		return it.slot.Enum
	}
	return it.slot.Kind
}

// typing holds what a form's text says about types.
type typing struct {
	operands        []*ir.Type
	result, pointee *ir.Type
	classes         [2]spec.StorageClass
}

// place returns the type that a rule names; an optional operand may be missing.
func (t *typing) place(c byte) **ir.Type {
	switch {
	case c == 'r':
		return &t.result
	case c == 'p':
		return &t.pointee
	case int(c-'0') < len(t.operands):
		return &t.operands[c-'0']
	}
	return nil
}

// infer applies the right side of a rule. It returns nil if that is impossible.
func (t *typing) infer(rule string, op *ir.Op) *ir.Type {
	switch rule[2] {
	case 'B':
		return ir.I1
	case 'I':
		return ir.I32
	}
	from := *t.place(rule[len(rule)-1])
	if from == nil || len(rule) == 3 {
		return from
	}
	switch rule[2] {
	case 'b':
		return from.WithElem(ir.I1)
	case 'p':
		return Pointer(from, t.classes[rule[0]-'0'])
	case 'x':
		for _, i := range ir.Ints(op.Attr("indices")) {
			if from = Element(from, int(i)); from == nil {
				break
			}
		}
		return from
	}
	if pointee, _ := Pointee(from); pointee != nil {
		return pointee
	}
	return Element(from, 0)
}

func typingOf(op *ir.Op) *typing {
	t := &typing{operands: ir.TypesOf(op.Args())}
	if op.NumResults() > 0 {
		t.result = op.Result(0).Type()
	}
	for i := min(len(t.operands), len(t.classes)) - 1; i >= 0; i-- {
		t.pointee, t.classes[i] = Pointee(t.operands[i])
	}
	return t
}

func (f *form) fits(op *ir.Op) bool {
	if n := op.NumArgs(); n < f.operands || n > f.operands+f.extra || !f.anyResult && f.result != (op.NumResults() == 1) {
		return false
	}
	if !f.anyAttr && !onlyAttrs(op, f.shown...) {
		return false
	}
	t := typingOf(op)
	for _, it := range f.items {
		if it.slot != nil && !it.fits(op, t) {
			return false
		}
	}
	for _, rule := range f.rules {
		if actual := t.place(rule[0]); actual != nil && *actual != t.infer(rule, op) {
			return false
		}
	}
	return true
}

func (it *item) fits(op *ir.Op, t *typing) bool {
	a := op.Attr(it.text)
	switch {
	case it.kind == attrItem:
		return a != nil
	case it.kind == storageItem:
		pointee, class := Pointee(t.result)
		return pointee != nil && a == Enum(class)
	case a == nil:
		return (it.kind == bracketItem || it.comma) && op.Attr(it.slot.Literals) == nil
	}
	value, ok := spvop.EnumValue(it.enumKind(), a)
	literal := op.Attr(it.slot.Literals)
	_, isNumber := literal.(ir.ScalarAttr)
	return ok && a == spvop.EnumAttr(it.enumKind(), value) && (literal == nil || isNumber)
}

func (f *form) print(p *ir.Printer, op *ir.Op) {
	t, args := typingOf(op), op.Args()
	var line []byte
	gap := " "
	for _, it := range f.items {
		text := f.spell(p, op, it, t, args)
		switch {
		case text == "":
			continue
		case text == "~":
			gap = ""
			continue
		case it.comma:
			line = append(line, ',')
		case it.kind == textItem && strings.Contains(",[]()", text):
			gap = ""
		}
		line = append(append(line, gap...), text...)
		if gap = " "; text == "[" || text == "(" {
			gap = ""
		}
	}
	p.Printf("%s", line)
}

func joined[T any](list []T, text func(T) string) string {
	parts := make([]string, len(list))
	for i, x := range list {
		parts[i] = text(x)
	}
	return strings.Join(parts, ", ")
}

func (f *form) spell(p *ir.Printer, op *ir.Op, it item, t *typing, args []*ir.Value) string {
	switch it.kind {
	case textItem:
		return it.text
	case operandItem:
		return p.Name(args[it.index])
	case restItem:
		return joined(args[it.index:], p.Name)
	case wrappedItem:
		if it.index < len(args) {
			return it.text + "(" + p.Name(args[it.index]) + ")"
		}
	case typeItem:
		return t.operands[it.index].String()
	case restTypesItem:
		return joined(t.operands[it.index:], (*ir.Type).String)
	case resultItem:
		return t.result.String()
	case funcTypeItem:
		return ir.FuncType(t.operands, ir.TypesOf(op.Results())).String()
	case attrItem:
		return op.Attr(it.text).String()
	case enumItem, bracketItem:
		return spellEnum(op, it)
	case dictItem:
		rest := slices.DeleteFunc(slices.Clone(op.Attrs()), func(a ir.NamedAttr) bool { return slices.Contains(f.shown, a.Name) })
		if len(rest) > 0 {
			return ir.Dict(rest...).String()
		}
	case classItem:
		return `"` + t.classes[it.index].String() + `"`
	case pointeeItem:
		return t.pointee.String()
	}
	return ""
}

func spellEnum(op *ir.Op, it item) string {
	a, literal := op.Attr(it.text), ""
	if a == nil {
		return ""
	}
	if n := op.Attr(it.slot.Literals); n != nil {
		literal = ", " + bare(n, ir.I32)
	}
	if it.kind == enumItem {
		return "<" + bare(a, nil) + ">" + literal
	}
	return `["` + bare(a, nil) + `"` + literal + "]"
}

// reading is the state of form.parse.
type reading struct {
	typing
	refs []ir.Ref
}

func (f *form) parse(p *ir.Parser, op *ir.Op) {
	r := reading{refs: make([]ir.Ref, f.operands)}
	r.operands = make([]*ir.Type, f.operands)
	for _, it := range f.items {
		if !it.comma || p.Accept(",") {
			r.item(p, op, it)
		}
	}
	if f.extra == 1 && len(r.operands) < len(r.refs) {
		r.operands = append(r.operands, nil)
	}
	for _, rule := range f.rules {
		if place := r.place(rule[0]); place != nil {
			if *place = r.infer(rule, op); *place == nil {
				panic(op.Errorf("cannot work on these types"))
			}
		}
	}
	op.AddArgs(p.ResolveAll(r.refs, r.operands)...)
	if r.result != nil {
		op.AddResults(r.result)
	}
	if slices.Contains(f.shown, "storage_class") {
		_, class := Pointee(r.result)
		op.SetAttr("storage_class", Enum(class))
	}
}

func (r *reading) item(p *ir.Parser, op *ir.Op, it item) {
	switch it.kind {
	case textItem:
		if it.text != "~" {
			p.Expect(it.text)
		}
	case operandItem:
		r.refs[it.index] = p.Ref()
	case restItem:
		r.refs = append(r.refs, p.Refs()...)
	case wrappedItem:
		if p.Accept(it.text) {
			p.Expect("(")
			r.refs = append(r.refs, p.Ref())
			p.Expect(")")
		}
	case typeItem:
		r.operands[it.index] = p.Type()
	case restTypesItem:
		r.operands = append(r.operands, p.Types()...)
	case resultItem:
		r.result = p.Type()
	case funcTypeItem:
		t := p.FuncType()
		r.operands = t.Inputs()
		op.AddResults(t.Outputs()...)
	case attrItem:
		op.SetAttr(it.text, p.Attr())
	case enumItem:
		p.Expect("<")
		op.SetAttr(it.text, parseEnum(p, it.enumKind()))
		p.Expect(">")
		if it.comma {
			parseLiteral(p, op, it)
		}
	case bracketItem:
		if p.Accept("[") {
			op.SetAttr(it.text, parseEnum(p, it.enumKind()))
			parseLiteral(p, op, it)
			p.Expect("]")
		}
	case dictItem:
		p.Attrs(op)
	case classItem:
		class, _ := spvop.EnumValue(spec.KindStorageClass, parseEnum(p, spec.KindStorageClass))
		r.classes[it.index] = spec.StorageClass(class)
	case pointeeItem:
		r.pointee = p.Type()
	}
}

func parseLiteral(p *ir.Parser, op *ir.Op, it item) {
	if p.Accept(",") {
		op.SetAttr(it.slot.Literals, p.ScalarOf(ir.I32))
	}
}
