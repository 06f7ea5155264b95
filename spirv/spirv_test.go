package spirv_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

func parse(t *testing.T, text string) *ir.Op {
	t.Helper()
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err)
	return module
}

func TestFormsAgreeWithUpstream(t *testing.T) {
	source, err := os.ReadFile("testdata/forms.mlir")
	require.NoError(t, err)
	generic := func(text string) string { return spvtest.MLIROpt(t, text, "--mlir-print-op-generic") }
	want, ours := generic(string(source)), ir.Print(parse(t, string(source)))
	assert.NotContains(t, ours, ` = "spirv.`)
	assert.Equal(t, want, generic(ours))
	assert.Equal(t, want, generic(ir.PrintGeneric(parse(t, want))))
	assert.Equal(t, ours, ir.Print(parse(t, spvtest.MLIROpt(t, string(source)))))
}

func TestEveryInstructionHasItsOwnOp(t *testing.T) {
	seen := map[*ir.OpDef]bool{}
	add := func(def *ir.OpDef) {
		require.False(t, seen[def], def.Name)
		require.Same(t, def, ir.LookupOp(def.Name))
		seen[def] = true
	}
	for _, inst := range spec.Insts() {
		add(spirv.Inst(spec.Op(inst.Code)))
	}
	for i, set := range spec.ExtSets() {
		for _, inst := range set.Insts {
			add(spirv.Ext(&spec.ExtSets()[i], inst.Code))
		}
	}
}

func TestBadText(t *testing.T) {
	for body, want := range map[string]string{
		`%p = spirv.Undef : !spirv.ptr<f32, Nowhere>`:              "unknown StorageClass Nowhere",
		`%p = spirv.Undef : !spirv.thing`:                          "unknown or unsupported type !spirv.thing",
		`%e = spirv.CompositeExtract %x[0 : i32] : i32`:            "cannot work on these types",
		`spirv.Branch ^next ^next(%y: i32):`:                       "passes values of types",
		`spirv.mlir.continue ^next:`:                               "is not inside the construct",
		`spirv.mlir.merge ^next:`:                                  "must be in the last block",
		`spirv.mlir.loop { spirv.Branch ^m ^m: spirv.mlir.merge }`: "needs an entry block",
	} {
		_, err := ir.Parse("test.mlir", []byte(`spirv.func @f(%x: i32) "None" { `+body+` spirv.Return }`))
		assert.ErrorContains(t, err, want)
	}
}
