package scf2spirv

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// hideStuckResults works round the constant propagation of SPIRV-Tools, which SwiftShader runs. An extended instruction
// on constants that it cannot fold counts as never computed, so a phi that it reaches keeps its other value:
// a loop of x = sqrt(x) from 256 gives 256. Such a result is veiled.
func (h *hider) hideStuckResults() {
	var extended []*ir.Op
	for op := range h.function.Walk() {
		if strings.HasPrefix(op.Name(), "spirv.GL.") && !h.followsLoad(op, nearLoad) {
			extended = append(extended, op)
		}
	}
	if len(extended) == 0 {
		return
	}
	varies := h.findVarying()
	for _, op := range extended {
		v := op.Result(0)
		switch {
		case varies[v]:
		case v.Type().IsScalar():
			uses, veiled := slices.Collect(v.Uses()), h.veil(ir.After(op), v, 2)
			for _, use := range uses {
				use.Set(veiled)
			}
			varies.mark(veiled)
		default:
			op.SetArg(0, h.veil(ir.Before(op), op.Arg(0), 2))
			varies.mark(v)
		}
	}
}

// nearLoad is how far back most instructions find a load, which spares a search of the whole kernel.
const nearLoad = 6

// followsLoad reports whether op is computed from a load at most depth ops back.
func (h *hider) followsLoad(op *ir.Op, depth int) bool {
	if op.Is(h.load) {
		return true
	}
	for i := 0; op != nil && depth > 0 && i < op.NumArgs(); i++ {
		if h.followsLoad(op.Arg(i).Op(), depth-1) {
			return true
		}
	}
	return false
}

func (h *hider) findVarying() varying {
	varies := varying{}
	for op := range h.function.Walk() {
		switch {
		case len(op.Regions()) == 0 && op.NumArgs() == 0 && !op.Has(ir.ConstantLike) && !op.Is(spirv.ReferenceOf):
			varies.mark(op.Results()...) // the address of a variable
		case op.Is(h.load):
			varies.mark(op.Results()...)
		case op.Is(spirv.Branch):
			for i, next := range op.Args() {
				if phi := op.Successors[0].Arg(i); counts(phi, next) {
					varies.mark(phi)
				}
			}
		}
	}
	return varies
}

// counts reports whether next is phi plus a constant step.
func counts(phi, next *ir.Value) bool {
	add := next.DefinedBy(spirv.Inst(spec.OpIAdd))
	return add != nil && add.Arg(0) == phi && isNonZero(add.Arg(1))
}

// varying holds the values that constant propagation is sure to give up on.
type varying map[*ir.Value]bool

// mark adds values, and all that is computed from them.
func (varies varying) mark(pending ...*ir.Value) {
	pending = slices.Clone(pending)
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; varies[v] {
			continue
		}
		varies[v] = true
		for use := range v.Uses() {
			op := use.Op
			pending = append(pending, op.Results()...)
			if op.Is(spirv.Merge) {
				pending = append(pending, op.Parent().Result(use.Index))
			}
			passed := use.Index
			if op.Is(spirv.BranchConditional) {
				passed--
			}
			for _, to := range op.Successors {
				if passed >= 0 && passed < len(to.Args()) {
					pending = append(pending, to.Arg(passed))
				}
				passed -= len(to.Args())
			}
		}
	}
}
