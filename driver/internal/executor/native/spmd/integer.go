package spmd

import (
	"math"
	"math/bits"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// zip applies f to the offsets of two linear words.
func (l *lowering) zip(x, y word, f func(x, y uint32) uint32) *low.Node {
	a, b := x.offsets.Lanes, y.offsets.Lanes
	if x.uniform && y.uniform {
		return l.All(f(a[0], b[0]))
	}
	return l.Each(func(lane int) uint32 { return f(a[lane], b[lane]) })
}

// binary emits an operation in the cheapest class, or folds it with f.
func (l *lowering) binary(op low.Op, x, y word, f func(x, y uint32) uint32) word {
	switch {
	case x.constant() && y.constant():
		return linear(nil, l.zip(x, y, f))
	case scalars(x, y):
		return l.wordOf(l.New(op, low.Scalar, l.scalar(x), l.scalar(y)), true)
	case op <= low.Xor && (x.isMask() || y.isMask()) && x.max() <= 1 && y.max() <= 1:
		return word{vec: l.New(op, low.Mask, l.mask(x), l.mask(y)), uniform: x.uniform && y.uniform}
	}
	return l.apply(op, x, y)
}

func constantLast(x, y word) (word, word) {
	if _, ok := x.known(); ok || x.constant() && !y.constant() {
		return y, x
	}
	return x, y
}

func (l *lowering) add(x, y word) word {
	if x, y = constantLast(x, y); y.is(0) {
		return x
	}
	if x.linear() && !x.uniform || y.linear() && !y.uniform {
		x, y = l.linearized(x), l.linearized(y)
	}
	if x.linear() && !y.linear() {
		x, y = y, x
	}
	if !x.linear() {
		total := l.apply(low.Add, x, y)
		if vec, rest := l.terms(x); y.constant() || y.linear() && rest.constant() {
			l.sums[total.vec] = sum{vec, l.add(rest, y)}
		} else if y.linear() {
			l.sums[total.vec] = sum{x.vec, y}
		}
		return total
	}
	base := x.base
	if y.base != nil {
		base = l.New(low.Add, low.Scalar, base, y.base)
	}
	return linear(base, l.zip(x, y, func(x, y uint32) uint32 { return x + y }))
}

// sum is a vector plus a linear word.
type sum struct {
	vec  *low.Node
	rest word
}

// terms returns those that x is known to be the sum of. The vector is nil if x is linear. They only serve to compare words.
func (l *lowering) terms(x word) (vec *low.Node, rest word) {
	if x.linear() {
		return nil, x
	}
	if s, ok := l.sums[x.vec]; ok {
		return s.vec, s.rest
	}
	return x.vec, l.constant(0)
}

func (l *lowering) sub(x, y word) word {
	switch {
	case y.is(0):
		return x
	case !x.linear() || !y.linear():
		return l.apply(low.Sub, x, y)
	}
	base := x.base
	switch {
	case y.base == nil:
	case y.base == base:
		base = nil
	case base == nil:
		base = l.New(low.Sub, low.Scalar, l.Word(0), y.base)
	default:
		base = l.New(low.Sub, low.Scalar, base, y.base)
	}
	return linear(base, l.zip(x, y, func(x, y uint32) uint32 { return x - y }))
}

func times(x, y uint32) uint32 { return x * y }

func (l *lowering) mul(x, y word) word {
	x, y = constantLast(x, y)
	n, ok := y.known()
	switch {
	case !ok || x.constant():
		return l.binary(low.Mul, x, y, times)
	case n == 0:
		return y
	case n == 1:
		return x
	case !x.linear() && n&(n-1) == 0:
		return l.applyN(low.ShlN, low.Vector, int64(bits.TrailingZeros32(n)), x)
	case !x.linear():
		return l.apply(low.Mul, x, y)
	case n&(n-1) == 0:
		return linear(l.NewN(low.ShlN, low.Scalar, int64(bits.TrailingZeros32(n)), x.base), l.zip(x, y, times))
	}
	return linear(l.New(low.Mul, low.Scalar, x.base, l.Word(n)), l.zip(x, y, times))
}

// mulHigh returns the high half of the unsigned product.
func (l *lowering) mulHigh(x, y word) word {
	switch {
	case uint64(x.max())*uint64(y.max()) <= math.MaxUint32:
		return l.constant(0)
	case x.constant() && y.constant() || scalars(x, y):
		return l.binary(low.MulHigh, x, y, func(x, y uint32) uint32 { return uint32(uint64(x) * uint64(y) >> 32) })
	}
	return l.onPairs(low.MulPairs, 0, value{x, x}, value{y, y})[1]
}

// belowBase reports whether y is a constant that has only bits which are 0 in the base of x.
func belowBase(x, y word) bool { return x.linear() && y.constant() && y.max()>>x.baseZeros() == 0 }

func (l *lowering) and(x, y word) word {
	f := func(x, y uint32) uint32 { return x & y }
	x, y = constantLast(x, y)
	n, ok := y.known()
	switch {
	case y.is(0) || x == y:
		return y
	case ok && n&(n+1) == 0 && x.max() <= n:
		return x
	case belowBase(x, y):
		return linear(nil, l.zip(x, y, f))
	case ok && x.linear() && belowBase(x, l.constant(^n)):
		return linear(x.base, l.zip(x, y, f))
	case ok && x.linear() && !x.uniform:
		if block, rest, ok := l.split(x, x.baseZeros()); ok {
			return l.add(l.and(block, y), l.and(rest, y))
		}
	}
	return l.binary(low.And, x, y, f)
}

func (l *lowering) or(x, y word) word {
	if x == y {
		return x
	}
	return l.merge(low.Or, x, y, func(x, y uint32) uint32 { return x | y })
}

func (l *lowering) xor(x, y word) word {
	return l.merge(low.Xor, x, y, func(x, y uint32) uint32 { return x ^ y })
}

// merge is for the operations that leave the other bits of x as they are.
func (l *lowering) merge(op low.Op, x, y word, f func(x, y uint32) uint32) word {
	switch x, y = constantLast(x, y); {
	case y.is(0):
		return x
	case belowBase(x, y):
		return linear(x.base, l.zip(x, y, f))
	}
	return l.binary(op, x, y, f)
}

// split writes a linear word as a uniform multiple of 1<<n and constants below that, if all its lanes lie in one such block.
func (l *lowering) split(x word, n uint8) (block, rest word, ok bool) {
	n = min(n, x.baseZeros(), 31)
	start := x.offsets.Lanes[0] >> n << n
	rest = l.sub(linear(nil, x.offsets), l.constant(start))
	return linear(x.base, l.All(start)), rest, rest.max()>>n == 0
}

// shl, shr and sar take any count: the bits that leave the word are lost.
func (l *lowering) shl(x, y word) word {
	if n, ok := y.known(); ok {
		return l.mul(x, l.constant(1<<n))
	}
	return l.shift(low.Shl, x, y, func(x, y uint32) uint32 { return x << y })
}

func (l *lowering) shr(x, y word) word {
	n, ok := y.known()
	switch {
	case !ok || x.constant():
		return l.shift(low.Shr, x, y, func(x, y uint32) uint32 { return x >> y })
	case n == 0:
		return x
	case x.max()>>n == 0:
		return l.constant(0)
	case !x.linear():
		return l.applyN(low.ShrN, low.Vector, int64(n), x)
	case uint32(x.baseZeros()) >= n && x.max() < math.MaxUint32:
		return linear(l.NewN(low.ShrN, low.Scalar, int64(n), x.base), l.zip(x, y, func(x, y uint32) uint32 { return x >> y }))
	}
	return l.shiftRight(low.ShrN, x, n)
}

func (l *lowering) sar(x, y word) word {
	n, ok := y.known()
	switch {
	case x.natural():
		return l.shr(x, y)
	case !ok || x.constant():
		return l.shift(low.Sar, x, l.umin(y, l.constant(31)), func(x, y uint32) uint32 { return uint32(int32(x) >> y) })
	case n == 0:
		return x
	case !x.linear() && x.vec.Op == low.ShlN && x.vec.N == int64(n):
		if again, ok := l.reload(word{vec: x.vec.Args[0]}, int(32-n), low.LoadSigned); ok {
			return again
		}
	}
	return l.shiftRight(low.SarN, x, min(n, 31))
}

func (l *lowering) shiftRight(op low.Op, x word, n uint32) word {
	if x.linear() {
		if block, _, ok := l.split(x, uint8(n)); ok {
			return l.wordOf(l.NewN(op, low.Scalar, int64(n), l.scalar(block)), true)
		}
	}
	return l.applyN(op, low.Vector, int64(n), x)
}

func (l *lowering) shift(op low.Op, x, y word, f func(x, y uint32) uint32) word {
	if x.is(0) {
		return x
	}
	shifted := l.binary(op, x, y, f)
	if !scalars(x, y) {
		return shifted
	}
	return l.choose(l.compare(low.ULess, y, l.constant(32)), shifted, l.constant(0))
}

func (l *lowering) umin(x, y word) word {
	x, y = constantLast(x, y)
	if n, ok := y.known(); ok && x.max() <= n {
		return x
	}
	least := l.binary(low.UMin, x, y, func(x, y uint32) uint32 { return min(x, y) })
	if !least.linear() && x.linear() && y.linear() && x.uniform != y.uniform {
		if x.uniform {
			x, y = y, x
		}
		l.clamps[least.vec] = [2]word{x, y}
	}
	return least
}

func (l *lowering) umax(x, y word) word {
	return l.binary(low.UMax, x, y, func(x, y uint32) uint32 { return max(x, y) })
}

func (l *lowering) smin(x, y word) word {
	if x.natural() && y.natural() {
		return l.umin(x, y)
	}
	return l.binary(low.SMin, x, y, func(x, y uint32) uint32 { return uint32(min(int32(x), int32(y))) })
}

func (l *lowering) smax(x, y word) word {
	if x, y = constantLast(x, y); y.is(0) && x.natural() {
		return x
	}
	return l.binary(low.SMax, x, y, func(x, y uint32) uint32 { return uint32(max(int32(x), int32(y))) })
}

func holds(c low.Cond, x, y uint32) uint32 {
	if [...]bool{x == y, x < y, int32(x) < int32(y)}[c>>1] {
		return uint32(1 - c&1)
	}
	return uint32(c & 1)
}

func (l *lowering) compare(c low.Cond, x, y word) word {
	if c < low.ULess {
		x, y = constantLast(x, y)
	}
	n, known := y.known()
	switch {
	case x.constant() && y.constant():
		return linear(nil, l.zip(x, y, func(x, y uint32) uint32 { return holds(c, x, y) }))
	case x == y:
		return l.constant(holds(c, 0, 0))
	case known && x.max() < n && (c < low.SLess || y.natural()):
		return l.constant(holds(c, 0, 1))
	case y.is(0) && (c&^1 == low.ULess || c&^1 == low.SLess && x.natural()):
		return l.constant(holds(c, 0, 0))
	case y.is(0) && c == low.NotEqual && x.max() <= 1:
		return x
	case c >= low.ULess && x.linear() && y.linear() && y.uniform:
		// All lanes of a block lie on one side of its multiples.
		if block, _, ok := l.split(x, y.zeros()); ok {
			x = block
		}
	}
	if scalars(x, y) {
		return l.wordOf(l.NewN(low.Compare, low.Scalar, c, l.scalar(x), l.scalar(y)), true)
	}
	return l.applyN(low.Compare, low.Mask, c, x, y)
}
