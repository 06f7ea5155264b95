package linear_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"

	_ "github.com/spvgen/spvgen/internal/dialect/all"
)

// The loop counts %i, counts in %found the trips on which %stop holds, and ends after the first of those.
const searching = `func.func @f(%stop: i1, %n: i32) -> (i32, i32) {
  %no = arith.constant false
  %yes = arith.constant true
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = arith.constant FIRST : i32
  %step = arith.constant STEP : i32
  %ten = arith.constant 10 : i32
  %r:3 = scf.while (%i = %first, %found = %zero, %done = %no) : (i32, i32, i1) -> (i32, i32, i1) {
    %more = arith.cmpi TEST : i32
    %going = arith.xori %done, %yes : i1
    %both = arith.andi %going, %more : i1
    scf.condition(%both) %i, %found, %done : i32, i32, i1
  } do {
  ^bb0(%j: i32, %count: i32, %flag: i1):
    %next = arith.addi %j, %step : i32
    %kept = arith.select %stop, %j, %next : i32
    %plus = arith.addi %count, %one : i32
    %counted = arith.select %stop, %plus, %count : i32
    scf.yield %kept, %counted, %stop : i32, i32, i1
  }
  return %r#0, %r#1 : i32, i32
}`

func TestRangesOfCounters(t *testing.T) {
	whole := linear.BoundsOfType(ir.I32)
	for _, c := range []struct {
		first, step, test string
		counter, count    linear.Bounds
	}{
		{"0", "1", "slt, %i, %ten", linear.Bounds{Hi: 10}, linear.Bounds{Hi: 10}},
		{"2", "3", "sge, %ten, %i", linear.Bounds{Lo: 2, Hi: 13}, linear.Bounds{Hi: 9}},
		{"20", "-1", "sgt, %i, %ten", linear.Bounds{Lo: 10, Hi: 20}, linear.Bounds{Hi: 10}},
		{"0", "1", "slt, %i, %n", linear.Bounds{Hi: math.MaxInt32}, linear.Bounds{Hi: math.MaxInt32}},
		{"0", "2", "slt, %i, %n", whole, whole}, // it may step over the limit, and wrap
		{"0", "1", "sle, %i, %n", whole, whole}, // likewise
		{"0", "-1", "slt, %i, %ten", whole, whole},
		{"0", "1", "ult, %i, %n", whole, whole},
	} {
		module, err := ir.Parse("f.mlir", []byte(strings.NewReplacer("FIRST", c.first, "STEP", c.step, "TEST", c.test).Replace(searching)))
		require.NoError(t, err)
		results, r := module.Lookup("f").Body(0).Last().Args(), linear.Ranges{Loops: true}
		assert.Equal(t, c.counter, r.Of(results[0]), c)
		assert.Equal(t, c.count, r.Of(results[1]), c)
	}
}
