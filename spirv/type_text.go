package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// imageFlags spells the four literals of an image type.
var imageFlags = [4][]string{
	{"NoDepth", "IsDepth", "DepthUnknown"},
	{"NonArrayed", "Arrayed"},
	{"SingleSampled", "MultiSampled"},
	{"SamplerUnknown", "NeedSampler", "NoSampler"},
}

func typeName(op spec.Op) string {
	switch op {
	case spec.OpTypePointer:
		return "ptr"
	case spec.OpTypeForwardPointer:
		return "forward_ptr"
	case spec.OpTypeRuntimeArray:
		return "rtarray"
	case spec.OpTypeCooperativeMatrixKHR:
		return "coopmatrix"
	}
	return spvop.Snake(strings.TrimPrefix(op.Inst().Name, "Type"))
}

// bare spells an argument where the syntax fixes its type or its enumeration.
func bare(a ir.Attr, t *ir.Type) string {
	switch a := a.(type) {
	case ir.DialectAttr:
		if t == nil {
			return a.Body
		}
	case ir.ScalarAttr:
		if a.Type == t {
			return fmt.Sprint(a.Bits)
		}
	}
	return a.String()
}

// dimension spells a size before an x.
func dimension(a ir.Attr) string {
	if s, ok := a.(ir.ScalarAttr); ok && s.Type == ir.I32 {
		return fmt.Sprint(s.Bits)
	}
	return "(" + a.String() + ")"
}

// enumID spells an id that is an enumerant if it is constant.
func enumID(a ir.Attr) string {
	if e, ok := a.(ir.DialectAttr); ok {
		return e.Body
	}
	return "(" + a.String() + ")"
}

func (info *TypeInfo) text() string {
	args, decorations := info.Args, info.Decorations
	var parts []string
	switch info.Op {
	case spec.OpTypePointer:
		parts = []string{args[1].String(), bare(args[0], nil)}
	case spec.OpTypeForwardPointer:
		parts = []string{args[0].String(), bare(args[1], nil)}
	case spec.OpTypeArray:
		parts = []string{dimension(args[1]) + " x " + args[0].String()}
	case spec.OpTypeMatrix:
		parts = []string{bare(args[1], ir.I64) + " x " + args[0].String()}
	case spec.OpTypeCooperativeMatrixKHR:
		parts = []string{dimension(args[2]) + "x" + dimension(args[3]) + "x" + args[0].String(), enumID(args[1]), enumID(args[4])}
	case spec.OpTypeImage:
		parts = []string{args[0].String(), bare(args[1], nil)}
		for i, names := range imageFlags {
			parts = append(parts, names[args[2+i].(ir.ScalarAttr).Bits])
		}
		for _, a := range args[6:] {
			parts = append(parts, bare(a, nil))
		}
	case spec.OpTypeStruct:
		if info.Name != "" {
			parts = []string{ir.SymbolAttr{Name: info.Name}.String()[1:]}
		}
		if !info.NameOnly {
			parts = append(parts, "("+info.membersText()+")")
		}
	default:
		for _, a := range args {
			parts = append(parts, a.String())
		}
	}
	parts = appendDecorations(parts, decorations, "ArrayStride", "stride=")
	if len(parts) == 0 {
		return "!spirv." + typeName(info.Op)
	}
	return "!spirv." + typeName(info.Op) + "<" + strings.Join(parts, ", ") + ">"
}

func (info *TypeInfo) membersText() string {
	members := make([]string, len(info.Args))
	for i, t := range info.Args {
		members[i] = t.String()
		if parts := appendDecorations(nil, info.MemberDecorations[i], "Offset", ""); parts != nil {
			members[i] += " [" + strings.Join(parts, ", ") + "]"
		}
	}
	return strings.Join(members, ", ")
}

// appendDecorations spells decorations; the one called short, if it is first, has the given prefix.
func appendDecorations(parts []string, list []ir.NamedAttr, short, prefix string) []string {
	for i, d := range list {
		switch {
		case i == 0 && d.Name == short:
			parts = append(parts, prefix+bare(d.Value, ir.I64))
		case d.Value == ir.UnitAttr{}:
			parts = append(parts, d.Name)
		default:
			parts = append(parts, d.Name+"="+bare(d.Value, ir.I64))
		}
	}
	return parts
}

func parseType(p *ir.Parser, name string) *ir.Type {
	op, ok := tables().types[strings.TrimPrefix(name, "spirv.")]
	if !ok {
		p.Failf("unknown or unsupported type !%s", name)
	}
	info := TypeInfo{Op: op}
	if len(op.Inst().Operands) == 0 && !p.Peek("<") {
		return info.Type()
	}
	p.Expect("<")
	info.parseArgs(p)
	for p.Accept(",") || len(info.Args) == 0 && p.PeekWord() != "" {
		if op == spec.OpTypeImage && len(info.Args) == 7 && slices.Contains([]string{"ReadOnly", "WriteOnly", "ReadWrite"}, p.PeekWord()) {
			info.Args = append(info.Args, parseEnum(p, spec.KindAccessQualifier))
		} else {
			info.Decorations = append(info.Decorations, parseDecoration(p))
		}
	}
	p.Expect(">")
	return info.Type()
}

