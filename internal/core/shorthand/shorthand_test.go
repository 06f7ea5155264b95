package shorthand_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

func counting(shape ...int) *array.Array {
	a, _ := array.New(array.I32, shape...)
	for i := range a.Len() {
		a.SetBits(i, uint64(i))
	}
	return a
}

// MLIR's own pass makes the transfers, so they must mean what the loops did.
func TestTransfersOfUpstreamsCopyPass(t *testing.T) {
	const loops = `func.func @main(%a: memref<16x32xi32>, %b: memref<16x32xi32>) {
		affine.for %i = 0 to 12 { affine.for %j = 0 to 8 {
			%v = affine.load %a[%i + 2, %j + 3] : memref<16x32xi32>
			affine.store %v, %b[%i, %j + 1] : memref<16x32xi32>
		} }
		return }`
	source := spvtest.MLIROpt(t, loops, "--affine-data-copy-generate=generate-dma fast-mem-space=2")
	require.Contains(t, source, "affine.dma_start")
	want := counting(16, 32)
	for i := range 12 * 8 {
		want.SetBits(i/8*32+i%8+1, uint64((i/8+2)*32+i%8+3))
	}
	e2e.Case{Source: source, Args: []*array.Array{counting(16, 32), counting(16, 32)},
		Judge: func(t testing.TB, args, _ []*array.Array) { assert.Equal(t, want.Data, args[1].Data) }}.Run(t)
	t.Run("interpreted", func(t *testing.T) { e2e.Check(t, source) })
}

func TestWarpsRunABodyOnTheirFirstLane(t *testing.T) {
	source, err := os.ReadFile("testdata/warp.mlir")
	require.NoError(t, err)
	// Each of two warps has 64 elements. It reverses their two halves, and adds their sum.
	want := counting(128)
	for i := range 128 {
		want.SetBits(i, uint64(i^32+i/64*64*64+63*32))
	}
	e2e.Case{Source: string(source), Args: []*array.Array{counting(128)},
		Judge: func(t testing.TB, args, _ []*array.Array) { assert.Equal(t, want.Data, args[0].Data) }}.Run(t)
}
