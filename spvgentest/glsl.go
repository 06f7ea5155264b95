package spvgentest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

// GLSL compiles a shader's source file to SPIR-V for Vulkan 1.1, with glslangValidator and any further flags of its.
// A missing compiler counts as a missing device does.
func GLSL(t testing.TB, path string, flags ...string) []byte {
	t.Helper()
	tool, err := exec.LookPath("glslangValidator")
	if err != nil {
		testenv.Missing(t, "%v; Debian's package is glslang-tools", err)
	}
	// go test then knows of the file, and does not reuse a result once that has changed.
	if _, err := os.ReadFile(path); err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(t.TempDir(), "shader.spv")
	args := append([]string{"-V", "--target-env", "vulkan1.1", "-o", out, path}, flags...)
	if log, err := exec.CommandContext(t.Context(), tool, args...).CombinedOutput(); err != nil {
		t.Fatalf("glslangValidator: %v\n%s", err, log)
	}
	binary, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}
