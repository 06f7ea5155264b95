package tensor

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// ExtractSlice returns a part of a tensor; see [shaped.SliceOf].
var ExtractSlice = ir.Define(ir.OpDef{
	Name:     "tensor.extract_slice",
	Operands: "source:tensor" + shaped.SliceOperands,
	Results:  "result:tensor",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{source}" + shaped.SliceSyntax + " {attrs} : {type source} to {type result}",
	Check:    func(op *ir.Op) error { return shaped.SliceOf(op).Check(op.Arg(0).Type(), op.Result(0).Type()) },
	Fold: func(op *ir.Op) *ir.Value {
		s, t := shaped.SliceOf(op), op.Result(0).Type()
		if op.Arg(0).Type() == t && s.Covers(t) {
			return op.Arg(0)
		}
		if insert := op.Arg(0).DefinedBy(InsertSlice); insert != nil && insert.Arg(0).Type() == t && shaped.SliceOf(insert).Equal(s) {
			return insert.Arg(0)
		}
		return nil
	},
})

const insertSyntax = "{source} into {dest}" + shaped.SliceSyntax + " {attrs} : {type source} into {type dest}"

// InsertSlice returns a tensor with a part replaced.
var InsertSlice = ir.Define(ir.OpDef{
	Name:     "tensor.insert_slice",
	Operands: "source:tensor dest:tensor" + shaped.SliceOperands,
	Results:  "result:same(dest)",
	Traits:   ir.NoEffects,
	Syntax:   insertSyntax,
	Check:    checkInsert,
	Fold: func(op *ir.Op) *ir.Value {
		s, part, whole := shaped.SliceOf(op), op.Arg(0), op.Arg(1)
		if part.Type() == whole.Type() && s.Covers(whole.Type()) {
			return part
		}
		if from := part.Op(); from != nil && from.Name() == "tensor.extract_slice" && from.Arg(0) == whole && shaped.SliceOf(from).Equal(s) {
			return whole
		}
		return nil
	},
})

// ParallelInsertSlice writes the part of a shared tensor that one trip of an scf.forall computes.
var ParallelInsertSlice = ir.Define(ir.OpDef{
	Name:     "tensor.parallel_insert_slice",
	Operands: "source:tensor dest:tensor" + shaped.SliceOperands,
	Syntax:   insertSyntax,
	Check: func(op *ir.Op) error {
		if op.Parent() == nil || op.Parent().Name() != "scf.forall.in_parallel" {
			return fmt.Errorf("must be in an scf.forall.in_parallel")
		}
		return checkInsert(op)
	},
})

func checkInsert(op *ir.Op) error {
	return shaped.SliceOf(op).Check(op.Arg(1).Type(), op.Arg(0).Type())
}

// Pad adds elements, which its body computes from their indices, at both ends of each dimension.
var Pad = ir.Define(ir.OpDef{
	Name:     "tensor.pad",
	Operands: "source:tensor low:index... high:index...",
	Results:  "result:tensor",
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Syntax: "{source} {flag nofold nofold} low{mixed low static_low} high{mixed high static_high} {region} {attrs}" +
		" : {type source} to {type result}",
	Check: func(op *ir.Op) error {
		from, to := op.Arg(0).Type(), op.Result(0).Type()
		low, high := Padding(op)
		if from.IsUnranked() || to.IsUnranked() || len(low) != from.Rank() || len(high) != from.Rank() {
			return fmt.Errorf("needs a low and a high padding for each dimension of %v", from)
		}
		shape := slices.Clone(from.Shape())
		for dim := range shape {
			shape[dim] = shaped.Add(shape[dim], shaped.Add(low[dim].Static, high[dim].Static))
		}
		if want := from.WithShape(shape...); !shaped.Compatible(want, to) {
			return fmt.Errorf("gives %v, not %v", want, to)
		}
		return checkElementBody(op)
	},
})

// Padding returns how many elements a Pad adds before and after each dimension.
func Padding(op *ir.Op) (low, high []shaped.Mixed) {
	return shaped.List(op, "low", "static_low"), shaped.List(op, "high", "static_high")
}

// Concat joins tensors along one dimension.
var Concat = ir.Define(ir.OpDef{
	Name:     "tensor.concat",
	Operands: "inputs:tensor...",
	Results:  "result:tensor",
	Traits:   ir.NoEffects,
	Syntax:   "dim({int dim i64}) {inputs} {attrs} : {functype}",
	Check: func(op *ir.Op) error {
		t, dim := op.Result(0).Type(), op.IntAttr("dim")
		if op.NumArgs() == 0 || dim < 0 || dim >= int64(t.Rank()) {
			return fmt.Errorf("needs an operand, and one of the dimensions of %v", t)
		}
		shape, total := slices.Clone(t.Shape()), int64(0)
		shape[dim] = ir.Dynamic
		for _, part := range ir.TypesOf(op.Args()) {
			if part.IsUnranked() || !shaped.Compatible(part, t.WithShape(shape...)) {
				return fmt.Errorf("cannot have %v as a part of %v", part, t)
			}
			total = shaped.Add(total, part.Shape()[dim])
		}
		if !shaped.Agree(total, t.Shape()[dim]) {
			return fmt.Errorf("has parts whose sizes add up to %d, for %v", total, t)
		}
		return nil
	},
})
