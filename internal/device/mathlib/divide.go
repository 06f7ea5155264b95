package mathlib

import (
	gomath "math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// GPUs divide by multiplying with a rough reciprocal, so that 41 / 41 is less than 1. Their square roots are as rough.
// One step of Newton's method, on the exact remainder, leaves an error of about a millionth of an ulp before rounding.
// So a result that a float can hold is exact, and one that was correctly rounded stays as it is.

func mustCorrect(op *ir.Op, t *target.Target) bool {
	return !t.ExactDivision && !Allows(op, "arcp") && !Allows(op, "afn") && !Allows(op, "reassoc")
}

// corrector corrects quotients and roots on a target.
type corrector struct {
	*target.Target
	// divisors lets the quotients of a block share the work on a common divisor.
	divisors map[divisorKey]divisor
}

type divisorKey struct {
	*ir.Block
	*ir.Value
}

// divisor is a scaled one, and the factors that undo the scaling of a quotient whose dividend was below 1 or not.
type divisor struct{ scaled, reciprocal, afterSmall, afterLarge val }

// twoToScaled returns 2^k for f32, and the power that takes the same share of the exponents for f64.
func twoToScaled(x val, k int) val { return x.Like(gomath.Ldexp(1, pick(x, k, 8*k))) }

// lessProduct returns x - a*b, where that nearly cancels.
func (c corrector) lessProduct(x, a, b val) val {
	if c.ExactFma {
		return x.B.Op(math.Fma, x.Type(), a.Neg(), b, x)
	}
	product, rest := splitProduct(a, b, pick(x, 0, 1<<(double.fraction/2)))
	return x.Sub(product).Sub(rest)
}

// improved returns better, unless that is zero or NaN. The first guess then has the right sign, or is infinite.
func (c corrector) improved(guess, better val) val {
	if pick(guess, c.SignedZeroInfNanPreserve32, c.SignedZeroInfNanPreserve64) {
		return better.Abs().Greater(0).Select(better, guess)
	}
	return magnitudeBits(better).Sub(1).Below(formatOf(guess).infinity()).Select(better, guess)
}

// dividendScale is the exponent by which a dividend moves toward 1.
const dividendScale = 48

func (c corrector) prepare(y val) divisor {
	size := magnitudeBits(y)
	bitsOf := func(k int) val { return twoToScaled(y, k).Bits() }
	factor := size.Greater(bitsOf(40)).Select(twoToScaled(y, -78), size.Less(bitsOf(-70)).Select(twoToScaled(y, 78), 1))
	scaled := y.Mul(factor)
	return divisor{scaled, scaled.Under(1), factor.Mul(twoToScaled(y, -dividendScale)), factor.Mul(twoToScaled(y, dividendScale))}
}

// divide scales both operands, so that no reciprocal or remainder is denormal. A quotient that is in range then lies far from its ends.
func (c corrector) divide(op *ir.Op, x, y val) val {
	if n, ok := number(y); ok {
		if fraction, exponent := gomath.Frexp(n); gomath.Abs(fraction) == 0.5 && max(exponent, -exponent) < formatOf(y).bias-1 {
			return x.Mul(1 / n)
		}
	}
	key := divisorKey{op.Block(), y.Value}
	if _, ok := c.divisors[key]; !ok {
		c.divisors[key] = c.prepare(y)
	}
	d, small := c.divisors[key], isBelowOne(x)
	scaled := x.Mul(small.Select(twoToScaled(x, dividendScale), twoToScaled(x, -dividendScale)))
	guess := scaled.Div(d.scaled)
	var better val
	if rest := c.lessProduct(scaled, guess, d.scaled); c.ExactFma {
		better = x.B.Op(math.Fma, x.Type(), rest, d.reciprocal, guess)
	} else {
		better = guess.Add(rest.Div(d.scaled))
	}
	return c.unlessExact(c.improved(guess, better).Mul(small.Select(d.afterSmall, d.afterLarge)), func() val { return x.Div(y) })
}

func isBelowOne(x val) val {
	if n, ok := number(x); ok {
		return x.B.Of(arith.Const(x.B.Builder, ir.BoolAttr(gomath.Abs(n) < 1)))
	}
	return x.Abs().Less(1)
}

func (c corrector) sqrt(x val) val {
	small := isBelowOne(x)
	scaled := x.Mul(small.Select(twoToScaled(x, 64), twoToScaled(x, -32)))
	guess := sqrt(scaled)
	// A little more than twice the root keeps a correction of almost half an ulp from becoming a tie.
	slope := guess.Mul(2 + gomath.Ldexp(1, 1-formatOf(x).fraction))
	root := c.improved(guess, guess.Add(c.lessProduct(scaled, guess, guess).Div(slope)))
	return c.unlessExact(root.Mul(small.Select(twoToScaled(x, -32), twoToScaled(x, 16))), func() val { return sqrt(x) })
}

// IfExactAttr marks a select whose condition, though written false, is whether the device turns out to divide exactly.
const IfExactAttr = "spvgen.if_exact"

// unlessExact lets a program for any device drop the correction on those that need none.
func (c corrector) unlessExact(corrected val, plain func() val) val {
	if c.ExactFma {
		return corrected // the target is some GPU
	}
	b := corrected.B
	choice := arith.Choose(b.Builder, arith.Const(b.Builder, ir.BoolAttr(false)), plain().Value, corrected.Value)
	choice.Op().SetAttr(IfExactAttr, ir.UnitAttr{})
	return b.Of(choice)
}

// atan2 brings its operands down from where a reciprocal would be denormal.
func (c corrector) atan2(y, x val) val {
	huge := twoToScaled(x, 100)
	factor := x.Abs().Greater(huge).Or(y.Abs().Greater(huge)).Select(x.Like(0.25), 1)
	return atan2(y.Mul(factor), x.Mul(factor))
}
