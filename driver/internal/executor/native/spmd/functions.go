package spmd

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// functions are the common ones of GLSL on floats. They are within 4 units in the last place of the interpreter's, and alike at zeros,
// infinities and NaN. Each sums a few terms of Taylor's series, on a range so small that the next term does not show.
var functions map[spec.GL]func(l *lowering, x, y word) word

func init() {
	functions = map[spec.GL]func(l *lowering, x, y word) word{
		spec.GLExp2: func(l *lowering, x, _ word) word { return l.exp2(x) },
		spec.GLExp:  func(l *lowering, x, _ word) word { return l.exp(x) },
		spec.GLLog2: func(l *lowering, x, _ word) word { return l.log(x, 1, math.Log2E) },
		spec.GLLog:  func(l *lowering, x, _ word) word { return l.log(x, math.Ln2, 1) },
		spec.GLTanh: func(l *lowering, x, _ word) word { return l.tanh(x) },
		spec.GLSin:  func(l *lowering, x, _ word) word { return l.sine(spec.GLSin, x, 0) },
		spec.GLCos:  func(l *lowering, x, _ word) word { return l.sine(spec.GLCos, x, 1) },
		spec.GLTan: func(l *lowering, x, _ word) word {
			return l.apply(low.FDiv, l.sine(spec.GLSin, x, 0), l.sine(spec.GLCos, x, 1))
		},
		spec.GLAtan:        func(l *lowering, x, _ word) word { return l.angle(x, l.float(1)) },
		spec.GLAtan2:       (*lowering).angle,
		spec.GLAsin:        func(l *lowering, x, _ word) word { return l.angle(x, l.otherLeg(x)) },
		spec.GLAcos:        func(l *lowering, x, _ word) word { return l.angle(l.otherLeg(x), x) },
		spec.GLPow:         (*lowering).pow,
		spec.GLInverseSqrt: func(l *lowering, x, _ word) word { return l.apply(low.FDiv, l.float(1), l.apply(low.FSqrt, x)) },
		spec.GLSinh:        func(l *lowering, x, _ word) word { return l.sinh(x) },
		spec.GLCosh:        func(l *lowering, x, _ word) word { return l.cosh(x) },
		spec.GLAsinh:       func(l *lowering, x, _ word) word { return l.asinh(x) },
		spec.GLAcosh:       func(l *lowering, x, _ word) word { return l.acosh(x) },
		spec.GLAtanh:       func(l *lowering, x, _ word) word { return l.atanh(x) },
	}
}

func (l *lowering) round(r low.Rounding, x word) word { return l.applyN(low.FRound, low.Vector, r, x) }

func (l *lowering) times(x word, factor float64) word {
	return l.apply(low.FMul, x, l.float(float32(factor)))
}

// plusTimes returns sum + x*factor.
func (l *lowering) plusTimes(sum, x word, factor float64) word {
	return l.apply(low.Fma, x, l.float(float32(factor)), sum)
}

func (l *lowering) magnitude(x word) word { return l.apply(low.And, x, l.constant(math.MaxInt32)) }

func (l *lowering) withSignOf(x, magnitude word) word {
	return l.or(magnitude, l.apply(low.And, x, l.constant(1<<31)))
}

// within clamps x, and keeps a NaN.
func (l *lowering) within(x word, least, most float32) word {
	return l.apply(low.FMin, l.float(most), l.apply(low.FMax, l.float(least), x))
}

// series returns the sum of coefficient(i) * x^i, for i below n.
func (l *lowering) series(x word, n int, coefficient func(i int) float64) word {
	sum := l.float(float32(coefficient(n - 1)))
	for i := n - 2; i >= 0; i-- {
		sum = l.apply(low.Fma, sum, x, l.float(float32(coefficient(i))))
	}
	return sum
}

func factorial(n int) float64 { return math.Gamma(float64(n + 1)) }

// scale returns x * 2^n. In two steps, the result may be denormal or infinite.
func (l *lowering) scale(x, n word) word {
	if l.Scales {
		return l.apply(low.FScale, x, n)
	}
	whole := l.apply(low.ToInt, n)
	half := l.sar(whole, l.constant(1))
	power := func(n word) word { return l.shl(l.add(n, l.constant(127)), l.constant(23)) }
	return l.apply(low.FMul, l.apply(low.FMul, x, power(half)), power(l.sub(whole, half)))
}

