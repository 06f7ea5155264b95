// Package spvtest lets tests call outside judges: spirv-val, mlir-opt and glslangValidator.
// It imports nothing of the compiler, so the tests of any package may use it.
package spvtest

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

// Tool returns the path of a program that the test needs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		testenv.Missing(t, "%s is not on PATH; `make test` installs it", name)
	}
	return path
}

// Run feeds stdin to a tool and returns its standard output. The test fails if the tool does.
func Run(t testing.TB, stdin []byte, tool string, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(Tool(t, tool), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s %s: %v\n%s%s", tool, strings.Join(args, " "), err, &stderr, &stdout)
	}
	return stdout.Bytes()
}

// ValidateSPIRV fails the test unless spirv-val accepts the module for Vulkan 1.1.
func ValidateSPIRV(t testing.TB, words []uint32) {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, words)
	require.NoError(t, err)
	Run(t, data, "spirv-val", "--target-env", "vulkan1.1", "-")
}

// MLIROpt fails the test unless mlir-opt-22 accepts the text, and returns what it prints.
func MLIROpt(t testing.TB, text string, flags ...string) string {
	t.Helper()
	return string(Run(t, []byte(text), "mlir-opt-22", flags...))
}

// CompileGLSL compiles a compute shader for Vulkan 1.1, naming its entry point entry.
func CompileGLSL(t testing.TB, entry, source string) []uint32 {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shader.spv")
	Run(t, []byte(source), "glslangValidator", "--stdin", "-S", "comp", "--target-env", "vulkan1.1",
		"-e", entry, "--source-entrypoint", "main", "-o", path)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return Words(t, data)
}

// Words turns a little-endian binary into words.
func Words(t testing.TB, data []byte) []uint32 {
	t.Helper()
	words := make([]uint32, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, words)
	require.NoError(t, err)
	return words
}

// Programs returns the paths of the MLIR files in the package's testdata, of which there must be some.
func Programs(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}
