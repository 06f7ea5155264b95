package kernel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

func countKernels(t *testing.T, path string) (source string, kernels int) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	p, err := e2e.Compile(t, string(text), compiler.Options{Target: target.SwiftShader()})
	require.NoError(t, err)
	return string(text), len(p.Kernels)
}

func TestGrouping(t *testing.T) {
	for _, path := range spvtest.Programs(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, got := countKernels(t, path)
			var want int
			_, err := fmt.Sscanf(source, "// kernels: %d", &want)
			require.NoError(t, err)
			assert.Equal(t, want, got)
			e2e.Check(t, source)
		})
	}
}
