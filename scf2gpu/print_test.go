package scf2gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

func printed(t *testing.T, device *driver.Device, source string, args ...*array.Array) (string, error) {
	p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	var text strings.Builder
	for range 2 { // the second call must not repeat the text of the first
		text.Reset()
		exe.SetOutput(&text)
		_, err = exe.Call(t.Context(), args...)
	}
	return text.String(), err
}

func TestPrintf(t *testing.T) {
	const source = `func.func @main(%x: memref<4xf32>, %n: index, %h: memref<f16>) {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%c2 = arith.constant 2 : index
		%byte = arith.constant -3 : i8
		gpu.printf "host %d %lld\n", %byte, %n : i8, index
		gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
			%i = gpu.global_id x
			%v = memref.load %x[%i] : memref<4xf32>
			%far = arith.muli %i, %n : index
			%first = arith.cmpi eq, %tx, %c0 : index
			scf.if %first { gpu.printf "group %lld: ", %bx : index }
			gpu.printf "%.1f %lld %d\n", %v, %far, %first : f32, index, i1
			gpu.terminator
		}
		vector.print str "between\n"
		scf.for %k = %c0 to %c2 step %c1 {
			scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
				%half = memref.load %h[] : memref<f16>
				gpu.printf "(%d %d %g)", %k, %i, %half : index, index, f16
			}
		}
		return
	}`
	const want = "host -3 5000000000\ngroup 0: 0.5 0 1\n1.5 5000000000 0\ngroup 1: 2.5 10000000000 1\n3.5 15000000000 0\nbetween\n"
	run := func(t *testing.T, device *driver.Device) {
		got, err := printed(t, device, source, array.Of([]float32{0.5, 1.5, 2.5, 3.5}, 4), array.Of([]int64{5e9}), array.FromBits(array.F16, 0x3e00))
		require.NoError(t, err)
		assert.Equal(t, want+"(0 0 1.5)(0 1 1.5)(1 0 1.5)(1 1 1.5)", got)
	}
	devices.Each(t, run)
	run(t, devices.Soft(t, soft.Options{Sanitize: true}))
}

func TestPrintsOutliveAFailure(t *testing.T) {
	const source = `func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {
		%y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<1xi32>) {
		^bb0(%e: i32):
			gpu.printf "saw %d\n", %e : i32
			%square = arith.muli %e, %e : i32
			%same = arith.cmpi eq, %square, %e : i32
			cf.assert %same, "not 0 or 1"
			linalg.yield %square : i32
		} -> tensor<1xi32>
		return %y : tensor<1xi32>
	}`
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		got, err := printed(t, device, source, array.Of([]int32{7}, 1))
		assert.ErrorIs(t, err, driver.ErrAssertion)
		assert.Equal(t, "saw 7\n", got)
	})
}

func TestTooManyPrints(t *testing.T) {
	const source = `func.func @main() {
		scf.forall (%i) in (210000) { gpu.printf "%d\n", %i : index }
		return
	}`
	got, err := printed(t, devices.Get(t, "lavapipe"), source)
	require.NoError(t, err)
	const kept = (1 << 20) / 5
	assert.Equal(t, kept+1, strings.Count(got, "\n"))
	assert.Contains(t, got[len(got)-100:], fmt.Sprintf("\n[%d more prints were lost", 210000-kept))
}
