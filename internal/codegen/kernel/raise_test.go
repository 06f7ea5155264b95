package kernel_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

// carrying returns a loop over %x, which may also write %y. Its body takes %v to the new values, and carries those of the given types.
func carrying(elem, bounds, types, body string) string {
	var names, inits, params []string
	for i, t := range strings.Split(types, ", ") {
		name := "%" + string(rune('a'+i))
		names, inits, params = append(names, name+"r"), append(inits, name+" = "+name+"in"), append(params, name+"in: "+t)
	}
	return strings.NewReplacer("ELEM", elem, "BOUNDS", bounds, "TYPES", types, "BODY", body, "RESULTS", strings.Join(names, ", "),
		"INITS", strings.Join(inits, ", "), "PARAMS", strings.Join(params, ", ")).Replace(`
func.func @main(%x: memref<?xELEM>, %y: memref<?xELEM>, PARAMS) -> (TYPES) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %long = arith.constant 15000 : index
  %n = memref.dim %x, %c0 : memref<?xELEM>
  RESULTS = scf.for %i = BOUNDS iter_args(INITS) -> (TYPES) {
    %v = memref.load %x[%i] : memref<?xELEM>
    BODY : TYPES
  }
  return RESULTS : TYPES
}`)
}

const (
	wholeRow = "%c0 to %n step %c1"
	// runningVariance carries the mean, the squares, and a count of type i32.
	runningVariance = `%one = arith.constant 1 : i32
		%c2 = arith.addi %c, %one : i32
		%count = arith.sitofp %c2 : i32 to f32
		%d = arith.subf %v, %a : f32
		%step = arith.divf %d, %count : f32
		%a2 = arith.addf %a, %step FLAG : f32
		%e = arith.subf %v, %a2 : f32
		%p = arith.mulf %e, %d FLAG : f32
		%b2 = arith.addf %b, %p FLAG : f32
		scf.yield %a2, %b2, %c2`
)

func TestLoopsThatCarryValues(t *testing.T) {
	const store = "memref.store %s, %y[%i] : memref<?xi32>\n"
	reassoc := strings.NewReplacer("FLAG", "fastmath<reassoc>")
	for name, c := range map[string]struct {
		elem, bounds, types, body, starts string
		raised                            bool
	}{
		"integers": {"i32", "%c1 to %long step %c3", "i32", "%k = arith.index_cast %i : index to i32\n%p = arith.muli %k, %v : i32\n" +
			"%s = arith.addi %a, %p : i32\nscf.yield %s", "i32=5", true},
		"floats that allow it": {"f32", wholeRow, "f32", "%p = math.absf %v : f32\n%s = arith.addf %a, %p fastmath<reassoc> : f32\nscf.yield %s", "f32=5", true},
		"a prefix sum":         {"i32", "%c3 to %long step %c1", "i32", "%s = arith.addi %a, %v : i32\n" + store + "scf.yield %s", "i32=5", true},
		"argmax": {"f32", "%c3 to %long step %c1", "f32, index", "%w = arith.cmpf ogt, %v, %a : f32\n%m = arith.select %w, %v, %a : f32\n" +
			"%at = arith.select %w, %i, %b : index\nscf.yield %m, %at", "f32=-9 index=0", true},
		"Welford's update": {"f32", "%c0 to %long step %c1", "f32, f32, i32", reassoc.Replace(runningVariance), "f32=3 f32=70 i32=900", true},
		"a store that the next trip loads": {"i32", "%c0 to %long step %c1", "i32", "%s = arith.addi %a, %v : i32\n%j = arith.addi %i, %c1 : index\n" +
			"memref.store %s, %x[%j] : memref<?xi32>\nscf.yield %s", "i32=5", false},
		"a hash": {"i32", wholeRow, "i32", "%p = arith.muli %a, %v : i32\n%s = arith.addi %p, %v : i32\nscf.yield %s", "i32=5", false},
	} {
		t.Run(name, func(t *testing.T) {
			source := carrying(c.elem, c.bounds, c.types, c.body)
			assert.Equal(t, c.raised, genericsAfter(t, source, "raise-loops") > 0)
			e2e.Check(t, source, append([]string{"15013x" + c.elem, "15013x" + c.elem}, strings.Fields(c.starts)...)...)
		})
	}
}

func TestFloatLoopsStayInOrderWithoutTheFlag(t *testing.T) {
	for types, body := range map[string]string{
		"f32":           "%s = arith.addf %a, %v fastmath<nnan,contract> : f32\nscf.yield %s",
		"f32, f32, i32": strings.ReplaceAll(runningVariance, "FLAG", ""),
	} {
		assert.Zero(t, genericsAfter(t, carrying("f32", wholeRow, types, body), "split-reductions"))
	}
	// In order, 2^24 absorbs each 1.
	var args []*array.Array
	for _, text := range []string{"9000xf32=1", "1xf32=0", "f32=16777216"} {
		a, err := array.Parse(text, 0)
		require.NoError(t, err)
		args = append(args, a)
	}
	e2e.Case{Source: carrying("f32", wholeRow, "f32", "%s = arith.addf %a, %v : f32\nscf.yield %s"), Args: args, Tolerance: &array.Tolerance{}}.Run(t)
}

func TestANestThatCarriesASum(t *testing.T) {
	const source = `
func.func @main(%x: memref<?x?xi32>, %rows: index, %start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = memref.dim %x, %c1 : memref<?x?xi32>
  %r = scf.for %i = %c1 to %rows step %c1 iter_args(%a = %start) -> i32 {
    %above = arith.subi %i, %c1 : index
    %t = scf.for %j = %c0 to %columns step %c1 iter_args(%b = %a) -> i32 {
      %v = memref.load %x[%above, %j] : memref<?x?xi32>
      %s = arith.addi %b, %v : i32
      scf.yield %s : i32
    }
    scf.yield %t : i32
  }
  return %r : i32
}`
	assert.Positive(t, genericsAfter(t, source, "raise-loops"))
	e2e.Check(t, source, "90x77xi32", "index=88", "i32=3")
	e2e.Check(t, source, "90x77xi32", "index=-4", "i32=3")
}

func TestWelfordByPosition(t *testing.T) {
	const source = `
#row = affine_map<(i, j) -> (i)>
func.func @main(%x: memref<2x?xf32>, %squares: memref<2xf32>, %mean: memref<2xf32>) {
  %one = arith.constant 1.0 : f32
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<2x?xf32>) outs(%squares, %mean : memref<2xf32>, memref<2xf32>) {
  ^bb0(%v: f32, %s: f32, %m: f32):
    %j = linalg.index 1 : index
    %word = arith.index_cast %j : index to i32
    %before = arith.sitofp %word : i32 to f32
    %n = arith.addf %before, %one : f32
    %d = arith.subf %v, %m : f32
    %step = arith.divf %d, %n : f32
    %m2 = arith.addf %step, %m fastmath<fast> : f32
    %e = arith.subf %v, %m2 : f32
    %p = arith.mulf %d, %e fastmath<fast> : f32
    %s2 = arith.addf %s, %p fastmath<fast> : f32
    linalg.yield %s2, %m2 : f32, f32
  }
  return
}`
	assert.Greater(t, genericsAfter(t, source, "split-reductions"), 4)
	assert.Equal(t, 1, genericsAfter(t, strings.ReplaceAll(source, "fastmath<fast>", ""), "split-reductions"))
	e2e.Check(t, source, "2x5003xf32", "2xf32=1", "2xf32=0.5")
	e2e.Check(t, source, "2x0xf32", "2xf32=1", "2xf32=0.5")
}
