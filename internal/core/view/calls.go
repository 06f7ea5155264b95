package view

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// GivenAliases returns the functions, in the module that holds op, to which a call may pass one buffer twice.
// [MayOverlap] does not know that, so a pass that can run before inlining must not reorder accesses in them.
func GivenAliases(op *ir.Op) map[*ir.Op]bool {
	for op.Parent() != nil {
		op = op.Parent()
	}
	aliased := map[*ir.Op]bool{}
	for changed := true; changed; {
		changed = false
		for call := range op.Walk() {
			if call.Is(funcs.Call) && !aliased[funcs.Callee(call)] && (aliased[call.Enclosing(funcs.Func)] || passesAliases(call)) {
				aliased[funcs.Callee(call)], changed = true, true
			}
		}
	}
	return aliased
}

// passesAliases counts a global too, which the callee can also reach by name.
func passesAliases(call *ir.Op) bool {
	var passed []*ir.Value
	for _, v := range call.Args() {
		if !v.Type().IsMemRef() {
			continue
		}
		if namesGlobal(funcs.Callee(call), Base(v)) || slices.ContainsFunc(passed, func(other *ir.Value) bool { return MayOverlap(v, other) }) {
			return true
		}
		passed = append(passed, v)
	}
	return false
}

// namesGlobal reports whether v may be a global that fn, or a function that it calls, gets.
func namesGlobal(fn *ir.Op, v *ir.Value) bool {
	if !v.Op().Is(memref.GetGlobal) && !isChosen(v) {
		return false
	}
	for op := range fn.Walk() {
		if op.Is(funcs.Call) && funcs.Callee(op).Body(0) != nil || op.Is(memref.GetGlobal) && (isChosen(v) || MayOverlap(v, op.Result(0))) {
			return true
		}
	}
	return false
}
