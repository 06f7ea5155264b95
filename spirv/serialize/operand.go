package serialize

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

func (e *encoder) text(words []uint32, s string) []uint32 {
	if strings.IndexByte(s, 0) >= 0 {
		e.failf("has a string with a zero byte in it")
	}
	return spvbin.AppendString(words, s)
}

// enum appends an enumerant or a mask, without parameters.
func (e *encoder) enum(words []uint32, kind spec.Kind, a ir.Attr) []uint32 {
	var room [4]*spec.Enumerant
	value, _ := e.enumerants(room[:0], kind, a)
	return append(words, value)
}

func (e *encoder) enumerants(room []*spec.Enumerant, kind spec.Kind, a ir.Attr) (uint32, []*spec.Enumerant) {
	value, ok := spvop.EnumValue(kind, a)
	if !ok {
		e.failf("needs a %v, not %v", kind, a)
	}
	list, _ := kind.Split(room, value)
	for _, enumerant := range list {
		e.require(&enumerant.Requirement)
	}
	return value, list
}

// literal appends a string or a number of one word.
func (e *encoder) literal(words []uint32, slot spec.Operand, a ir.Attr) []uint32 {
	if s, ok := a.(ir.StringAttr); ok && slot.Kind == spec.KindLiteralString {
		return e.text(words, string(s))
	}
	n, ok := a.(ir.ScalarAttr)
	if !ok || slot.Kind == spec.KindLiteralString || n.Bits>>32 != 0 && n.Int() != int64(int32(n.Bits)) {
		e.failf("has %v where %s, a %v, is needed", a, slot.Name, slot.Kind)
	}
	return append(words, uint32(n.Bits))
}

// attrID returns the id of a symbol, a type, a typed constant, or the import that a string names.
func (e *encoder) attrID(a ir.Attr) uint32 {
	switch a := a.(type) {
	case ir.SymbolAttr:
		return e.lookup(a).id
	case *ir.Type:
		return e.typeID(a)
	case ir.StringAttr:
		return e.importID(string(a))
	case ir.DialectAttr:
		for _, kind := range [...]spec.Kind{spec.KindScope, spec.KindMemorySemantics, spec.KindCooperativeMatrixLayout, spec.KindCooperativeMatrixUse} {
			if a.Name == spvop.EnumName(kind) {
				return e.enumID(kind, a)
			}
		}
	}
	return e.constant(spvop.Untyped(a))
}

func (e *encoder) enumID(kind spec.Kind, a ir.Attr) uint32 {
	var room [4]*spec.Enumerant
	value, _ := e.enumerants(room[:0], kind, a)
	e.needs.deviceScope = e.needs.deviceScope || e.deducing && kind == spec.KindScope && spec.Scope(value) == spec.ScopeDevice
	return e.constant(ir.IntAttr(ir.I32, int64(value)), ir.I32)
}

func (e *encoder) importID(name string) uint32 {
	if e.imports[name] == 0 {
		e.imports[name] = e.newID()
		e.emit(spec.OpExtInstImport, e.text([]uint32{e.imports[name]}, name)...)
	}
	if spvbin.NonSemantic(name) {
		e.require(&nonSemantic)
	}
	return e.imports[name]
}

// extPrefix appends the set and the number of an extended instruction that has an op of its own.
func (e *encoder) extPrefix(words []uint32, op *ir.Op, info *spvop.Info) []uint32 {
	if info.Set == nil {
		return words
	}
	name, ok := op.Attr(spvop.Set).(ir.StringAttr)
	if !ok {
		name = ir.StringAttr(info.Set.Name)
	}
	return append(words, e.importID(string(name)), info.Grammar.Code)
}

// arguments appends operands that are given as one flat list of attributes.
func (e *encoder) arguments(words []uint32, operands []spec.Operand, args []ir.Attr) []uint32 {
	words, rest := e.takeArguments(words, operands, args)
	if len(rest) > 0 {
		e.failf("has the extra operand %v", rest[0])
	}
	return words
}

func (e *encoder) takeArguments(words []uint32, operands []spec.Operand, args []ir.Attr) ([]uint32, []ir.Attr) {
	for _, slot := range operands {
		if len(args) == 0 && !slot.Optional && !slot.Variadic {
			e.failf("lacks the operand %s", slot.Name)
		}
		for more := true; more && len(args) > 0; more = slot.Variadic {
			switch {
			case slot.Kind.Parts() != nil:
				words, args = e.takeArguments(words, slot.Kind.Parts(), args)
			case slot.Kind.IsID():
				words, args = append(words, e.attrID(args[0])), args[1:]
			case slot.Kind.IsEnum():
				value, enumerants := e.enumerants(nil, slot.Kind, args[0])
				words, args = append(words, value), args[1:]
				for _, enumerant := range enumerants {
					words, args = e.takeArguments(words, enumerant.Params, args)
				}
			default:
				words, args = e.literal(words, slot, args[0]), args[1:]
			}
		}
	}
	return words, args
}

// flatten returns the parameters that an attribute holds: none, one or a list.
func flatten(a ir.Attr) []ir.Attr {
	switch a := a.(type) {
	case nil, ir.UnitAttr:
		return nil
	case *ir.ListAttr:
		return a.Elems
	}
	return []ir.Attr{a}
}

// annotate emits the name and the decorations among attrs. Those of other dialects are passed over.
func (e *encoder) annotate(id uint32, attrs []ir.NamedAttr, own func(name string) bool) {
	for _, a := range attrs {
		if own(a.Name) {
			continue
		}
		d, ok := spvop.ParseDecoration(a.Name)
		switch {
		case ok:
			e.decorate([]uint32{id}, d, a.Value)
		case a.Name == spvop.DebugName:
			e.emit(spec.OpName, e.literal([]uint32{id}, spec.OpName.Inst().Operands[1], a.Value)...)
		case a.Name == "spirv.decoration":
			e.decorate([]uint32{id}, spec.Decoration(e.enum(nil, spec.KindDecoration, a.Value)[0]), nil)
		case !strings.Contains(a.Name, "."):
			e.failf("has the attribute %s, which is neither an operand nor a decoration", a.Name)
		}
	}
}

func (e *encoder) annotateDict(id uint32, a ir.Attr) {
	e.annotate(id, a.(*ir.DictAttr).Entries, func(string) bool { return false })
}

// decorate emits one decoration. The target is an id, or an id and a member.
func (e *encoder) decorate(target []uint32, d spec.Decoration, value ir.Attr) {
	args := flatten(value)
	if a, ok := value.(ir.DialectAttr); ok && d == spec.DecorationLinkageAttributes {
		if args = spvop.ParseLinkage(a); args == nil {
			e.failf("has malformed linkage attributes")
		}
	}
	enumerant := spec.KindDecoration.Enumerant(uint32(d))
	e.require(&enumerant.Requirement)
	opcodes := [2]spec.Op{spec.OpDecorate, spec.OpMemberDecorate}
	switch params := enumerant.Params; {
	case len(params) == 0:
	case params[0].Kind.IsID():
		opcodes = [2]spec.Op{spec.OpDecorateId, spec.OpMemberDecorateIdEXT}
	case !slices.ContainsFunc(params, func(o spec.Operand) bool { return o.Kind != spec.KindLiteralString }):
		opcodes = [2]spec.Op{spec.OpDecorateString, spec.OpMemberDecorateString}
	}
	e.emit(opcodes[len(target)-1], e.arguments(append(target, uint32(d)), enumerant.Params, args)...)
}
