package simplify

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// HoistInvariants moves scalar arithmetic that is the same on every trip out of scf.for loops.
func HoistInvariants(root *ir.Op) { hoistFrom(root, scf.For) }

// HoistFromAllLoops is [HoistInvariants] for every kind of loop, those that may become kernels too.
func HoistFromAllLoops(root *ir.Op) {
	hoistFrom(root, scf.For, scf.While, scf.Parallel, scf.Forall, affine.For, affine.Parallel)
}

func hoistFrom(root *ir.Op, loops ...*ir.OpDef) {
	for loop := range root.WalkPost() {
		if !loop.Is(loops...) {
			continue
		}
		Hoist(loop, Speculatable)
	}
}

// Hoist moves out of one loop the ops without regions that movable accepts, and whose operands are the same on every trip.
func Hoist(loop *ir.Op, movable func(op *ir.Op) bool) {
	for i := range loop.Regions() {
		body := loop.Body(i)
		for op := range body.Ops() {
			if movable(op) && !slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.Block() == body }) {
				op.MoveBefore(loop)
			}
		}
	}
}

// Speculatable reports whether op may run even though its loop does not.
func Speculatable(op *ir.Op) bool {
	if op.NumResults() == 0 || op.Result(0).Type().IsTensor() {
		return false
	}
	if op.Has(ir.Divides) {
		divisor, _ := op.Arg(1).ConstantInt()
		return divisor > 0
	}
	return op.Def.Eval != nil || op.Has(ir.ConstantLike) || op.Is(affine.Apply, affine.Min, affine.Max)
}
