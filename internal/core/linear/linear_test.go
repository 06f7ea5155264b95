package linear_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

func eval(v *ir.Value, loops map[*ir.Value]int64) int64 {
	if n, ok := v.ConstantInt(); ok {
		return n
	}
	op := v.Op()
	if op == nil {
		return loops[v]
	}
	return int64(op.Def.Eval(op, 0)(uint64(eval(op.Arg(0), loops)), uint64(eval(op.Arg(1), loops)), 0))
}

func randomExpr(random *rand.Rand, depth int) *ir.AffineExpr {
	if depth == 0 {
		return ir.Dim(random.IntN(2)).Mul(random.Int64N(13) - 4).Add(ir.Const(random.Int64N(21) - 6))
	}
	kind := ir.AffineAdd + ir.AffineKind(random.IntN(5))
	if kind == ir.AffineAdd {
		return randomExpr(random, depth-1).Add(randomExpr(random, depth-1))
	}
	return randomExpr(random, depth-1).Apply(kind, ir.Const(1+random.Int64N(12)))
}

func TestSimplifiedExpressionsKeepTheirValuesAndBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		b := ir.AtEnd(ir.NewModule(ir.Loc{}).Body(0), ir.Loc{})
		lo := []int64{0, random.Int64N(5) - 3}
		hi := []int64{1 + random.Int64N(6), lo[1] + 1 + random.Int64N(6)}
		index := func(n ...int64) []*ir.Value { return []*ir.Value{arith.Idx(b, n[0]), arith.Idx(b, n[1])} }
		scf.NewParallel(b, index(lo...), index(hi...), index(1, 1), func(b *ir.Builder, ivs []*ir.Value) {
			e := randomExpr(random, 3)
			simplified := linear.Affine(b, e, linear.OfAll(ivs), nil)
			v, bounds := simplified.Emit(b), simplified.Bounds()
			for i := lo[0]; i < hi[0]; i++ {
				for j := lo[1]; j < hi[1]; j++ {
					want := e.Eval([]int64{i, j}, nil)
					require.Equal(t, want, eval(v, map[*ir.Value]int64{ivs[0]: i, ivs[1]: j}), "%v at %d, %d", e, i, j)
					require.True(t, bounds.Lo <= want && want <= bounds.Hi, "%v is %d, outside %v", e, want, bounds)
				}
			}
		})
	}
}

func TestDelinearizingWhatWasLinearizedEmitsNothing(t *testing.T) {
	b := ir.AtEnd(ir.NewModule(ir.Loc{}).Body(0), ir.Loc{})
	zero, one, eight := arith.Idx(b, 0), arith.Idx(b, 1), arith.Idx(b, 8)
	scf.NewParallel(b, []*ir.Value{zero, zero}, []*ir.Value{eight, eight}, []*ir.Value{one, one}, func(b *ir.Builder, ivs []*ir.Value) {
		at := linear.OfAll(ivs)
		got := linear.Delinearize(b, at[0].Scale(8).Add(at[1]), []linear.Expr{linear.Const(8), linear.Const(8)})
		require.True(t, got[0].Equal(at[0]) && got[1].Equal(at[1]))
		require.Nil(t, b.Block().First())
	})
}
