package spmd

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// floats computes in one width. What it derives from the basic operations has the interpreter's bits.
type floats struct {
	*lowering
	width int
}

func (f floats) number(x float64) value { return f.wideConstant(alu.Encode(x, f.width)) }

func (f floats) core(op spec.Op, args ...value) value {
	return f.compute(alu.Core(op, f.width), args...)
}

func (f floats) gl(op spec.GL, args ...value) value { return f.compute(alu.GLSL(op, f.width), args...) }

func (f floats) holds(outcomes low.Outcomes, x value, bound float64) word {
	return f.floatTest(outcomes, f.width, x, f.number(bound))
}

func (f floats) signedLike(x, magnitude value) value {
	return both(f.or, magnitude, both(f.and, x, f.wideConstant(1<<(f.width-1))))
}

func (f floats) widened(x value) value {
	if f.width == 64 {
		return x
	}
	return f.toDouble(f.toSingle(x, f.width))
}

func (f floats) derived(op alu.Op, x, y value) (value, bool) {
	if op.Core == spec.OpFRem || op.Core == spec.OpFMod {
		return f.remainder(op, x, y), true
	}
	switch op.GL {
	case spec.GLFract:
		return f.core(spec.OpFSub, x, f.gl(spec.GLFloor, x)), true
	case spec.GLModf:
		fraction := f.gl(spec.GLFAbs, f.core(spec.OpFSub, x, f.gl(spec.GLTrunc, x)))
		return f.signedLike(x, f.chooseBoth(f.core(spec.OpIsInf, x)[0], f.number(0), fraction)), true
	case spec.GLStep:
		return f.chooseBoth(f.floatTest(low.Less, f.width, y, x), f.number(0), f.number(1)), true
	case spec.GLFSign:
		return f.chooseBoth(f.holds(low.Less|low.Greater, x, 0), f.signedLike(x, f.number(1)), x), true
	}
	if f.width == 64 {
		if op.GL == spec.GLInverseSqrt {
			return f.core(spec.OpFDiv, f.number(1), f.gl(spec.GLSqrt, x)), true
		}
		return value{}, false
	}
	return f.byDoubles(op.GL, x, y)
}

// byDoubles is for narrower floats, which as doubles are normal and far from overflow.
func (f floats) byDoubles(op spec.GL, x, y value) (value, bool) {
	const bias, enough = 1023, 300 // that of a double, and an exponent that takes any float out of range
	doubles := floats{f.lowering, 64}
	times := func(factor value) value {
		return f.fromSingle(f.fromDouble(doubles.core(spec.OpFMul, f.widened(x), factor)), f.width)
	}
	power := func(n word) value {
		return value{f.constant(0), f.shl(f.add(n, f.constant(bias)), f.constant(fractionBits))}
	}
	exponent := func() word {
		size := f.gl(spec.GLFAbs, x)
		ordinary := f.and(f.holds(low.Greater, size, 0), f.holds(low.Less, size, math.Inf(1)))
		return f.choose(ordinary, f.sub(f.shr(f.widened(size)[1], f.constant(fractionBits)), f.constant(bias-1)), f.constant(0))
	}
	switch {
	case op == spec.GLRadians && f.width == 32:
		return times(doubles.number(math.Pi / 180)), true
	case op == spec.GLDegrees && f.width == 32:
		return times(doubles.number(180 / math.Pi)), true
	case op == spec.GLLdexp:
		return times(power(f.smax(f.smin(y[0], f.constant(enough)), f.constant(1<<32-enough)))), true
	case op == spec.GLFrexp:
		return times(power(f.sub(f.constant(0), exponent()))), true
	case op == spec.GLFrexpStruct:
		return f.narrow(exponent()), true
	}
	return value{}, false
}

// remainder is exact while the quotient is a whole float, which rounding can only have made 1 too large.
func (f floats) remainder(op alu.Op, x, y value) value {
	if f.width == 16 {
		singles := floats{f.lowering, 32}
		return f.fromSingle(singles.core(op.Core, f.narrow(f.toSingle(x, 16)), f.narrow(f.toSingle(y, 16)))[0], 16)
	}
	most := 0x1p22
	if f.width == 64 {
		most = 0x1p51
	}
	a, b := f.gl(spec.GLFAbs, x), f.gl(spec.GLFAbs, y)
	quotient := f.gl(spec.GLTrunc, f.core(spec.OpFDiv, a, b))
	rest := f.gl(spec.GLFma, f.core(spec.OpFNegate, quotient), b, a)
	special := f.or(f.holds(low.Greater, quotient, most), f.holds(low.Unordered, rest, 0))
	rest = f.signedLike(x, f.chooseBoth(f.holds(low.Less, rest, 0), f.core(spec.OpFAdd, rest, b), rest))
	if op.Core == spec.OpFMod {
		opposed := f.and(f.holds(low.Less|low.Greater, rest, 0), f.xor(f.holds(low.Less, rest, 0), f.holds(low.Less, y, 0)))
		rest = f.chooseBoth(opposed, f.core(spec.OpFAdd, rest, y), rest)
	}
	return f.except(special, rest, func() value { return f.onHost(op, x, y) })
}

// except returns the usual value, but another in the lanes where a Boolean is true. That is only computed if there are such.
func (l *lowering) except(special word, usual value, other func() value) value {
	return l.either(l.and(special, l.running), func() value { return l.chooseBoth(special, other(), usual) }, func() value { return usual })
}

// fmaOfHalves takes them as floats, whose product is exact. An odd last bit keeps an inexact sum from looking like a tie.
func (l *lowering) fmaOfHalves(x, y, z word) word {
	minus := func(x, y word) word { return l.apply(low.FSub, x, y) }
	product := l.apply(low.FMul, x, y)
	sum := l.apply(low.FAdd, product, z)
	part := minus(sum, product)
	lost := l.apply(low.FAdd, minus(product, minus(sum, part)), minus(z, part))
	odd := l.or(l.add(sum, l.sign(l.xor(sum, lost))), l.constant(1))
	return l.choose(l.test(low.Less|low.Greater, lost, l.float(0)), odd, sum)
}
