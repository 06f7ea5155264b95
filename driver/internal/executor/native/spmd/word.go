package spmd

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// word is 32 bits in each lane. A Boolean is 0 or 1.
type word struct {
	// A linear word is the scalar base, or 0 if that is nil, plus the constant vector offsets. For others both are nil.
	base, offsets *low.Node
	// vec is a vector or a mask. A linear word may lack it.
	vec *low.Node
	// uniform is set if all lanes are equal, even those that are not running.
	uniform bool
}

func (x word) linear() bool { return x.offsets != nil }

func (x word) constant() bool { return x.linear() && x.base == nil }

func (x word) isMask() bool { return !x.linear() && x.vec.Class == low.Mask }

// known returns the value of a uniform constant.
func (x word) known() (uint32, bool) {
	if !x.constant() || !x.uniform {
		return 0, false
	}
	return x.offsets.Lanes[0], true
}

func (x word) is(n uint32) bool {
	own, ok := x.known()
	return ok && own == n
}

// max bounds the word as an unsigned number.
func (x word) max() uint32 {
	switch {
	case !x.linear():
		return x.vec.Max
	case x.base == nil:
		return x.offsets.Max
	}
	return uint32(min(uint64(x.base.Max)+uint64(x.offsets.Max), math.MaxUint32))
}

func (x word) natural() bool { return x.max() <= math.MaxInt32 }

// zeros returns how many low bits of a linear word are known to be 0.
func (x word) zeros() uint8 { return min(x.baseZeros(), x.offsets.Zeros) }

func (x word) baseZeros() uint8 {
	if x.base == nil {
		return 32
	}
	return x.base.Zeros
}

func linear(base, offsets *low.Node) word {
	return word{base: base, offsets: offsets, uniform: offsets.N == 1}
}

func (l *lowering) constant(n uint32) word { return linear(nil, l.All(n)) }

func (l *lowering) float(x float32) word { return l.constant(math.Float32bits(x)) }

func (l *lowering) pattern(f func(lane int) uint32) word { return linear(nil, l.Each(f)) }

// wordOf wraps a node of any class.
func (l *lowering) wordOf(n *low.Node, uniform bool) word {
	switch {
	case n.Class == low.Scalar && n.Op == low.Const:
		return l.constant(uint32(n.N))
	case n.Class == low.Scalar:
		return linear(n, l.All(0))
	case n.Class == low.Vector && n.Op == low.Const:
		return linear(nil, n)
	}
	return word{vec: n, uniform: uniform}
}

// steps returns how far each lane of a linear word is from the first.
func (l *lowering) steps(x word) *low.Node {
	if x.uniform {
		return l.All(0)
	}
	return l.Each(func(lane int) uint32 { return x.offsets.Lanes[lane] - x.offsets.Lanes[0] })
}

// scalar returns lane 0.
func (l *lowering) scalar(x word) *low.Node {
	if !x.linear() {
		return l.New(low.First, low.Scalar, l.vector(x))
	}
	switch first := l.Word(x.offsets.Lanes[0]); {
	case x.base == nil:
		return first
	case first.N == 0:
		return x.base
	default:
		return l.New(low.Add, low.Scalar, x.base, first)
	}
}

// linearized moves a uniform word to a scalar register.
func (l *lowering) linearized(x word) word {
	if x.uniform && !x.linear() {
		return l.wordOf(l.scalar(x), true)
	}
	return x
}

func (l *lowering) vector(x word) *low.Node {
	switch {
	case x.isMask():
		return l.New(low.Select, low.Vector, x.vec, l.All(1), l.All(0))
	case x.vec != nil:
		return x.vec
	case x.base == nil:
		return x.offsets
	case x.uniform:
		return l.New(low.Splat, low.Vector, l.scalar(x))
	}
	return l.New(low.Add, low.Vector, l.New(low.Splat, low.Vector, x.base), x.offsets)
}

// mask returns the lanes in which a Boolean is true.
func (l *lowering) mask(x word) *low.Node {
	switch {
	case x.isMask():
		return x.vec
	case x.constant():
		var set uint32
		for lane, bit := range x.offsets.Lanes {
			set |= bit & 1 << lane
		}
		return l.Bits(set)
	case x.linear() && x.uniform:
		return l.New(low.Splat, low.Mask, l.scalar(x))
	}
	return l.NewN(low.Compare, low.Mask, low.Equal, l.vector(x), l.All(1))
}

// any returns a scalar or a mask that is not 0 if a Boolean is true in some lane.
func (l *lowering) any(x word) *low.Node {
	if x.linear() && x.uniform {
		return l.scalar(x)
	}
	return l.mask(x)
}

// apply emits an operation on vectors.
func (l *lowering) apply(op low.Op, args ...word) word { return l.applyN(op, low.Vector, 0, args...) }

func (l *lowering) applyN(op low.Op, class low.Class, n int64, args ...word) word {
	nodes, uniform := make([]*low.Node, len(args)), true
	for i, x := range args {
		nodes[i], uniform = l.vector(x), uniform && x.uniform
	}
	return word{vec: l.NewN(op, class, n, nodes...), uniform: uniform}
}

func scalars(x, y word) bool { return x.linear() && x.uniform && y.linear() && y.uniform }

// choose returns x where a Boolean is true, and y elsewhere.
func (l *lowering) choose(cond, x, y word) word {
	uniform := cond.uniform && x.uniform && y.uniform
	switch {
	case cond.is(1) || x == y:
		return x
	case cond.is(0):
		return y
	case x.is(1) && y.is(0):
		return cond
	case cond.constant() && x.constant() && y.constant():
		return l.pattern(func(i int) uint32 { return [2]word{y, x}[cond.offsets.Lanes[i]&1].offsets.Lanes[i] })
	case (x.isMask() || y.isMask()) && x.max() <= 1 && y.max() <= 1:
		return l.or(l.and(cond, x), l.andNot(cond, y))
	}
	var chosen word
	if cond.linear() && cond.uniform && x.linear() && y.linear() && l.steps(x) == l.steps(y) {
		// A loaded word is in a vector too, and cheaper to choose there if that is where it is needed.
		if chosen = linear(l.Choose(l.scalar(cond), l.scalar(x), l.scalar(y)), l.steps(x)); x.vec == nil && y.vec == nil {
			return chosen
		}
	}
	chosen.vec, chosen.uniform = l.New(low.Select, low.Vector, l.mask(cond), l.vector(x), l.vector(y)), uniform
	return chosen
}

func (l *lowering) chooseBoth(cond word, x, y value) value {
	return value{l.choose(cond, x[0], y[0]), l.choose(cond, x[1], y[1])}
}

// not negates a Boolean.
func (l *lowering) not(x word) word {
	n := x.vec
	if x.linear() {
		n = x.base
	}
	if n != nil && n.Op == low.Compare && (!x.linear() || x.offsets.Max == 0) {
		return l.wordOf(l.NewN(low.Compare, n.Class, n.N^1, n.Args[0], n.Args[1]), x.uniform)
	}
	return l.xor(x, l.constant(1))
}

// andNot returns the Boolean y where x is false.
func (l *lowering) andNot(x, y word) word {
	if x.isMask() && !y.constant() {
		return word{vec: l.New(low.AndNot, low.Mask, x.vec, l.mask(y)), uniform: x.uniform && y.uniform}
	}
	return l.and(l.not(x), y)
}