func (l *lowering) exp2(x word) word {
	x = l.within(x, -160, 130)
	n := l.round(low.ToEven, x)
	return l.scale(l.smallExp2(l.apply(low.FSub, x, n)), n)
}

func (l *lowering) smallExp2(x word) word {
	return l.series(x, 8, func(i int) float64 { return math.Pow(math.Ln2, float64(i)) / factorial(i) })
}

// reduce returns x less n times a period, which is given as floats that add up to it.
func (l *lowering) reduce(x, n word, period ...float64) word {
	for _, part := range period {
		x = l.plusTimes(x, n, -part)
	}
	return x
}

// nearOne writes e^x as (1 + rest) * 2^n.
func (l *lowering) nearOne(x word) (rest, n word) {
	const ln2 = float64(float32(math.Ln2))
	n = l.round(low.ToEven, l.times(x, math.Log2E))
	x = l.reduce(x, n, ln2, math.Ln2-ln2)
	return l.apply(low.Fma, l.series(x, 6, func(i int) float64 { return 1 / factorial(i+2) }), l.apply(low.FMul, x, x), x), n
}

func (l *lowering) exp(x word) word {
	rest, n := l.nearOne(l.within(x, -110, 90))
	return l.scale(l.apply(low.FAdd, rest, l.float(1)), n)
}

// mostExponent keeps e^x, and the power of 2 nearest to it, finite.
const mostExponent = 88

// expLessOne is for x from 0 to mostExponent.
func (l *lowering) expLessOne(x word) word {
	rest, n := l.nearOne(x)
	power := l.scale(l.float(1), n)
	return l.apply(low.Fma, rest, power, l.apply(low.FSub, power, l.float(1)))
}

func (l *lowering) plus(x word, n float32) word { return l.apply(low.FAdd, x, l.float(n)) }

func (l *lowering) sinh(x word) word {
	e := l.expLessOne(l.magnitude(x))
	half := l.times(l.apply(low.FAdd, e, l.apply(low.FDiv, e, l.plus(e, 1))), 0.5)
	return l.unless(l.outside(x, -mostExponent, mostExponent), l.withSignOf(x, half), spec.GLSinh, x)
}

func (l *lowering) cosh(x word) word {
	e := l.exp(l.magnitude(x))
	return l.unless(l.outside(x, -mostExponent, mostExponent), l.plusTimes(l.apply(low.FDiv, l.float(0.5), e), e, 0.5), spec.GLCosh, x)
}

// logOfOnePlus makes up for what the sum loses. x is finite and not negative.
func (l *lowering) logOfOnePlus(x word) word {
	sum := l.plus(x, 1)
	return l.apply(low.FAdd, l.log(sum, math.Ln2, 1), l.apply(low.FDiv, l.apply(low.FSub, x, l.plus(sum, -1)), sum))
}

func (l *lowering) asinh(x word) word {
	a := l.magnitude(x)
	root := l.apply(low.FSqrt, l.apply(low.Fma, a, a, l.float(1)))
	result := l.logOfOnePlus(l.apply(low.Fma, a, l.apply(low.FDiv, a, l.plus(root, 1)), a))
	return l.unless(l.outside(a, 0, 0x1p60), l.withSignOf(x, result), spec.GLAsinh, x)
}

func (l *lowering) acosh(x word) word {
	t := l.plus(x, -1)
	result := l.logOfOnePlus(l.apply(low.FAdd, t, l.apply(low.FSqrt, l.apply(low.Fma, t, t, l.times(t, 2)))))
	return l.unless(l.outside(x, 1, 0x1p60), result, spec.GLAcosh, x)
}

func (l *lowering) atanh(x word) word {
	a := l.magnitude(x)
	result := l.times(l.logOfOnePlus(l.apply(low.FDiv, l.times(a, 2), l.apply(low.FSub, l.float(1), a))), 0.5)
	return l.unless(l.outside(a, 0, 1-0x1p-24), l.withSignOf(x, result), spec.GLAtanh, x)
}

