package arith

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/ir"
)

// The casts. A float outside the range of an integer type gives the nearest integer, and a NaN gives zero.
var (
	ExtSI       = cast("extsi", "int", "int", "", widens, ByType(signExtend), nil)
	ExtUI       = cast("extui", "int", "int", "", widens, ByType(zeroExtend), nil)
	TruncI      = cast("trunci", "int", "int", overflow, narrows, ByType(zeroExtend), undoes(ExtSI, ExtUI))
	ExtF        = cast("extf", "float", "float", FastMath, widens, round, nil)
	TruncF      = cast("truncf", "float", "float", " {rounding}"+FastMath, narrows, round, undoes(ExtF))
	SIToFP      = cast("sitofp", "int", "float", "", noIndex, ByType(signedToFloat), nil)
	UIToFP      = cast("uitofp", "int", "float", "", noIndex, ByType(unsignedToFloat), nil)
	FPToSI      = cast("fptosi", "float", "int", "", noIndex, ByType(floatToSigned), nil)
	FPToUI      = cast("fptoui", "float", "int", "", noIndex, ByType(floatToUnsigned), nil)
	IndexCast   = cast("index_cast", "int", "int", "", oneIndex, ByType(signExtend), foldRoundTrip)
	IndexCastUI = cast("index_castui", "int", "int", "", oneIndex, ByType(zeroExtend), foldRoundTrip)
	Bitcast     = cast("bitcast", "any", "any", "", sameWidth, ByType(zeroExtend), foldRoundTrip)
)

func cast(name, from, to, flags string, allows func(from, to *ir.Type) bool, eval func(*ir.Op, int) ir.ScalarFunc, fold func(*ir.Op) *ir.Value) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "arith." + name,
		Operands: "in:" + from,
		Results:  "out:" + to,
		Traits:   Pure,
		Syntax:   "{in}" + flags + " {attrs} : {type in} to {type out}",
		Fields:   roundingField,
		Eval:     eval,
		Fold:     fold,
		Check:    func(op *ir.Op) error { return checkCast(op, allows) },
	})
}

func checkCast(op *ir.Op, allows func(from, to *ir.Type) bool) error {
	from, to := op.Arg(0).Type(), op.Result(0).Type()
	if from.IsMemRef() || to.IsMemRef() || !sameShape(from, to) || !allows(from.Elem(), to.Elem()) {
		return fmt.Errorf("cannot turn %v into %v", from, to)
	}
	if mode := Rounding(op); mode < 0 || mode > floats.NearestAway {
		return fmt.Errorf("cannot have %d as its rounding mode", mode)
	}
	return nil
}

// Rounding returns the mode in which a cast of floats rounds.
func Rounding(op *ir.Op) floats.Rounding { return floats.Rounding(op.IntAttr("roundingmode")) }

// rounder returns the function that rounds a number to the type of op's result, in its mode.
func rounder(op *ir.Op) func(float64) uint64 {
	to, mode := op.Result(0).Type().Elem(), Rounding(op)
	if mode == floats.NearestEven || to.Format() == nil {
		return to.FloatBits
	}
	return func(v float64) uint64 { return to.Format().Round(v, mode) }
}

var roundingModes = []string{"to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"}

var roundingField = map[string]ir.Field{"rounding": {
	Attrs: []string{"roundingmode"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		if word := p.PeekWord(); word != "" && word != "fastmath" {
			op.SetAttr("roundingmode", ir.IntAttr(ir.I32, int64(p.OneOf(roundingModes...))))
		}
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.Attr("roundingmode") != nil {
			p.Printf("%s", roundingModes[op.IntAttr("roundingmode")])
		}
	},
}}

func noIndex(from, to *ir.Type) bool  { return from != ir.Index && to != ir.Index }
func oneIndex(from, to *ir.Type) bool { return (from == ir.Index) != (to == ir.Index) }
func widens(from, to *ir.Type) bool   { return noIndex(from, to) && from.Width() < to.Width() }
func narrows(from, to *ir.Type) bool  { return widens(to, from) }

func sameWidth(from, to *ir.Type) bool {
	return from.IsScalar() && to.IsScalar() && noIndex(from, to) && from.Width() == to.Width()
}

// undoes folds a cast of a value that one of defs has widened from the same type.
func undoes(defs ...*ir.OpDef) func(*ir.Op) *ir.Value {
	return func(op *ir.Op) *ir.Value {
		if inner := op.Arg(0).Op(); inner.Is(defs...) && inner.Arg(0).Type() == op.Result(0).Type() {
			return inner.Arg(0)
		}
		return nil
	}
}

// foldRoundTrip folds a cast to the same type, and one back from a type that is no narrower.
func foldRoundTrip(op *ir.Op) *ir.Value {
	via, t := op.Arg(0).Type(), op.Result(0).Type()
	switch {
	case via == t:
		return op.Arg(0)
	case via.Elem().Width() < t.Elem().Width():
		return nil
	}
	return undoes(op.Def)(op)
}

func signExtend(from, to *ir.Type) ir.ScalarFunc {
	return func(x, _, _ uint64) uint64 { return to.IntBits(from.IntValue(x)) }
}

func zeroExtend(_, to *ir.Type) ir.ScalarFunc {
	return func(x, _, _ uint64) uint64 { return to.IntBits(int64(x)) }
}

func round(op *ir.Op, _ int) ir.ScalarFunc {
	if !computable(op) {
		return nil
	}
	from, to := op.Arg(0).Type().Elem(), rounder(op)
	return func(x, _, _ uint64) uint64 { return to(from.FloatValue(x)) }
}

func signedToFloat(from, to *ir.Type) ir.ScalarFunc {
	return func(x, _, _ uint64) uint64 {
		v := from.IntValue(x)
		if v < 0 {
			return to.FloatBits(-magnitude(uint64(-v), to))
		}
		return to.FloatBits(magnitude(uint64(v), to))
	}
}

func unsignedToFloat(_, to *ir.Type) ir.ScalarFunc {
	return func(x, _, _ uint64) uint64 { return to.FloatBits(magnitude(x, to)) }
}

// magnitude returns a float64 that rounds to the same value of type to as x does.
// Bits that it cannot hold leave a trace in its last place, so that they still break a tie.
func magnitude(x uint64, to *ir.Type) float64 {
	if extra := bits.Len64(x) - 53; extra > 0 && to != ir.F64 {
		x = (x>>extra | Bit(x&(1<<extra-1) != 0)) << extra
	}
	return float64(x)
}

func floatToSigned(from, to *ir.Type) ir.ScalarFunc {
	limit, largest := math.Ldexp(1, to.Width()-1), to.IntBits(-1)>>1
	return func(x, _, _ uint64) uint64 {
		switch v := from.FloatValue(x); {
		case math.IsNaN(v):
			return 0
		case v >= limit:
			return largest
		default:
			return to.IntBits(int64(max(v, -limit)))
		}
	}
}

func floatToUnsigned(from, to *ir.Type) ir.ScalarFunc {
	limit := math.Ldexp(1, to.Width())
	return func(x, _, _ uint64) uint64 {
		switch v := from.FloatValue(x); {
		case v >= limit:
			return to.IntBits(-1)
		case v > 0:
			return uint64(v)
		}
		return 0
	}
}
