// Package hostop says which ops the host can run. The pass that splits a function between host and
// device, and the one that writes the host's plan, both read it.
package hostop

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// Binary gives the step for each integer op of two operands and one result.
var Binary = map[*ir.OpDef]program.Op{
	arith.AddI: program.OpAddI, arith.SubI: program.OpSubI, arith.MulI: program.OpMulI,
	arith.DivSI: program.OpDivSI, arith.DivUI: program.OpDivUI,
	arith.CeilDivSI: program.OpCeilDivSI, arith.CeilDivUI: program.OpCeilDivUI, arith.FloorDivSI: program.OpFloorDivSI,
	arith.RemSI: program.OpRemSI, arith.RemUI: program.OpRemUI,
	arith.AndI: program.OpAndI, arith.OrI: program.OpOrI, arith.XOrI: program.OpXOrI,
	arith.ShLI: program.OpShLI, arith.ShRSI: program.OpShRSI, arith.ShRUI: program.OpShRUI,
	arith.MinSI: program.OpMinSI, arith.MinUI: program.OpMinUI, arith.MaxSI: program.OpMaxSI, arith.MaxUI: program.OpMaxUI,
}

// Float gives the step for each op that the host does to or from f64, so that a program can
// time itself on a device that has no f64.
var Float = map[*ir.OpDef]program.Op{
	arith.AddF: program.OpAddF, arith.SubF: program.OpSubF, arith.MulF: program.OpMulF, arith.DivF: program.OpDivF,
	arith.SIToFP: program.OpSIToFP, arith.TruncF: program.OpTruncF,
}

// IsScalar reports whether op is scalar arithmetic that the host can do. It can move the bits of any
// float, but computes only with integers and f64.
func IsScalar(op *ir.Op) bool {
	if op.NumResults() == 0 || !op.Result(0).Type().IsScalar() || op.Result(0).Type().Width() > 64 {
		return false
	}
	if op.Is(arith.TruncF) {
		return op.Arg(0).Type() == ir.F64 && op.Result(0).Type() == ir.F32 && op.Attr("roundingmode") == nil
	}
	if _, float := Float[op.Def]; float {
		return op.Result(0).Type() == ir.F64
	}
	_, binary := Binary[op.Def]
	return binary || op.Is(arith.Constant, arith.CmpI, arith.Select, arith.Bitcast, arith.ExtSI, arith.ExtUI, arith.TruncI,
		arith.IndexCast, arith.IndexCastUI, arith.MulSIExtended, arith.MulUIExtended, arith.AddUIExtended)
}

// MayFail reports whether op divides by something that may be zero, which on the host is an error.
func MayFail(op *ir.Op) bool {
	if !op.Has(ir.Divides) {
		return false
	}
	divisor, _ := op.Arg(1).ConstantInt()
	return divisor == 0
}
