package serialize

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// internKey identifies a type or a constant by its instruction. Types that differ only in names or
// decorations must stay apart, and so have distinct set.
type internKey struct {
	op       spec.Op
	words    string
	distinct *ir.Type
}

// intern emits a declaration unless it exists. The word at resultAt is filled with its id.
func (e *encoder) intern(op spec.Op, words []uint32, resultAt int, distinct *ir.Type) (id uint32, isNew bool) {
	key := internKey{op, string(spvbin.Bytes(words)), distinct}
	if id, ok := e.interned[key]; ok {
		return id, false
	}
	id = e.newID()
	e.interned[key], words[resultAt] = id, id
	e.emit(op, words...)
	return id, true
}

// typeID returns the id of a type; nil means void.
func (e *encoder) typeID(t *ir.Type) uint32 {
	if id, ok := e.types[t]; ok {
		return id
	}
	if t == nil {
		e.types[nil] = e.typeID(spirv.TypeInfo{Op: spec.OpTypeVoid}.Type())
		return e.types[nil]
	}
	info := spirv.InfoOf(t)
	var id uint32
	var isNew bool
	switch {
	case info == nil:
		op, words := e.builtinType(t)
		id, isNew = e.intern(op, words, 0, nil)
	case info.Op == spec.OpTypeForwardPointer:
		id = e.declareForward(info.Args[0])
	case info.Op == spec.OpTypeStruct && info.Name != "" && info.Recursive:
		id, isNew = e.recursiveStruct(t, info)
	case info.Op == spec.OpTypePointer && e.recursion.depth > 0 && info.Recursive:
		id = e.recursivePointer(t, info)
	default:
		id, isNew = e.dialectType(t, info)
	}
	e.types[t] = id
	e.requireType(t, info)
	if isNew {
		e.nameType(id, t, info)
	}
	return id
}

func (e *encoder) dialectType(t *ir.Type, info *spirv.TypeInfo) (id uint32, isNew bool) {
	var distinct *ir.Type
	if info.Op == spec.OpTypeStruct || len(info.Decorations) > 0 {
		distinct = t
	}
	if id, isNew = e.intern(info.Op, e.arguments([]uint32{0}, info.Op.Inst().Operands, info.Args), 0, distinct); isNew {
		e.decorateType(id, info)
	}
	return id, isNew
}

func (e *encoder) builtinType(t *ir.Type) (spec.Op, []uint32) {
	width := uint32(t.Width())
	switch {
	case t == ir.I1:
		return spec.OpTypeBool, []uint32{0}
	case t.IsInt() && t.Signedness() == ir.Signed:
		return spec.OpTypeInt, []uint32{0, width, 1}
	case t.IsInt():
		return spec.OpTypeInt, []uint32{0, width, 0}
	case t == ir.F16 || t == ir.F32 || t == ir.F64:
		return spec.OpTypeFloat, []uint32{0, width}
	case t == ir.BF16:
		return spec.OpTypeFloat, e.enum([]uint32{0, width}, spec.KindFPEncoding, ir.StringAttr("BFloat16KHR"))
	case t.IsVector() && t.Rank() == 1:
		return spec.OpTypeVector, []uint32{0, e.typeID(t.Elem()), uint32(t.NumElements())}
	case t.IsFunc() && len(t.Outputs()) <= 1:
		words := []uint32{0, e.typeID(resultType(t))}
		for _, input := range t.Inputs() {
			words = append(words, e.typeID(input))
		}
		return spec.OpTypeFunction, words
	}
	e.failf("uses %v, which is not a type of SPIR-V", t)
	return 0, nil
}

func resultType(function *ir.Type) *ir.Type {
	if outputs := function.Outputs(); len(outputs) > 0 {
		return outputs[0]
	}
	return nil
}

func (e *encoder) decorateType(id uint32, info *spirv.TypeInfo) {
	each := func(list []ir.NamedAttr, target ...uint32) {
		for _, a := range list {
			if d, ok := spec.KindDecoration.Parse(a.Name); ok {
				e.decorate(slices.Clip(target), spec.Decoration(d), a.Value)
			} else if a.Name != spvop.Variant {
				e.failf("uses a type with the unknown decoration %s", a.Name)
			}
		}
	}
	each(info.Decorations, id)
	for i, list := range info.MemberDecorations {
		each(list, id, uint32(i))
	}
}

func (e *encoder) nameType(id uint32, t *ir.Type, info *spirv.TypeInfo) {
	attrs := e.typeAttrs[t]
	if info != nil && info.Name != "" && !strings.HasPrefix(info.Name, spvop.Unnamed) && (attrs == nil || attrs.Get(spvop.DebugName) == nil) {
		e.emit(spec.OpName, e.text([]uint32{id}, info.Name)...)
	}
	if attrs == nil {
		return
	}
	e.annotate(id, attrs.Entries, func(name string) bool { return name == "type" || name == spvop.MemberNames })
	for i, a := range ir.Elems(attrs.Get(spvop.MemberNames)) {
		if name, ok := a.(ir.StringAttr); ok {
			e.emit(spec.OpMemberName, e.text([]uint32{id, uint32(i)}, string(name))...)
		}
	}
}

// storageClass returns that of a pointer type.
func (e *encoder) storageClass(t *ir.Type) ir.Attr {
	switch info := spirv.InfoOf(t); {
	case info == nil:
	case info.Op == spec.OpTypePointer || info.Op == spec.OpTypeUntypedPointerKHR:
		return info.Args[0]
	case info.Op == spec.OpTypeForwardPointer:
		return info.Args[1]
	}
	e.failf("needs a pointer type, not %v", t)
	return nil
}

func (e *encoder) declareForward(name ir.Attr) uint32 {
	s := e.symbols[name.(ir.SymbolAttr).Name]
	if s == nil || !s.op.Is(spirv.ForwardPointer) {
		e.failf("uses the pointer type %v, which no spirv.mlir.forward_ptr defines", name)
	}
	if !s.declared {
		s.declared = true
		class := e.storageClass(s.op.Attr("type").(*ir.Type))
		e.emit(spec.OpTypeForwardPointer, e.enum([]uint32{e.idOfSymbol(s)}, spec.KindStorageClass, class)...)
	}
	return s.id
}

func (e *encoder) forwardPointer(s *symbol) {
	id := e.declareForward(ir.SymbolAttr{Name: s.op.StringAttr("sym_name")})
	info := spirv.InfoOf(s.op.Attr("type").(*ir.Type))
	e.emit(info.Op, e.arguments([]uint32{id}, info.Op.Inst().Operands, info.Args)...)
	e.decorateType(id, info)
	e.annotateSymbol(s, "type")
}
