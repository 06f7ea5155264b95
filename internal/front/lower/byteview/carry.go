package byteview

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// receivers returns the values that control flow sets to the operand of a use.
func receivers(use *ir.Use) []*ir.Value {
	op, i := use.Op, use.Index
	if op.Is(scf.Yield) {
		if op = op.Parent(); op.Is(scf.For) {
			i += 3 // the bounds come first
		}
	}
	switch {
	case op.Is(scf.For):
		return []*ir.Value{op.Body(0).Arg(i - 2), op.Result(i - 3)}
	case op.Is(scf.While):
		return []*ir.Value{op.Body(0).Arg(i)}
	case op.Is(scf.Condition):
		return []*ir.Value{op.Parent().Body(1).Arg(i - 1), op.Parent().Result(i - 1)}
	case op.Is(scf.If):
		return []*ir.Value{op.Result(i)}
	case op.Is(arith.Select):
		return op.Results()
	}
	return nil
}

// carryOffsets makes control flow carry the offset of a static view, and of those that it alternates with, and takes the views where they arrive.
// It reports false, and changes nothing, if there is no such flow, or if something else takes part in it than views of the same bytes.
func carryOffsets(start *ir.Value) bool {
	if !start.Op().Is(memref.View) || !start.Type().IsStatic() {
		return false
	}
	bytes, t, all := start.Op().Arg(0), start.Type(), []*ir.Value{start}
	for i := 0; i < len(all); i++ {
		var linked []*ir.Value
		if v := all[i]; !v.Op().Is(memref.View) {
			if linked = view.Choices(v); linked == nil || bytes.DefinedIn(cmp.Or(v.Op(), v.Block().Parent())) {
				return false
			}
		} else if v.Op().Arg(0) != bytes {
			return false
		}
		for use := range all[i].Uses() {
			linked = append(linked, receivers(use)...)
		}
		for _, v := range linked {
			if !slices.Contains(all, v) {
				all = append(all, v)
			}
		}
	}
	for _, v := range all {
		uses := slices.Collect(v.Uses())
		offset, taken := v, v
		if v.Op().Is(memref.View) {
			offset = v.Op().Arg(1)
		} else {
			v.SetType(ir.Index)
			taken = linear.AfterDefinition(v).Value(memref.View, t, bytes, v)
		}
		for _, use := range uses {
			if use.Set(taken); receivers(use) != nil {
				use.Set(offset)
			}
		}
	}
	return len(all) > 1
}
