package spmd

import (
	"math/bits"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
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
