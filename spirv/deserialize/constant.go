package deserialize

import (
	"cmp"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// isLiteralConstant reports whether the opcode's result can be spelled as an attribute.
func isLiteralConstant(op spec.Op) bool {
	switch op {
	case spec.OpConstant, spec.OpConstantTrue, spec.OpConstantFalse, spec.OpConstantComposite, spec.OpConstantNull, spec.OpUndef:
		return true
	}
	return false
}

// countLeaves counts the scalars and symbols in a constant whose parts have been counted.
func (d *decoder) countLeaves(in *spvbin.Inst) int {
	leaves := 1
	for id := range in.IDs() {
		leaves += d.info(d.m.Def(id)).leaves
	}
	d.info(in).leaves = leaves
	return leaves
}

// plainInteger returns the value of an integer constant that is not a symbol.
func (d *decoder) plainInteger(id uint32) (uint64, bool) {
	n, ok := d.m.Integer(id)
	return n, ok && d.info(d.m.Def(id)).symbol == ""
}

// enumConstant returns the enumerant that a constant holds, or nil.
func (d *decoder) enumConstant(kind spec.Kind, id uint32) ir.Attr {
	n, ok := d.plainInteger(id)
	var room [4]*spec.Enumerant
	if _, known := kind.Split(room[:0], uint32(n)); !ok || !known || n>>32 != 0 {
		return nil
	}
	return d.enumAttr(kind, uint32(n))
}

// constant returns a constant's symbol, or else its value.
func (d *decoder) constant(in *spvbin.Inst) ir.Attr {
	info := d.info(in)
	if info.symbol != "" {
		return ir.SymbolAttr{Name: info.symbol}
	}
	if info.constant == nil {
		info.constant = d.literalValue(in)
	}
	return info.constant
}

func (d *decoder) literalValue(in *spvbin.Inst) ir.Attr {
	t := d.typeOf(in.Type)
	switch in.Op {
	case spec.OpConstantTrue, spec.OpSpecConstantTrue:
		return ir.BoolAttr(true)
	case spec.OpConstantFalse, spec.OpSpecConstantFalse:
		return ir.BoolAttr(false)
	case spec.OpConstantNull:
		return spvop.Null
	case spec.OpUndef:
		return spvop.Undef
	case spec.OpConstantComposite:
		return d.composite(in, t)
	}
	if !t.IsScalar() {
		t = ir.I64 // for the bits of a float that MLIR has no literals for
	}
	return ir.IntAttr(t, int64(in.Number(in.Operands[0])))
}

func (d *decoder) composite(in *spvbin.Inst, t *ir.Type) ir.Attr {
	parts := make([]ir.Attr, len(in.Args))
	var bits []uint64
	for i, id := range in.Args {
		def := d.m.Def(id)
		if !def.IsValue() {
			panic(in.Errorf("%%%d is not a constant", id))
		}
		if parts[i] = d.constant(def); parts[i] == spvop.Null && d.notesOn(def) == nil {
			parts[i] = cmp.Or(d.zero(in, d.typeOf(def.Type), maxSpelled), spvop.Null)
		}
		if s, ok := parts[i].(ir.ScalarAttr); ok && t.IsVector() && s.Type == t.Elem() {
			bits = append(bits, s.Bits)
		} else if symbol, ok := parts[i].(ir.SymbolAttr); ok {
			d.spend(in, len(symbol.Name))
		}
	}
	if t.IsVector() && len(bits) == len(parts) {
		return ir.Dense(t, bits...)
	}
	list := ir.List(parts...)
	d.spend(in, len(list.String()))
	return list
}
