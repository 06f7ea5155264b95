package main

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWithoutVulkanTheCommandIsStatic(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static programs")
	}
	binary := filepath.Join(t.TempDir(), "spvgen")
	output, err := exec.Command("go", "build", "-tags", "novulkan", "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	file, err := elf.Open(binary)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	for _, p := range file.Progs {
		require.NotEqual(t, elf.PT_INTERP, p.Type)
	}
	run := exec.Command(binary, "run", "../../examples/matmul.mlir", "--input", "1x2xf32=1,2", "--input", "2x1xf32=3,4")
	run.Env = []string{}
	output, err = run.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "11")
}
