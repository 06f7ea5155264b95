package scf2spirv

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// hideLimits works round the unroller of Mesa 22, which counts the trips of a loop as if a limit of min(x, 9) were 9.
// That is too few unless the loop goes on while its counter is less, as that of an scf.for does. So the limits of the others are veiled.
func (h *hider) hideLimits() {
	for op := range h.function.Walk() {
		if op.Is(spirv.Loop) {
			if header := op.Region(0).Blocks()[1]; header.Last().Is(spirv.Branch) {
				for _, counter := range header.Args() {
					h.hideLimitsOf(counter, true)
				}
			}
		}
	}
}

// hideLimitsOf veils what a counter is compared with, and if steps is set, what its next value is.
func (h *hider) hideLimitsOf(counter *ir.Value, steps bool) {
	for _, use := range slices.Collect(counter.Uses()) {
		switch op := use.Op; {
		case counter.Type() == ir.I1 || op.NumArgs() != 2 || op.NumResults() != 1:
		case op.Result(0).Type() == ir.I1 && h.mayBeMinimum(op.Arg(1-use.Index), 3):
			op.SetArg(1-use.Index, h.veil(ir.Before(op), op.Arg(1-use.Index), 2))
		case steps && op.Is(spirv.Inst(spec.OpIAdd), spirv.Inst(spec.OpISub), h.add, h.sub):
			h.hideLimitsOf(op.Result(0), false)
		}
	}
}

// mayBeMinimum reports whether there is a minimum, or a choice of which a driver may make one, at most depth ops before v.
func (h *hider) mayBeMinimum(v *ir.Value, depth int) bool {
	switch op := v.Op(); {
	case op == nil || op.Is(h.load):
		return false
	case op.Is(spirv.GL(spec.GLSMin), spirv.GL(spec.GLFMin), h.choose) || len(op.Regions()) > 0:
		return true
	default:
		return depth > 0 && slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return h.mayBeMinimum(arg, depth-1) })
	}
}
