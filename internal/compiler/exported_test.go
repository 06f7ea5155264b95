package compiler_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// The models are those of python/tests/networks.py, and the expected results are PyTorch's.
func TestExportedModels(t *testing.T) {
	for _, name := range []string{"text", "vision"} {
		folder := filepath.Join("testdata", "exported", name)
		source, err := os.ReadFile(filepath.Join(folder, "model.mlir"))
		require.NoError(t, err)
		args, want := loadArrays(t, filepath.Join(folder, "input*.npy")), loadArrays(t, filepath.Join(folder, "expected*.npy"))
		check := func(t *testing.T, device *driver.Device) {
			p, err := e2e.Compile(t, string(source), compiler.Options{Target: device.Target()})
			require.NoError(t, err)
			exe, err := device.Load(p)
			require.NoError(t, err)
			defer exe.Close()
			results, err := exe.Call(t.Context(), args...)
			require.NoError(t, err)
			require.Len(t, results, len(want))
			for i, got := range results {
				require.NoError(t, array.Compare(got, want[i], array.Tolerance{Abs: 1e-5, Rel: 1e-4}), "result %d", i)
			}
		}
		for _, device := range devices.Names {
			t.Run(name+"/"+device, func(t *testing.T) { check(t, devices.Get(t, device)) })
		}
		t.Run(name+"/sanitized", func(t *testing.T) { check(t, devices.Soft(t, soft.Options{Sanitize: true})) })
	}
}

func loadArrays(t *testing.T, pattern string) (arrays []*array.Array) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		a, err := array.Load(path)
		require.NoError(t, err)
		arrays = append(arrays, a)
	}
	return arrays
}
