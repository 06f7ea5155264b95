package randprog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/target"
)

// maxInstructions is far above what a small kernel needs, and far below what takes a driver a minute to compile.
const maxInstructions = 18_000

// TestRegressions runs the reduced forms of random programs that have failed. A line "// inputs: ..." may give their arguments.
func TestRegressions(t *testing.T) {
	paths, err := filepath.Glob("../../../shaders/testdata/regress/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, device := range []*target.Target{target.SwiftShader(), target.Lavapipe()} {
				p, err := e2e.Compile(t, string(text), compiler.Options{Target: device})
				require.NoError(t, err)
				assert.Less(t, e2e.MostInAKernel(p), maxInstructions, device.Name)
			}
			e2e.Check(t, string(text), strings.Fields(conformance.Case{Text: text}.Directive("inputs"))...)
		})
	}
}
