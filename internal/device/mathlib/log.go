package mathlib

import (
	gomath "math"

	"github.com/spvgen/spvgen/ir"
)

// splitLog returns the floats e and f for which |x| is 2^e * (1+f), with 1+f between √½ and √2.
func splitLog(x val) (e, f val) {
	ft := formatOf(x)
	bits, lift := normalBits(x)
	shift := bits.Sub(ft.float.FloatBits(gomath.Sqrt2 / 2)).Sar(ft.fraction)
	f = bits.Sub(shift.Shl(ft.fraction)).As(ft.float).Sub(1)
	return shift.Signed(ir.I32).Sub(lift).Signed(ft.float), f
}

// logTail is 2*atanh(s)/s - 2 for z = s².
func logTail(z val, terms int) val {
	return series(z, terms, func(i int) float64 { return 2 / float64(2*i+3) }).Mul(z)
}

// logNearOne is log(1+f), from 2*atanh(s) with s = f / (2+f).
func logNearOne(f val) val {
	s := f.Div(f.Add(2))
	return f.Sub(s.Mul(f.Sub(logTail(s.Mul(s), pick(f, 4, 10)))))
}

// logLimits returns result, or the logarithm of x where x is not positive and finite.
func logLimits(x, result val) val {
	result = isFinite(x).Select(result, x)
	return isZero(x).Select(-inf, isNegative(x).Select(nan, result))
}

func log(x val) val {
	e, f := splitLog(x)
	return logLimits(x, e.Mul(ln2High).Add(e.MulAdd(ln2Low, logNearOne(f))))
}

func log2(x val) val {
	e, f := splitLog(x)
	return logLimits(x, logNearOne(f).MulAdd(gomath.Log2E, e))
}

// extendedLog returns log |x| as a sum of two floats, with as many more bits than one holds as an exponent has.
func extendedLog(x val) (high, low val) {
	e, f := splitLog(x)
	d := f.Add(2)
	s := f.Div(d)
	product, productRest := exactProduct(s, d)
	sRest := f.Sub(product).Sub(productRest).Sub(s.Mul(f.Sub(d.Sub(2)))).Div(d)
	z := s.Mul(s)
	high, low = exactSum(e.Mul(ln2High), s.Add(s))
	tail := sRest.Mul(z.MulAdd(2, 2))
	if x.Type() == ir.F32 {
		tail = s.Mul(logTail(z, 5)).Add(tail)
	} else {
		term, rest := atanhTail(s)
		var lost val
		high, lost = exactSum(high, term)
		tail = tail.Add(rest).Add(lost)
	}
	return exactSum(high, low.Add(tail).Add(e.Mul(ln2Low)))
}

// atanhTail returns 2*atanh(s) - 2*s as a sum of two f64.
func atanhTail(s val) (high, low val) {
	const twoThirdsRest = 0x1p-53 / 3 // what the nearest f64 lacks
	z, zRest := exactProduct(s, s)
	cube, cubeRest := exactProduct(z, s)
	high, low = exactProduct(cube, s.Like(2.0/3))
	higher := series(z, 12, func(i int) float64 { return 2 / float64(2*i+5) }).MulAdd(z, twoThirdsRest)
	return high, low.Add(zRest.MulAdd(s, cubeRest).Mul(2.0 / 3)).Add(cube.Mul(higher))
}

// log10 works in extended precision, so that powers of ten give whole numbers.
func log10(x val) val {
	const factorHigh = 7115.0 / 16384
	high, low := extendedLog(x)
	product, rest := exactProduct(high, x.Like(factorHigh))
	rest = rest.Add(high.Mul(gomath.Log10E - factorHigh)).Add(low.Mul(gomath.Log10E))
	return logLimits(x, product.Add(rest))
}

func log1p(x val) val {
	u := x.Add(1)
	lost := x.Sub(u.Sub(1)).Div(u)
	result := log(u)
	return u.Eq(1).Select(x, isFinite(lost).Select(result.Add(lost), result))
}

// inverseHyperbolic is log1p(near), or log(2*far) where squaring far would overflow or gain nothing.
func inverseHyperbolic(near, far val) val {
	large := far.Greater(1 << 28)
	result := log1p(large.Select(far.Sub(1), near))
	return large.Select(result.Add(gomath.Ln2), result)
}

func asinh(x val) val {
	a := x.Abs()
	z := a.Mul(a)
	return copySign(inverseHyperbolic(a.Add(z.Div(sqrt(z.Add(1)).Add(1))), a), x)
}

func acosh(x val) val {
	t := x.Sub(1)
	return x.Less(1).Select(nan, inverseHyperbolic(t.Add(sqrt(t.Mul(t.Add(2)))), x))
}

func atanh(x val) val {
	a := x.Abs()
	return a.Greater(1).Select(nan, copySign(log1p(a.Add(a).Div(a.From(1))).Mul(0.5), x))
}

// smallPower multiplies out x^n where that is as accurate as the general way.
func smallPower(x val, n float64) (val, bool) {
	switch n {
	case 0, 1, 2, 3, 4:
		return bySquaring(x, int64(n)), true
	case -1, -2:
		return bySquaring(x.Under(1), int64(-n)), true
	}
	return val{}, false
}

// power returns |x|^y, with the sign of x where odd holds. The exponent is y plus any corrections, which are small.
func power(x, y, odd val, corrections ...val) val {
	a := magnitudeBits(x).As(x.Type())
	high, low := extendedLog(a)
	product, rest := exactProduct(logLimits(a, high), y)
	for _, c := range corrections {
		rest = high.MulAdd(c, rest)
	}
	rest = product.Abs().Less(expLimit(x)).Select(rest.Add(low.Mul(y)), 0)
	result := expOf(product, rest).value()
	result = y.Eq(0).Or(a.Eq(1).And(isInf(y))).Or(x.Eq(1)).Select(1, result)
	return odd.Select(timesSign(result, x), result)
}

func pow(x, y val) val {
	if n, ok := number(y); ok {
		if result, ok := smallPower(x, n); ok {
			return result
		}
		if n == 0.5 {
			return x.Eq(-inf).Select(inf, sqrt(x).Abs())
		}
	}
	whole, half := trunc(y).Eq(y), y.Mul(0.5)
	result := power(x, y, whole.And(trunc(half).NotEq(half)))
	return x.Less(0).And(isFinite(x)).And(whole.Not()).Select(nan, result)
}

func powInt(x, n val) val {
	if known, ok := n.ConstantInt(); ok {
		if result, ok := smallPower(x, float64(known)); ok {
			return result
		}
	}
	// A float cannot hold a large n, but can hold its two parts.
	const lowBits = 1<<11 - 1
	y, odd := n.Signed(x.Type()), n.And(1).NotEq(0)
	return power(x, y, odd, n.And(^lowBits).Signed(x.Type()).Sub(y).Add(n.And(lowBits).Signed(x.Type())))
}

// cbrt takes a multiple of three out of the exponent, and refines a first guess by Newton's method.
func cbrt(x val) val {
	e, f := splitLog(x)
	k := nearest(e.Mul(1.0 / 3))
	m := f.Add(1).Mul(formatOf(x).twoTo(toInt(e.Sub(k.Mul(3)))))
	y := m.MulAdd(0.3, 0.65)
	for range pick(x, 4, 5) {
		y = y.Sub(y.Sub(m.Div(y.Mul(y))).Mul(1.0 / 3))
	}
	return isZero(x).Or(isFinite(x).Not()).Select(x, timesSign(scale(y, toInt(k)), x))
}
