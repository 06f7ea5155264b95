package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// carryPadded makes a loop carry the padded form of what it pads, updates and unpads on each trip. It returns the new pad, or nil.
//
//	for acc { yield insert(unpad(update(pad(extract(acc))))) }    =>    insert(unpad(for padded = pad(extract(acc)) { yield update(padded) }))
func carryPadded(pad, loop *ir.Op) *ir.Op {
	head, source := []*ir.Op{pad}, pad.Arg(0)
	arg := source
	if slice := source.DefinedBy(tensor.ExtractSlice); slice != nil {
		head, arg = []*ir.Op{slice, pad}, slice.Arg(0)
	}
	updated := updateOf(pad.Result(0))
	if low, _ := tensor.Padding(pad); pad.Block() != loop.Body(0) || arg.Op() != nil || arg.Block() != pad.Block() || updated == nil || !allAre(low, 0) {
		return nil
	}
	i, yield := arg.Index()-1, loop.Body(0).Last()
	tail := unpadding(updated, source, arg)
	if result := append([]*ir.Op{updated.Op()}, tail...)[len(tail)]; yield.Arg(i).Op() != result || yield.Arg(i).OnlyUse() == nil ||
		len(tail) == 0 && yield.Arg(i) != updated || (arg != source) != result.Is(tensor.InsertSlice) {
		return nil
	}
	moved := slices.Concat(head, tail)
	for _, v := range []*ir.Value{arg, source} {
		for use := range v.Uses() {
			if !slices.Contains(moved, use.Op) {
				return nil
			}
		}
	}
	var outside []*ir.Value
	for _, op := range moved {
		outside = append(outside, slices.DeleteFunc(op.Inputs(), func(v *ir.Value) bool { return v.Type().IsTensor() })...)
	}
	if !invariant(loop, outside...) {
		return nil
	}
	transform.Guard(loop, moved...)
	lift(loop, outside...)
	before, after, result := ir.Before(loop), ir.After(loop), loop.Result(i)
	users, m := slices.Collect(result.Uses()), ir.Mapping{arg: loop.Arg(3 + i), updated: result}
	for _, op := range head {
		before.Clone(op, m)
	}
	padded := m[pad.Result(0)]
	loop.SetArg(3+i, padded)
	result.SetType(padded.Type())
	for _, op := range tail {
		after.Clone(op, m)
	}
	for _, use := range users {
		use.Set(m[yield.Arg(i)])
	}
	yield.SetArg(i, updated)
	pad.Result(0).ReplaceUses(arg)
	for _, op := range slices.Backward(moved) {
		op.Erase()
	}
	arg.SetType(padded.Type())
	return padded.Op()
}

// updateOf returns what becomes of v if it is only the output of one op, or of a loop around one, so that its elements stay apart.
func updateOf(v *ir.Value) *ir.Value {
	use := v.OnlyUse()
	if use == nil || use.Op.Block() != v.Block() {
		return nil
	}
	if s, ok := linalg.AsStructured(use.Op); ok && use.Index >= len(s.Inputs) && len(s.Outputs) == 1 {
		return use.Op.Result(0)
	}
	if i := use.Index - 3; use.Op.Is(scf.For) {
		if inner := updateOf(use.Op.Body(0).Arg(1 + i)); inner == use.Op.Body(0).Last().Arg(i) && inner.OnlyUse() != nil {
			return use.Op.Result(i)
		}
	}
	return nil
}

// unpadding returns the ops that take v back to the shape of source, and then put it in source's place in whole.
func unpadding(v, source, whole *ir.Value) (ops []*ir.Op) {
	steps := []func(op *ir.Op) bool{
		func(op *ir.Op) bool { return op.Is(tensor.ExtractSlice) && isWhole(shaped.SliceOf(op), source) },
		func(op *ir.Op) bool {
			return (op.Is(bufferization.MaterializeInDestination) || op.Name() == "linalg.copy") && op.Arg(1) == source
		},
		func(op *ir.Op) bool {
			return op.Is(tensor.InsertSlice) && op.Arg(1) == whole && whole != source && shaped.SliceOf(op).Equal(shaped.SliceOf(source.Op()))
		},
	}
	for _, fits := range steps {
		if use := v.OnlyUse(); use != nil && use.Index == 0 && use.Op.Block() == v.Block() && fits(use.Op) {
			ops, v = append(ops, use.Op), use.Op.Result(0)
		}
	}
	return ops
}
