package shader

import (
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Workgroup sizes and array lengths may be computed from specialization constants, and must be
// known before a driver sees them.

func (m *module) addConstant(in *spvbin.Inst, specialized map[int]uint64) {
	if builtIn, ok := m.decoration(in.Result, spec.DecorationBuiltIn); ok && spec.BuiltIn(builtIn) == spec.BuiltInWorkgroupSize {
		m.sizeBuiltIn = in.Result
	}
	width := m.width(in.Result)
	if width == 0 {
		return
	}
	var bits uint64
	switch in.Op {
	case spec.OpConstant, spec.OpSpecConstant:
		bits = in.Number(in.Operands[0])
	case spec.OpConstantTrue, spec.OpSpecConstantTrue:
		bits = 1
	case spec.OpConstantFalse, spec.OpSpecConstantFalse, spec.OpConstantNull:
	case spec.OpSpecConstantOp:
		var ok bool
		if bits, ok = m.operation(spec.Op(in.Args[0]), in.Args[1:]); !ok {
			return
		}
	default:
		return
	}
	if id, ok := m.decoration(in.Result, spec.DecorationSpecId); ok && isSpecScalar(in.Op) {
		if given, ok := specialized[int(id)]; ok {
			bits = given
		}
	}
	m.values[in.Result] = bits << (64 - width) >> (64 - width)
}

func isSpecScalar(op spec.Op) bool {
	return op == spec.OpSpecConstant || op == spec.OpSpecConstantTrue || op == spec.OpSpecConstantFalse
}

// width returns the bits in a scalar value, and 0 for any other.
func (m *module) width(id uint32) uint32 {
	switch t := m.Def(m.Def(id).Type); t.Op {
	case spec.OpTypeBool:
		return 1
	case spec.OpTypeInt, spec.OpTypeFloat:
		return min(t.Args[0], 64)
	}
	return 0
}

// component returns the id of a part of a composite constant, or 0.
func (m *module) component(id uint32, path []uint32) uint32 {
	for _, index := range path {
		in := m.Def(id)
		if in.Op != spec.OpConstantComposite && in.Op != spec.OpSpecConstantComposite || int(index) >= len(in.Args) {
			return 0
		}
		id = in.Args[index]
	}
	return id
}

func signed(bits uint64, width uint32) int64 { return int64(bits<<(64-width)) >> (64 - width) }

// operation evaluates an operation on integer and Boolean scalars.
func (m *module) operation(op spec.Op, args []uint32) (uint64, bool) {
	if op == spec.OpCompositeExtract {
		bits, ok := m.values[m.component(args[0], args[1:])]
		return bits, ok
	}
	var v [3]uint64
	for i, id := range args[:min(len(args), len(v))] {
		var ok bool
		if v[i], ok = m.values[id]; !ok {
			return 0, false
		}
	}
	if len(args) == 0 || len(args) > len(v) {
		return 0, false
	}
	width := m.width(args[0])
	x, y, sx, sy := v[0], v[1], signed(v[0], width), signed(v[1], width)
	if truth, ok := compare(op, x, y, sx, sy); ok {
		if truth {
			return 1, true
		}
		return 0, true
	}
	if op == spec.OpSelect {
		return v[2-x&1], true
	}
	return arithmetic(op, x, y, sx, sy)
}

func compare(op spec.Op, x, y uint64, sx, sy int64) (truth, ok bool) {
	switch op {
	case spec.OpIEqual, spec.OpLogicalEqual:
		return x == y, true
	case spec.OpINotEqual, spec.OpLogicalNotEqual:
		return x != y, true
	case spec.OpULessThan:
		return x < y, true
	case spec.OpULessThanEqual:
		return x <= y, true
	case spec.OpUGreaterThan:
		return x > y, true
	case spec.OpUGreaterThanEqual:
		return x >= y, true
	case spec.OpSLessThan:
		return sx < sy, true
	case spec.OpSLessThanEqual:
		return sx <= sy, true
	case spec.OpSGreaterThan:
		return sx > sy, true
	case spec.OpSGreaterThanEqual:
		return sx >= sy, true
	}
	return false, false
}

func arithmetic(op spec.Op, x, y uint64, sx, sy int64) (uint64, bool) {
	switch op {
	case spec.OpUConvert:
		return x, true
	case spec.OpSConvert:
		return uint64(sx), true
	case spec.OpSNegate:
		return -x, true
	case spec.OpNot, spec.OpLogicalNot:
		return ^x, true
	case spec.OpIAdd:
		return x + y, true
	case spec.OpISub:
		return x - y, true
	case spec.OpIMul:
		return x * y, true
	case spec.OpBitwiseAnd, spec.OpLogicalAnd:
		return x & y, true
	case spec.OpBitwiseOr, spec.OpLogicalOr:
		return x | y, true
	case spec.OpBitwiseXor:
		return x ^ y, true
	case spec.OpShiftLeftLogical:
		return x << y, true
	case spec.OpShiftRightLogical:
		return x >> y, true
	case spec.OpShiftRightArithmetic:
		return uint64(sx >> y), true
	}
	switch {
	case y == 0:
	case op == spec.OpUDiv:
		return x / y, true
	case op == spec.OpUMod:
		return x % y, true
	case op == spec.OpSDiv:
		return uint64(sx / sy), true
	case op == spec.OpSRem:
		return uint64(sx % sy), true
	case op == spec.OpSMod:
		return uint64((sx%sy + sy) % sy), true
	}
	return 0, false
}
