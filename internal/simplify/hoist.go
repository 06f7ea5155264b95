package simplify

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// HoistInvariants moves scalar arithmetic that is the same on every trip out of scf.for loops.
func HoistInvariants(root *ir.Op) {
	for loop := range root.WalkPost() {
		if !loop.Is(scf.For) {
			continue
		}
		body := loop.Body(0)
		for op := range body.Ops() {
			if speculatable(op) && !slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.Block() == body }) {
				op.MoveBefore(loop)
			}
		}
	}
}

// speculatable reports whether op may run even though its loop does not.
func speculatable(op *ir.Op) bool {
	if op.NumResults() == 0 || op.Result(0).Type().IsTensor() {
		return false
	}
	switch op.Name() {
	case "arith.divsi", "arith.divui", "arith.remsi", "arith.remui", "arith.ceildivsi", "arith.ceildivui", "arith.floordivsi":
		divisor, _ := op.Arg(1).ConstantInt()
		return divisor > 0
	}
	return op.Def.Eval != nil || op.Has(ir.ConstantLike)
}
