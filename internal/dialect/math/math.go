// Package math defines MLIR's math dialect.
package math

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// The functions of floats.
var (
	AbsF      = arith.FloatUnary("math.absf", math.Abs)
	Acos      = arith.FloatUnary("math.acos", math.Acos)
	Acosh     = arith.FloatUnary("math.acosh", math.Acosh)
	Asin      = arith.FloatUnary("math.asin", math.Asin)
	Asinh     = arith.FloatUnary("math.asinh", math.Asinh)
	Atan      = arith.FloatUnary("math.atan", math.Atan)
	Atanh     = arith.FloatUnary("math.atanh", math.Atanh)
	Cbrt      = arith.FloatUnary("math.cbrt", math.Cbrt)
	Ceil      = arith.FloatUnary("math.ceil", math.Ceil)
	Cos       = arith.FloatUnary("math.cos", math.Cos)
	Cosh      = arith.FloatUnary("math.cosh", math.Cosh)
	Erf       = arith.FloatUnary("math.erf", math.Erf)
	Erfc      = arith.FloatUnary("math.erfc", math.Erfc)
	Exp       = arith.FloatUnary("math.exp", math.Exp)
	Exp2      = arith.FloatUnary("math.exp2", math.Exp2)
	ExpM1     = arith.FloatUnary("math.expm1", math.Expm1)
	Floor     = arith.FloatUnary("math.floor", math.Floor)
	Log       = arith.FloatUnary("math.log", math.Log)
	Log10     = arith.FloatUnary("math.log10", math.Log10)
	Log1p     = arith.FloatUnary("math.log1p", math.Log1p)
	Log2      = arith.FloatUnary("math.log2", math.Log2)
	Round     = arith.FloatUnary("math.round", math.Round)
	RoundEven = arith.FloatUnary("math.roundeven", math.RoundToEven)
	Rsqrt     = arith.FloatUnary("math.rsqrt", func(x float64) float64 { return 1 / math.Sqrt(x) })
	Sin       = arith.FloatUnary("math.sin", math.Sin)
	Sinh      = arith.FloatUnary("math.sinh", math.Sinh)
	Sqrt      = arith.FloatUnary("math.sqrt", math.Sqrt)
	Tan       = arith.FloatUnary("math.tan", math.Tan)
	Tanh      = arith.FloatUnary("math.tanh", math.Tanh)
	Trunc     = arith.FloatUnary("math.trunc", math.Trunc)

	Atan2    = arith.FloatBinary("math.atan2", math.Atan2, 0)
	CopySign = arith.FloatBinary("math.copysign", math.Copysign, 0)
	PowF     = arith.FloatBinary("math.powf", math.Pow, 0)
)

// The tests of floats.
var (
	IsFinite = classify("isfinite", func(_ *ir.Type, x float64) bool { return math.Abs(x) <= math.MaxFloat64 })
	IsInf    = classify("isinf", func(_ *ir.Type, x float64) bool { return math.IsInf(x, 0) })
	IsNaN    = classify("isnan", func(_ *ir.Type, x float64) bool { return math.IsNaN(x) })
	IsNormal = classify("isnormal", isNormal)
)

func isNormal(t *ir.Type, x float64) bool {
	least := 0x1p-1022
	if f := t.Format(); f != nil {
		least = math.Ldexp(1, f.LeastExponent())
	}
	return math.Abs(x) >= least && !math.IsInf(x, 0)
}

func classify(name string, test func(t *ir.Type, x float64) bool) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "math." + name,
		Operands: "operand:float",
		Results:  "result:bools(operand)",
		Traits:   arith.Pure,
		Syntax:   "{operand} {attrs} : {type operand}",
		Props:    []string{"fastmath"},
		Eval: arith.ByType(func(t, _ *ir.Type) ir.ScalarFunc {
			return func(x, _, _ uint64) uint64 { return arith.Bit(test(t, t.FloatValue(x))) }
		}),
	})
}

// The functions of integers.
var (
	AbsI               = intUnary("absi", func(t *ir.Type, x uint64) int64 { return max(t.IntValue(x), -t.IntValue(x)) })
	CountLeadingZeros  = intUnary("ctlz", func(t *ir.Type, x uint64) int64 { return int64(t.Width() - bits.Len64(x)) })
	CountTrailingZeros = intUnary("cttz", func(t *ir.Type, x uint64) int64 { return int64(min(bits.TrailingZeros64(x), t.Width())) })
	CtPop              = intUnary("ctpop", func(_ *ir.Type, x uint64) int64 { return int64(bits.OnesCount64(x)) })
)

