package weights_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

func TestLayoutPicksElements(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		elem := []*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64}[r.IntN(4)]
		values := make([]uint64, 500)
		for i := range values {
			values[i] = uint64(i%127 + 1)
		}
		l := weights.Layout{Offset: r.Int64N(40) - 3}
		for range r.IntN(4) {
			l.Sizes = append(l.Sizes, []int64{0, 1, 2, 5, 17, 70}[r.IntN(6)])
			l.Strides = append(l.Strides, []int64{-1, 0, 1, 2, 5, 17}[r.IntN(6)])
		}
		got := l.Apply(ir.Dense(ir.TensorType(elem, 500), values...))
		want := make([]uint64, got.Type.NumElements())
		for i := range want {
			at, rest := l.Offset, int64(i)
			for d := len(l.Sizes) - 1; d >= 0; d-- {
				at, rest = at+rest%l.Sizes[d]*l.Strides[d], rest/l.Sizes[d]
			}
			if at >= 0 && at < 500 {
				want[i] = values[at]
			}
		}
		require.Equal(t, ir.Dense(got.Type, want...).Data, got.Data, "%+v", l)
	}
}

func TestSettleRepacksForEachCaller(t *testing.T) {
	module := passtest.Parse(t, `
		memref.global "private" constant @a : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
		memref.global "private" constant @b : memref<2x2xi32> = dense<[[5, 6], [7, 8]]>
		func.func private @copy(%from: memref<2x2xi32>, %to: memref<2x2xi32>) attributes {spvgen.constant_args = array<i64: 0>} {
			memref.copy %from, %to : memref<2x2xi32> to memref<2x2xi32>
			return
		}
		func.func @main() -> (memref<2x2xi32>, memref<2x2xi32>, memref<2x2xi32>) {
			%a = memref.get_global @a : memref<2x2xi32>
			%b = memref.get_global @b : memref<2x2xi32>
			%x = memref.alloc() : memref<2x2xi32>
			%y = memref.alloc() : memref<2x2xi32>
			call @copy(%a, %x) : (memref<2x2xi32>, memref<2x2xi32>) -> ()
			call @copy(%b, %y) : (memref<2x2xi32>, memref<2x2xi32>) -> ()
			return %x, %y, %b : memref<2x2xi32>, memref<2x2xi32>, memref<2x2xi32>
		}`)
	copying := module.Lookup("copy").Body(0).First()
	require.True(t, weights.IsConstant(copying.Arg(0)))
	require.False(t, weights.IsConstant(copying.Arg(1)))
	copying.SetArg(0, weights.Gather(ir.Before(copying), copying.Arg(0), weights.Layout{Sizes: []int64{2, 2}, Strides: []int64{1, 2}}))
	weights.Settle(module)

	require.NoError(t, ir.Verify(module))
	require.Nil(t, module.Lookup("a"), "nothing uses it any more")
	require.Equal(t, 3, passtest.Count(module, memref.Global))
	for i, want := range [][]uint64{{1, 3, 2, 4}, {5, 7, 6, 8}, {5, 6, 7, 8}} {
		require.Equal(t, ir.Dense(ir.TensorType(ir.I32, 4), want...).Data, passtest.Run(t, module)[i].Data)
	}
}
