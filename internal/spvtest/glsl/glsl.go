// Package glsl builds the shaders in shaders/testdata/glsl, and assembles SPIR-V, for tests.
package glsl

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
)

func folder() string { return spvtest.Path("shaders/testdata/glsl") }

// Names lists the shaders whose file names match a pattern.
func Names(t testing.TB, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(folder(), pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

// Build compiles one of the shaders with glslang, for Vulkan 1.1 unless the flags say otherwise.
func Build(t testing.TB, name string, flags ...string) []byte {
	t.Helper()
	args := append([]string{"-V", "--target-env", "vulkan1.1", filepath.Join(folder(), name)}, flags...)
	return produce(t, nil, "glslangValidator", args...)
}

// Optimize returns what spirv-opt -O makes of a binary.
func Optimize(t testing.TB, binary []byte) []byte {
	t.Helper()
	return produce(t, binary, "spirv-opt", "-O", "-")
}

// Assemble returns the SPIR-V 1.3 binary for assembly text, which need not be valid.
func Assemble(t testing.TB, text string) []byte {
	t.Helper()
	return produce(t, []byte(text), "spirv-as", "--target-env", "spv1.3", "-")
}

func produce(t testing.TB, stdin []byte, tool string, args ...string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.spv")
	spvtest.Run(t, stdin, tool, append(args, "-o", out)...)
	binary, err := os.ReadFile(out)
	require.NoError(t, err)
	return binary
}
