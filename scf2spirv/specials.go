package scf2spirv

import (
	"math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// keepsSpecials reports whether a kernel can forbid the driver to take all floats of a type for finite.
func (c *converter) keepsSpecials(t *ir.Type) bool {
	return t == ir.F32 && c.target.SignedZeroInfNanPreserve32 || t == ir.F64 && c.target.SignedZeroInfNanPreserve64
}

// compareByBits spells with integers a comparison that only looks for NaN or infinity, which fast math would fold.
// It returns nil for any other.
func (c *converter) compareByBits(p arith.FloatPredicate, x, y *ir.Value) *ir.Value {
	t := x.Type()
	integer := ir.IntType(t.Width(), ir.Signless)
	number := func(bits uint64) *ir.Value { return c.constant(ir.IntAttr(integer, int64(bits))) }
	isNaN := func(v *ir.Value) *ir.Value {
		magnitude := c.emit(spec.OpBitwiseAnd, integer, c.emit(spec.OpBitcast, integer, v), number(1<<(t.Width()-1)-1))
		return c.emit(spec.OpUGreaterThan, ir.I1, magnitude, number(t.FloatBits(math.Inf(1))))
	}
	// where gives yes if the test holds, and else no.
	where := func(test func() *ir.Value, yes bool, no *ir.Value) *ir.Value {
		known, isKnown := literal(no)
		switch {
		case isKnown && yes == (known.Bits != 0):
			return no
		case isKnown && yes:
			return test()
		case isKnown:
			return c.emit(spec.OpLogicalNot, ir.I1, test())
		case yes:
			return c.emit(spec.OpLogicalOr, ir.I1, test(), no)
		}
		return c.emit(spec.OpLogicalAnd, ir.I1, c.emit(spec.OpLogicalNot, ir.I1, test()), no)
	}
	truth := func(b bool) *ir.Value { return c.constant(ir.BoolAttr(b)) }
	unordered := p.Holds(math.NaN(), 0)

	if x == y {
		return where(func() *ir.Value { return isNaN(x) }, unordered, truth(p.Holds(0, 0)))
	}
	if p == arith.UNO {
		return c.emit(spec.OpLogicalOr, ir.I1, isNaN(x), isNaN(y))
	}
	for i, side := range []*ir.Value{y, x} {
		limit, ok := literal(side)
		if !ok || !math.IsInf(limit.Float(), 0) {
			continue
		}
		v, finite := x, p.Holds(0, limit.Float())
		if i == 1 {
			v, finite = y, p.Holds(limit.Float(), 0)
		}
		isLimit := func() *ir.Value {
			return c.emit(spec.OpIEqual, ir.I1, c.emit(spec.OpBitcast, integer, v), number(limit.Bits))
		}
		return where(func() *ir.Value { return isNaN(v) }, unordered, where(isLimit, p.Holds(0, 0), truth(finite)))
	}
	return nil
}
