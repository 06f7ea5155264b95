package spvtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// OwnModule returns the folder of a new module, which finds this one through a replace directive. It starts with copies of the files in some folders.
func OwnModule(t testing.TB, folders ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range folders {
		require.NoError(t, os.CopyFS(dir, os.DirFS(folder)))
	}
	// Our own requirements and sums stand in for `go mod tidy`, which may want the network.
	const path = "github.com/spvgen/spvgen"
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(Path(name))
		require.NoError(t, err)
		if name == "go.mod" {
			text = fmt.Appendf(nil, "%srequire %s v0.0.0\nreplace %[2]s => %q\n", strings.Replace(string(text), "module "+path, "module example.com/user", 1), path, Path("."))
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	return dir
}

// Go runs the go command in dir as on a machine with no network, and returns its output.
func Go(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "go %s\n%s%s", args, out, &stderr)
	return string(out)
}
