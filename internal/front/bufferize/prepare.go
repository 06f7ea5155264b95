package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// prepare rewrites, still on tensors, what would cost a copy or need a case of its own.
func prepare(fn *ir.Op) {
	for op := range fn.Walk() {
		for _, region := range op.Regions() {
			if len(region.Blocks()) > 1 {
				panic(op.Errorf("has branches between blocks, which must be structured before bufferization"))
			}
		}
		switch op.Def {
		case arith.Select:
			if op.Arg(0).Type() == ir.I1 && op.Result(0).Type().IsTensor() {
				selectToIf(op)
			}
		case scf.Forall:
			readSharedFromInit(op)
		case scf.If:
			if inKernel(op) {
				takeBeforeBranching(op)
			}
		case tensor.InsertSlice:
			unshareEmpty(op)
		}
		if s, ok := linalg.AsStructured(op); ok {
			repeatFills(s)
		}
	}
	rewrite.RemoveDead(fn)
}

func selectToIf(op *ir.Op) {
	side := func(operand int) func(*ir.Builder) []*ir.Value {
		return func(*ir.Builder) []*ir.Value { return []*ir.Value{op.Arg(operand)} }
	}
	op.ReplaceWith(scf.NewIf(ir.Before(op), op.Arg(0), side(1), side(2)).Results()...)
}

// takesAttr marks a tensor.cast to the same type that stands for an update: its result may be changed in place.
const takesAttr = "spvgen.takes"

// takeBeforeBranching has any copy of a tensor that both branches update made before them, so that they share one buffer.
func takeBeforeBranching(op *ir.Op) {
	for i, result := range op.Results() {
		if v := updatedBy(op, i); v != nil && result.Type().IsTensor() {
			taken := ir.Before(op).New(tensor.Cast, ir.TypesOf([]*ir.Value{v}), v).SetAttr(takesAttr, ir.UnitAttr{})
			for use := range v.Uses() {
				if op.Contains(use.Op) {
					use.Set(taken.Result(0))
				}
			}
		}
	}
}

// unshareEmpty gives an insertion an empty tensor of its own, early enough for its source to be computed there.
func unshareEmpty(insert *ir.Op) {
	empty := insert.Arg(1).DefinedBy(tensor.Empty)
	if empty == nil {
		return
	}
	b := ir.After(empty)
	if empty.Block() != insert.Block() || empty.NumArgs() == 0 {
		b = ir.AtStart(insert.Block(), empty.Loc)
	}
	insert.SetArg(1, b.Clone(empty, ir.Mapping{}).Result(0))
}

// repeatFills puts a fill just before each op that accumulates into it. That
// is cheaper than a copy of a shared fill, and lets the two become one kernel.
func repeatFills(s *linalg.Structured) {
	for k, init := range s.Outputs {
		operand := len(s.Inputs) + k
		if fill := init.Op(); fill != nil && !overwrites(s, operand) && isFill(fill) {
			s.Op.SetArg(operand, ir.Before(s.Op).Clone(fill, ir.Mapping{}).Result(0))
		}
	}
}

func isFill(op *ir.Op) bool {
	s, ok := linalg.AsStructured(op)
	if !ok || op.NumResults() != 1 || slices.ContainsFunc(ir.TypesOf(s.Inputs), (*ir.Type).IsTensor) {
		return false
	}
	for inner := range s.Body().Ops() {
		if inner != s.Body().Last() && !inner.Has(ir.ConstantLike) {
			return false
		}
	}
	return overwrites(s, len(s.Inputs))
}
