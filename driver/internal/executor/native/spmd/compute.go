package spmd

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// compute gives what op.Run does. The host runs that for the rare operations that have no code here.
func (l *lowering) compute(op alu.Op, args ...value) value {
	x, y := args[0], args[min(1, len(args)-1)]
	switch op.Core {
	case spec.OpCopyObject:
		return x
	case spec.OpSelect:
		return l.chooseBoth(x[0], y, args[2])
	}
	if test, ok := integerTests[op.Core]; ok {
		return l.narrow(l.integerTest(test, op.From, x, y))
	}
	if result, ok := l.integer(op.Name, x, y); ok {
		return result
	}
	if result, ok := l.convert(op, x); ok {
		return result
	}
	if result, ok := l.floating(op.Name, args); ok {
		return result
	}
	if result, ok := (floats{l, op.From}).derived(op, x, y); ok {
		return result
	}
	return l.onHost(op, args...)
}

func (l *lowering) onHost(op alu.Op, args ...value) value {
	return l.serve(&code.Inst{Kind: code.Compute, Op: op}, op.Width, args)
}

type integerTest struct {
	cond    low.Cond
	swapped bool
}

var integerTests = map[spec.Op]integerTest{
	spec.OpIEqual: {low.Equal, false}, spec.OpINotEqual: {low.NotEqual, false},
	spec.OpULessThan: {low.ULess, false}, spec.OpUGreaterThanEqual: {low.UAtLeast, false},
	spec.OpUGreaterThan: {low.ULess, true}, spec.OpULessThanEqual: {low.UAtLeast, true},
	spec.OpSLessThan: {low.SLess, false}, spec.OpSGreaterThanEqual: {low.SAtLeast, false},
	spec.OpSGreaterThan: {low.SLess, true}, spec.OpSLessThanEqual: {low.SAtLeast, true},
}

func (l *lowering) integerTest(t integerTest, width int, x, y value) word {
	if t.swapped {
		x, y = y, x
	}
	switch {
	case width == 64:
		return l.wideCompare(t.cond, x, y)
	case t.cond >= low.SLess:
		return l.compare(t.cond, l.signed(x[0], width), l.signed(y[0], width))
	}
	return l.compare(t.cond, x[0], y[0])
}

// signed extends the sign of a narrow integer through its word.
func (l *lowering) signed(x word, width int) word {
	if width >= 32 || x.max()>>(width-1) == 0 {
		return x
	}
	// The field is shifted to the top anyway, so it need not be cut out first.
	if n := x.vec; !x.linear() && n.Op == low.And && n.Args[1] == l.All(uint32(alu.Mask(width))) {
		x.vec = n.Args[0]
	}
	spare := uint32(32 - width)
	up := spare
	if n := x.vec; !x.linear() && n.Op == low.ShrN && uint32(n.N) <= spare {
		x.vec, up = n.Args[0], spare-uint32(n.N)
	}
	return l.sar(l.shl(x, l.constant(up)), l.constant(spare))
}

func (l *lowering) truncated(x word, width int) value {
	return l.narrow(l.and(x, l.constant(uint32(alu.Mask(width)))))
}

