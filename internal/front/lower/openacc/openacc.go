// Package openacc turns OpenACC into loops and copies.
package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Lower removes the acc ops of module. Calls must have been inlined, and branches and affine ops lowered.
// It refuses a program by a panic with an *ir.Error.
func Lower(module *ir.Op) {
	for fn := range module.Body(0).Ops() {
		if fn.Is(funcs.Func) && holds(fn, isACC) {
			shareGlobals(fn)
			scopePrivates(fn)
			lowerData(fn)
			lowerCompute(fn)
			lowerAtomics(fn)
			lowerGetters(fn)
			rewrite.RemoveDead(fn)
			for op := range fn.Walk() {
				op.SetAttr(acc.ScalarAttr, nil)
			}
		}
	}
	for op := range module.Body(0).Ops() {
		if isACC(op) && op.Attr("sym_name") != nil {
			op.Erase()
		}
	}
}

func isACC(op *ir.Op) bool { return op.Def.Dialect() == "acc" }

// holds reports whether an op inside root satisfies a test.
func holds(root *ir.Op, test func(*ir.Op) bool) bool {
	for op := range root.Walk() {
		if op != root && test(op) {
			return true
		}
	}
	return false
}

// shareGlobals gives each global one value, as variables are told apart by their values.
func shareGlobals(fn *ir.Op) {
	first := map[ir.Attr]*ir.Op{}
	for op := range fn.Walk() {
		if !op.Is(memref.GetGlobal) {
			continue
		}
		if shared := first[op.Attr("name")]; shared != nil {
			op.ReplaceWith(shared.Result(0))
		} else {
			first[op.Attr("name")] = op
			op.MoveBefore(fn.Body(0).First())
		}
	}
}

// writes reports whether op may change the memref that is its operand i. Taking a view of it does not.
func writes(op *ir.Op, i int) bool {
	if s, ok := linalg.AsStructured(op); ok {
		return i >= len(s.Inputs)
	}
	switch op.Def {
	case memref.Copy, acc.AtomicRead:
		return i == 1
	case acc.Private, acc.Firstprivate:
		return false
	}
	return touches(op) && !op.Has(ir.ReadOnly)
}

// touches reports whether op may read or write the elements of its operands.
func touches(op *ir.Op) bool {
	return !op.Has(ir.NoEffects) && !op.Has(ir.ViewLike) && !op.Is(memref.Dealloc, acc.Private) && !acc.IsDirective(op) && !op.Is(acc.Loop)
}

// usesIn returns the uses of v inside op.
func usesIn(op *ir.Op, v *ir.Value) []*ir.Use {
	return slices.DeleteFunc(slices.Collect(v.Uses()), func(u *ir.Use) bool { return u.Op == op || !op.Contains(u.Op) })
}

func replaceIn(op *ir.Op, v, w *ir.Value) {
	for _, u := range usesIn(op, v) {
		u.Set(w)
	}
}

// dissolve puts the ops of op's region in its place.
func dissolve(op *ir.Op) {
	var results []*ir.Value
	if op.Body(0) != nil {
		results = ir.Before(op).MoveBody(op.Body(0))
	}
	op.ReplaceWith(results...)
}

func usesBy(op *ir.Op, v *ir.Value) []*ir.Use {
	return slices.DeleteFunc(slices.Collect(v.Uses()), func(u *ir.Use) bool { return u.Op != op })
}

// writtenBy reports whether op, or one of its reduction clauses, may write a memref that picks accepts.
func writtenBy(op *ir.Op, picks func(*ir.Value) bool) bool {
	writer := func(inner *ir.Op) bool {
		for i := range inner.NumArgs() {
			if v := inner.Arg(i); v.Type().IsMemRef() && writes(inner, i) && picks(v) {
				return true
			}
		}
		return false
	}
	return holds(op, writer) || isACC(op) && slices.ContainsFunc(acc.Privates(op), writer)
}
