package spmd

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Integers of 64 bits are computed in halves, so an index whose high half is known to be 0 costs no more than a word.

func (l *lowering) wideConstant(n uint64) value {
	return value{l.constant(uint32(n)), l.constant(uint32(n >> 32))}
}

// known returns the value of a uniform constant.
func (x value) known() (uint64, bool) {
	first, ok := x[0].known()
	second, also := x[1].known()
	return uint64(first) | uint64(second)<<32, ok && also
}

func both(f func(x, y word) word, x, y value) value { return value{f(x[0], y[0]), f(x[1], y[1])} }

func (l *lowering) wideAdd(x, y value) value {
	sum := both(l.add, x, y)
	if uint64(x[0].max())+uint64(y[0].max()) > math.MaxUint32 {
		sum[1] = l.add(sum[1], l.compare(low.ULess, sum[0], x[0]))
	}
	return sum
}

func (l *lowering) wideSub(x, y value) value {
	return value{l.sub(x[0], y[0]), l.sub(l.sub(x[1], y[1]), l.compare(low.ULess, x[0], y[0]))}
}

func (l *lowering) wideMul(x, y value) value {
	return value{l.mul(x[0], y[0]), l.add(l.mulHigh(x[0], y[0]), l.add(l.mul(x[0], y[1]), l.mul(x[1], y[0])))}
}

// wideMulHigh returns the high half of the unsigned product. None of its sums can overflow.
func (l *lowering) wideMulHigh(x, y value) value {
	product := func(i, j int) value { return l.wideMul(l.narrow(x[i]), l.narrow(y[j])) }
	first := l.wideAdd(product(0, 1), l.narrow(product(0, 0)[1]))
	second := l.wideAdd(product(1, 0), l.narrow(first[0]))
	return l.wideAdd(l.wideAdd(product(1, 1), l.narrow(first[1])), l.narrow(second[1]))
}

// wideNegateIf takes a sign.
func (l *lowering) wideNegateIf(sign word, x value) value {
	return l.wideSub(both(l.xor, x, value{sign, sign}), value{sign, sign})
}

func (l *lowering) wideCompare(c low.Cond, x, y value) word {
	if x[1].is(0) && y[1].is(0) && c >= low.SLess {
		c += low.ULess - low.SLess
	}
	if x[1] == y[1] && c < low.SLess {
		return l.compare(c, x[0], y[0])
	}
	holds := l.and(l.compare(low.Equal, x[1], y[1]), l.compare(min(c&^1, low.ULess), x[0], y[0]))
	if c >= low.ULess {
		holds = l.or(holds, l.compare(c&^1, x[1], y[1]))
	}
	if c&1 == 1 {
		return l.not(holds)
	}
	return holds
}

// saturated returns the low half, or all ones if the high half is not 0.
func (l *lowering) saturated(x value) word {
	return l.choose(l.compare(low.NotEqual, x[1], l.constant(0)), l.constant(math.MaxUint32), x[0])
}

// wideShift moves bits from the first half toward the second. A count that is negative as a word shifts everything out.
func (l *lowering) wideShift(forth, back func(x, y word) word, first, second, count word) (word, word) {
	whole := l.constant(32)
	return forth(first, count), l.or(forth(second, count), l.or(back(first, l.sub(whole, count)), forth(first, l.sub(count, whole))))
}

func (l *lowering) wideShr(x value, count word) (shifted value) {
	shifted[1], shifted[0] = l.wideShift(l.shr, l.shl, x[1], x[0], count)
	return shifted
}

