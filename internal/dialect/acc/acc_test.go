package acc_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

func TestFormsAgreeWithUpstream(t *testing.T) {
	text, err := os.ReadFile("testdata/forms.mlir")
	require.NoError(t, err)
	const generic = "--mlir-print-op-generic"
	want, module := spvtest.MLIROpt(t, string(text), generic), passtest.Parse(t, string(text))
	assert.Equal(t, want, spvtest.MLIROpt(t, ir.Print(module), generic))
	assert.Equal(t, want, spvtest.MLIROpt(t, ir.PrintGeneric(module), generic))
	assert.Equal(t, want, spvtest.MLIROpt(t, ir.Print(passtest.Parse(t, want)), generic))
}
