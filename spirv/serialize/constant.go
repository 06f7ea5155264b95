package serialize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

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
