package alu

import (
	"math"

	"github.com/spvgen/spvgen/spirv/spec"
)

// Atomic returns the operation that gives the new value in memory, from the old one and the operands.
func Atomic(op spec.Op, width int) Op {
	switch op {
	case spec.OpAtomicLoad:
		return Core(spec.OpCopyObject, width)
	case spec.OpAtomicStore, spec.OpAtomicExchange:
		return Op{Width: width, Run: func(s Span) { s.map2(func(_, x uint64) uint64 { return x }) }}
	case spec.OpAtomicCompareExchange, spec.OpAtomicCompareExchangeWeak:
		return Op{Width: width, Run: func(s Span) {
			s.map3(func(old, x, expected uint64) uint64 { return pick(old == expected, x, old) })
		}}
	case spec.OpAtomicISub, spec.OpAtomicIDecrement:
		return Core(spec.OpISub, width)
	}
	combine, _ := Combiner(op, width)
	return combine
}

// Combiner returns the operation of an atomic or a subgroup reduction, and its identity.
func Combiner(op spec.Op, width int) (Op, uint64) {
	switch op {
	case spec.OpAtomicIAdd, spec.OpAtomicIIncrement, spec.OpGroupNonUniformIAdd:
		return Core(spec.OpIAdd, width), 0
	case spec.OpAtomicFAddEXT, spec.OpGroupNonUniformFAdd:
		return Core(spec.OpFAdd, width), 0
	case spec.OpGroupNonUniformIMul:
		return Core(spec.OpIMul, width), 1
	case spec.OpGroupNonUniformFMul:
		return Core(spec.OpFMul, width), Encode(1, width)
	case spec.OpAtomicSMin, spec.OpGroupNonUniformSMin:
		return GLSL(spec.GLSMin, width), Mask(width - 1)
	case spec.OpAtomicUMin, spec.OpGroupNonUniformUMin:
		return GLSL(spec.GLUMin, width), Mask(width)
	case spec.OpAtomicFMinEXT, spec.OpGroupNonUniformFMin:
		return GLSL(spec.GLNMin, width), Encode(math.Inf(1), width)
	case spec.OpAtomicSMax, spec.OpGroupNonUniformSMax:
		return GLSL(spec.GLSMax, width), 1 << (width - 1)
	case spec.OpAtomicUMax, spec.OpGroupNonUniformUMax:
		return GLSL(spec.GLUMax, width), 0
	case spec.OpAtomicFMaxEXT, spec.OpGroupNonUniformFMax:
		return GLSL(spec.GLNMax, width), Encode(math.Inf(-1), width)
	case spec.OpAtomicAnd, spec.OpGroupNonUniformBitwiseAnd, spec.OpGroupNonUniformLogicalAnd, spec.OpGroupNonUniformAll:
		return Core(spec.OpBitwiseAnd, width), Mask(width)
	case spec.OpAtomicOr, spec.OpGroupNonUniformBitwiseOr, spec.OpGroupNonUniformLogicalOr, spec.OpGroupNonUniformAny:
		return Core(spec.OpBitwiseOr, width), 0
	case spec.OpAtomicXor, spec.OpGroupNonUniformBitwiseXor, spec.OpGroupNonUniformLogicalXor:
		return Core(spec.OpBitwiseXor, width), 0
	}
	return Op{}, 0
}
