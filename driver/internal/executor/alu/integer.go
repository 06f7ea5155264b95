package alu

import (
	"math/bits"

	"github.com/spvgen/spvgen/spirv/spec"
)

// Signed reads the low width bits of x as a signed number.
func Signed(x uint64, width int) int64 {
	spare := uint(64-width) & 63
	return int64(x<<spare) >> spare
}

// traceable returns the operations in which a bit of the result depends on only some of the others.
func traceable(op spec.Op, width int) (Kernel, Flow) {
	mask := Mask(width)
	switch op {
	case spec.OpCopyObject:
		return func(s Span) { copy(s.D[s.Lo:s.Hi], s.A[s.Lo:s.Hi]) }, FlowXor
	case spec.OpNot, spec.OpLogicalNot:
		return func(s Span) { s.map1(func(x uint64) uint64 { return x ^ mask }) }, FlowXor
	case spec.OpBitwiseAnd, spec.OpLogicalAnd:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x & y }) }, FlowAnd
	case spec.OpBitwiseOr, spec.OpLogicalOr:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x | y }) }, FlowOr
	case spec.OpBitwiseXor, spec.OpLogicalNotEqual:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x ^ y }) }, FlowXor
	case spec.OpIAdd:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return (x + y) & mask }) }, FlowCarry
	case spec.OpISub:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return (x - y) & mask }) }, FlowCarry
	case spec.OpIMul:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x * y & mask }) }, FlowProduct
	case spec.OpSNegate:
		return func(s Span) { s.map1(func(x uint64) uint64 { return -x & mask }) }, FlowCarry
	case spec.OpShiftLeftLogical:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x << y & mask }) }, FlowShift
	case spec.OpShiftRightLogical:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x >> y }) }, FlowShift
	case spec.OpShiftRightArithmetic:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 { return uint64(Signed(x, width)>>y) & mask })
		}, FlowShift
	}
	return nil, FlowAll
}

func integer(op spec.Op, width int) Kernel {
	mask := Mask(width)
	switch op {
	case spec.OpBitCount:
		return func(s Span) { s.map1(func(x uint64) uint64 { return uint64(bits.OnesCount64(x)) }) }
	case spec.OpBitReverse:
		return func(s Span) { s.map1(func(x uint64) uint64 { return bits.Reverse64(x) >> (64 - width) }) }
	case spec.OpUMulExtended:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 {
				high, low := bits.Mul64(x, y)
				return high<<(64-width) | low>>width
			})
		}
	case spec.OpSMulExtended:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 {
				a, b := Signed(x, width), Signed(y, width)
				high, low := bits.Mul64(uint64(a), uint64(b))
				high -= uint64(a>>63&b) + uint64(b>>63&a)
				return (high<<(64-width) | low>>width) & mask
			})
		}
	case spec.OpSDot, spec.OpUDot, spec.OpSUDot:
		if width == 32 {
			return packedDot(op != spec.OpUDot, op == spec.OpSDot)
		}
	}
	return division(op, width)
}

// packedDot sums the products of the bytes of two words.
func packedDot(xSigned, ySigned bool) Kernel {
	extend := func(x uint64, signed bool) uint64 { return pick(signed, uint64(int8(x)), x&0xff) }
	return func(s Span) {
		s.map2(func(x, y uint64) (sum uint64) {
			for at := 0; at < 32; at += 8 {
				sum += extend(x>>at, xSigned) * extend(y>>at, ySigned)
			}
			return sum & Mask(32)
		})
	}
}

// division takes a divisor of 0 as 1.
func division(op spec.Op, width int) Kernel {
	mask := Mask(width)
	switch {
	case op == spec.OpUDiv && width <= 32:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return uint64(uint32(x) / max(uint32(y), 1)) }) }
	case op == spec.OpUMod && width <= 32:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return uint64(uint32(x) % max(uint32(y), 1)) }) }
	case op == spec.OpUDiv:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x / max(y, 1) }) }
	case op == spec.OpUMod:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return x % max(y, 1) }) }
	case op == spec.OpSDiv:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 { return uint64(Signed(x, width)/divisor(y, width)) & mask })
		}
	case op == spec.OpSRem:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 { return uint64(Signed(x, width)%divisor(y, width)) & mask })
		}
	case op == spec.OpSMod:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 {
				by := divisor(y, width)
				rest := Signed(x, width) % by
				if rest != 0 && rest^by < 0 {
					rest += by
				}
				return uint64(rest) & mask
			})
		}
	}
	return nil
}

func divisor(y uint64, width int) int64 { return Signed(max(y&Mask(width), 1), width) }

// With its sign bit flipped, a signed number compares as an unsigned one.
func integerTest(op spec.Op, width int) Kernel {
	var sign uint64
	switch op {
	case spec.OpSLessThan, spec.OpSLessThanEqual, spec.OpSGreaterThan, spec.OpSGreaterThanEqual:
		sign = 1 << (width - 1)
	}
	switch op {
	case spec.OpIEqual, spec.OpLogicalEqual:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(x == y) }) }
	case spec.OpINotEqual:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(x != y) }) }
	case spec.OpULessThan, spec.OpSLessThan:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(x^sign < y^sign) }) }
	case spec.OpULessThanEqual, spec.OpSLessThanEqual:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(x^sign <= y^sign) }) }
	case spec.OpUGreaterThan, spec.OpSGreaterThan:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(x^sign > y^sign) }) }
	case spec.OpUGreaterThanEqual, spec.OpSGreaterThanEqual:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(x^sign >= y^sign) }) }
	}
	return nil
}

func integerGLSL(op spec.GL, width int) Kernel {
	mask, sign := Mask(width), uint64(1)<<(width-1)
	switch op {
	case spec.GLUMin:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return min(x, y) }) }
	case spec.GLUMax:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return max(x, y) }) }
	case spec.GLSMin:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return min(x^sign, y^sign) ^ sign }) }
	case spec.GLSMax:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return max(x^sign, y^sign) ^ sign }) }
	case spec.GLSAbs:
		return func(s Span) { s.map1(func(x uint64) uint64 { return min(x, -x&mask) }) }
	case spec.GLSSign:
		return func(s Span) {
			s.map1(func(x uint64) uint64 { return uint64(max(min(Signed(x, width), 1), -1)) & mask })
		}
	case spec.GLFindILsb:
		return func(s Span) { s.map1(func(x uint64) uint64 { return highestBit(x&-x) & mask }) }
	case spec.GLFindUMsb:
		return func(s Span) { s.map1(func(x uint64) uint64 { return highestBit(x) & mask }) }
	case spec.GLFindSMsb:
		return func(s Span) { s.map1(func(x uint64) uint64 { return highestBit(min(x, x^mask)) & mask }) }
	}
	return nil
}

func highestBit(x uint64) uint64 { return uint64(bits.Len64(x) - 1) }
