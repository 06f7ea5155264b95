package serialize

import (
	"cmp"
	"fmt"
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
	for i, a := range spvop.Elems(attrs.Get(spvop.MemberNames)) {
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

// constant returns the id of a constant of type t.
func (e *encoder) constant(value ir.Attr, t *ir.Type) uint32 {
	scalar, isScalar := value.(ir.ScalarAttr)
	if isScalar = isScalar && scalar.Type == t; isScalar {
		if id, ok := e.scalars[scalar]; ok {
			return id
		}
	}
	if _, ok := value.(ir.SymbolAttr); ok {
		return e.lookup(value).id
	}
	op, words := e.constantInst(value, t)
	id, _ := e.intern(op, words, 1, nil)
	if len(e.constantAttrs) > 0 {
		key := constantKey(value, t)
		if notes := e.constantAttrs[key]; notes != nil {
			delete(e.constantAttrs, key)
			e.annotate(id, notes.Entries, func(name string) bool { return name == "type" || name == "value" })
		}
	}
	if isScalar {
		e.scalars[scalar] = id
	} else if op == spec.OpUndef {
		e.undefs[id] = true
	}
	return id
}

func constantKey(value ir.Attr, t *ir.Type) string { return fmt.Sprint(value, t) }

// plainConstant reads a dictionary with a type and, unless the constant is null, a value.
func plainConstant(a ir.Attr) (ir.Attr, *ir.Type) {
	value, t := spvop.Untyped(a)
	return cmp.Or(value, spvop.Null), t
}

func isZero(value ir.Attr) bool {
	switch value := value.(type) {
	case ir.ScalarAttr:
		return value.Bits == 0
	case *ir.DenseAttr:
		return !slices.ContainsFunc(value.Data, func(b byte) bool { return b != 0 })
	case *ir.ListAttr:
		return !slices.ContainsFunc(value.Elems, func(part ir.Attr) bool { return !isZero(part) })
	}
	return false
}

// constantInst returns the instruction for a constant, with 0 for its id.
func (e *encoder) constantInst(value ir.Attr, t *ir.Type) (spec.Op, []uint32) {
	if t == nil {
		e.failf("has %v where a typed constant, a symbol or a type is needed", value)
	}
	words := []uint32{e.typeID(t), 0}
	switch value := value.(type) {
	case ir.ScalarAttr:
		return e.scalarInst(words, value, t)
	case *ir.ListAttr:
		for i, part := range value.Elems {
			words = append(words, e.constant(part, e.element(t, i)))
		}
		return spec.OpConstantComposite, words
	case *ir.DenseAttr:
		if value.Data == nil {
			e.failf("has a constant whose data is missing")
		}
		next := 0
		words = e.denseParts(words, value, t, &next)
		if int64(next) != value.Type.NumElements() {
			e.failf("has %d elements for %v, which holds %d", value.Type.NumElements(), t, next)
		}
		return spec.OpConstantComposite, words
	}
	switch value {
	case spvop.Null:
		return spec.OpConstantNull, words
	case spvop.Undef:
		return spec.OpUndef, words
	}
	e.failf("has %v, which is not a constant", value)
	return 0, nil
}

func (e *encoder) element(t *ir.Type, i int) *ir.Type {
	element := spirv.Element(t, i)
	if element == nil {
		e.failf("has a constant with more elements than %v", t)
	}
	return element
}

func (e *encoder) scalarInst(words []uint32, value ir.ScalarAttr, t *ir.Type) (spec.Op, []uint32) {
	switch info := spirv.InfoOf(t); {
	case info != nil && info.Op == spec.OpTypeFloat: // an encoding that MLIR has no literals for
		return spec.OpConstant, append(words, uint32(value.Bits))
	case value.Type != t:
		e.failf("has the constant %v where one of type %v is needed", value, t)
	case t == ir.I1 && value.Bits != 0:
		return spec.OpConstantTrue, words
	case t == ir.I1:
		return spec.OpConstantFalse, words
	case t.Signedness() == ir.Signed:
		value.Bits = uint64(value.Int())
	}
	if words = append(words, uint32(value.Bits)); t.Width() > 32 {
		words = append(words, uint32(value.Bits>>32))
	}
	return spec.OpConstant, words
}

// denseParts appends the constituents of a composite of type t, taken from value at *next.
func (e *encoder) denseParts(words []uint32, value *ir.DenseAttr, t *ir.Type, next *int) []uint32 {
	count, element := e.count(t), e.element(t, 0)
	if count > 0xffff || int64(*next)+count > value.Type.NumElements() && element.IsScalar() {
		e.failf("has a constant of %v, for which it has too few elements or an instruction too few words", t)
	}
	for range count {
		if element.IsScalar() {
			words = append(words, e.constant(value.At(*next), element))
			*next++
		} else {
			id, _ := e.intern(spec.OpConstantComposite, e.denseParts([]uint32{e.typeID(element), 0}, value, element, next), 1, nil)
			words = append(words, id)
		}
	}
	return words
}

// count returns the number of constituents of a composite whose elements are all alike.
func (e *encoder) count(t *ir.Type) int64 {
	switch info := spirv.InfoOf(t); {
	case t.IsVector():
		return t.NumElements()
	case info == nil:
	case info.Op == spec.OpTypeCooperativeMatrixKHR:
		return 1
	case info.Op == spec.OpTypeArray || info.Op == spec.OpTypeMatrix:
		if n, ok := info.Args[1].(ir.ScalarAttr); ok {
			return int64(n.Bits)
		}
	}
	e.failf("cannot have dense elements of type %v", t)
	return 0
}
