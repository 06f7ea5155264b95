package linear

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// The operations below are not linear. They emit what they must with b, and return the result as a term.

func binary(b *ir.Builder, def *ir.OpDef, x, y Expr) Expr {
	return Atom(arith.Binary(b, def, x.Emit(b), y.Emit(b)))
}

// Mul returns x * y. Constant factors stay visible, as they tell how an address is aligned.
func Mul(b *ir.Builder, x, y Expr) Expr {
	switch {
	case y.IsConst():
		return x.Scale(y.C)
	case x.IsConst():
		return y.Scale(x.C)
	}
	kx, ky := x.Factor(), y.Factor()
	x, _ = x.Split(kx)
	y, _ = y.Split(ky)
	return binary(b, arith.MulI, x, y).Scale(kx * ky)
}

// Split writes e as quotient*n + rest, where rest has the terms that n does not divide and a constant in [0, n).
func (e Expr) Split(n int64) (quotient, rest Expr) {
	if quotient.C, rest.C = e.C/n, e.C%n; rest.C < 0 {
		quotient.C, rest.C = quotient.C-1, rest.C+n
	}
	for _, t := range e.Terms {
		if t.K%n == 0 {
			quotient.Terms = append(quotient.Terms, Term{t.V, t.K / n})
		} else {
			rest.Terms = append(rest.Terms, t)
		}
	}
	return quotient, rest
}

// FloorDiv returns x / y, rounded down. y must be positive.
func FloorDiv(b *ir.Builder, x, y Expr) Expr {
	var whole Expr
	if y.IsConst() && y.C > 0 {
		quotient, rest := x.Split(y.C)
		r := rest.Bounds()
		if r.NonNegative() && r.Lo/y.C == r.Hi/y.C {
			return quotient.Plus(r.Lo / y.C)
		}
		if r.NonNegative() {
			whole, x = quotient, rest
		}
	}
	if x.Bounds().NonNegative() {
		return whole.Add(binary(b, arith.DivUI, x, y))
	}
	return binary(b, arith.FloorDivSI, x, y)
}

// CeilDiv returns x / y, rounded up. Both are sizes, whose sum cannot overflow, and y is positive.
func CeilDiv(b *ir.Builder, x, y Expr) Expr { return FloorDiv(b, x.Add(y).Plus(-1), y) }

// Mod returns x modulo y, in [0, y). y must be positive.
func Mod(b *ir.Builder, x, y Expr) Expr {
	if y.IsConst() && y.C > 0 {
		_, rest := x.Split(y.C)
		r := rest.Bounds()
		if r.NonNegative() && r.Lo/y.C == r.Hi/y.C {
			return rest.Plus(-r.Lo / y.C * y.C)
		}
		if r.NonNegative() {
			x = rest
		}
	}
	if x.Bounds().NonNegative() {
		return binary(b, arith.RemUI, x, y)
	}
	return x.Sub(Mul(b, FloorDiv(b, x, y), y))
}

// Min returns the smaller of x and y, neither of which wraps.
func Min(b *ir.Builder, x, y Expr) Expr {
	switch r := y.Sub(x).Bounds(); {
	case r.Lo >= 0:
		return x
	case r.Hi <= 0:
		return y
	}
	return binary(b, arith.MinSI, x, y)
}

// Product returns the product of factors.
func Product(b *ir.Builder, factors []Expr) Expr {
	product := Const(1)
	for _, f := range factors {
		product = Mul(b, product, f)
	}
	return product
}

// Delinearize returns the coordinates of position i in a row-major space of the given sizes.
// The first coordinate is not reduced: past the end of the space, it is too large.
func Delinearize(b *ir.Builder, i Expr, sizes []Expr) []Expr {
	coords := make([]Expr, len(sizes))
	for d := len(sizes) - 1; d > 0; d-- {
		coords[d], i = Mod(b, i, sizes[d]), FloorDiv(b, i, sizes[d])
	}
	if len(sizes) > 0 {
		coords[0] = i
	}
	return coords
}
