package scf2spirv

import (
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// This file spells out the instructions that some driver gets wrong. No pass comes after it, so none can bring one back.

// extendSign widens an integer without OpSConvert. Mesa 22 miscompares the i64 result of that with any constant,
// also one that it finds itself by unrolling a loop.
func (c *converter) extendSign(x *ir.Value, to *ir.Type) *ir.Value {
	from := x.Type()
	sign := int64(1) << (from.Width() - 1)
	biased := c.emit(spec.OpBitwiseXor, from, x, c.constant(ir.IntAttr(from, sign)))
	return c.emit(spec.OpISub, to, c.emit(spec.OpUConvert, to, biased), c.constant(ir.IntAttr(to, sign)))
}

// unsignedToF32 converts an i32, which some drivers round twice above 2^31. Here only the sum rounds.
func (c *converter) unsignedToF32(x *ir.Value) *ir.Value {
	high := c.emit(spec.OpConvertSToF, ir.F32, c.emit(spec.OpShiftRightLogical, ir.I32, x, c.word(16)))
	low := c.emit(spec.OpConvertSToF, ir.F32, c.emit(spec.OpBitwiseAnd, ir.I32, x, c.word(0xFFFF)))
	return c.emitGL(spec.GLFma, ir.F32, high, c.float(ir.F32, 1<<16), low)
}

// truncate uses the built-in only where its speed shows, since MLIR's spirv dialect lacks it, and never on f64:
// without AVX-512, lavapipe takes an f64 above 2^24 to be whole, and loses the sign of zero.
func (c *converter) truncate(x *ir.Value) *ir.Value {
	t := x.Type()
	if c.noteFloat(t); c.target.CPU && t == ir.F32 {
		return c.emitGL(spec.GLTrunc, t, x)
	}
	negative := c.emit(spec.OpFOrdLessThan, ir.I1, x, c.float(t, 0))
	return c.emit(spec.OpSelect, t, negative, c.emitGL(spec.GLCeil, t, x), c.emitGL(spec.GLFloor, t, x))
}

// roundEven picks the nearer of the floor and the ceiling of an f64, since its built-in has the fault of Trunc.
func (c *converter) roundEven(x *ir.Value) *ir.Value {
	t := x.Type()
	if c.noteFloat(t); t == ir.F32 {
		return c.emitGL(spec.GLRoundEven, t, x)
	}
	floor, ceiling := c.emitGL(spec.GLFloor, t, x), c.emitGL(spec.GLCeil, t, x)
	down, up := strict(c.emit(spec.OpFSub, t, x, floor)), strict(c.emit(spec.OpFSub, t, ceiling, x))
	half := strict(c.emit(spec.OpFMul, t, floor, c.float(t, 0.5)))
	even := c.emit(spec.OpFOrdEqual, ir.I1, half, c.emitGL(spec.GLFloor, t, half))
	tie := c.emit(spec.OpFOrdEqual, ir.I1, down, up)
	lower := c.emit(spec.OpSelect, ir.I1, tie, even, c.emit(spec.OpFOrdLessThan, ir.I1, down, up))
	return c.emit(spec.OpSelect, t, lower, floor, ceiling)
}

func (c *converter) float(t *ir.Type, v float64) *ir.Value { return c.constant(ir.FloatAttr(t, v)) }