func (info *TypeInfo) parseArgs(p *ir.Parser) {
	next := func(kind spec.Kind) ir.Attr {
		p.Expect(",")
		if p.Peek("(") {
			return parenthesized(p)
		}
		return parseEnum(p, kind)
	}
	switch info.Op {
	case spec.OpTypePointer:
		pointee := p.Type()
		p.Expect(",")
		info.Args = []ir.Attr{parseEnum(p, spec.KindStorageClass), pointee}
	case spec.OpTypeForwardPointer:
		info.Args = []ir.Attr{ir.SymbolAttr{Name: p.SymbolName()}, next(spec.KindStorageClass)}
	case spec.OpTypeArray:
		length := parseDimensions(p, 1)[0]
		info.Args = []ir.Attr{p.Type(), length}
	case spec.OpTypeMatrix:
		columns, ok := parseDimensions(p, 1)[0].(ir.ScalarAttr)
		if !ok {
			p.Failf("the number of columns must be a number")
		}
		info.Args = []ir.Attr{p.Type(), literal(int(columns.Bits))}
	case spec.OpTypeCooperativeMatrixKHR:
		size := parseDimensions(p, 2)
		info.Args = []ir.Attr{p.Type(), next(spec.KindScope), size[0], size[1], next(spec.KindCooperativeMatrixUse)}
	case spec.OpTypeImage:
		info.Args = []ir.Attr{p.Type(), next(spec.KindDim)}
		for _, names := range imageFlags {
			p.Expect(",")
			info.Args = append(info.Args, literal(p.OneOf(names...)))
		}
		info.Args = append(info.Args, next(spec.KindImageFormat))
	case spec.OpTypeStruct:
		info.parseStruct(p)
	default:
		for !p.Peek(">") && !peekDecoration(p) {
			info.Args = append(info.Args, p.Attr())
			if p.Accept(",") && peekDecoration(p) {
				info.Decorations = append(info.Decorations, parseDecoration(p))
				break
			}
		}
	}
}

func (info *TypeInfo) parseStruct(p *ir.Parser) {
	if !p.Peek("(") {
		info.Name = p.Word()
		if info.NameOnly = p.Peek(">"); info.NameOnly {
			return
		}
		p.Expect(",")
	}
	p.List("(", ")", func() {
		info.Args = append(info.Args, p.Type())
		var decorations []ir.NamedAttr
		if p.Peek("[") {
			p.List("[", "]", func() {
				if p.PeekInt() {
					decorations = append(decorations, ir.NamedAttr{Name: "Offset", Value: p.Attr()})
				} else {
					decorations = append(decorations, parseDecoration(p))
				}
			})
		}
		info.MemberDecorations = append(info.MemberDecorations, decorations)
	})
}

func parenthesized(p *ir.Parser) ir.Attr {
	p.Expect("(")
	a := p.Attr()
	p.Expect(")")
	return a
}

// parseDimensions reads n sizes, each followed by an x: numbers, or attributes in parentheses.
func parseDimensions(p *ir.Parser, n int) (sizes []ir.Attr) {
	for len(sizes) < n {
		if p.Peek("(") {
			sizes = append(sizes, parenthesized(p))
		} else {
			sizes = append(sizes, p.ScalarOf(ir.I32))
		}
		p.Times()
	}
	return sizes
}

func peekDecoration(p *ir.Parser) bool {
	word := p.PeekWord()
	return word == "stride" || word != "" && word[0] < 'a'
}

func parseDecoration(p *ir.Parser) ir.NamedAttr {
	loc, d := p.Loc(), ir.NamedAttr{Name: p.Word(), Value: ir.UnitAttr{}}
	if d.Name == "stride" {
		d.Name = "ArrayStride"
	}
	if _, ok := spec.KindDecoration.Parse(d.Name); !ok && d.Name != spvop.Variant {
		panic(loc.Errorf("unknown decoration %s", d.Name))
	}
	if p.Accept("=") {
		d.Value = p.Attr()
	}
	return d
}

// parseEnum reads an enumerant or a mask, bare or in quotes.
func parseEnum(p *ir.Parser, kind spec.Kind) ir.Attr {
	loc, text := p.Loc(), p.Word()
	for p.Accept("|") {
		text += "|" + p.Word()
	}
	value, ok := spvop.ParseEnum(kind, text)
	if !ok {
		panic(loc.Errorf("unknown %v %s", kind, text))
	}
	return spvop.EnumAttr(kind, value)
}

func typeNames() map[string]spec.Op {
	names := map[string]spec.Op{}
	for _, inst := range spec.Insts() {
		if op := spec.Op(inst.Code); spvbin.IsType(op) || op == spec.OpTypeForwardPointer {
			names[typeName(op)] = op
		}
	}
	return names
}
