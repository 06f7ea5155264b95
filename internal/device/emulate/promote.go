package emulate

import (
	gomath "math"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

func isSmall(t *ir.Type) bool { return t == ir.I1 || isNarrow(t) }

// Promotes reports whether [Promote] would replace op.
func Promotes(op *ir.Op) bool {
	if !op.Has(ir.Elementwise) {
		return false
	}
	switch op.Def {
	case arith.Select, arith.Bitcast, arith.ExtSI, arith.ExtUI, arith.TruncI, arith.ExtF, arith.TruncF:
		return false
	case arith.AndI, arith.OrI, arith.XOrI:
		return isNarrow(op.Arg(0).Type())
	case arith.IndexCast, arith.IndexCastUI:
		return op.Arg(0).Type() != ir.I32 && op.Result(0).Type() != ir.I32
	case arith.SIToFP, arith.UIToFP, arith.FPToSI, arith.FPToUI, math.FPowI:
		return touches(op, isSmall)
	}
	return isSmall(op.Arg(0).Type())
}

// Promote computes each op on i1 and narrow types in a wider type, between casts:
//
//	addf %x, %y : f16  =>  truncf (addf (extf %x), (extf %y) : f32)
//
// An f32 has enough bits that rounding twice gives what rounding once would for +, -, *, / and sqrt.
func Promote(fn *ir.Op) {
	b := formula.In(fn)
	for op := range fn.Walk() {
		if !Promotes(op) {
			continue
		}
		b.Before(op)
		args := b.OfAll(op.Args())
		for i, x := range args {
			if i > 0 && x.Value == op.Arg(0) {
				args[i] = args[0] // so that x - x is still recognized
			} else {
				args[i] = widen(op, x)
			}
		}
		results := promoted(op, args)
		for i, x := range results {
			if t := op.Result(i).Type(); t.IsFloat() {
				results[i] = x.Cast(arith.TruncF, t)
			} else {
				results[i] = x.Signed(t)
			}
		}
		op.ReplaceWith(formula.Values(results...)...)
	}
}

// widen extends an operand in the way that op reads it.
func widen(op *ir.Op, x val) val {
	t := x.Type()
	switch {
	case !isSmall(t):
		return x
	case t.IsNarrowFloat():
		return x.Cast(arith.ExtF, ir.F32)
	}
	switch op.Def {
	case arith.DivSI, arith.RemSI, arith.FloorDivSI, arith.CeilDivSI, arith.ShRSI, arith.MinSI, arith.MaxSI,
		arith.MulSIExtended, arith.SIToFP, arith.IndexCast, math.AbsI, math.IPowI, math.FPowI:
		return x.Signed(container(t))
	case arith.CmpI:
		if p := arith.Predicate(op.IntAttr("predicate")); p >= arith.SLT && p <= arith.SGE {
			return x.Signed(container(t))
		}
	case arith.AddI, arith.SubI, arith.MulI, arith.AndI, arith.OrI, arith.XOrI:
		// The high bits do not reach the low ones, so they need no clearing.
		if cut := x.DefinedBy(arith.TruncI); cut != nil && cut.Arg(0).Type() == container(t) {
			return x.B.Of(cut.Arg(0))
		}
	}
	return x.Unsigned(container(t))
}

// promoted returns wide values whose low bits, or roundings, are the results of op.
func promoted(op *ir.Op, args []val) []val {
	x, from, to := args[0], op.Arg(0).Type(), op.Result(0).Type()
	spare := x.Type().Width() - from.Width()
	switch op.Def {
	case arith.IndexCast:
		return []val{x.Signed(ir.I32)}
	case arith.IndexCastUI:
		return []val{x.Unsigned(ir.I32).Unsigned(to)}
	case math.CountLeadingZeros:
		return []val{x.Unary(op.Def).Sub(spare)}
	case math.CountTrailingZeros:
		return []val{x.Or(uint64(1) << from.Width()).Unary(op.Def)}
	case math.IsNormal:
		if f := from.Format(); from == arith.E8M0 {
			return []val{x.IsNaN().Not()}
		} else if from != ir.BF16 {
			return []val{x.Abs().AtLeast(gomath.Ldexp(1, f.LeastExponent())).And(x.Abs().AtMost(f.Value(f.Largest())))}
		}
	case arith.AddUIExtended:
		sum := x.Add(args[1])
		return []val{sum, sum.Shr(from.Width())}
	case arith.MulUIExtended, arith.MulSIExtended:
		high := x.B.New(op.Def, []*ir.Type{x.Type(), x.Type()}, x.Shl(spare).Value, args[1].Value).Result(1)
		return []val{x.Mul(args[1]), x.B.Of(high)}
	case arith.SIToFP, arith.UIToFP:
		if to.IsNarrowFloat() && from.Width() > f32Digits {
			return []val{toFloat(x, op.Is(arith.SIToFP), f32Digits)}
		}
	}
	types := ir.TypesOf(op.Results())
	for i, t := range types {
		if t.IsNarrowFloat() {
			types[i] = ir.F32
		} else if isNarrow(t) || t == ir.I1 && (t == from && !op.Is(arith.CmpI) || op.Is(arith.FPToSI, arith.FPToUI)) {
			types[i] = container(t)
		}
	}
	wide := x.B.New(op.Def, types, formula.Values(args...)...)
	wide.SetAttr("predicate", op.Attr("predicate")).SetAttr("fastmath", op.Attr("fastmath"))
	return x.B.OfAll(wide.Results())
}

const f32Digits = 24

// toFloat converts the integer x to f32 by way of its first digits bits. The last of them is set if
// any that follows is, so that a later rounding to fewer bits is not misled.
func toFloat(x val, signed bool, digits int) val {
	magnitude := x
	if signed {
		magnitude = x.Abs()
	}
	dropped := mathlib.LeadingZeros(magnitude).From(x.Type().Width() - digits).Max(0)
	shift := dropped.Unsigned(x.Type())
	top := magnitude.Shr(shift)
	inexact := top.Shl(shift).NotEq(magnitude)
	power := dropped.Add(127).Shl(23).As(ir.F32)
	result := top.Unsigned(ir.I32).Or(inexact.Unsigned(ir.I32)).Unsigned(ir.F32).Mul(power)
	if signed {
		return x.Less(0).Select(result.Neg(), result)
	}
	return result
}
