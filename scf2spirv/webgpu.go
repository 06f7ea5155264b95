package scf2spirv

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// This file spells out what WGSL and other shading languages cannot say, or what their translators get wrong.

func (c *converter) isWebGPU() bool { return c.target.API == target.APIWebGPU }

var opposites = map[arith.FloatPredicate]arith.FloatPredicate{
	arith.UNE: arith.OEQ, arith.UEQ: arith.ONE, arith.FULT: arith.OGE, arith.FULE: arith.OGT, arith.FUGT: arith.OLE, arith.FUGE: arith.OLT,
}

// comparePlainly builds a comparison from those that are operators of C. It returns nil if p is one.
func (c *converter) comparePlainly(p arith.FloatPredicate, x, y *ir.Value) *ir.Value {
	if opposite, ok := opposites[p]; ok {
		return c.emit(spec.OpLogicalNot, ir.I1, c.compareFloats(opposite, x, y))
	}
	if p == arith.ONE {
		return c.emit(spec.OpLogicalOr, ir.I1, c.compareFloats(arith.OLT, x, y), c.compareFloats(arith.OGT, x, y))
	}
	return nil
}

// multiplyInHalves returns the two words of a product of i32, from products of 16 bits. HLSL has no instruction
// for that either, and spirv-cross writes the signed one with the wrong types for GLSL.
func (c *converter) multiplyInHalves(x, y *ir.Value, signed bool) []*ir.Value {
	binary := func(op spec.Op) func(x, y *ir.Value) *ir.Value {
		return func(x, y *ir.Value) *ir.Value { return c.emit(op, ir.I32, x, y) }
	}
	add, mul, and := binary(spec.OpIAdd), binary(spec.OpIMul), binary(spec.OpBitwiseAnd)
	low := func(v *ir.Value) *ir.Value { return and(v, c.word(0xffff)) }
	high := func(v *ir.Value) *ir.Value { return c.emit(spec.OpShiftRightLogical, ir.I32, v, c.word(16)) }
	first := add(mul(high(x), low(y)), high(mul(low(x), low(y))))
	second := add(mul(low(x), high(y)), low(first))
	top := add(add(mul(high(x), high(y)), high(first)), high(second))
	if signed {
		sign := func(v *ir.Value) *ir.Value { return c.emit(spec.OpShiftRightArithmetic, ir.I32, v, c.word(31)) }
		top = c.emit(spec.OpISub, ir.I32, top, add(and(sign(x), y), and(sign(y), x)))
	}
	return []*ir.Value{mul(x, y), top}
}

// hideNonFinite computes infinities and NaNs when the kernel runs. WGSL refuses any constant expression that gives one.
func (h *hider) hideNonFinite() {
	for op := range h.function.Walk() {
		if !op.Is(spirv.Constant) && !op.Is(spirv.Inst(spec.OpBitcast)) || op.Result(0).Type() != ir.F32 {
			continue
		}
		value, ok := literal(op.Result(0))
		if !ok {
			value, ok = literal(op.Arg(0))
		}
		if v := float64(math.Float32frombits(uint32(value.Bits))); ok && (math.IsNaN(v) || math.IsInf(v, 0)) {
			bits := h.veil(h.prologue, h.word(int64(value.Bits)), 0)
			op.Result(0).ReplaceUses(h.prologue.Value(spirv.Inst(spec.OpBitcast), ir.F32, bits))
		}
	}
}

// showSigns gives signed types to the instructions that are signed. naga goes by the types, and all others are unsigned.
func (c *converter) showSigns() {
	signed := ir.IntType(32, ir.Signed)
	cast := func(b *ir.Builder, t *ir.Type, v *ir.Value) *ir.Value {
		return b.Value(spirv.Inst(spec.OpBitcast), t, v)
	}
	shift, toFloat, fromFloat := spirv.Inst(spec.OpShiftRightArithmetic), spirv.Inst(spec.OpConvertSToF), spirv.Inst(spec.OpConvertFToS)
	others := []*ir.OpDef{spirv.Inst(spec.OpSDiv), spirv.Inst(spec.OpSNegate), spirv.GL(spec.GLSMin), spirv.GL(spec.GLSMax)}
	for op := range c.function.Walk() {
		if !op.Is(shift, toFloat, fromFloat) && !op.Is(others...) {
			continue
		}
		for i, v := range op.Args() {
			if v.Type() == ir.I32 && (i == 0 || !op.Is(shift)) {
				op.SetArg(i, cast(ir.Before(op), signed, v))
			}
		}
		if result := op.Result(0); result.Type() == ir.I32 {
			uses := slices.Collect(result.Uses())
			result.SetType(signed)
			unsigned := cast(ir.After(op), ir.I32, result)
			for _, use := range uses {
				use.Set(unsigned)
			}
		}
	}
}