func (l *lowering) wideInteger(op alu.Name, x, y value) (result value, ok bool) {
	sign := func() value { return value{l.sign(x[1]), l.sign(x[1])} }
	switch op.Core {
	case spec.OpIAdd:
		return l.wideAdd(x, y), true
	case spec.OpISub:
		return l.wideSub(x, y), true
	case spec.OpSNegate:
		return l.wideSub(l.wideConstant(0), x), true
	case spec.OpIMul:
		return l.wideMul(x, y), true
	case spec.OpBitwiseAnd:
		return both(l.and, x, y), true
	case spec.OpBitwiseOr:
		return both(l.or, x, y), true
	case spec.OpBitwiseXor:
		return both(l.xor, x, y), true
	case spec.OpNot:
		return both(l.xor, x, l.wideConstant(math.MaxUint64)), true
	case spec.OpShiftLeftLogical:
		result[0], result[1] = l.wideShift(l.shl, l.shr, x[0], x[1], l.saturated(y))
		return result, true
	case spec.OpShiftRightLogical:
		return l.wideShr(x, l.saturated(y)), true
	case spec.OpShiftRightArithmetic:
		return both(l.xor, l.wideShr(both(l.xor, x, sign()), l.saturated(y)), sign()), true
	case spec.OpUDiv, spec.OpSDiv, spec.OpUMod, spec.OpSRem, spec.OpSMod:
		return l.wideDivision(op.Core, x, y), true
	case spec.OpBitCount:
		return l.narrow(l.add(l.bitCount(x[0]), l.bitCount(x[1]))), true
	}
	switch op.GL {
	case spec.GLUMin:
		return l.chooseBoth(l.wideCompare(low.ULess, x, y), x, y), true
	case spec.GLUMax:
		return l.chooseBoth(l.wideCompare(low.ULess, x, y), y, x), true
	case spec.GLSMin:
		return l.chooseBoth(l.wideCompare(low.SLess, x, y), x, y), true
	case spec.GLSMax:
		return l.chooseBoth(l.wideCompare(low.SLess, x, y), y, x), true
	case spec.GLSAbs:
		return l.wideNegateIf(l.sign(x[1]), x), true
	}
	return result, false
}

// Pick takes these to part pairs of lanes again.
const evens, odds = 0b10_00_10_00, 0b11_01_11_01

// pairs returns two vectors in which the halves of each value are neighbours.
func (l *lowering) pairs(x value) [2]*low.Node {
	a, b := l.vector(x[0]), l.vector(x[1])
	switch {
	case a.Op == low.Pick && b.Op == low.Pick && a.N == evens && b.N == odds && a.Args[0] == b.Args[0] && a.Args[1] == b.Args[1]:
		return [2]*low.Node(a.Args)
	case a.Op == low.Const && b.Op == low.Const && x[0].uniform && x[1].uniform:
		n := l.Each(func(lane int) uint32 { return [2]uint32{a.Lanes[0], b.Lanes[0]}[lane%2] })
		return [2]*low.Node{n, n}
	}
	return [2]*low.Node{l.New(low.ZipLow, low.Vector, a, b), l.New(low.ZipHigh, low.Vector, a, b)}
}

func (l *lowering) halves(pairs [2]*low.Node, uniform bool) value {
	return value{
		{vec: l.NewN(low.Pick, low.Vector, evens, pairs[0], pairs[1]), uniform: uniform},
		{vec: l.NewN(low.Pick, low.Vector, odds, pairs[0], pairs[1]), uniform: uniform},
	}
}

// onPairs applies an operation that takes pairs of lanes.
func (l *lowering) onPairs(op low.Op, n int64, args ...value) value {
	var first, second []*low.Node
	for _, x := range args {
		p := l.pairs(x)
		first, second = append(first, p[0]), append(second, p[1])
	}
	return l.halves([2]*low.Node{l.NewN(op, low.Vector, n, first...), l.NewN(op, low.Vector, n, second...)}, allUniform(args))
}

// The low half of 2^52 plus a word is that word.
const twoTo52 = 0x4330_0000 << 32

// fractionBits counts those in the high half of a double.
const fractionBits = 20

func (l *lowering) unsignedToDouble(x word) value {
	return l.onPairs(low.DSub, 0, value{x, l.constant(twoTo52 >> 32)}, l.wideConstant(twoTo52))
}

// wholeToWord converts a whole double that fits a word, with or without a sign.
func (l *lowering) wholeToWord(x value) word {
	return l.onPairs(low.DAdd, 0, x, l.wideConstant(twoTo52|1<<51))[0]
}

func (l *lowering) toDouble(x word) value {
	var pairs [2]*low.Node
	for i := range pairs {
		order := l.Each(func(lane int) uint32 { return uint32(lane/2*4+lane%2+2*i) % uint32(l.Lanes) })
		pairs[i] = l.New(low.ToDouble, low.Vector, l.New(low.Permute, low.Vector, l.vector(x), order))
	}
	return l.halves(pairs, x.uniform)
}

func (l *lowering) fromDouble(x value) word {
	order := l.Each(func(lane int) uint32 { return uint32(lane/4*2 + lane%2) })
	pairs := l.pairs(x)
	for i, p := range pairs {
		pairs[i] = l.New(low.Permute, low.Vector, l.New(low.FromDouble, low.Vector, p), order)
	}
	return word{vec: l.NewN(low.Pick, low.Vector, 0b01_00_01_00, pairs[0], pairs[1]), uniform: allUniform([]value{x})}
}
