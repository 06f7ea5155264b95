package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
)

func TestStandaloneInC(t *testing.T) {
	source, err := os.ReadFile("standalone/blur.mlir")
	require.NoError(t, err)
	shader, err := spvgen.CompileShader(spvgen.MLIR("blur.mlir", source), spvgen.Options{}, spvgen.ShaderOptions{})
	require.NoError(t, err)

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "blur.h"), shader.Header("blur"), 0o600))
	blur := buildC(t, "standalone/*.c", "-I", dir)
	devices.Get(t, devices.Names[0])
	run := func(height, width string) (string, error) {
		cmd := exec.Command(blur, height, width)
		cmd.Env = append(os.Environ(), "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation")
		printed, err := cmd.Output()
		return string(printed), err
	}
	for _, size := range [][2]string{{"37", "301"}, {"1", "1"}, {"0", "5"}} {
		printed, err := run(size[0], size[1])
		require.NoError(t, err)
		assert.Equal(t, "0 pixels differ\n", printed, size)
	}
	_, err = run("70000", "70000")
	exit := &exec.ExitError{}
	require.ErrorAs(t, err, &exit)
	assert.Contains(t, string(exit.Stderr), "2^31 elements")
}
