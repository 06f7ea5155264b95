package mathlib

import (
	gomath "math"

	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// ln2High has so few bits that its product with an exponent is exact.
const (
	ln2High = 45426.0 / 65536
	ln2Low  = gomath.Ln2 - ln2High
)

// exponential is the number 2^k * (1 + p), with p between -0.3 and 0.42.
type exponential struct{ k, p val }

func (e exponential) value() val { return scale(e.p.Add(1), e.k) }

// expLimit is an argument at which exp has overflowed, and at whose negative it has vanished.
func expLimit(x val) float64 { return pick(x, 110.0, 760.0) }

// within clamps x to ±limit, and lets NaN through.
func within(x val, limit float64) val { return clamp(x, x.Like(-limit), x.Like(limit)) }

func newExponential(k, r val) exponential {
	tail := series(r, pick(r, 6, 12), func(i int) float64 { return 1 / factorial(i+2) })
	return exponential{toInt(k), tail.Mul(r).MulAdd(r, r)}
}

// expOf returns e to the power of x plus any corrections, which are small.
func expOf(x val, corrections ...val) exponential {
	x = within(x, expLimit(x))
	k := nearest(x.Mul(gomath.Log2E))
	small := k.Mul(ln2Low)
	for _, c := range corrections {
		small = small.Sub(c)
	}
	return newExponential(k, x.Sub(k.Mul(ln2High)).Sub(small))
}

// builtinExp2 repairs the one fault of the built-in: it may lose a NaN.
func builtinExp2(x val) val { return x.IsNaN().Select(x, x.Unary(math.Exp2)) }

// bareExp expands exp or exp2 where the built-in needs no repair.
func bareExp(op *ir.Op, x val) val {
	if op.Is(math.Exp) {
		x = x.Mul(gomath.Log2E)
	}
	return x.Unary(math.Exp2)
}

func exp(x val) val {
	if x.Type() == ir.F32 {
		return builtinExp2(x.Mul(gomath.Log2E))
	}
	return expOf(x).value()
}

func exp2(x val) val {
	if x.Type() == ir.F32 {
		return builtinExp2(x)
	}
	x = within(x, expLimit(x)*gomath.Log2E)
	k := nearest(x)
	return newExponential(k, x.Sub(k).Mul(gomath.Ln2)).value()
}

// saturated is an argument beyond which 1 is lost beside its exponential.
const saturated = 40

func (e exponential) lessOne() val {
	power := formatOf(e.p).twoTo(e.k)
	return power.Mul(e.p).Add(power.Sub(1))
}

func expm1(x val) val {
	e := expOf(maximum(x, x.Like(-saturated)))
	return x.Eq(0).Select(x, x.Greater(saturated).Select(e.value(), e.lessOne()))
}

// half halves e, which may be just too large to hold.
func (e exponential) half() val { return exponential{e.k.Sub(1), e.p}.value() }

func sinh(x val) val {
	a := x.Abs()
	e := expOf(a)
	m := e.lessOne()
	return copySign(a.Greater(saturated).Select(e.half(), m.Add(m.Div(m.Add(1))).Mul(0.5)), x)
}

func cosh(x val) val {
	half := expOf(x.Abs()).half()
	return half.Add(half.Under(0.25))
}

// sigmoidal evaluates an odd function that rises to 1 at top, as x * P(x²) / Q(x²). The coefficients
// are minimax fits of the relative error, which is 2e-8.
func sigmoidal(x val, top float64, p, q []float64) val {
	a := x.Abs()
	z := a.Mul(a)
	r := polynomial(z, p...).Mul(a).Div(polynomial(z, q...))
	return timesSign(a.Greater(top).Or(r.Greater(1)).Select(1, r), x)
}

func tanh(x val) val {
	if x.Type() == ir.F32 {
		return sigmoidal(x, 9,
			[]float64{1, 0.133839804, 0.0034989962, 2.06612647e-05, 1.34198249e-08},
			[]float64{1, 0.467173019, 0.0258902068, 0.000329103858, 7.80473059e-07})
	}
	m := expOf(minimum(x.Abs().Mul(2), x.Like(saturated))).lessOne()
	return copySign(m.Div(m.Add(2)), x)
}

// erfSeam is where erfNearZero hands over to erfcTail.
const erfSeam = 0.5

func erfNearZero(x val) val {
	return series(x.Mul(x), pick(x, 6, 13), func(i int) float64 {
		return 2 / gomath.SqrtPi * alternating(i) / (factorial(i) * float64(2*i+1))
	}).Mul(x)
}

// erfcTail is exp(-a²) * P(t) / (a+c) with t = (a-c) / (a+c). P interpolates at Chebyshev nodes.
func erfcTail(a val) val {
	a = minimum(a, a.Like(pick(a, 10.1, 27.3)))
	c := pick(a, 2, 4)
	p := polynomial(a.Sub(c).Div(a.Add(c)), pick(a, []float64{
		1.02158271, -0.687160759, 0.279471692, -0.0364400168, -0.0215027111, 0.00646157429,
		0.00303733527, -0.000787707414, -0.000518650001,
	}, []float64{
		1.0959956610004911, -0.97654872908088197, 0.77320870226523697, -0.5408538313132365,
		0.33085158787802799, -0.17401093723989419, 0.07638151490877701, -0.026370053340765139,
		0.0061120556643207771, -0.00028095886379903847, -0.00045505276318614016, 0.00017681282304329098,
		-3.6347290119307664e-06, -1.8860952179520688e-05, 4.6928680631184883e-06, 1.4244411011604822e-06,
		-8.4281963522373568e-07, -7.5980362206987283e-08, 1.1968928061689266e-07, 1.2676250372663287e-09,
		-1.22193051681457e-08,
	})...).Div(a.Add(c))
	e := expOf(exactProduct(a, a.Neg()))
	return scale(p.MulAdd(e.p, p), e.k)
}

func erf(x val) val {
	if x.Type() == ir.F32 {
		return sigmoidal(x, 3.92,
			[]float64{1.12837917, 0.189879742, 0.0526793382, 0.00374284803, 0.000284339355, 2.05388278e-06},
			[]float64{1, 0.501609482, 0.113891472, 0.0149240245, 0.00115693382, 3.81022738e-05})
	}
	a := x.Abs()
	return a.Less(erfSeam).Select(erfNearZero(x), copySign(erfcTail(a).From(1), x))
}

func erfc(x val) val {
	a := x.Abs()
	tail := erfcTail(a)
	return a.Less(erfSeam).Select(erfNearZero(x).From(1), x.Less(0).Select(tail.From(2), tail))
}
