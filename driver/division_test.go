package driver_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/target"
)

// The correction would round a denormal quotient twice, which gives it away.
func TestExecutorDropsTheCorrectionOfQuotients(t *testing.T) {
	const n = 64
	exe := compile(t, devices.Soft(t, soft.Options{Target: target.Portable()}), `!t = tensor<64xf32>
		func.func @main(%x: !t, %y: !t) -> !t {
		  %r = arith.divf %x, %y : !t
		  return %r : !t
		}`)
	x, y, want := make([]float32, n), make([]float32, n), make([]float32, n)
	for i := range x {
		x[i], y[i] = 0x1p-100, 0x1p26*(1+float32(i)/67)
		want[i] = x[i] / y[i]
	}
	results, err := exe.Call(t.Context(), array.Of(x, n), array.Of(y, n))
	require.NoError(t, err)
	require.Equal(t, array.Of(want, n).Data, results[0].Data)
}
