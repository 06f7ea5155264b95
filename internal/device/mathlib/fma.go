package mathlib

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

func mustFuse(op *ir.Op, t *target.Target) bool {
	return !t.ExactFma && !Allows(op, "contract")
}

// oddSum is x + y, with its last bit set if it is inexact. Rounding that to fewer bits is like rounding the exact sum.
func oddSum(x, y val) val {
	sum, rest := exactSum(x, y)
	toZero := sum.Bits().Sub(sum.Bits().Xor(rest.Bits()).Shr(sum.Type().Width() - 1))
	return rest.Abs().Greater(0).Select(toZero.Or(1).As(sum.Type()), sum)
}

// fuseInF64 is the multiply-add of f32, whose product is exact in f64.
func fuseInF64(x, y, z val) val {
	wide := func(v val) val { return v.Cast(arith.ExtF, ir.F64) }
	return oddSum(wide(x).Mul(wide(y)), wide(z)).Cast(arith.TruncF, ir.F32)
}

// fusedMultiplyAdd adds back the errors of the product and of the sum, as Boldo and Melquiond do.
// It works on the significands, where nothing overflows or underflows.
func fusedMultiplyAdd(x, y, z val) val {
	f := formatOf(x)
	mx, ex := significand(x)
	my, ey := significand(y)
	mz, ez := significand(z)
	e := ex.Add(ey)
	// Beyond these distances the product is lost beside z, or z only breaks a tie.
	distance, above, below := ez.Sub(e), f.fraction+4, -2*f.fraction-4
	term := isZero(z).Select(z, mz.Mul(f.twoTo(distance.Max(below).Min(above))))
	product, productRest := splitProduct(mx, my, 1<<(f.fraction/2))
	sum, sumRest := exactSum(product, term)
	result := scale(sum.Add(oddSum(sumRest, productRest)), e.Max(2-2*f.bias))

	result = isFinite(z).Not().Or(distance.Greater(above).And(isZero(z).Not())).Select(z, result)
	ordinary := isFinite(x).And(isFinite(y)).And(isZero(x).Or(isZero(y)).Not())
	return ordinary.Select(result, x.Mul(y).Add(z))
}

// significand returns the float m, between 1 and 2 in size, and the i32 e for which x is m * 2^e. x is finite and not zero.
func significand(x val) (m, e val) {
	f := formatOf(x)
	bits, lift := normalBits(x)
	m = bits.And(f.leadBit() - 1).Or(f.float.FloatBits(1)).Or(signBits(x)).As(f.float)
	return m, bits.Shr(f.fraction).Signed(ir.I32).Sub(lift).Sub(f.bias)
}