func intUnary(name string, f func(t *ir.Type, x uint64) int64) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "math." + name,
		Operands: "operand:same(result)",
		Results:  "result:int",
		Traits:   arith.Pure,
		Syntax:   "{operand} {attrs} : {type result}",
		Eval: arith.ByType(func(t, _ *ir.Type) ir.ScalarFunc {
			return func(x, _, _ uint64) uint64 { return t.IntBits(f(t, x)) }
		}),
	})
}

// IPowI raises an integer to a signed power.
var IPowI = ir.Define(ir.OpDef{
	Name:     "math.ipowi",
	Operands: "lhs:same(result) rhs:same(result)",
	Results:  "result:int",
	Traits:   arith.Pure,
	Syntax:   "{lhs}, {rhs} {attrs} : {type result}",
	Eval: arith.ByType(func(t, _ *ir.Type) ir.ScalarFunc {
		return func(x, y, _ uint64) uint64 { return t.IntBits(intPower(t.IntValue(x), t.IntValue(y))) }
	}),
})

func intPower(base, exponent int64) int64 {
	if exponent < 0 && base != 1 && base != -1 {
		return 0
	}
	power := int64(1)
	for n := uint64(exponent); n != 0; n >>= 1 {
		if n&1 != 0 {
			power *= base
		}
		base *= base
	}
	return power
}

// FPowI raises a float to a signed integer power.
var FPowI = ir.Define(ir.OpDef{
	Name:     "math.fpowi",
	Operands: "lhs:float rhs:int",
	Results:  "result:same(lhs)",
	Traits:   arith.Pure,
	Syntax:   "{lhs}, {rhs}" + arith.FastMath + " {attrs} : {type lhs}, {type rhs}",
	Check: func(op *ir.Op) error {
		if base, power := op.Arg(0).Type(), op.Arg(1).Type(); base.WithElem(power.Elem()) != power {
			return fmt.Errorf("needs operands of one shape, not %v and %v", base, power)
		}
		return nil
	},
	Eval: func(op *ir.Op, result int) ir.ScalarFunc {
		power := op.Arg(1).Type().Elem()
		return arith.ByType(func(t, _ *ir.Type) ir.ScalarFunc {
			return func(x, y, _ uint64) uint64 { return t.FloatBits(math.Pow(t.FloatValue(x), float64(power.IntValue(y)))) }
		})(op, result)
	},
})

// The functions of three floats.
var (
	Fma    = ternary("fma", "a:same(result) b:same(result) c:same(result)", "{a}, {b}, {c}", fma)
	ClampF = ternary("clampf", "value:same(result) min:same(result) max:same(result)", "{value} to [{min}, {max}]",
		func(_ *ir.Type, x, low, high float64) float64 { return max(min(x, high), low) })
)

func ternary(name, operands, syntax string, f func(t *ir.Type, x, y, z float64) float64) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "math." + name,
		Operands: operands,
		Results:  "result:float",
		Traits:   arith.Pure,
		Syntax:   syntax + arith.FastMath + " {attrs} : {type result}",
		Eval: arith.ByType(func(t, _ *ir.Type) ir.ScalarFunc {
			return func(x, y, z uint64) uint64 {
				return t.FloatBits(f(t, t.FloatValue(x), t.FloatValue(y), t.FloatValue(z)))
			}
		}),
	})
}

// fma returns a float64 that rounds to the same value of type t as the exact x*y + z does.
func fma(t *ir.Type, x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if t == ir.F64 || math.IsInf(sum, 0) || math.IsNaN(sum) {
		return sum
	}
	// The product of narrow floats is exact, so this is the error of the sum. An odd last bit keeps it from looking like a tie.
	product := float64(x * y)
	part := sum - product
	if lost := (product - (sum - part)) + (z - part); lost != 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// SinCos returns the sine and the cosine.
var SinCos = ir.Define(ir.OpDef{
	Name:     "math.sincos",
	Operands: "operand:float",
	Results:  "sin:same(operand) cos:same(operand)",
	Traits:   arith.Pure,
	Syntax:   "{operand}" + arith.FastMath + " {attrs} : {type operand}",
	Eval:     func(op *ir.Op, result int) ir.ScalarFunc { return [...]*ir.OpDef{Sin, Cos}[result].Eval(op, 0) },
})
