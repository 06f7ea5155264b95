package arith

import (
	"math"

	"github.com/spvgen/spvgen/ir"
)

// Identity returns the value of type t that leaves the other operand of def unchanged.
// It returns nil unless def is associative and commutative, rounding apart, so that a reduction by it may be reordered.
func Identity(def *ir.OpDef, t *ir.Type) ir.Attr {
	if !t.IsScalar() {
		return nil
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
