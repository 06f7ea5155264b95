package emulate

import (
	"math"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/ir"
)

// Casts replaces the scalar casts that scale, or that round in a mode of their own, by arithmetic and plain casts.
// It comes before fusion, so that no other pass need know them.
func Casts(module *ir.Op) {
	for fn := range module.Body(0).Ops() {
		if !fn.Is(funcs.Func) || fn.Body(0) == nil {
			continue
		}
		b := formula.In(fn)
		for op := range fn.Walk() {
			if op.Is(arith.ScalingExtF, arith.ScalingTruncF) || op.Is(arith.TruncF) && arith.Rounding(op) != floats.NearestEven {
				if !op.Result(0).Type().IsScalar() || op.Def.Eval(op, 0) == nil {
					panic(unsupported(op))
				}
				b.Before(op)
				op.ReplaceWith(expandCast(op, b.OfAll(op.Args())).Value)
			}
		}
	}
}

func expandCast(op *ir.Op, args []val) val {
	to, wide := op.Result(0).Type(), ir.F32
	if to == ir.F64 || args[0].Type() == ir.F64 {
		wide = ir.F64
	}
	x := args[0].Cast(arith.ExtF, wide)
	if len(args) == 2 {
		x = applyScale(x, args[1], op.Is(arith.ScalingTruncF))
	}
	return roundInMode(x, to.Format(), arith.Rounding(op)).Cast(arith.TruncF, to)
}

func applyScale(x, scale val, divide bool) val {
	if arith.ScaleType(scale.Type()) != arith.E8M0 {
		if scale = scale.Cast(arith.ExtF, x.Type()); divide {
			return x.Div(scale)
		}
		return x.Mul(scale)
	}
	const nan = 255
	var code val
	switch t := scale.Type(); t {
	case arith.E8M0:
		code = scale.Bits().Unsigned(ir.I32)
	case ir.F64:
		_, high := scale.Bits().Halves()
		field := high.Shr(20).And(0x7FF)
		code = field.Eq(0x7FF).Select(nan, field.Sub(1023-127).Max(0).Min(nan-1))
	default:
		code = scale.Cast(arith.ExtF, ir.F32).Bits().Shr(fractionBits).And(nan)
	}
	exponent := code
	if divide {
		exponent = code.From(2 * 127)
	}
	// The least power is a denormal f32, which a device may flush, so it takes two factors. A block of zeros has it as its scale.
	first := code.Eq(nan).Select(math.NaN(), exponent.Eq(0).Select(0.5, x.Like(1)))
	return x.Mul(first).Mul(exponent.Max(1).Mul(1<<fractionBits).As(ir.F32).Cast(arith.ExtF, x.Type()))
}

// roundInMode changes an f32 or f64 so that its nearest number in the format f is the one that it rounds to in a mode.
func roundInMode(x val, f *floats.Format, mode floats.Rounding) val {
	if mode == floats.NearestEven || mode == floats.NearestAway && f.Specials == floats.Powers {
		return x
	}
	t, bits := x.Type(), x.Bits()
	fraction, bias := fractionBits, 127
	if t == ir.F64 {
		fraction, bias = 52, 1023
	}
	magnitude := bits.And(t.FloatBits(math.Inf(1)) | (1<<fraction - 1))
	negative := bits.Less(0)
	if f.Sign() == 0 {
		negative = x.B.Const(ir.I1, 0)
	}
	// Below the least normal number of f, each lower exponent drops one more bit.
	dropped := magnitude.Shr(fraction).Max(1).From(bias + f.LeastExponent()).Max(0).Add(fraction - f.Fraction).Min(fraction)
	unit := bits.Like(1).Shl(dropped)
	least := math.Ldexp(1, f.LeastExponent()-f.Fraction)
	step, threshold, limit := unit.Shr(1), bits.Like(t.FloatBits(least/2)), bits.Like(t.FloatBits(math.Inf(1)))
	if mode != floats.NearestAway {
		away := map[floats.Rounding]val{floats.Downward: negative, floats.Upward: negative.Not(), floats.TowardZero: x.B.Const(ir.I1, 0)}[mode]
		step, threshold = away.Select(unit.Sub(1), 0), away.Select(1, bits.Like(t.FloatBits(least)))
		limit = away.Select(limit, t.FloatBits(f.Value(f.Largest())))
	}
	tiny := magnitude.AtLeast(threshold).Select(t.FloatBits(least), bits.Like(0))
	rounded := magnitude.AtMost(t.FloatBits(least)).Select(tiny, magnitude.Add(step).And(unit.Neg()).Min(limit))
	return magnitude.Less(t.FloatBits(math.Inf(1))).Select(rounded.Or(bits.Xor(magnitude)), bits).As(t)
}
