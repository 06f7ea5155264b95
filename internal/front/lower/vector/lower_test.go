package vector

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

func parse(t *testing.T, text string) *ir.Op {
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err)
	return module
}

func printed(t *testing.T, module *ir.Op) string {
	var out strings.Builder
	_, err := interp.Run(t.Context(), module.Lookup("main"), nil, &out)
	require.NoError(t, err)
	return out.String()
}

// Each .txt is what the runner of MLIR prints, except that for scan.mlir, which it cannot run.
// The limits make all vectors tensors, some of them, and none.
func TestLoweringKeepsResults(t *testing.T) {
	for _, name := range []string{"shape", "reduce", "scan", "memory"} {
		text, err := os.ReadFile("testdata/" + name + ".mlir")
		require.NoError(t, err)
		want, err := os.ReadFile("testdata/" + name + ".txt")
		require.NoError(t, err)
		require.Equal(t, string(want), printed(t, parse(t, string(text))))
		for _, limit := range []int64{1, 4, maxScalars} {
			t.Run(fmt.Sprint(name, limit), func(t *testing.T) {
				module := parse(t, string(text))
				lower(module, limit)
				require.NoError(t, ir.Verify(module))
				for op := range module.Walk() {
					require.False(t, touchesVectors(op) || op.Def.Dialect() == "vector" && !op.Is(vector.Print), op.Name())
				}
				require.Equal(t, string(want), printed(t, module))
			})
		}
	}
}

func TestBufferOfVectors(t *testing.T) {
	module := parse(t, `func.func @main() {
		%c1 = arith.constant 1 : index
		%v = arith.constant dense<[1, 2, 3]> : vector<3xi32>
		%m = memref.alloca() : memref<2xvector<3xi32>>
		memref.store %v, %m[%c1] : memref<2xvector<3xi32>>
		%w = memref.load %m[%c1] : memref<2xvector<3xi32>>
		vector.print %w : vector<3xi32>
		return
	}`)
	require.Equal(t, "( 1, 2, 3 )\n", printed(t, module))
	require.NoError(t, Lower(module))
	require.Equal(t, "( 1, 2, 3 )\n", printed(t, module))
}

func TestCodeSizeIsBounded(t *testing.T) {
	module := parse(t, `func.func @main(%m: memref<512x512xf32>, %i: index, %f: f32) {
		%v = vector.transfer_read %m[%i, %i], %f : memref<512x512xf32>, vector<256x256xf32>
		%w = vector.transpose %v, [1, 0] : vector<256x256xf32> to vector<256x256xf32>
		vector.store %w, %m[%i, %i] : memref<512x512xf32>, vector<256x256xf32>
		return
	}`)
	require.NoError(t, Lower(module))
	require.Less(t, strings.Count(ir.Print(module), "\n"), 100)
}

func TestVectorArgumentIsRefused(t *testing.T) {
	module := parse(t, `func.func @main(%v: vector<2xf32>) {
		vector.print %v : vector<2xf32>
		return
	}`)
	require.ErrorContains(t, Lower(module), "test.mlir:2:3")
}
