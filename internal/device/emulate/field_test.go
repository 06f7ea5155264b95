package emulate_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// randomField returns a function that shifts, masks and offsets each word at random, and converts it.
func randomField(r *rand.Rand) string {
	var steps strings.Builder
	n := 1 + r.IntN(5)
	for i := range n {
		shift := []int{4, 8, 12, 16, 20, 24, 28, r.IntN(32)}[r.IntN(8)]
		op, c := "shrui", int64(shift)
		switch r.IntN(8) {
		case 0, 1:
			op, c = "andi", []int64{15, 255, 65535, 3, 0xF0, 1<<shift - 1}[r.IntN(6)]
		case 2:
			op, c = []string{"addi", "subi"}[r.IntN(2)], []int64{8, 128, 2, 1, 77}[r.IntN(5)]
		case 3:
			op, c = "muli", int64(int32(1)<<shift)
		case 4:
			op = "shli"
		case 5, 6:
			op = "shrsi"
		}
		fmt.Fprintf(&steps, "%%k%d = arith.constant %d : i32\n%%x%d = arith.%s %%x%[1]d, %%k%[1]d : i32\n", i, c, i+1, op)
	}
	return fmt.Sprintf(`func.func @main(%%words: memref<32xi32>) {
  affine.for %%i = 0 to 32 {
    %%x0 = memref.load %%words[%%i] : memref<32xi32>
    %s
    %%f = arith.%s %%x%d : i32 to f32
    %%bits = arith.bitcast %%f : f32 to i32
    memref.store %%bits, %%words[%%i] : memref<32xi32>
  }
  return
}`, &steps, []string{"sitofp", "uitofp"}[r.IntN(2)], n)
}

func TestFieldsKeepTheirValues(t *testing.T) {
	changed := 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		text := randomField(r)
		words := make([]uint32, 32)
		for i := range words {
			words[i] = r.Uint32()
		}
		words[0], words[1], words[2] = 0, 0xFFFFFFFF, 0x88888888
		run := func(on *target.Target) []byte {
			module, err := ir.Parse("test.mlir", []byte(text))
			require.NoError(t, err)
			if before := module.String(); on != nil {
				if emulate.Fields(module.Body(0).First(), on); module.String() != before {
					changed++
				}
			}
			data := array.Of(append([]uint32(nil), words...), 32)
			data.DType = array.I32
			_, err = interp.Run(t.Context(), module.Lookup("main"), []*array.Array{data}, nil)
			require.NoError(t, err)
			return data.Data
		}
		want := run(nil)
		require.Equal(t, want, run(target.SwiftShader()), text)
		require.Equal(t, want, run(target.Lavapipe()), text)
	}
	require.Greater(t, changed, 2000)
}
