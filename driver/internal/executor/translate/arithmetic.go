package translate

import (
	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

func (t *translator) arithmetic(op spec.Op, result *typ, args []uint32) []code.Reg {
	n := result.scalars
	switch op {
	case spec.OpBitcast:
		return t.repack(t.scalars(args[0]), result.width)
	case spec.OpSelect:
		return t.zip(n, args, func(x ...code.Reg) code.Reg { return t.choose(x[0], x[1], x[2]) })
	case spec.OpUConvert, spec.OpSConvert, spec.OpFConvert, spec.OpConvertFToS, spec.OpConvertFToU,
		spec.OpConvertSToF, spec.OpConvertUToF:
		return t.zip(n, args, func(x ...code.Reg) code.Reg { return t.convert(op, x[0], result.width) })
	case spec.OpBitCount:
		return t.zip(n, args, func(x ...code.Reg) code.Reg { return t.convert(spec.OpUConvert, t.op(op, x...), result.width) })
	case spec.OpBitFieldInsert, spec.OpBitFieldSExtract, spec.OpBitFieldUExtract:
		return t.zip(n, args, func(x ...code.Reg) code.Reg { return t.bitField(op, x) })
	case spec.OpIAddCarry, spec.OpISubBorrow, spec.OpUMulExtended, spec.OpSMulExtended:
		return t.extended(op, t.scalars(args[0]), t.scalars(args[1]))
	case spec.OpSDot, spec.OpUDot, spec.OpSUDot, spec.OpSDotAccSat, spec.OpUDotAccSat, spec.OpSUDotAccSat:
		return []code.Reg{t.integerDot(op, result.width, args)}
	case spec.OpAny:
		return []code.Reg{t.fold(spec.OpLogicalOr, t.scalars(args[0]))}
	case spec.OpAll:
		return []code.Reg{t.fold(spec.OpLogicalAnd, t.scalars(args[0]))}
	case spec.OpDot, spec.OpVectorTimesMatrix, spec.OpMatrixTimesVector, spec.OpMatrixTimesMatrix:
		return t.product(t.scalars(args[0]), t.scalars(args[1]), t.typeOf(args[0]).count)
	case spec.OpOuterProduct:
		return t.product(t.scalars(args[0]), t.scalars(args[1]), 1)
	case spec.OpVectorTimesScalar, spec.OpMatrixTimesScalar:
		if op = spec.OpIMul; result.float {
			op = spec.OpFMul
		}
	}
	if alu.Core(op, 32).Run == nil {
		t.unsupported("this instruction")
	}
	return t.zip(n, args, func(x ...code.Reg) code.Reg { return t.op(op, x...) })
}

// bitField relies on a shift by the whole width giving 0.
func (t *translator) bitField(op spec.Op, x []code.Reg) code.Reg {
	base, offset, count := x[0], x[len(x)-2], x[len(x)-1]
	low := t.op(spec.OpNot, t.op(spec.OpShiftLeftLogical, t.intLike(base, -1), count))
	if op == spec.OpBitFieldInsert {
		others := t.op(spec.OpBitwiseAnd, base, t.op(spec.OpNot, t.op(spec.OpShiftLeftLogical, low, offset)))
		return t.op(spec.OpBitwiseOr, others, t.op(spec.OpShiftLeftLogical, t.op(spec.OpBitwiseAnd, x[1], low), offset))
	}
	field := t.op(spec.OpBitwiseAnd, t.op(spec.OpShiftRightLogical, base, offset), low)
	if op == spec.OpBitFieldUExtract {
		return field
	}
	sign := t.op(spec.OpBitwiseXor, low, t.op(spec.OpShiftRightLogical, low, t.word(1)))
	return t.op(spec.OpISub, t.op(spec.OpBitwiseXor, field, sign), sign)
}

// extended returns the low parts of the results, and then the high parts.
func (t *translator) extended(op spec.Op, xs, ys []code.Reg) []code.Reg {
	regs := make([]code.Reg, 2*len(xs))
	for i, x := range xs {
		var low, high code.Reg
		switch y := ys[i]; op {
		case spec.OpIAddCarry:
			low = t.op(spec.OpIAdd, x, y)
			high = t.op(spec.OpULessThan, low, x)
		case spec.OpISubBorrow:
			low, high = t.op(spec.OpISub, x, y), t.op(spec.OpULessThan, x, y)
		default:
			low, high = t.op(spec.OpIMul, x, y), t.op(op, x, y)
		}
		regs[i], regs[len(xs)+i] = low, t.convert(spec.OpUConvert, high, t.width(x))
	}
	return regs
}

// widen extends a number to 64 bits.
func (t *translator) widen(x code.Reg, signed bool) code.Reg {
	if signed {
		return t.convert(spec.OpSConvert, x, 64)
	}
	return t.convert(spec.OpUConvert, x, 64)
}

// saturate brings a 64-bit sum into the range of a narrower integer.
func (t *translator) saturate(x code.Reg, width int, signed bool) code.Reg {
	if width == 64 {
		t.unsupported("saturating sums of 64 bits")
	}
	least, most := uint64(0), alu.Mask(width)
	if signed {
		least, most = ^alu.Mask(width-1), alu.Mask(width-1)
	}
	return t.gl(spec.GLSMin, t.gl(spec.GLSMax, x, t.constant(least, 64)), t.constant(most, 64))
}

func (t *translator) integerDot(op spec.Op, width int, args []uint32) code.Reg {
	x, y := t.scalars(args[0]), t.scalars(args[1])
	if len(x) == 1 && width == 32 && alu.Core(op, t.width(x[0])).Run != nil {
		return t.op(op, x[0], y[0])
	}
	if len(x) == 1 {
		x, y = t.repack(x, 8), t.repack(y, 8)
	}
	signed := op != spec.OpUDot && op != spec.OpUDotAccSat
	bothSigned := op == spec.OpSDot || op == spec.OpSDotAccSat
	total := t.fold(spec.OpIAdd, each(len(x), func(i int) code.Reg {
		return t.op(spec.OpIMul, t.widen(x[i], signed), t.widen(y[i], bothSigned))
	}))
	if op == spec.OpSDotAccSat || op == spec.OpUDotAccSat || op == spec.OpSUDotAccSat {
		total = t.saturate(t.op(spec.OpIAdd, total, t.widen(t.scalar(args[2]), signed)), width, signed)
	}
	return t.convert(spec.OpUConvert, total, width)
}
