package spmd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// udiv takes a divisor of 0 as 1, as do the others.
func (l *lowering) udiv(x, y word) word {
	y = l.umax(y, l.constant(1))
	n, known := y.known()
	switch {
	case known && n&(n-1) == 0:
		return l.shr(x, l.constant(uint32(bits.TrailingZeros32(n))))
	case known && x.max() < n:
		return l.constant(0)
	case known && !x.constant():
		return l.divideBy(x, n)
	case x.constant() && y.constant() || scalars(x, y):
		return l.binary(low.UDiv, x, y, func(x, y uint32) uint32 { return x / max(y, 1) })
	}
	// A double holds the quotient closely enough that its floor is exact.
	quotient := l.onPairs(low.DDiv, 0, l.unsignedToDouble(x), l.unsignedToDouble(y))
	return l.wholeToWord(l.onPairs(low.DRound, low.Down, quotient))
}

// divideBy multiplies by a reciprocal that is rounded up, and has as many bits as the dividend needs.
func (l *lowering) divideBy(x word, n uint32) word {
	if x.linear() {
		if block, _, ok := l.split(x, uint8(bits.TrailingZeros32(n))); ok {
			x = block
		}
	}
	shift := uint32(bits.Len32(n) - 1)
	if factor := uint64(1)<<(32+shift)/uint64(n) + 1; (factor*uint64(n)-1<<(32+shift))*uint64(x.max()) < 1<<(32+shift) {
		return l.shr(l.mulHigh(x, l.constant(uint32(factor))), l.constant(shift))
	}
	// The reciprocal has 33 bits, and its top one is added without overflow.
	high := l.mulHigh(x, l.constant(uint32((uint64(2)<<shift-uint64(n))<<32/uint64(n)+1)))
	return l.shr(l.add(l.shr(l.sub(x, high), l.constant(1)), high), l.constant(shift))
}

func (l *lowering) urem(x, y word) word {
	y = l.umax(y, l.constant(1))
	if n, ok := y.known(); ok && n&(n-1) == 0 {
		return l.and(x, l.constant(n-1))
	}
	return l.sub(x, l.mul(l.udiv(x, y), y))
}

// sign returns all ones for a negative word, or else 0.
func (l *lowering) sign(x word) word { return l.sar(x, l.constant(31)) }

// negateIf takes a sign.
func (l *lowering) negateIf(sign, x word) word { return l.sub(l.xor(x, sign), sign) }

func (l *lowering) abs(x word) word { return l.negateIf(l.sign(x), x) }

func (l *lowering) sdiv(x, y word) word {
	return l.negateIf(l.xor(l.sign(x), l.sign(y)), l.udiv(l.abs(x), l.abs(y)))
}

func (l *lowering) srem(x, y word) word { return l.negateIf(l.sign(x), l.urem(l.abs(x), l.abs(y))) }

// smod has the sign of the divisor.
func (l *lowering) smod(x, y word) word {
	rest, zero := l.srem(x, y), l.constant(0)
	opposed := l.and(l.compare(low.NotEqual, rest, zero), l.compare(low.SLess, l.xor(rest, y), zero))
	return l.choose(opposed, l.add(rest, y), rest)
}

func (l *lowering) wideDivision(op spec.Op, x, y value) value {
	xSign, ySign, zero := l.constant(0), l.constant(0), l.wideConstant(0)
	if op != spec.OpUDiv && op != spec.OpUMod {
		xSign, ySign = l.sign(x[1]), l.sign(y[1])
	}
	quotient, rest := l.wideDivide(l.wideNegateIf(xSign, x), l.wideNegateIf(ySign, y))
	if op == spec.OpUDiv || op == spec.OpSDiv {
		return l.wideNegateIf(l.xor(xSign, ySign), quotient)
	}
	if rest = l.wideNegateIf(xSign, rest); op != spec.OpSMod {
		return rest
	}
	opposed := l.and(l.wideCompare(low.NotEqual, rest, zero), l.compare(low.NotEqual, xSign, ySign))
	return l.chooseBoth(opposed, l.wideAdd(rest, y), rest)
}

// wideDivide is for numbers without a sign.
func (l *lowering) wideDivide(x, y value) (quotient, rest value) {
	if x[1].is(0) && y[1].is(0) {
		return l.narrow(l.udiv(x[0], y[0])), l.narrow(l.urem(x[0], y[0]))
	}
	y = l.chooseBoth(l.wideCompare(low.Equal, y, l.wideConstant(0)), l.wideConstant(1), y)
	switch n, known := y.known(); {
	case known && n&(n-1) == 0:
		return l.wideShr(x, l.constant(uint32(bits.TrailingZeros64(n)))), both(l.and, x, l.wideConstant(n-1))
	case known:
		quotient = l.wideMulHigh(x, l.wideConstant(math.MaxUint64/n))
		return l.corrected(quotient, l.wideSub(x, l.wideMul(quotient, y)), y)
	}
	// A branch hides from the builder that a quotient and a remainder are one division.
	results := l.divisions[[2]value{x, y}]
	if results == nil || slices.ContainsFunc(results, func(x word) bool { return !l.Sees(x.vec) }) {
		joined := func(quotient, rest value) []word { return append(quotient[:], rest[:]...) }
		large := l.compare(low.UAtLeast, l.or(x[1], y[1]), l.constant(1<<fractionBits))
		results = l.eitherWords(large, func() []word { return joined(l.divideLarge(x, y)) }, func() []word { return joined(l.divideSmall(x, y)) })
		l.divisions[[2]value{x, y}] = results
	}
	return value(results), value(results[2:])
}

// divideSmall is for numbers below 2^52, which are the fraction of a double from 2^52 on. The floor of their quotient is exact.
func (l *lowering) divideSmall(x, y value) (quotient, rest value) {
	doubles, bias := floats{l, 64}, l.wideConstant(twoTo52)
	x, y = doubles.core(spec.OpFSub, both(l.or, x, bias), bias), doubles.core(spec.OpFSub, both(l.or, y, bias), bias)
	quotient = doubles.gl(spec.GLFloor, doubles.core(spec.OpFDiv, x, y))
	rest = doubles.gl(spec.GLFma, quotient, doubles.core(spec.OpFSub, doubles.number(0), y), x)
	return both(l.xor, doubles.core(spec.OpFAdd, quotient, bias), bias), both(l.xor, doubles.core(spec.OpFAdd, rest, bias), bias)
}

// divideLarge guesses twice in doubles, always a little too low.
func (l *lowering) divideLarge(x, y value) (quotient, rest value) {
	doubles := floats{l, 64}
	reciprocal := doubles.core(spec.OpFDiv, doubles.number(1-0x1p-50), l.fromWide(y, false, 64))
	quotient, rest = l.wideConstant(0), x
	for range 2 {
		guess := l.wholeToWide(doubles.gl(spec.GLFloor, doubles.core(spec.OpFMul, l.fromWide(rest, false, 64), reciprocal)))
		quotient, rest = l.wideAdd(quotient, guess), l.wideSub(rest, l.wideMul(guess, y))
	}
	return l.corrected(quotient, rest, y)
}

// corrected takes a quotient that may be short by 1, and what it leaves.
func (l *lowering) corrected(quotient, rest, y value) (value, value) {
	short := l.wideCompare(low.UAtLeast, rest, y)
	return l.wideAdd(quotient, l.narrow(short)), l.chooseBoth(short, l.wideSub(rest, y), rest)
}