// tanh is e/(e + 2) for e = exp(2x) - 1, which loses nothing near 0.
func (l *lowering) tanh(x word) word {
	e := l.expLessOne(l.apply(low.FMin, l.float(20), l.times(l.magnitude(x), 2)))
	return l.withSignOf(x, l.magnitude(l.apply(low.FDiv, e, l.apply(low.FAdd, e, l.float(2)))))
}

// octaves writes a normal float as (1 + f) * 2^n, with f near 0.
func (l *lowering) octaves(x word) (f, n word) {
	n = l.sar(l.sub(x, l.float(math.Sqrt2/2)), l.constant(23))
	return l.apply(low.FSub, l.sub(x, l.shl(n, l.constant(23))), l.float(1)), n
}

// log returns perOctave * n + perUnit * ln(1 + f).
func (l *lowering) log(x word, perOctave, perUnit float64) word {
	const lift = 24
	tiny := l.test(low.Less, x, l.float(0x1p-126))
	f, n := l.octaves(l.choose(tiny, l.times(x, 1<<lift), x))
	n = l.apply(low.FromInt, l.choose(tiny, l.sub(n, l.constant(lift)), n))
	// ln(1 + f) is 2 artanh(s), and 2s is f - fs.
	s := l.apply(low.FDiv, f, l.apply(low.FAdd, f, l.float(2)))
	square := l.apply(low.FMul, s, s)
	tail := l.apply(low.FMul, square, l.series(square, 4, func(i int) float64 { return 2 / float64(2*i+3) }))
	ln := l.apply(low.Fma, s, l.apply(low.FSub, tail, f), f)
	result := l.plusTimes(l.times(ln, perUnit), n, perOctave)

	infinity := l.float(float32(math.Inf(1)))
	result = l.choose(l.test(low.Same, x, infinity), infinity, result)
	result = l.choose(l.test(low.Same, x, l.float(0)), l.float(float32(math.Inf(-1))), result)
	return l.choose(l.test(low.Less|low.Unordered, x, l.float(0)), l.float(float32(math.NaN())), result)
}

// sine returns the sine of x plus some quarter turns. It reduces large angles in doubles, and leaves huge ones to the host.
func (l *lowering) sine(op spec.GL, x word, quarters uint32) word {
	// Three floats that add up to a quarter turn.
	const first, second = 13176795.0 / (1 << 23), -12303662.0 / (1 << 48)
	const third = math.Pi/2 - first - second
	n := l.round(low.ToEven, l.times(x, 2/math.Pi))
	r := l.choose(l.test(low.Same, n, l.float(0)), x, l.reduce(x, n, first, second, third))
	reduced := l.except(l.test(low.Greater, l.magnitude(x), l.float(1<<15)), value{r, l.apply(low.ToInt, n)}, func() value {
		const quarter = 0x1.921fb54442d18p0 // the nearest double
		doubles, rest := floats{l, 64}, l.toDouble(x)
		n := doubles.gl(spec.GLRoundEven, doubles.core(spec.OpFMul, rest, doubles.number(2/math.Pi)))
		for _, part := range []float64{quarter, math.Pi/2 - quarter} {
			rest = doubles.gl(spec.GLFma, n, doubles.number(-part), rest)
		}
		return value{l.fromDouble(rest), l.wholeToWord(n)}
	})
	r = reduced[0]
	square := l.apply(low.FMul, r, r)
	alternating := func(from int) word {
		return l.series(square, 5, func(i int) float64 { return float64(1-i%2*2) / factorial(2*i+from) })
	}
	sin, cos := l.apply(low.FMul, r, alternating(1)), l.apply(low.FSub, l.float(1), l.apply(low.FMul, square, alternating(2)))
	quadrant := l.add(reduced[1], l.constant(quarters))
	result := l.choose(l.compare(low.Equal, l.and(quadrant, l.constant(1)), l.constant(0)), sin, cos)
	result = l.xor(result, l.shl(l.and(quadrant, l.constant(2)), l.constant(30)))
	return l.unless(l.test(low.Greater, l.magnitude(x), l.float(1<<40)), result, op, x)
}

