package driver_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
)

func TestTheExecutorUsesArraysInPlace(t *testing.T) {
	exe := compile(t, devices.Soft(t, soft.Options{}), `
func.func @main(%x: tensor<1048576xf32>, %y: tensor<1048576xf32>) -> tensor<1048576xf32> {
  %sum = arith.addf %x, %y : tensor<1048576xf32>
  return %sum : tensor<1048576xf32>
}`)
	a := parse(t, "1048576xf32=1", "1048576xf32=2", "1048576xf32=0", "1048576xf32=3", "1048576xf32=5")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, exe.CallInto(t.Context(), []driver.Value{a[2]}, a[0], a[1]))
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*len(a[0].Data)), "an argument was copied")

	require.NoError(t, exe.CallInto(t.Context(), []driver.Value{a[0]}, a[2], a[1]))
	results, err := exe.Call(t.Context(), a[1], a[1])
	require.NoError(t, err)
	require.True(t, slices.Equal(a[3].Data, a[2].Data), "a later call has changed an earlier result")
	require.True(t, slices.Equal(a[4].Data, a[0].Data))
	require.True(t, slices.Equal(parse(t, "1048576xf32=4")[0].Data, results[0].Data))
}

func TestArraysThatOverlapAreStillCopied(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	swap := compile(t, device, `
func.func @main(%x: tensor<8xi32>, %y: tensor<8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  return %y, %x : tensor<8xi32>, tensor<8xi32>
}`)
	reverse := compile(t, device, `
func.func @main(%x: tensor<8xi32>, %y: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %j = affine.apply affine_map<(i) -> (7 - i)>(%i)
    %v = tensor.extract %x[%j] : tensor<8xi32>
    memref.store %v, %y[%i] : memref<8xi32>
  }
  return
}`)
	for range 2 {
		a := parse(t, "8xi32=1", "8xi32=2", "8xi32=1,2,3,4,5,6,7,8")
		require.NoError(t, swap.CallInto(t.Context(), []driver.Value{a[0], a[1]}, a[0], a[1]))
		_, err := reverse.Call(t.Context(), a[2], a[2])
		require.NoError(t, err)
		require.Equal(t, parse(t, "8xi32=2", "8xi32=1", "8xi32=8,7,6,5,4,3,2,1"), a)
	}
}

func TestAPlanCannotChangeATensorArgument(t *testing.T) {
	eight := shaped(program.Tensor, array.I32, 8)
	b := newBuilder([]program.Type{eight, eight}, eight)
	x := b.arg(0)
	b.do(program.Step{Op: program.OpCopy, Bufs: bufs{x, b.arg(1)}, In: b.ints(0, 0, 32)})
	exe, a := load(t, devices.Soft(t, soft.Options{}), b.finish(b.ints(8), x)), parse(t, "8xi32=1", "8xi32=2")
	results, err := exe.Call(t.Context(), a...)
	require.NoError(t, err)
	require.Equal(t, parse(t, "8xi32=1", "8xi32=2"), []*array.Array{a[0], results[0]})
}
