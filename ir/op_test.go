package ir_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

const loop = `func.func @f(%m: memref<?xf32>, %n: index, %x: f32) -> f32 {
  %y = arith.negf %x : f32
  %sum = scf.for %i = %n to %n step %n iter_args(%acc = %y) -> f32 {
    %e = memref.load %m[%i] : memref<?xf32>
    %next = arith.addf %e, %y : f32
    scf.yield %next : f32
  }
  return %sum : f32
}`

func TestUsesFollowEdits(t *testing.T) {
	module := parse(t, loop)
	body := module.Lookup("f").Body(0)
	x, negate, loop := body.Arg(2), body.First(), body.First().Next()
	assert.Equal(t, []*ir.Value{body.Arg(0), negate.Result(0)}, loop.Captures())
	assert.Equal(t, ir.Reads, loop.Effects())

	negate.ReplaceWith(x)
	assert.Len(t, slices.Collect(x.Uses()), 2)
	require.NoError(t, ir.Verify(module))

	loop.ReplaceWith(x)
	assert.Same(t, body.Last(), x.OnlyUse().Op)
	assert.True(t, body.Arg(0).Unused(), "the uses inside an erased op go with it")
}

func TestCloneIsIndependent(t *testing.T) {
	module := parse(t, `func.func @f(%x: f32) -> f32 {
		cf.br ^first
	^second: return %y : f32
	^first: %y = arith.negf %x : f32 cf.br ^second }`)
	want, clone := ir.Print(module), module.Clone(ir.Mapping{})
	module.Lookup("f").SetAttr("sym_name", ir.StringAttr("g")).Erase()
	require.NoError(t, ir.Verify(clone))
	assert.Equal(t, want, ir.Print(clone))
}

func TestOrderSurvivesManyInsertions(t *testing.T) {
	block := ir.NewBlock()
	first := arith.Idx(ir.AtEnd(block, ir.Loc{}), 0).Op()
	for i := range 100 {
		b := ir.After(first)
		if i%3 == 0 {
			b = ir.AtStart(block, ir.Loc{})
		}
		arith.Idx(b, 1)
		for op := block.First(); op != block.Last(); op = op.Next() {
			require.True(t, op.Before(op.Next()))
			require.False(t, op.Next().Before(op))
		}
	}
}

func TestHalfFloats(t *testing.T) {
	for bits := range uint64(0x7C00) {
		v := ir.F16.FloatValue(bits)
		halfway := (v + min(ir.F16.FloatValue(bits+1), 65536)) / 2
		got := [4]uint64{ir.F16.FloatBits(-v), ir.F16.FloatBits(halfway), ir.F16.FloatBits(math.Nextafter(halfway, 0)), ir.F16.FloatBits(math.Nextafter(halfway, 1e9))}
		if v != float64(float16.Frombits(uint16(bits)).Float32()) || got != [4]uint64{0x8000 | bits, bits + bits&1, bits, bits + 1} {
			require.Failf(t, "wrong conversion", "%#x is %v, and its neighbours round to %#x", bits, v, got)
		}
	}
	assert.Equal(t, uint64(0x3F81), ir.BF16.FloatBits(1+0x1p-8+0x1p-40), "rounding through f32 would make a tie")
}

func TestAffineArithmetic(t *testing.T) {
	m := parse(t, "module attributes {t.m = affine_map<(i)[s] -> (i floordiv 4, i ceildiv 4, i mod 4, s - i * 2)>} {}").Attr("t.m").(*ir.AffineMap)
	var got []int64
	for _, e := range m.Results {
		got = append(got, e.Eval([]int64{-5}, []int64{1}))
	}
	assert.Equal(t, []int64{-2, -1, 3, 11}, got)
}

func TestEqualArraysAreOneAttribute(t *testing.T) {
	first := ir.Array(ir.I32, 1, 0)
	for i := range int64(1000) {
		require.Equal(t, []int64{1, i}, ir.Array(ir.I32, 1, i).Values)
		require.Same(t, ir.F32, ir.Array(ir.F32, 1, i).Elem)
	}
	assert.Same(t, first, ir.Array(ir.I32, 1, 0))
}

func TestOpsFollowsChangesToALongBlock(t *testing.T) {
	def, block := &ir.OpDef{Name: "test.op"}, ir.NewBlock()
	var want []*ir.Op
	for range 100 {
		want = append(want, ir.AtEnd(block, ir.Loc{}).New(def, nil))
	}
	require.True(t, slices.Equal(want, slices.Collect(block.Ops())))

	want[99].MoveBefore(want[0])
	want = slices.Concat(want[99:], want[:99])
	var seen []*ir.Op
	var added *ir.Op
	for op := range block.Ops() {
		if seen = append(seen, op); op == want[0] {
			want[50].Erase()
			added = ir.AtEnd(block, ir.Loc{}).New(def, nil)
			require.Len(t, slices.Collect(block.Ops()), 100, "an inner loop sees the changes")
		}
	}
	want = slices.Delete(want, 50, 51)
	require.True(t, slices.Equal(want, seen))
	require.True(t, slices.Equal(append(want, added), slices.Collect(block.Ops())))
}
