package spvgen_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goTool runs the go command as on a machine with no Vulkan driver and no network.
func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOWORK=off", "VK_DRIVER_FILES="+filepath.Join(t.TempDir(), "none.json"))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "go %s\n%s", args, &stderr)
	return string(out)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// ownModule copies an example into a module that finds this one through a replace directive.
func ownModule(t *testing.T, example string) string {
	t.Helper()
	root, err := os.Getwd()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(example)))
	// Our own requirements and sums stand in for `go mod tidy`, which may want the network.
	const path = "github.com/spvgen/spvgen"
	goMod := strings.Replace(readFile(t, "go.mod"), "module "+path, "module example.com/user", 1) +
		fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", path, root)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), []byte(readFile(t, "go.sum")), 0o644))
	return dir
}

func TestQuickstartInAModuleOfItsOwn(t *testing.T) {
	assert.Equal(t, "[0.953 0.047 0.119 0.881]\n", goTool(t, ownModule(t, "examples/quickstart"), "run", "."))
}

func TestAheadOfTime(t *testing.T) {
	dir := ownModule(t, "examples/aot")
	for _, name := range []string{"saxpy.spv", "saxpy.json"} {
		require.NoError(t, os.Remove(filepath.Join(dir, "compiled", name)))
	}
	goTool(t, dir, "generate")
	assert.Equal(t, "[12 24 36]\n", goTool(t, dir, "run", "."))

	linked := strings.Fields(goTool(t, dir, "list", "-deps", "-test", "."))
	assert.Contains(t, linked, "github.com/spvgen/spvgen/driver")
	assert.NotContains(t, linked, "github.com/spvgen/spvgen/ir", "which every part of the compiler imports")
}
