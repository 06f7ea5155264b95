package complexes

import (
	"math"

	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// This file has the transcendental functions. The sign of a zero picks the side of a branch cut.

func sincos(x val) (sin, cos val) {
	op := x.B.New(mathops.SinCos, []*ir.Type{x.Type(), x.Type()}, x.Value)
	return x.B.Of(op.Result(0)), x.B.Of(op.Result(1))
}

// overflows tests whether the exponential of x is near the end of the range, or past it.
func overflows(x val) val { return x.Greater(byType(x, 87, 708)) }

func exp(z number) number {
	sin, cos := sincos(z.im)
	halved := overflows(z.re)
	size := halved.Select(z.re.Mul(0.5), z.re).Unary(mathops.Exp)
	w := number{cos, sin}.times(size).times(halved.Select(size, 1))
	w.im = z.im.Eq(0).Select(z.im, w.im)
	aimless := choose(z.re.Less(0), z.like(0, 0), number{z.re, w.im})
	return choose(isInf(z.re).And(isFinite(z.im).Not()), aimless, w)
}

func expm1(z number) number {
	w := exp(z)
	sin, cos := sincos(z.im)
	cosLessOne := cos.Greater(0).Select(sin.Mul(sin).Div(cos.Add(1)).Neg(), cos.Sub(1))
	return number{z.re.Abs().Less(1).Select(z.re.Unary(mathops.ExpM1).Mul(cos).Add(cosLessOne), w.re.Sub(1)), w.im}
}

// logAbs returns the logarithm of |z|. Near the unit circle it takes lessOne, which is |z|² - 1.
func logAbs(z number, lessOne val) val {
	s := forSquares(z.re, z.im)
	squares := z.isInf().Select(infinity, z.times(s.factor()).squares())
	far := squares.Unary(mathops.Log).Mul(0.5).Sub(s.of(math.Log))
	return lessOne.Abs().Less(0.5).Select(lessOne.Unary(mathops.Log1p).Mul(0.5), far)
}

func log(z number) number {
	sorted := choose(z.re.Abs().AtLeast(z.im.Abs()), z, number{z.im, z.re})
	return number{logAbs(z, sorted.re.Sub(1).Mul(sorted.re.Add(1)).Add(sorted.im.Mul(sorted.im))), angle(z)}
}

func log1p(z number) number {
	w := number{z.re.Add(1), z.im}
	return number{logAbs(w, z.re.Mul(z.re.Add(2)).Add(z.im.Mul(z.im))), angle(w)}
}

func pow(z, w number) number {
	l := log(z)
	// A real exponent must not multiply the infinite logarithm of 0 by its zero.
	power := choose(w.im.Eq(0), l.times(w.re), l.mul(w))
	isOne := w.isZero().Or(z.re.Eq(1).And(z.im.Eq(0)))
	return choose(isOne, z.like(1, 0), exp(power))
}

// atan2 is -i log((x + iy) / sqrt(x² + y²)).
func atan2(y, x number) number {
	factor := forSquares(x.re, x.im, y.re, y.im).factor()
	x, y = x.times(factor), y.times(factor)
	return log(div(x.add(y.timesI()), sqrt(x.mul(x).add(y.mul(y))))).overI()
}

// hyperbolic returns a·sinh x and b·cosh x, for the sine and the cosine of y in either order.
func hyperbolic(x, a, b val) (odd, even val) {
	halved := overflows(x.Abs())
	root := x.Abs().Mul(0.5).Unary(mathops.Exp)
	half, rest := root.Mul(0.5), halved.Select(root, 1)
	sinh, cosh := halved.Select(withSign(half, x), x.Unary(mathops.Sinh)), halved.Select(half, x.Unary(mathops.Cosh))
	// A zero stays one, beside an infinity or a NaN too.
	odd = a.Eq(0).Select(a.Mul(withSign(x.Like(1), x)), x.Eq(0).And(a.IsNaN()).Select(x, a.Mul(sinh).Mul(rest)))
	return odd, b.Eq(0).Select(b, b.Mul(cosh).Mul(rest))
}

func sin(z number) number {
	sin, cos := sincos(z.re)
	odd, even := hyperbolic(z.im, cos, sin)
	return number{even, isInf(z.im).And(cos.IsNaN()).Select(z.im, odd)}
}

func cos(z number) number {
	sin, cos := sincos(z.re)
	odd, even := hyperbolic(z.im, sin, cos)
	return number{isInf(z.im).And(cos.IsNaN()).Select(infinity, even), odd.Neg()}
}

// tanh is Kahan's formula. Far from the imaginary axis the real part is ±1.
func tanh(z number) number {
	t, s := z.im.Unary(mathops.Tan), z.re.Unary(mathops.Sinh)
	secant2, s2 := t.Mul(t).Add(1), s.Mul(s)
	near := number{secant2.Mul(s2.Add(1).Unary(mathops.Sqrt)).Mul(s), t}.over(secant2.Mul(s2).Add(1))
	fading := t.Div(secant2).Mul(4).Mul(z.re.Abs().Mul(-2).Unary(mathops.Exp))
	far := number{withSign(t.Like(1), z.re), isInf(z.re).And(t.IsNaN()).Select(0, fading)}
	w := choose(z.re.Abs().Greater(byType(t, 11, 22)).And(isInf(z.re).Or(isFinite(z.im))), far, near)
	return number{z.re.Eq(0).Select(z.re, w.re), z.im.Eq(0).Select(z.im, w.im)}
}

func tan(z number) number { return tanh(z.timesI()).overI() }
