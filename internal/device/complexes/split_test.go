package complexes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// The interpreter holds complex numbers whole, so it knows nothing of how they are split.
func TestPrograms(t *testing.T) {
	for _, path := range spvtest.Programs(t) {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { e2e.Check(t, string(source)) })
		if !strings.Contains(string(source), "complex.bitcast") && !strings.Contains(string(source), "complex<f16>") {
			t.Run(filepath.Base(path)+"-f64", e2e.Case{Source: strings.ReplaceAll(string(source), "f32", "f64"), NeedsF64: true}.Run)
		}
	}
}

// The text is that of MLIR's runner.
func TestPrintingAMemRef(t *testing.T) {
	var out strings.Builder
	device := devices.Soft(t, soft.Options{})
	p, err := e2e.Compile(t, `func.func private @printMemrefC32(memref<*xcomplex<f32>>)
		func.func @main(%m: memref<4xcomplex<f32>>) {
			%odd = memref.subview %m[1] [2] [2] : memref<4xcomplex<f32>> to memref<2xcomplex<f32>, strided<[2], offset: 1>>
			%any = memref.cast %odd : memref<2xcomplex<f32>, strided<[2], offset: 1>> to memref<*xcomplex<f32>>
			func.call @printMemrefC32(%any) : (memref<*xcomplex<f32>>) -> ()
			return }`, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	exe.SetOutput(&out)
	_, err = exe.Call(t.Context(), array.Of([]complex64{0, 1 + 2.5i, 0, 3 - 4i}, 4))
	require.NoError(t, err)
	assert.Contains(t, out.String(), "rank = 1 offset = 1 sizes = [2] strides = [2] data = \n[(1,2.5),  (3,-4)]")
}
