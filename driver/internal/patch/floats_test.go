package patch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// compile returns the module, for any device, of a kernel that computes %r from %x.
func compile(t *testing.T, body string) []uint32 {
	p, err := compiler.CompileText("test.mlir", []byte("func.func @main(%x: tensor<f32>) -> tensor<f32> {\n"+body+"\nreturn %r : tensor<f32> }"), compiler.Options{})
	require.NoError(t, err)
	return p.SPIRV
}

func decode(t *testing.T, words []uint32, err error) *editor {
	require.NoError(t, err)
	spvtest.ValidateSPIRV(t, words)
	m, _, err := spvbin.DecodeWords(words)
	require.NoError(t, err)
	return &editor{Module: m}
}

func TestPortableKernelsGainThePromisesOfTheDevice(t *testing.T) {
	module := compile(t, "%s = math.absf %x : tensor<f32>\n%r = arith.divf %x, %s : tensor<f32>")
	for name, want := range map[string][2]bool{"vulkan1.1": {false, false}, "apple": {true, false}, "lavapipe": {true, true}} {
		device, err := target.Load(name)
		require.NoError(t, err)
		words, err := Floats(module, target.Portable(), device)
		m := decode(t, words, err)
		assert.Equal(t, want, [2]bool{len(m.declared(spec.OpExecutionMode)) == 2, !m.Contains(spec.OpSpecConstantFalse)}, name)
	}
}

func TestMetalKeepsOnlyTheDecorationsOfSummedProducts(t *testing.T) {
	module := compile(t, `%a = arith.mulf %x, %x : tensor<f32>
		%b = arith.mulf %a, %x : tensor<f32>
		%c = arith.negf %b : tensor<f32>
		%r = arith.addf %c, %x : tensor<f32>`)
	words, err := ForMetal(module)
	assert.Len(t, decode(t, words, err).decorated(spec.DecorationNoContraction), 3, "under fast math it needs them all")

	module, err = Floats(module, target.Portable(), target.Lavapipe())
	require.NoError(t, err)
	words, err = ForMetal(module)
	m := decode(t, words, err)
	kept := m.decorated(spec.DecorationNoContraction)
	require.Len(t, kept, 1)
	assert.Equal(t, spec.OpFMul, m.Def(m.Def(kept[0].Args[0]).Args[0]).Op)
}
