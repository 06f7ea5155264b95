package arith

import (
	"fmt"

	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/ir"
)

// ScalingExtF multiplies by a scale as it widens, and ScalingTruncF divides by one as it narrows. Each rounds once.
var (
	ScalingExtF   = scaling("scaling_extf", FastMath, widens, func(x, scale float64) float64 { return x * scale })
	ScalingTruncF = scaling("scaling_truncf", " {rounding}"+FastMath, narrows, func(x, scale float64) float64 { return x / scale })
)

// E8M0 is the type of a scale that is a power of two.
var E8M0 = ir.FloatType(floats.Named("f8E8M0FNU"))

// ScaleType returns the type that a scale of type t counts as. Of one that is wider than a byte, only the exponent counts.
func ScaleType(t *ir.Type) *ir.Type {
	if t.Width() > 8 {
		return E8M0
	}
	return t
}

func scaling(name, flags string, allows func(from, to *ir.Type) bool, apply func(x, scale float64) float64) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "arith." + name,
		Operands: "in:float scale:float",
		Results:  "out:float",
		Traits:   Pure,
		Syntax:   "{in}, {scale}" + flags + " {attrs} : {type in}, {type scale} to {type out}",
		Fields:   roundingField,
		Eval: func(op *ir.Op, _ int) ir.ScalarFunc {
			if !computable(op) {
				return nil
			}
			from, given, round := op.Arg(0).Type().Elem(), op.Arg(1).Type().Elem(), rounder(op)
			counted := ScaleType(given).Format()
			return func(x, scale, _ uint64) uint64 {
				return round(apply(from.FloatValue(x), counted.Value(counted.Round(given.FloatValue(scale), floats.TowardZero))))
			}
		},
		Check: func(op *ir.Op) error {
			if in, scale := op.Arg(0).Type(), op.Arg(1).Type(); !sameShape(in, scale) {
				return fmt.Errorf("needs a scale in the shape of %v, not %v", in, scale)
			}
			return checkCast(op, allows)
		},
	})
}
