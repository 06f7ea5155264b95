package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/spirv/spec"
)

func TestEveryOpcodeFindsItsInstruction(t *testing.T) {
	for i, inst := range spec.Insts() {
		require.Same(t, &spec.Insts()[i], spec.Op(inst.Code).Inst())
	}
	assert.Nil(t, spec.Op(9).Inst())
	assert.Equal(t, "Sqrt", spec.FindExtSet("GLSL.std.450").Inst(uint32(spec.GLSqrt)).Name)
}

func TestEnumerantsReadBack(t *testing.T) {
	for kind := spec.KindImageOperands; kind <= spec.KindTensorOperands; kind++ {
		for _, e := range kind.Enumerants() {
			value, ok := kind.Parse(kind.Format(e.Value))
			require.True(t, ok, e.Name)
			require.Equal(t, e.Value, value, e.Name)
		}
	}
	assert.Equal(t, "Acquire|UniformMemory", (spec.MemorySemanticsUniformMemory | spec.MemorySemanticsAcquire).String())
	_, ok := spec.KindScope.Parse("Device|Workgroup")
	assert.False(t, ok)
}
