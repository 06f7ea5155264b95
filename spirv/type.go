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

// TypeInfo describes a !spirv type by the instruction that declares it. Booleans, integers, floats
// and vectors are MLIR's builtin types instead: i32 and ui32 are unsigned, si32 is signed.
type TypeInfo struct {
	Op spec.Op
	// Args are the instruction's operands: types, enumerants, literals as i64, and for other ids a
	// constant or a symbol. OpTypeForwardPointer has the symbol of a [ForwardPointer] op.
	Args []ir.Attr
	// Decorations go by their SPIR-V names. Each has a unit, its one parameter, or a list.
	Decorations []ir.NamedAttr
	// Name and MemberDecorations are for structures.
	Name              string
	MemberDecorations [][]ir.NamedAttr
	// NameOnly marks !spirv.struct<name>, which stands for a structure around it. Type sets Recursive
	// on it and on every type that contains it.
	NameOnly, Recursive bool
}

// InfoOf describes a !spirv type, and returns nil for any other. The caller must not change the result.
func InfoOf(t *ir.Type) *TypeInfo {
	info, _ := t.Data().(*TypeInfo)
	return info
}

// Type returns the type that info describes.
func (info TypeInfo) Type() *ir.Type {
	// The text shows these first, and equal text must mean equal data.
	info.Decorations = leadWith(info.Decorations, "ArrayStride")
	members := make([][]ir.NamedAttr, len(info.Args))
	for i, list := range info.MemberDecorations {
		members[i] = leadWith(list, "Offset")
	}
	info.Args, info.MemberDecorations = slices.Clone(info.Args), members
	info.Recursive = info.NameOnly || slices.ContainsFunc(info.Args, func(a ir.Attr) bool {
		t, ok := a.(*ir.Type)
		return ok && InfoOf(t) != nil && InfoOf(t).Recursive
	})
	return ir.DialectType(info.text(), &info)
}

func leadWith(list []ir.NamedAttr, name string) []ir.NamedAttr {
	at := slices.IndexFunc(list, func(e ir.NamedAttr) bool { return e.Name == name })
	if at < 0 {
		return slices.Clone(list)
	}
	return slices.Concat(list[at:at+1], list[:at], list[at+1:])
}

func literal(n int) ir.Attr { return ir.IntAttr(ir.I64, int64(n)) }

func strided(stride int) []ir.NamedAttr {
	if stride == 0 {
		return nil
	}
	return []ir.NamedAttr{{Name: "ArrayStride", Value: literal(stride)}}
}

// Pointer returns !spirv.ptr<pointee, class>.
func Pointer(pointee *ir.Type, class spec.StorageClass) *ir.Type {
	return TypeInfo{Op: spec.OpTypePointer, Args: []ir.Attr{Enum(class), pointee}}.Type()
}

// Pointee returns what a !spirv.ptr points to, and where. For any other type it returns nil.
func Pointee(t *ir.Type) (*ir.Type, spec.StorageClass) {
	info := InfoOf(t)
	if info == nil || info.Op != spec.OpTypePointer {
		return nil, 0
	}
	class, _ := spvop.EnumValue(spec.KindStorageClass, info.Args[0])
	return info.Args[1].(*ir.Type), spec.StorageClass(class)
}

// Array returns !spirv.array<length x elem>. The stride is in bytes; 0 leaves the layout open.
func Array(elem *ir.Type, length, stride int) *ir.Type {
	args := []ir.Attr{elem, ir.IntAttr(ir.I32, int64(length))}
	return TypeInfo{Op: spec.OpTypeArray, Args: args, Decorations: strided(stride)}.Type()
}

// RuntimeArray returns !spirv.rtarray<elem>, with a stride as for [Array].
func RuntimeArray(elem *ir.Type, stride int) *ir.Type {
	return TypeInfo{Op: spec.OpTypeRuntimeArray, Args: []ir.Attr{elem}, Decorations: strided(stride)}.Type()
}

// Struct returns a structure. With an offset for each member it is a Block, as buffers and push
// constants need; with none it has no layout.
func Struct(members []*ir.Type, offsets ...int) *ir.Type {
	info := TypeInfo{Op: spec.OpTypeStruct}
	for _, t := range members {
		info.Args = append(info.Args, t)
	}
	for _, offset := range offsets {
		info.MemberDecorations = append(info.MemberDecorations, []ir.NamedAttr{{Name: "Offset", Value: literal(offset)}})
		info.Decorations = []ir.NamedAttr{{Name: "Block", Value: ir.UnitAttr{}}}
	}
	return info.Type()
}

// TexelBuffer returns the image type of a storage texel buffer, for ImageRead and ImageWrite, or
// else of a uniform one, for ImageFetch.
func TexelBuffer(sampled *ir.Type, format spec.ImageFormat, storage bool) *ir.Type {
	use := literal(1)
	if storage {
		use = literal(2)
	}
	no := literal(0)
	return TypeInfo{Op: spec.OpTypeImage, Args: []ir.Attr{sampled, Enum(spec.DimBuffer), no, no, no, use, Enum(format)}}.Type()
}

// Element returns the type of element i of a composite type, or nil if there is none.
func Element(t *ir.Type, i int) *ir.Type {
	info := InfoOf(t)
	switch {
	case t.IsVector():
		return t.Elem()
	case info == nil:
		return nil
	case info.Op != spec.OpTypeStruct:
		i = 0
	}
	if i < 0 || i >= len(info.Args) {
		return nil
	}
	element, _ := info.Args[i].(*ir.Type)
	return element
}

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
