package linear_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// rangesOf returns ranges of t that end at its extremes and around zero, each with some of its values.
func rangesOf(t *ir.Type) (ranges [][]int64) {
	whole := linear.BoundsOfType(t)
	points := []int64{whole.Lo, whole.Lo + 1, whole.Lo / 2, -3, -1, 0, 1, 2, 7, whole.Hi/2 + 1, whole.Hi}
	for i := range points {
		for j := i; j < len(points); j++ {
			ranges = append(ranges, points[i:j+1])
		}
	}
	return ranges
}

// requireSound compares the range of v with what its op computes from the values of its operands.
func requireSound(t *testing.T, v *ir.Value, xs, ys []int64) {
	op, from := v.Op(), v.Op().Arg(0).Type()
	r := linear.Ranges{Given: func(arg *ir.Value) (linear.Bounds, bool) {
		values := [][]int64{xs, ys}[arg.Index()]
		return linear.Bounds{Lo: values[0], Hi: values[len(values)-1]}, arg != v
	}}
	got, eval := r.Of(v), op.Def.Eval(op, 0)
	for _, x := range xs {
		for _, y := range ys {
			if y == 0 && op.Has(ir.Divides) {
				continue
			}
			if n := v.Type().IntValue(eval(from.IntBits(x), from.IntBits(y), 0)); n < got.Lo || n > got.Hi {
				require.Failf(t, "unsound", "%s of %d and %d in %v is %d, outside %v", op.Name(), x, y, from, n, got)
			}
		}
	}
}

func TestRangesAreSound(t *testing.T) {
	for _, typ := range []*ir.Type{ir.I8, ir.I32, ir.Index} {
		block := ir.NewBlock(typ, typ)
		b, ranges := ir.AtEnd(block, ir.Loc{}), rangesOf(typ)
		for _, def := range []*ir.OpDef{
			arith.AddI, arith.SubI, arith.MulI, arith.DivSI, arith.DivUI, arith.RemSI, arith.RemUI, arith.FloorDivSI, arith.CeilDivSI, arith.CeilDivUI,
			arith.AndI, arith.OrI, arith.XOrI, arith.ShLI, arith.ShRSI, arith.ShRUI, arith.MinSI, arith.MinUI, arith.MaxSI, arith.MaxUI,
		} {
			v := b.Value(def, typ, block.Args()...)
			for _, xs := range ranges {
				for _, ys := range ranges {
					requireSound(t, v, xs, ys)
				}
			}
		}
		casts := map[*ir.OpDef]*ir.Type{arith.IndexCast: ir.I16, arith.IndexCastUI: ir.I16}
		if typ != ir.Index {
			casts = map[*ir.OpDef]*ir.Type{arith.IndexCast: ir.Index, arith.IndexCastUI: ir.Index, arith.ExtSI: ir.I64, arith.ExtUI: ir.I64, arith.TruncI: ir.I1}
		}
		for def, to := range casts {
			for _, xs := range ranges {
				requireSound(t, b.Value(def, to, block.Arg(0)), xs, []int64{0})
			}
		}
	}
}

func TestTrueExtendsToMinusOne(t *testing.T) {
	b := ir.AtEnd(ir.NewBlock(), ir.Loc{})
	assert.Equal(t, linear.Bounds{Lo: -1, Hi: -1}, linear.Atom(b.Value(arith.IndexCast, ir.Index, arith.Int(b, ir.I1, 1))).Bounds())
}

func TestSpan(t *testing.T) {
	block := ir.NewBlock(ir.Index, ir.Index)
	b, lo, n := ir.AtEnd(block, ir.Loc{}), block.Arg(0), block.Arg(1)
	plus := func(c int64) *ir.Value { return arith.Binary(b, arith.AddI, lo, arith.Idx(b, c)) }
	var r linear.Ranges
	assert.EqualValues(t, 32, r.Span(lo, arith.Binary(b, arith.MinSI, plus(32), n)))
	assert.EqualValues(t, int64(math.MaxInt64), r.Span(lo, plus(-1)), "the sum wraps at the least index")
	assert.EqualValues(t, int64(math.MaxInt64), r.Span(arith.Idx(b, math.MinInt64), arith.Idx(b, 5)))
	assert.Zero(t, r.Span(arith.Idx(b, math.MaxInt64), arith.Idx(b, -5)))
}
