package all

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
)

// Either form, read by us, must print in either form as what MLIR itself reads.
func TestFormsReadBack(t *testing.T) {
	paths, err := filepath.Glob("testdata/forms/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			custom, err := os.ReadFile(path)
			require.NoError(t, err)
			generic := spvtest.MLIROpt(t, string(custom), "--mlir-print-op-generic")
			for _, text := range []string{string(custom), generic} {
				module, err := ir.Parse(path, []byte(text))
				require.NoError(t, err)
				require.Equal(t, generic, spvtest.MLIROpt(t, ir.Print(module), "--mlir-print-op-generic"))
				require.Equal(t, generic, spvtest.MLIROpt(t, ir.PrintGeneric(module), "--mlir-print-op-generic"))
			}
		})
	}
}
