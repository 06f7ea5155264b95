package linear

import (
	"math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Affine returns the value of e for the given dimensions and symbols, which must be sums that do not wrap.
func Affine(b *ir.Builder, e *ir.AffineExpr, dims, symbols []Expr) Expr {
	switch e.Kind {
	case ir.AffineConst:
		return Const(e.N)
	case ir.AffineDim:
		return dims[e.N]
	case ir.AffineSymbol:
		return symbols[e.N]
	}
	x, y := Affine(b, e.L, dims, symbols), Affine(b, e.R, dims, symbols)
	switch e.Kind {
	case ir.AffineAdd:
		return x.Add(y)
	case ir.AffineMul:
		return Mul(b, x, y)
	case ir.AffineMod:
		return Mod(b, x, y)
	case ir.AffineFloorDiv:
		return FloorDiv(b, x, y)
	}
	if x.Bounds().add(y.Bounds()).add(Bounds{-1, -1}) == anything {
		return binary(b, arith.CeilDivSI, x, y)
	}
	return CeilDiv(b, x, y)
}

// AffineAll returns the results of an indexing map, which has no symbols, at a point of its loops.
// It serves passes that come after the widths of indices are settled, so it divides in i64 what may not fit in 32 bits.
func AffineAll(b *ir.Builder, m *ir.AffineMap, dims []Expr) []Expr {
	results := make([]Expr, len(m.Results))
	for i, e := range m.Results {
		if _, fits := magnitude(e, dims); fits {
			results[i] = Affine(b, e, dims, nil)
		} else {
			results[i] = Atom(b.Value(arith.IndexCast, ir.Index, wideAffine(b, e, dims)))
		}
	}
	return results
}

// magnitude bounds the absolute value of every part of the sum e, and reports whether all its divisions fit in 32 bits.
func magnitude(e *ir.AffineExpr, dims []Expr) (_ float64, fits bool) {
	switch e.Kind {
	case ir.AffineConst:
		return math.Abs(float64(e.N)), true
	case ir.AffineDim:
		return float64(min(max(dims[e.N].Bounds().Hi, 0), MaxSize-1)), true
	}
	x, left := magnitude(e.L, dims)
	y, right := magnitude(e.R, dims)
	switch fits = left && right; e.Kind {
	case ir.AffineAdd:
		return x + y, fits
	case ir.AffineMul:
		return x * y, fits
	case ir.AffineMod:
		return y, fits && max(x, y) <= math.MaxInt32
	case ir.AffineCeilDiv:
		x += y - 1
	}
	return x, fits && max(x, y) <= math.MaxInt32
}

func wideAffine(b *ir.Builder, e *ir.AffineExpr, dims []Expr) *ir.Value {
	switch e.Kind {
	case ir.AffineConst:
		return arith.Int(b, ir.I64, e.N)
	case ir.AffineDim:
		return b.Value(arith.IndexCast, ir.I64, dims[e.N].Emit(b))
	}
	x, y := wideAffine(b, e.L, dims), wideAffine(b, e.R, dims)
	switch e.Kind {
	case ir.AffineAdd:
		return arith.Binary(b, arith.AddI, x, y)
	case ir.AffineMul:
		return arith.Binary(b, arith.MulI, x, y)
	case ir.AffineCeilDiv:
		return arith.Binary(b, arith.CeilDivSI, x, y)
	case ir.AffineFloorDiv:
		return arith.Binary(b, arith.FloorDivSI, x, y)
	}
	return arith.Binary(b, arith.SubI, x, arith.Binary(b, arith.MulI, arith.Binary(b, arith.FloorDivSI, x, y), y))
}
