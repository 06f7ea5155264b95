package spvbin

import "github.com/spvgen/spvgen/spirv/spec"

// EmptyEntry is the name of the entry point of an Empty module.
const EmptyEntry = "empty"

// Empty returns a compute or a vertex shader that does nothing.
func Empty(model spec.ExecutionModel) []uint32 {
	const main, void, signature, label, bound = 1, 2, 3, 4, 5
	words := []uint32{spec.Magic, uint32(spec.V1_0), 0, bound, 0}
	emit := func(op spec.Op, operands ...uint32) { words = AppendInst(words, op, operands...) }
	emit(spec.OpCapability, uint32(spec.CapabilityShader))
	emit(spec.OpMemoryModel, uint32(spec.AddressingModelLogical), uint32(spec.MemoryModelGLSL450))
	emit(spec.OpEntryPoint, AppendString([]uint32{uint32(model), main}, EmptyEntry)...)
	if model == spec.ExecutionModelGLCompute {
		emit(spec.OpExecutionMode, main, uint32(spec.ExecutionModeLocalSize), 1, 1, 1)
	}
	emit(spec.OpTypeVoid, void)
	emit(spec.OpTypeFunction, signature, void)
	emit(spec.OpFunction, void, main, 0, signature)
	emit(spec.OpLabel, label)
	emit(spec.OpReturn)
	emit(spec.OpFunctionEnd)
	return words
}
