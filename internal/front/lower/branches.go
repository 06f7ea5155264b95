package lower

import (
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// Branches leaves scf.if, scf.for and scf.while as the only sequential control flow.
// It removes branches between blocks, scf.index_switch, scf.execute_region and memref.alloca_scope.
func Branches(root *ir.Op) error {
	for op := range root.WalkPost() {
		for _, region := range op.Regions() {
			if len(region.Blocks()) > 1 && op.Def.Dialect() != "spirv" {
				if err := structure(region); err != nil {
					return err
				}
			}
		}
		switch op.Def {
		case scf.ExecuteRegion, memref.AllocaScope:
			op.ReplaceWith(ir.Before(op).MoveBody(op.Body(0))...)
		case scf.IndexSwitch:
			op.ReplaceWith(lowerSwitch(ir.Before(op), op)...)
		}
	}
	return checkNesting(root, 0)
}

// maxNesting is the parser's limit on regions, which branches and inlined calls must keep to as well.
const maxNesting = 1000

func checkNesting(op *ir.Op, depth int) error {
	for _, region := range op.Regions() {
		if depth > maxNesting {
			return op.Loc.Errorf("calls and branches nest more than %d deep here", maxNesting)
		}
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				if err := checkNesting(inner, depth+1); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// lowerSwitch emits a binary search for the case, so that a wide switch does not nest deeply.
func lowerSwitch(b *ir.Builder, op *ir.Op) []*ir.Value {
	flag, cases, bodies := op.Arg(0), ir.Ints(op.Attr("cases")), map[int64]*ir.Block{}
	otherwise := func(b *ir.Builder) []*ir.Value { return b.MoveBody(op.Body(0)) }
	if len(cases) == 0 {
		return otherwise(b)
	}
	for i, n := range slices.Backward(cases) {
		bodies[n] = op.Body(1 + i)
	}
	cases = slices.Sorted(maps.Keys(bodies))
	listed := arith.Int(b, ir.I1, 0)
	for first, end := 0, 1; first < len(cases); first, end = end, end+1 {
		for end < len(cases) && cases[end] == cases[end-1]+1 {
			end++
		}
		place := arith.Binary(b, arith.SubI, flag, arith.Idx(b, cases[first]))
		listed = either(b, listed, arith.Compare(b, arith.ULT, place, arith.Idx(b, int64(end-first))))
	}
	var search func(cases []int64) func(*ir.Builder) []*ir.Value
	search = func(cases []int64) func(*ir.Builder) []*ir.Value {
		return func(b *ir.Builder) []*ir.Value {
			half := len(cases) / 2
			if half == 0 {
				return b.MoveBody(bodies[cases[0]])
			}
			return scf.NewIf(b, arith.Compare(b, arith.SLT, flag, arith.Idx(b, cases[half])), search(cases[:half]), search(cases[half:])).Results()
		}
	}
	return scf.NewIf(b, listed, search(cases), otherwise).Results()
}