func (l *lowering) integer(op alu.Name, a, b value) (value, bool) {
	if op.From == 64 {
		return l.wideInteger(op, a, b)
	}
	x, y := a[0], b[0]
	signed := func(f func(x, y word) word) word { return f(l.signed(x, op.From), l.signed(y, op.From)) }
	var result word
	switch op.Core {
	case spec.OpIAdd:
		result = l.add(x, y)
	case spec.OpISub:
		result = l.sub(x, y)
	case spec.OpSNegate:
		result = l.sub(l.constant(0), x)
	case spec.OpIMul:
		result = l.mul(x, y)
	case spec.OpBitwiseAnd, spec.OpLogicalAnd:
		return l.narrow(l.and(x, y)), true
	case spec.OpBitwiseOr, spec.OpLogicalOr:
		return l.narrow(l.or(x, y)), true
	case spec.OpBitwiseXor, spec.OpLogicalNotEqual:
		return l.narrow(l.xor(x, y)), true
	case spec.OpLogicalEqual:
		return l.narrow(l.not(l.xor(x, y))), true
	case spec.OpLogicalNot:
		return l.narrow(l.not(x)), true
	case spec.OpNot:
		result = l.xor(x, l.constant(uint32(alu.Mask(op.From))))
	case spec.OpShiftLeftLogical:
		result = l.shl(x, l.saturated(b))
	case spec.OpShiftRightLogical:
		result = l.shr(x, l.saturated(b))
	case spec.OpShiftRightArithmetic:
		result = l.sar(l.signed(x, op.From), l.saturated(b))
	case spec.OpUDiv:
		result = l.udiv(x, y)
	case spec.OpUMod:
		result = l.urem(x, y)
	case spec.OpSDiv:
		result = signed(l.sdiv)
	case spec.OpSRem:
		result = signed(l.srem)
	case spec.OpSMod:
		result = signed(l.smod)
	case spec.OpUMulExtended:
		return l.narrow(l.mulHigh(x, y)), op.From == 32
	case spec.OpSMulExtended:
		return l.narrow(l.sub(l.mulHigh(x, y), l.add(l.and(l.sign(x), y), l.and(l.sign(y), x)))), op.From == 32
	case spec.OpBitCount:
		result = l.bitCount(x)
	case spec.OpBitReverse:
		result = l.shr(l.reversed(x), l.constant(uint32(32-op.From)))
	case spec.OpSDot, spec.OpUDot, spec.OpSUDot:
		result = l.dot(x, y, op.Core != spec.OpUDot, op.Core == spec.OpSDot)
	}
	switch op.GL {
	case spec.GLUMin:
		result = l.umin(x, y)
	case spec.GLUMax:
		result = l.umax(x, y)
	case spec.GLSMin:
		result = signed(l.smin)
	case spec.GLSMax:
		result = signed(l.smax)
	case spec.GLSAbs:
		result = l.abs(l.signed(x, op.From))
	case spec.GLSSign:
		result = l.smax(l.smin(l.signed(x, op.From), l.constant(1)), l.constant(math.MaxUint32))
	case spec.GLFindUMsb:
		result = l.highestBit(x)
	case spec.GLFindILsb:
		result = l.highestBit(l.and(x, l.sub(l.constant(0), x)))
	case spec.GLFindSMsb:
		result = l.highestBit(l.umin(x, l.xor(x, l.constant(uint32(alu.Mask(op.From))))))
	}
	if result == (word{}) {
		return value{}, false
	}
	return l.truncated(result, op.From), true
}

func (l *lowering) bitCount(x word) word {
	field := func(x word, shift, mask uint32) word { return l.and(l.shr(x, l.constant(shift)), l.constant(mask)) }
	x = l.sub(x, field(x, 1, 0x5555_5555))
	x = l.add(field(x, 0, 0x3333_3333), field(x, 2, 0x3333_3333))
	x = field(l.add(x, l.shr(x, l.constant(4))), 0, 0x0f0f_0f0f)
	return l.shr(l.mul(x, l.constant(0x0101_0101)), l.constant(24))
}

// reversed swaps halves, then their halves, and so on down to bits.
func (l *lowering) reversed(x word) word {
	for n := uint32(16); n > 0; n /= 2 {
		lower, by := l.constant(math.MaxUint32/(1<<n+1)), l.constant(n)
		x = l.or(l.shl(l.and(x, lower), by), l.and(l.shr(x, by), lower))
	}
	return x
}

// highestBit reads the exponent of the word as a double.
func (l *lowering) highestBit(x word) word {
	exponent := l.sub(l.shr(l.unsignedToDouble(x)[1], l.constant(fractionBits)), l.constant(1023))
	return l.smax(exponent, l.constant(math.MaxUint32))
}

// dot sums the products of the bytes of two words.
func (l *lowering) dot(x, y word, xSigned, ySigned bool) word {
	bytes := func(x word, signed bool, n int64) word {
		if signed {
			return l.applyN(low.SignedBytes, low.Vector, n, x)
		}
		return l.and(l.shr(x, l.constant(8*uint32(n))), l.constant(0x00ff_00ff))
	}
	pairs := func(n int64) word { return l.apply(low.MulAddHalves, bytes(x, xSigned, n), bytes(y, ySigned, n)) }
	return l.add(pairs(0), pairs(1))
}
