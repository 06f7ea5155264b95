package emulate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

func TestAGPUConvertsF16AsEmulationDoes(t *testing.T) {
	const source = `
!halves = tensor<4096xf16>
func.func @main(%x: !halves, %y: !halves, %n: tensor<4096xi16>) -> (tensor<4096xf32>, !halves, !halves, !halves) {
  %wide = arith.extf %x : !halves to tensor<4096xf32>
  %sum = arith.addf %x, %y : !halves
  %product = arith.mulf %x, %y : !halves
  %float = arith.uitofp %n : tensor<4096xi16> to !halves
  return %wide, %sum, %product, %float : tensor<4096xf32>, !halves, !halves, !halves
}`
	var args []*array.Array
	for i, shape := range []string{"4096xf16", "4096xf16", "4096xi16"} {
		a, err := array.Parse(shape, 0)
		require.NoError(t, err)
		for j := range 4096 {
			a.SetBits(j, uint64(uint16(j*[]int{16, 4099, 31}[i])))
		}
		args = append(args, a)
	}
	var want []*array.Array
	for _, name := range []string{"vulkan1.1", "amd", "intel"} {
		as, err := target.Load(name)
		require.NoError(t, err)
		p, err := e2e.Compile(t, source, compiler.Options{Target: as})
		require.NoError(t, err)
		require.Equal(t, name != "vulkan1.1", e2e.MostInAKernel(p, spec.OpFConvert) > 0, name)
		exe, err := devices.Soft(t, soft.Options{Target: as, Strict: true}).Load(p)
		require.NoError(t, err)
		got, err := exe.Call(t.Context(), args...)
		require.NoError(t, err)
		if want == nil {
			want = got
		}
		for i, result := range got {
			require.NoError(t, array.Compare(result, want[i], array.Tolerance{}), "%s, result %d", name, i)
		}
	}
}
