package mathlib

import (
	gomath "math"
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// twoOverPi holds the bits of 2/π, after 64 zeros that stand for its whole part.
var twoOverPi = [...]uint64{
	0, 0,
	0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB, 0xDEBBC561,
	0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E, 0xE88235F5, 0x2EBB4484,
	0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF, 0xDE05980F,
	0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7, 0xEBE5F17B,
	0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB,
}

// window returns n words of twoOverPi from bit start, which is at most limit. The high word is first.
func window(start val, limit, n int) []val {
	words := make([]val, limit/32+n+1)
	for i := range words {
		words[i] = start.Like(twoOverPi[i])
	}
	for step := 1 << (bits.Len(uint(limit/32)) - 1); step > 0; step /= 2 {
		skip := start.And(32 * step).NotEq(0)
		for i := 0; i < step+n && i+step < len(words); i++ {
			words[i] = skip.Select(words[i+step], words[i])
		}
	}
	shift := start.And(31)
	for i := range n {
		words[i] = words[i].Shl(shift).Or(words[i+1].Shr(1).Shr(shift.Xor(31)))
	}
	return words[:n]
}

// multiplyWords returns the low len(x) words of x * y. In each list the high word is first.
func multiplyWords(x, y []val) []val {
	zero := x[0].Like(0)
	product := slices.Repeat([]val{zero}, len(x))
	for j, factor := range slices.Backward(y) {
		offset, carry := len(y)-1-j, zero
		for i := len(x) - 1; i >= offset; i-- {
			low, high := x[i].MulWide(factor)
			for _, term := range []val{carry, product[i-offset]} {
				if term != zero {
					low = low.Add(term)
					high = high.Add(low.Below(term).Unsigned(ir.I32))
				}
			}
			product[i-offset], carry = low, high
		}
	}
	return product
}

// angle is |x| as quarter turns plus a rest of at most π/4, whose sine and cosine it holds.
type angle struct{ x, quarters, sine, cosine val }

// reduceAngle multiplies the significand of x by just those bits of 2/π that matter modulo 4. This
// is the method of Payne and Hanek, and is accurate for every finite x.
func reduceAngle(x val) angle {
	f := formatOf(x)
	m, e := unpack(x)
	significand := []val{m}
	if f == double {
		low, high := m.Halves()
		significand = []val{high, low}
	}
	const origin = 62 // the bit of the table that has weight 2
	turns := multiplyWords(window(e.Add(origin).Max(0), origin+f.bias-f.fraction, pick(x, 3, 6)), significand)

	// The top two bits count quarters. The others, read as signed, are what is left of one.
	quarters := turns[0].Add(1 << 29).Shr(30)
	negative := turns[0].Shl(2).Sar(31)
	turns[0] = turns[0].Shl(2).Sar(2)
	last := len(turns) - 1
	rest := turns[last].Xor(negative).Unsigned(f.float)
	for _, word := range slices.Backward(turns[:last]) {
		rest = rest.MulAdd(0x1p-32, word.Xor(negative).Unsigned(f.float))
	}
	rest = rest.Mul(gomath.Pi / 2 * 0x1p-30)
	rest = negative.Less(0).Select(rest.Neg(), rest)

	a := x.Abs()
	small := a.Less(gomath.Pi / 4)
	r := small.Select(a, isFinite(x).Select(rest, nan))
	z := r.Mul(r)
	sine := series(z, pick(x, 4, 8), func(i int) float64 { return -alternating(i) / factorial(2*i+3) })
	cosine := series(z, pick(x, 6, 9), func(i int) float64 { return alternating(i) / factorial(2*i) })
	return angle{x, small.Select(0, quarters), sine.Mul(z).MulAdd(r, r), cosine}
}

// sineAfter returns the sine of the rest plus a number of quarter turns.
func (a angle) sineAfter(quarters val) val {
	result := quarters.And(1).Eq(0).Select(a.sine, a.cosine)
	return quarters.And(2).Eq(0).Select(result, result.Neg())
}

func (a angle) sin() val { return timesSign(a.sineAfter(a.quarters), a.x) }
func (a angle) cos() val { return a.sineAfter(a.quarters.Add(1)) }
func (a angle) tan() val { return a.sin().Div(a.cos()) }

func sincos(_ *ir.Op, args []val) []val {
	a := reduceAngle(args[0])
	return []val{a.sin(), a.cos()}
}

// otherLeg is sqrt(1 - x²), without cancellation.
func otherLeg(x val) val { return sqrt(x.From(1).Mul(x.Add(1))) }

// atan2 folds the plane into the first sixteenth of a turn, where the power series is short.
func atan2(y, x val) val {
	ay, ax := y.Abs(), x.Abs()
	steep := ay.Greater(ax)
	t := steep.Select(ax, ay).Div(steep.Select(ay, ax))
	t = ay.Eq(ax).Select(ay.Eq(0).Select(0, x.Like(1)), t)
	far := t.Greater(gomath.Sqrt2 - 1)
	t = far.Select(t.Sub(1).Div(t.Add(1)), t)
	z := t.Mul(t)
	tail := series(z, pick(x, 8, 20), func(i int) float64 { return -alternating(i) / float64(2*i+3) })
	r := tail.Mul(z).MulAdd(t, t)
	r = far.Select(r.Add(gomath.Pi/4), r)
	r = steep.Select(r.From(gomath.Pi/2), r)
	return timesSign(isNegative(x).Select(r.From(gomath.Pi), r), y)
}
