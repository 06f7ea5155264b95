package compiler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// emulated needs every step on the portable target.
const emulated = `func.func @main(%x: tensor<9xf16>, %n: i64) -> tensor<9xf16> {
  %r = linalg.map outs(%x : tensor<9xf16>) (%unused: f16) {
    %i = linalg.index 0 : index
    %v = tensor.extract %x[%i] : tensor<9xf16>
    %w = arith.fptosi %v : f16 to i64
    %p = arith.muli %w, %n : i64
    %f = arith.sitofp %p : i64 to f16
    %t = math.tanh %f : f16
    linalg.yield %t : f16
  }
  return %r : tensor<9xf16>
}`

// stages returns the text of the module after each pass.
func stages(t *testing.T) map[string]string {
	texts := map[string]string{}
	after := func(name string, module *ir.Op) { texts[name] = ir.Print(module) }
	_, err := compiler.CompileText("test.mlir", []byte(emulated), compiler.Options{Verify: true, After: after})
	require.NoError(t, err)
	return texts
}

func TestEachStepToSPIRVIsValidMLIR(t *testing.T) {
	texts := stages(t)
	assert.Contains(t, texts["emulate-memory"], "memref<9xf16> to memref<5xi32>")
	assert.Contains(t, texts["emulate-memory"], "i64 to i32, i32")
	assert.Regexp(t, `math.tanh %\w+ : f32`, texts["promote-narrow-ops"])
	assert.NotContains(t, texts["expand-math"], "math.tanh")
	assert.NotRegexp(t, `muli .* : i64`, texts["emulate-types"])
	assert.Contains(t, texts["convert-to-spirv"], "spirv.EntryPoint")
	var parts []string
	for _, p := range compiler.Converting() {
		parts = append(parts, texts[p.Name])
	}
	spvtest.MLIROpt(t, strings.Join(parts, "\n// -----\n"), "--split-input-file")
}

func TestStepsToSPIRVKeepTheirOrder(t *testing.T) {
	texts, passes := stages(t), compiler.Converting()
	before := texts["inline-shared-kernels"]
	for i, p := range passes[:len(passes)-1] {
		module, err := ir.Parse("test.mlir", []byte(before))
		require.NoError(t, err)
		err = pass.Run(&pass.Context{Target: target.Portable()}, module, passes[i+1])
		assert.ErrorContains(t, err, "needs the pass "+p.Name+" first")
		before = texts[p.Name]
	}
}

func TestEmulatedBuffersAreNotCompiledAgain(t *testing.T) {
	_, err := compiler.CompileText("test.mlir", []byte(stages(t)["emulate-types"]), compiler.Options{})
	assert.ErrorContains(t, err, "unrealized_conversion_cast")
}
