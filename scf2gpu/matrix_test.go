package scf2gpu_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
)

const copyMatrix = `func.func @main(%from: memref<?xf32>, %to: memref<64xf32>, %source: index, %place: index) {
	%c1 = arith.constant 1 : index
	%c32 = arith.constant 32 : index
	gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
		%m = gpu.subgroup_mma_load_matrix %from[%source] {leadDimension = 8 : index} : memref<?xf32> -> !gpu.mma_matrix<8x8xf32, "COp">
		gpu.subgroup_mma_store_matrix %m, %to[%place] {leadDimension = 8 : index} : !gpu.mma_matrix<8x8xf32, "COp">, memref<64xf32>
		gpu.terminator
	}
	return
}`

func TestMatrixPlaces(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	p, err := compiler.CompileText("test.mlir", []byte(copyMatrix), compiler.Options{Target: device.Target(), Verify: true})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	copied := func(source, place int) (float64, error) {
		args := parseAll(t, fmt.Sprintf("68xf32=1 64xf32=7 i64=%d i64=%d", source, place))
		_, err := exe.Call(t.Context(), args...)
		return args[1].Float(8), err
	}
	// A matrix that is partly outside reads as zeros, and is not stored.
	for at, want := range map[[2]int]float64{{4, 0}: 1, {32, 0}: 0, {-4, 0}: 0, {0, 4}: 7, {0, 100_000_000}: 7} {
		got, err := copied(at[0], at[1])
		require.NoError(t, err)
		assert.InDelta(t, want, got, 0, at)
	}
	_, err = copied(2, 0)
	assert.ErrorContains(t, err, "multiple of 16 bytes")
}
