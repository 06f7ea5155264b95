package byteview_test

import (
	"os"
	"path/filepath"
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

func TestPrograms(t *testing.T) {
	for _, path := range spvtest.Programs(t) {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { e2e.Check(t, string(source)) })
	}
}

const launch = `!bytes = memref<?xi8, #gpu.address_space<workgroup>>
func.func @main(%x: memref<1xf32>, %size: i32, %at: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %size {
    %bytes = gpu.dynamic_shared_memory : !bytes
    %v = memref.view %bytes[%at][] : !bytes to memref<1xf32, #gpu.address_space<workgroup>>
    memref.copy %x, %v : memref<1xf32> to memref<1xf32, #gpu.address_space<workgroup>>
    memref.copy %v, %x : memref<1xf32, #gpu.address_space<workgroup>> to memref<1xf32>
    gpu.terminator
  }
  return
}`

func TestViewsAreCheckedWhenTheyRun(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	p, err := e2e.Compile(t, launch, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	call := func(size int32, at int64) error {
		_, err := exe.Call(t.Context(), array.Of([]float32{1}, 1), array.Of([]int32{size}), array.Of([]int64{at}))
		return err
	}
	assert.NoError(t, call(8192, 8188))
	assert.ErrorContains(t, call(8192, 8192), "does not lie inside its buffer")
	assert.ErrorContains(t, call(8192, -4), "does not lie inside its buffer")
	assert.ErrorContains(t, call(8192, 2), "does not start at a multiple of 4 bytes")
	assert.ErrorContains(t, call(1<<20, 0), "asks for more workgroup memory")
}
