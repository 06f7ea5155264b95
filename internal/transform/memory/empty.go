package memory

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = transform.Define(transform.Def{
	OpDef:    ir.OpDef{Name: "transform.bufferization.empty_tensor_to_alloc_tensor", Operands: "target:ops", Results: "transformed:ops", Syntax: transform.OnOps},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		if !target.Is(tensor.Empty) {
			return c.Fail(target, "needs a tensor.empty")
		}
		alloc := ir.Before(target).NewGrouped(bufferization.AllocTensor, ir.TypesOf(target.Results()), target.Args(), nil, nil)
		target.ReplaceWith(alloc.Results()...)
		c.AddOps(0, alloc)
		return nil
	},
})

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{Name: "transform.bufferization.eliminate_empty_tensors", Operands: "target:ops", Syntax: transform.InPlace},
	Each: func(_ *transform.Call, target *ir.Op) error {
		for op := range target.Walk() {
			if op.Is(tensor.InsertSlice, tensor.ParallelInsertSlice) || op.Is(bufferization.MaterializeInDestination) && op.NumResults() == 1 {
				computeInPlace(op)
			}
		}
		return nil
	},
})

// computeInPlace starts the updates that give what put inserts from the place where it goes, if they start from an empty tensor.
func computeInPlace(put *ir.Op) {
	user, operand := put, 0
	for {
		v := user.Arg(operand)
		op := v.Op()
		if s, ok := linalg.AsStructured(op); ok {
			user, operand = op, len(s.Inputs)+v.Index()
		} else if op.Is(scf.For, scf.Forall) {
			user, operand = op, op.NumArgs()-op.NumResults()+v.Index()
		} else if op.Is(tensor.Insert, tensor.InsertSlice, vector.TransferWrite) {
			user, operand = op, 1
		} else {
			break
		}
	}
	empty := user.Arg(operand)
	if user == put || !empty.Op().Is(tensor.Empty) || !empty.Type().IsStatic() && user.Block() != put.Block() && !put.Is(tensor.ParallelInsertSlice) ||
		slices.ContainsFunc(put.Args()[1:], func(v *ir.Value) bool { return !transform.Available(v, user) }) {
		return
	}
	place := put.Arg(1)
	if !put.Is(bufferization.MaterializeInDestination) {
		place = shaped.SliceOf(put).New(ir.Before(user), tensor.ExtractSlice, []*ir.Type{put.Arg(0).Type()}, place).Result(0)
	}
	if place.Type() == empty.Type() {
		user.SetArg(operand, place)
	}
}
