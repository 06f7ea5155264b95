// Package mathlib expands the arith and math ops that drivers lack or get wrong into ones that all
// get right. It handles f32, f64, i32, i64 and index; docs/numerics.md gives the error bounds.
//
// The math ops that remain are the built-ins absf, floor, ceil, trunc, roundeven, sqrt and fma; on
// f32 also exp2 and rsqrt; and on i32 ctlz, cttz and ctpop.
package mathlib

import (
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

type val = formula.Val

// A rule expands one kind of op.
type rule struct {
	// needed, if set, picks the ops to expand.
	needed func(op *ir.Op, t *target.Target) bool
	// expand is nil if every expansion depends on the target, and so is in [Expand].
	expand func(op *ir.Op, args []val) []val
}

func unary(f func(x val) val) rule {
	return rule{expand: func(_ *ir.Op, args []val) []val { return []val{f(args[0])} }}
}

func binary(f func(x, y val) val) rule {
	return rule{expand: func(_ *ir.Op, args []val) []val { return []val{f(args[0], args[1])} }}
}

func ternary(f func(x, y, z val) val) rule {
	return rule{expand: func(_ *ir.Op, args []val) []val { return []val{f(args[0], args[1], args[2])} }}
}

func pair(f func(x, y val) (val, val)) rule {
	return rule{expand: func(_ *ir.Op, args []val) []val {
		first, second := f(args[0], args[1])
		return []val{first, second}
	}}
}

func (r rule) when(needed func(op *ir.Op, t *target.Target) bool) rule {
	r.needed = needed
	return r
}

func isWide(op *ir.Op, _ *target.Target) bool {
	t := op.Arg(0).Type()
	return t == ir.I64 || t == ir.F64
}

// InRange reports whether a division has a dividend that is not negative and a positive divisor.
func InRange(op *ir.Op) bool { return op.Attr("spvgen.in_range") != nil }

func anySign(op *ir.Op, _ *target.Target) bool { return !InRange(op) }

// mindsSpecials reports whether NaN or the sign of zero matters to op. If not, the built-in maximum and minimum will do.
func mindsSpecials(op *ir.Op, _ *target.Target) bool {
	return !Allows(op, "nnan") || !Allows(op, "nsz")
}

var rules = map[*ir.OpDef]rule{
	arith.RemSI:         binary(remainder).when(anySign),
	arith.FloorDivSI:    binary(floorDivide).when(anySign),
	arith.CeilDivSI:     binary(ceilDivide),
	arith.CeilDivUI:     binary(ceilDivideUnsigned),
	arith.AddUIExtended: pair(addWithCarry),
	arith.MulUIExtended: pair(multiplyUnsigned64).when(isWide),
	arith.MulSIExtended: pair(multiplySigned64).when(isWide),
	math.AbsI:           unary(val.Abs),
	math.IPowI:          binary(integerPower),

	math.CountLeadingZeros:  unary(leadingZeros64).when(isWide),
	math.CountTrailingZeros: unary(trailingZeros64).when(isWide),
	math.CtPop:              unary(countOnes64).when(isWide),

	arith.DivF:     {needed: mustCorrect},
	math.Sqrt:      {needed: mustCorrect},
	arith.RemF:     binary(floatRemainder),
	arith.MaximumF: {expand: extremum},
	arith.MinimumF: {expand: extremum},
	arith.MaxNumF:  {expand: extremeNumber, needed: mindsSpecials},
	arith.MinNumF:  {expand: extremeNumber, needed: mindsSpecials},
	math.ClampF:    ternary(clamp),
	math.Fma:       ternary(fusedMultiplyAdd).when(mustFuse),
	math.CopySign:  binary(copySign),
	math.Round:     unary(round),
	math.IsNaN:     unary(val.IsNaN),
	math.IsInf:     unary(isInf),
	math.IsFinite:  unary(isFinite),
	math.IsNormal:  unary(isNormal),
	math.Rsqrt:     unary(func(x val) val { return sqrt(x).Under(1) }).when(isWide),

	math.Exp:   unary(exp),
	math.Exp2:  unary(exp2),
	math.ExpM1: unary(expm1),
	math.Sinh:  unary(sinh),
	math.Cosh:  unary(cosh),
	math.Tanh:  unary(tanh),
	math.Erf:   unary(erf),
	math.Erfc:  unary(erfc),

	math.Log:   unary(log),
	math.Log2:  unary(log2),
	math.Log10: unary(log10),
	math.Log1p: unary(log1p),
	math.Asinh: unary(asinh),
	math.Acosh: unary(acosh),
	math.Atanh: unary(atanh),
	math.PowF:  binary(pow),
	math.FPowI: binary(powInt),
	math.Cbrt:  unary(cbrt),

	math.Sin:    unary(func(x val) val { return reduceAngle(x).sin() }),
	math.Cos:    unary(func(x val) val { return reduceAngle(x).cos() }),
	math.Tan:    unary(func(x val) val { return reduceAngle(x).tan() }),
	math.SinCos: {expand: sincos},
	math.Atan:   unary(func(x val) val { return atan2(x, x.Like(1)) }),
	math.Atan2:  binary(atan2),
	math.Asin:   unary(func(x val) val { return atan2(x, otherLeg(x)) }),
	math.Acos:   unary(func(x val) val { return atan2(otherLeg(x), x) }),
}

// Expands reports whether [Expand] would replace op.
func Expands(op *ir.Op, t *target.Target) bool {
	r, ok := rules[op.Def]
	return ok && (r.needed == nil || r.needed(op, t))
}

// Expand rewrites the scalar ops of the function fn.
func Expand(fn *ir.Op, t *target.Target) {
	b, c := formula.In(fn), corrector{t, map[divisorKey]divisor{}}
	for op := range fn.Walk() {
		if Expands(op, t) {
			b.Before(op)
			args := b.OfAll(op.Args())
			switch inF32 := args[0].Type() == ir.F32; {
			case inF32 && t.ExpKeepsNaN && op.Is(math.Exp, math.Exp2):
				op.ReplaceWith(bareExp(op, args[0]).Value)
			case inF32 && t.Float64 && t.Int64 && op.Is(math.Fma):
				op.ReplaceWith(fuseInF64(args[0], args[1], args[2]).Value)
			case op.Is(arith.DivF):
				op.ReplaceWith(c.divide(op, args[0], args[1]).Value)
			case op.Is(math.Sqrt):
				op.ReplaceWith(c.sqrt(args[0]).Value)
			case op.Is(math.Atan2) && !t.ExactDivision:
				op.ReplaceWith(c.atan2(args[0], args[1]).Value)
			default:
				op.ReplaceWith(formula.Values(rules[op.Def].expand(op, args)...)...)
			}
		}
	}
}

// Trips bounds the loop trips that the expansion of op takes, counting one more for leaving the loop.
func Trips(op *ir.Op) int {
	switch op.Def {
	case arith.RemF:
		if op.Arg(0).Type() == ir.F64 {
			return double.remainderTrips() + 1
		}
		return single.remainderTrips() + 1
	case math.IPowI:
		if _, ok := op.Arg(1).ConstantInt(); !ok {
			return max(op.Arg(1).Type().Width(), 32) + 1
		}
	}
	return 0
}
