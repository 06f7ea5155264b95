package complexes

import (
	"math"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// This file has the algebraic functions. Their special values are those of C99, and no step overflows unless the result does.

type val = formula.Val

type number struct{ re, im val }

var infinity = math.Inf(1)

func (z number) widened() number {
	if z.re.Type() == ir.F64 {
		return z
	}
	return number{z.re.Cast(arith.ExtF, ir.F32), z.im.Cast(arith.ExtF, ir.F32)}
}

func (z number) like(re, im any) number { return number{z.re.Like(re), z.re.Like(im)} }
func (z number) add(w number) number    { return number{z.re.Add(w.re), z.im.Add(w.im)} }
func (z number) times(x val) number     { return number{z.re.Mul(x), z.im.Mul(x)} }
func (z number) over(x val) number      { return number{z.re.Div(x), z.im.Div(x)} }
func (z number) timesI() number         { return number{z.im.Neg(), z.re} }
func (z number) overI() number          { return number{z.im, z.re.Neg()} }
func (z number) isZero() val            { return z.re.Eq(0).And(z.im.Eq(0)) }
func (z number) isInf() val             { return isInf(z.re).Or(isInf(z.im)) }
func (z number) isFinite() val          { return isFinite(z.re).And(isFinite(z.im)) }
func (z number) squares() val           { return z.re.Mul(z.re).Add(z.im.Mul(z.im)) }

// mul is the plain formula, as in MLIR.
func (z number) mul(w number) number {
	return number{z.re.Mul(w.re).Sub(z.im.Mul(w.im)), z.im.Mul(w.re).Add(z.re.Mul(w.im))}
}

func choose(where val, yes, no number) number {
	return number{where.Select(yes.re, no.re), where.Select(yes.im, no.im)}
}

func isInf(x val) val       { return x.Abs().Eq(infinity) }
func isFinite(x val) val    { return x.Abs().Less(infinity) }
func withSign(x, y val) val { return x.Binary(mathops.CopySign, y) }

// byType returns the first number for an f32, and the second for an f64.
func byType(x val, single, double float64) float64 {
	if x.Type() == ir.F32 {
		return single
	}
	return double
}

// scaling tells which of three ranges some numbers are in, and has the power of two that brings them from the outer ones.
type scaling struct {
	like         val
	large, small val
	down, up     float64
}

func scaleAt(large, down, small, up float64, xs ...val) scaling {
	s := scaling{xs[0], xs[0].Abs().Greater(large), xs[0].Abs().Less(small), down, up}
	for _, x := range xs[1:] {
		s.large, s.small = s.large.Or(x.Abs().Greater(large)), s.small.And(x.Abs().Less(small))
	}
	return s
}

// forSquares returns the scaling after which the largest of xs can be squared.
func forSquares(xs ...val) scaling {
	x := xs[0]
	return scaleAt(byType(x, 0x1p60, 0x1p508), byType(x, 0x1p-70, 0x1p-518), byType(x, 0x1p-50, 0x1p-498), byType(x, 0x1p100, 0x1p772), xs...)
}

// of returns f of the factor.
func (s scaling) of(f func(float64) float64) val {
	return s.large.Select(f(s.down), s.small.Select(f(s.up), s.like.Like(f(1))))
}

func (s scaling) factor() val  { return s.of(func(x float64) float64 { return x }) }
func (s scaling) inverse() val { return s.of(func(x float64) float64 { return 1 / x }) }

// scaled returns z in the range where it can be squared, the magnitude of that, and how it got there.
func scaled(z number) (w number, size val, s scaling) {
	s = forSquares(z.re, z.im)
	w = z.times(s.factor())
	return w, z.isInf().Select(infinity, w.squares().Unary(mathops.Sqrt)), s
}

func abs(z number) val {
	_, size, s := scaled(z)
	return size.Mul(s.inverse())
}

func angle(z number) val { return z.im.Binary(mathops.Atan2, z.re) }

func sign(z number) number {
	w, size, _ := scaled(z)
	return choose(z.isZero(), z, w.over(size))
}

// div is Smith's method, on operands that are kept away from the ends of the range.
func div(z, w number) number {
	scale := func(z number) scaling {
		x := z.re
		return scaleAt(byType(x, 0x1p125, 0x1p1021), 0.125, byType(x, 0x1p-78, 0x1p-916), byType(x, 0x1p48, 0x1p106), z.re, z.im)
	}
	above, below := scale(z), scale(w)
	n, d := z.times(above.factor()), w.times(below.factor())
	flat := d.re.Abs().AtLeast(d.im.Abs())
	n, d = choose(flat, n, number{n.im, n.re}), choose(flat, d, number{d.im, d.re})
	ratio := d.im.Div(d.re)
	across := n.re.Mul(ratio)
	q := number{n.re.Add(n.im.Mul(ratio)), flat.Select(n.im.Sub(across), across.Sub(n.im))}
	q = q.over(d.re.Add(d.im.Mul(ratio))).times(above.inverse().Mul(below.factor()))

	// Of an infinity, only the direction counts.
	direction := func(z number) number {
		return number{withSign(isInf(z.re).Select(1, z.re.Like(0)), z.re), withSign(isInf(z.im).Select(1, z.re.Like(0)), z.im)}
	}
	huge, tiny := z.isInf().And(w.isFinite()), w.isInf().And(z.isFinite())
	n, d = choose(huge, direction(z), z.times(above.factor())), choose(tiny, direction(w), w)
	limit := n.mul(number{d.re, d.im.Neg()})
	limit = choose(tiny, number{withSign(z.re.Like(0), limit.re), withSign(z.re.Like(0), limit.im)}, limit.times(z.re.Like(infinity)))
	return choose(w.isZero(), z.times(withSign(z.re.Like(infinity), w.re)), choose(huge.Or(tiny), limit, q))
}

func sqrt(z number) number {
	w, size, s := scaled(z)
	larger := w.re.Abs().Add(size).Mul(0.5).Unary(mathops.Sqrt).Mul(s.of(func(x float64) float64 { return 1 / math.Sqrt(x) }))
	smaller := z.im.Div(larger.Add(larger))
	root := choose(z.re.AtLeast(0), number{larger, smaller}, number{smaller.Abs(), withSign(larger, z.im)})
	return choose(isInf(z.im), z.like(infinity, z.im), choose(z.isZero(), z.like(0, z.im), root))
}

func rsqrt(z number) number {
	_, size, s := scaled(z)
	root := sqrt(z)
	q := number{root.re, root.im.Neg()}.over(size).times(s.factor())
	return choose(z.isZero(), z.like(infinity, math.NaN()), choose(z.isInf(), z.like(0, withSign(z.re.Like(0), z.im.Neg())), q))
}

// powInt multiplies the squares that the bits of n name.
func powInt(z number, n val) number {
	width := n.Type().Width()
	if n.Type().Width() < 32 {
		n = n.Signed(ir.I32)
	}
	z, n = choose(n.Less(0), div(z.like(1, 0), z), z), n.Abs()
	// The first factor is taken as it is, since a product with 1 would turn an infinity into NaN.
	step := func(product, square number, started, n val) (number, number, val, val) {
		odd := n.And(1).Eq(1)
		return choose(odd, choose(started, product.mul(square), square), product), square.mul(square), started.Or(odd), n.Shr(1)
	}
	b, product, started := n.B, z.like(1, 0), n.B.Const(ir.I1, 0)
	if known, ok := n.Scalar(); ok {
		for left := known.Bits; left != 0; left >>= 1 {
			product, z, started, n = step(product, z, started, n)
		}
		return product
	}
	index := func(n int) *ir.Value { return b.Const(ir.Index, n).Value }
	inits := formula.Values(product.re, product.im, z.re, z.im, started, n)
	loop := scf.NewFor(b.Builder, index(0), index(width), index(1), inits, func(inner *ir.Builder, _ *ir.Value, carried []*ir.Value) []*ir.Value {
		b.Inside(inner, func() {
			v := b.OfAll(carried)
			product, z, started, n = step(number{v[0], v[1]}, number{v[2], v[3]}, v[4], v[5])
		})
		return formula.Values(product.re, product.im, z.re, z.im, started, n)
	})
	return number{b.Of(loop.Result(0)), b.Of(loop.Result(1))}
}
