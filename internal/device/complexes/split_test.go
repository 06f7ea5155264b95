package complexes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// The interpreter holds complex numbers whole, so it knows nothing of how they are split.
func TestPrograms(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { e2e.Check(t, string(source)) })
		if !strings.Contains(string(source), "complex.bitcast") && !strings.Contains(string(source), "complex<f16>") {
			t.Run(filepath.Base(path)+"-f64", e2e.Case{Source: strings.ReplaceAll(string(source), "f32", "f64"), NeedsF64: true}.Run)
		}
	}
}
