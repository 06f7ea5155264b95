package emulate

import (
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

func isI64(t *ir.Type) bool { return t == ir.I64 }

// Wide replaces each i64 by two i32. It adds no loop.
func Wide(fn *ir.Op) {
	b := formula.In(fn)
	for op := range fn.Walk() {
		if op.NumArgs() > 0 && touches(op, isI64) {
			b.Before(op)
			if result, ok := simplerWide(op, b.OfAll(op.Args())); ok {
				op.ReplaceWith(result.Value)
			}
		}
	}
	split := func(t *ir.Type) []*ir.Type {
		if t == ir.I64 {
			return []*ir.Type{ir.I32, ir.I32}
		}
		return nil
	}
	convert := func(op *ir.Op, args [][]val) []val {
		if op.Is(arith.Constant) {
			bits := op.Attr("value").(ir.ScalarAttr).Bits
			return []val{b.Const(ir.I32, bits), b.Const(ir.I32, bits>>32)}
		}
		return onPairs(op, args)
	}
	(&retyper{b: b, split: split, convert: convert}).run(fn)
}

// simplerWide says the harder i64 ops in terms of those that onPairs knows.
func simplerWide(op *ir.Op, args []val) (result val, ok bool) {
	x, y := args[0], args[len(args)-1]
	switch op.Def {
	case arith.MinSI:
		result = x.Less(y).Select(x, y)
	case arith.MaxSI:
		result = x.Less(y).Select(y, x)
	case arith.MinUI:
		result = x.Below(y).Select(x, y)
	case arith.MaxUI:
		result = x.Below(y).Select(y, x)
	case arith.DivUI:
		result, _ = divide(x, y)
	case arith.RemUI, arith.RemSI: // a remsi is left only where both operands are positive
		_, result = divide(x, y)
	case arith.DivSI, arith.FloorDivSI:
		q, _ := divide(x.Abs(), y.Abs())
		result = x.Xor(y).Less(0).Select(q.Neg(), q)
	case arith.SIToFP, arith.UIToFP:
		result = toFloat(x, op.Is(arith.SIToFP), 32)
	case arith.FPToUI:
		result = fromFloat(x)
	case arith.FPToSI:
		magnitude := fromFloat(x.Abs())
		result = x.Less(0).Select(magnitude.Neg(), magnitude)
	default:
		return val{}, false
	}
	return result, true
}

// fromFloat truncates an f32 that is not negative.
func fromFloat(x val) val {
	high := x.Mul(0x1p-32).Unary(math.Trunc)
	low := x.Sub(high.Mul(0x1p32))
	return formula.Join(low.Cast(arith.FPToUI, ir.I32), high.Cast(arith.FPToUI, ir.I32))
}

// divide divides unsigned numbers. Each round takes off a quotient that f32 estimates a little too
// low, which gains 18 bits. After four, at most one divisor is left over.
func divide(x, y val) (quotient, rest val) {
	roughly := func(v val) val {
		low, high := v.Halves()
		return high.Unsigned(ir.F32).MulAdd(0x1p32, low.Unsigned(ir.F32))
	}
	inverse := roughly(y).Under(1 - 0x1p-19)
	quotient, rest = x.Like(0), x
	for range 4 {
		part := fromFloat(roughly(rest).Mul(inverse))
		quotient, rest = quotient.Add(part), rest.Sub(part.Mul(y))
	}
	done := rest.Below(y)
	return done.Select(quotient, quotient.Add(1)), done.Select(rest, rest.Sub(y))
}

// onPairs computes op on pairs of words, the low one first.
func onPairs(op *ir.Op, args [][]val) []val {
	if len(args) == 0 {
		panic(unsupported(op))
	}
	x, y := args[0], args[len(args)-1]
	switch op.Def {
	case arith.AndI, arith.OrI, arith.XOrI:
		return []val{x[0].Binary(op.Def, y[0]), x[1].Binary(op.Def, y[1])}
	case arith.AddI:
		low := x[0].Add(y[0])
		return []val{low, x[1].Add(y[1]).Add(low.Below(x[0]).Unsigned(ir.I32))}
	case arith.SubI:
		return []val{x[0].Sub(y[0]), x[1].Sub(y[1]).Sub(x[0].Below(y[0]).Unsigned(ir.I32))}
	case arith.MulI:
		_, carry := x[0].MulWide(y[0])
		return []val{x[0].Mul(y[0]), carry.Add(x[0].Mul(y[1])).Add(x[1].Mul(y[0]))}
	case arith.ShLI, arith.ShRUI, arith.ShRSI:
		return shiftPair(op.Def, x[0], x[1], y[0])
	case arith.CmpI:
		return []val{comparePairs(arith.Predicate(op.IntAttr("predicate")), x, y)}
	case arith.TruncI:
		return []val{x[0].Unsigned(op.Result(0).Type())}
	case arith.ExtUI:
		low := x[0].Unsigned(ir.I32)
		return []val{low, low.Like(0)}
	case arith.ExtSI:
		low := x[0].Signed(ir.I32)
		return []val{low, low.Sar(31)}
	}
	panic(unsupported(op))
}

func shiftPair(def *ir.OpDef, low, high, count val) []val {
	n, far := count.And(31), count.And(32).NotEq(0)
	// The bits that cross over move by 32 - n, in two steps as n may be 0.
	if def == arith.ShLI {
		moved, crossed := low.Shl(n), low.Shr(1).Shr(n.Xor(31))
		return []val{far.Select(0, moved), far.Select(moved, high.Shl(n).Or(crossed))}
	}
	moved, crossed, fill := high.Binary(def, n), high.Shl(1).Shl(n.Xor(31)), high.Like(0)
	if def == arith.ShRSI {
		fill = high.Sar(31)
	}
	return []val{far.Select(moved, low.Shr(n).Or(crossed)), far.Select(fill, moved)}
}

func comparePairs(p arith.Predicate, x, y []val) val {
	unsigned := p
	if p >= arith.SLT && p <= arith.SGE {
		unsigned += arith.ULT - arith.SLT
	}
	return x[1].Eq(y[1]).Select(x[0].Compare(unsigned, y[0]), x[1].Compare(p, y[1]))
}
