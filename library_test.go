package spvgen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withoutVulkan makes the commands of a test run as on a machine with no driver.
func withoutVulkan(t *testing.T) {
	t.Setenv("VK_DRIVER_FILES", filepath.Join(t.TempDir(), "none.json"))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestQuickstartInAModuleOfItsOwn(t *testing.T) {
	withoutVulkan(t)
	assert.Equal(t, "[0.953 0.047 0.119 0.881]\n", spvtest.Go(t, spvtest.OwnModule(t, "examples/quickstart"), "run", "."))
}

func TestAheadOfTime(t *testing.T) {
	withoutVulkan(t)
	dir := spvtest.OwnModule(t, "examples/aot")
	for _, name := range []string{"saxpy.spv", "saxpy.json"} {
		require.NoError(t, os.Remove(filepath.Join(dir, "compiled", name)))
	}
	spvtest.Go(t, dir, "generate")
	assert.Equal(t, "[12 24 36]\n", spvtest.Go(t, dir, "run", "."))

	linked := strings.Fields(spvtest.Go(t, dir, "list", "-deps", "-test", "."))
	assert.Contains(t, linked, "github.com/spvgen/spvgen/driver")
	assert.NotContains(t, linked, "github.com/spvgen/spvgen/ir", "which every part of the compiler imports")
}