// unless returns a result, but the host's in the lanes where a Boolean is true.
func (l *lowering) unless(special, result word, op spec.GL, x ...word) word {
	return l.except(special, l.narrow(result), func() value { return l.onHost(alu.GLSL(op, 32), l.narrow(x[0]), l.narrow(x[len(x)-1])) })[0]
}

// outside returns the lanes in which x is not between two bounds.
func (l *lowering) outside(x word, least, most float32) word {
	return l.or(l.test(low.Less|low.Unordered, x, l.float(least)), l.test(low.Greater, x, l.float(most)))
}

// otherLeg returns that of a right triangle whose hypotenuse is 1.
func (l *lowering) otherLeg(x word) word {
	return l.apply(low.FSqrt, l.apply(low.FMul, l.apply(low.FSub, l.float(1), x), l.apply(low.FAdd, l.float(1), x)))
}

// angle is atan2. It turns the point to within a sixteenth of a turn from the first axis.
func (l *lowering) angle(y, x word) word {
	a, b := l.magnitude(y), l.magnitude(x)
	steep := l.test(low.Greater, a, b)
	less, more := l.choose(steep, b, a), l.choose(steep, a, b)
	turned := l.test(low.Greater, less, l.times(more, math.Sqrt2-1))
	t := l.apply(low.FDiv, l.choose(turned, l.apply(low.FSub, less, more), less), l.choose(turned, l.apply(low.FAdd, less, more), more))
	square := l.apply(low.FMul, t, t)
	angle := l.apply(low.Fma, l.apply(low.FMul, t, square), l.series(square, 8, func(i int) float64 { return float64(i%2*2-1) / float64(2*i+3) }), t)
	angle = l.choose(turned, l.apply(low.FAdd, angle, l.float(math.Pi/4)), angle)
	angle = l.choose(steep, l.apply(low.FSub, l.float(math.Pi/2), angle), angle)
	angle = l.choose(l.test(low.Less, x, l.float(0)), l.apply(low.FSub, l.float(math.Pi), angle), angle)
	return l.unless(l.outside(l.apply(low.FAdd, a, b), 0x1p-100, 0x1p100), l.withSignOf(y, angle), spec.GLAtan2, y, x)
}

// pow finds y * log2(x) in doubles, since each bit of its whole part costs one of the result.
func (l *lowering) pow(x, y word) word {
	number := func(f float64) value { return l.wideConstant(math.Float64bits(f)) }
	f, n := l.octaves(l.magnitude(x))
	m := l.toDouble(f)
	s := l.onPairs(low.DDiv, 0, m, l.onPairs(low.DAdd, 0, m, number(2)))
	square, sum := l.onPairs(low.DMul, 0, s, s), number(2*math.Log2E/13)
	for odd := 11.0; odd > 0; odd -= 2 {
		sum = l.onPairs(low.DFma, 0, sum, square, number(2*math.Log2E/odd))
	}
	power := l.onPairs(low.DMul, 0, l.onPairs(low.DFma, 0, sum, s, l.fromInteger(n, true, 64)), l.toDouble(y))
	whole := l.onPairs(low.DRound, low.ToEven, power)
	result := l.scale(l.smallExp2(l.fromDouble(l.onPairs(low.DSub, 0, power, whole))), l.within(l.fromDouble(whole), -160, 130))
	fractional := func(x word) word { return l.test(low.Less, l.round(low.Down, x), x) }
	ofNegative := l.choose(fractional(y), l.float(float32(math.NaN())), l.choose(fractional(l.times(y, 0.5)), l.withSignOf(x, result), result))
	result = l.choose(l.test(low.Less, x, l.float(0)), ofNegative, result)
	zero := l.and(l.compare(low.Equal, x, l.constant(0)), l.test(low.Greater, y, l.float(0)))
	special := l.or(l.outside(l.magnitude(x), 0x1p-126, math.MaxFloat32), l.outside(y, -0x1p40, 0x1p40))
	return l.unless(l.andNot(zero, special), l.choose(zero, l.float(0), result), spec.GLPow, x, y)
}
