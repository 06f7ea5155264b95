package lower_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

func TestARecastViewMustStayInItsBufferWhereItIsUsed(t *testing.T) {
	const source = `
!view = memref<8xf32, strided<[?], offset: ?>>
!part = memref<?xf32, strided<[?], offset: ?>>
func.func @main(%x: memref<2x?xf32>, %offset: index, %stride: index, %n: index) {
  %one = arith.constant 1.0 : f32
  %tile = memref.reinterpret_cast %x to offset: [%offset], sizes: [8], strides: [%stride] : memref<2x?xf32> to !view
  %used = memref.subview %tile[0] [%n] [1] : !view to !part
  linalg.fill ins(%one : f32) outs(%used : !part)
  return
}`
	device := devices.Soft(t, soft.Options{Sanitize: true})
	p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	executable, err := device.Load(p)
	require.NoError(t, err)
	defer executable.Close()
	for layout, fits := range map[[3]string]bool{
		{"2", "1", "8"}: true, {"7", "1", "3"}: true, {"9", "-3", "4"}: true, {"50", "1", "0"}: true,
		{"3", "1", "8"}: false, {"8", "-3", "4"}: false, {"-1", "1", "2"}: false, {"0", "4611686018427387904", "5"}: false,
	} {
		var args []*array.Array
		for _, text := range []string{"2x5xf32=0", "index=" + layout[0], "index=" + layout[1], "index=" + layout[2]} {
			a, err := array.Parse(text, 0)
			require.NoError(t, err)
			args = append(args, a)
		}
		if _, err = executable.Call(t.Context(), args...); fits {
			assert.NoError(t, err, layout)
		} else {
			assert.ErrorContains(t, err, "reaches outside its buffer", layout)
		}
	}
}
