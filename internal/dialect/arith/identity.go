package arith

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/ir"
)

// Identity returns the value of type t that leaves the other operand of def unchanged.
// It returns nil unless def is associative and commutative, rounding apart, so that a reduction by it may be reordered.
func Identity(def *ir.OpDef, t *ir.Type) ir.Attr {
	if !t.IsScalar() {
		return nil
	}
	if t.IsFloat() && t.Width() <= 8 && def != MulF && (def != AddF || t == E8M0) {
		return smallIdentity(def, t)
	}
	ones := t.IntBits(-1)
	switch def {
	case AddI, OrI, XOrI, MaxUI:
		return ir.IntAttr(t, 0)
	case MulI:
		return ir.IntAttr(t, 1)
	case AndI, MinUI:
		return ir.ScalarAttr{Type: t, Bits: ones}
	case AddF:
		return ir.FloatAttr(t, math.Copysign(0, -1))
	case MulF:
		return ir.FloatAttr(t, 1)
	case MaximumF:
		return ir.FloatAttr(t, math.Inf(-1))
	case MinimumF:
		return ir.FloatAttr(t, math.Inf(1))
	case MaxNumF, MinNumF:
		return ir.FloatAttr(t, math.NaN())
	}
	switch {
	case t == ir.Index:
		// Its extremes depend on the width that the device gives it.
		return nil
	case def == MaxSI:
		return ir.ScalarAttr{Type: t, Bits: ones>>1 + 1}
	case def == MinSI:
		return ir.ScalarAttr{Type: t, Bits: ones >> 1}
	}
	return nil
}

// smallIdentity is for the floats of a byte, which may lack infinities, NaN or zero.
func smallIdentity(def *ir.OpDef, t *ir.Type) ir.Attr {
	greatest := Greatest(t)
	switch {
	case (def == MaxNumF || def == MinNumF) && HasNaN(t):
		return ir.FloatAttr(t, math.NaN())
	case def == MinNumF || def == MinimumF:
		return greatest
	case def != MaxNumF && def != MaximumF:
		return nil
	case t == E8M0:
		return ir.ScalarAttr{Type: t}
	}
	return ir.FloatAttr(t, -greatest.Float())
}

// HasNaN reports whether the float type t has a NaN.
func HasNaN(t *ir.Type) bool { return t.Format() == nil || t.Format().Specials != floats.Finite }

// Greatest returns the infinity of the float type t, or its greatest number if it has none.
func Greatest(t *ir.Type) ir.ScalarAttr {
	if f := t.Format(); f != nil && f.Specials != floats.IEEE {
		return ir.ScalarAttr{Type: t, Bits: f.Largest()}
	}
	return ir.FloatAttr(t, math.Inf(1))
}

// OnlyStep returns the associative and commutative op that is a whole body, which combines its two arguments, or nil.
func OnlyStep(body *ir.Block) *ir.OpDef {
	step := body.First()
	takesBoth := step.NumArgs() == 2 && slices.Contains(step.Args(), body.Arg(0)) && slices.Contains(step.Args(), body.Arg(1))
	if !takesBoth || step.Next() != body.Last() || body.Last().Arg(0).Op() != step || Identity(step.Def, body.Arg(0).Type()) == nil {
		return nil
	}
	return step.Def
}
