package simplify_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

func unify(module *ir.Op) error {
	simplify.UnifySizes(module)
	simplify.Clean(module)
	return nil
}

// broadcast is x expanded to the length of y, as torch-mlir writes it, with the given check in between.
func broadcast(check string) string {
	return `func.func @main(%x: tensor<1x?xf32>, %y: tensor<?xf32>) -> tensor<3x?xf32> {
	  %c0 = arith.constant 0 : index
	  %c1 = arith.constant 1 : index
	  %zero = arith.constant 0 : i64
	  %six = arith.constant 6 : i64
	  %m = tensor.dim %x, %c1 : tensor<1x?xf32>
	  %n = tensor.dim %y, %c0 : tensor<?xf32>
	  %wide = arith.index_cast %n : index to i64
	  %negative = arith.cmpi slt, %wide, %zero : i64
	  %times = arith.muli %wide, %six : i64
	  %again = arith.divsi %times, %six : i64
	  %chosen = arith.select %negative, %six, %again : i64
	  %size = arith.index_cast %chosen : i64 to index
	  %e = tensor.empty(%size) : tensor<3x?xf32>
	  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%e : tensor<3x?xf32>) {
	  ^bb0(%out: f32):
	    %j = linalg.index 1 : index
	    %single = arith.cmpi eq, %m, %c1 : index
	    %at = arith.select %single, %c0, %j : index
	    %v = tensor.extract %x[%c0, %at] : tensor<1x?xf32>
	    linalg.yield %v : f32
	  } -> tensor<3x?xf32>
	  %same = arith.cmpi eq, %m, %size : index
	  ` + check + `
	  return %r : tensor<3x?xf32>
	}`
}

func TestAssertedSizesBecomeOne(t *testing.T) {
	text := broadcast(`cf.assert %same, "differ" cf.assert %same, "again"`)
	module := passtest.Preserves(t, text, unify, []string{"1x5xf32", "5xf32"}, []string{"1x1xf32", "1xf32"})
	assert.Zero(t, passtest.Count(module, tensor.Extract, arith.Select, arith.DivSI))
	assert.Equal(t, 1, passtest.Count(module, cf.Assert))

	args := []*array.Array{array.Of(make([]float32, 1), 1, 1), array.Of(make([]float32, 4), 4)}
	_, err := interp.Run(context.Background(), module.Lookup("main"), args, nil)
	require.ErrorContains(t, err, "differ")
}

func TestRealBroadcastStays(t *testing.T) {
	for name, check := range map[string]string{
		"no assertion":            "",
		"one that may not run":    `%long = arith.cmpi sgt, %m, %c1 : index scf.if %long { cf.assert %same, "differ" }`,
		"one that another admits": `%one = arith.cmpi eq, %m, %c1 : index %ok = arith.ori %one, %same : i1 cf.assert %ok, "differ"`,
	} {
		t.Run(name, func(t *testing.T) {
			module := passtest.Preserves(t, broadcast(check), unify, []string{"1x1xf32", "4xf32"}, []string{"1x4xf32", "4xf32"})
			assert.Equal(t, 1, passtest.Count(module, tensor.Extract))
		})
	}
}

func TestSizeArithmeticKeepsItsValues(t *testing.T) {
	for _, op := range []string{
		"arith.minsi", "arith.maxsi", "arith.minui", "arith.muli", "arith.divsi", "arith.divui", "arith.floordivsi", "arith.remsi",
		"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge",
	} {
		for _, operands := range []string{"%n, %c0", "%less, %c0", "%less, %n", "%n, %less", "%twice, %c2", "%n, %n", "%huge, %c2", "%twice, %less"} {
			line := "%r = " + op + " " + operands + " : index"
			if len(op) <= 3 {
				line = "%p = arith.cmpi " + op + ", " + operands + " : index %r = arith.select %p, %c2, %c0 : index"
			}
			passtest.Preserves(t, `func.func @main(%x: tensor<?xf32>) -> index {
			  %c0 = arith.constant 0 : index
			  %c2 = arith.constant 2 : index
			  %big = arith.constant 4611686018427387904 : index
			  %n = tensor.dim %x, %c0 : tensor<?xf32>
			  %less = arith.subi %n, %c2 : index
			  %twice = arith.muli %less, %c2 : index
			  %huge = arith.muli %n, %big : index
			  `+line+`
			  return %r : index
			}`, unify, []string{"0xf32"}, []string{"1xf32"}, []string{"2xf32"}, []string{"7xf32"})
		}
	}
}

func TestDivisionOfASizeCancels(t *testing.T) {
	module := passtest.Preserves(t, `func.func @main(%x: tensor<?xf32>) -> index {
	  %c0 = arith.constant 0 : index
	  %c2 = arith.constant 2 : index
	  %n = tensor.dim %x, %c0 : tensor<?xf32>
	  %twice = arith.muli %n, %c2 : index
	  %half = arith.divsi %twice, %c2 : index
	  return %half : index
	}`, unify, []string{"7xf32"})
	assert.Zero(t, passtest.Count(module, arith.DivSI, arith.DivUI))
}

func TestUnusedPositionOfMaximumIsDropped(t *testing.T) {
	for result, outputs := range map[string]int{"%r#0 : tensor<f32>": 1, "%r#1 : tensor<i64>": 2} {
		module := passtest.Preserves(t, `func.func @main(%x: tensor<9xf32>, %best: tensor<f32>, %where: tensor<i64>) -> `+result[7:]+` {
		  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
		      ins(%x : tensor<9xf32>) outs(%best, %where : tensor<f32>, tensor<i64>) {
		  ^bb0(%v: f32, %b: f32, %w: i64):
		    %i = linalg.index 0 : index
		    %here = arith.index_cast %i : index to i64
		    %max = arith.maximumf %v, %b : f32
		    %better = arith.cmpf ogt, %v, %b : f32
		    %at = arith.select %better, %here, %w : i64
		    linalg.yield %max, %at : f32, i64
		  } -> (tensor<f32>, tensor<i64>)
		  return `+result+`
		}`, unify, []string{"9xf32", "f32=-9", "i64=0"})
		assert.Equal(t, outputs, module.Lookup("main").Body(0).Last().Arg(0).Op().NumResults())
	}
}

func TestComparisonIsNarrowedOnlyIfExact(t *testing.T) {
	for constant, extensions := range map[string]int{"0xFFF0000000000000": 0, "0.5": 0, "0.1": 1, "1.0e300": 1} {
		module := passtest.Preserves(t, `func.func @main(%x: f32) -> i1 {
		  %c = arith.constant `+constant+` : f64
		  %wide = arith.extf %x : f32 to f64
		  %r = arith.cmpf oeq, %wide, %c : f64
		  return %r : i1
		}`, unify, []string{"f32=0.1"}, []string{"f32=0.5"}, []string{"f32=-inf"}, []string{"f32=inf"})
		assert.Equal(t, extensions, passtest.Count(module, arith.ExtF), constant)
	}
}

func TestIntegerComparisonIsNarrowed(t *testing.T) {
	inputs := [][]string{{"i8=-128"}, {"i8=-1"}, {"i8=0"}, {"i8=3"}, {"i8=127"}}
	for _, extend := range []string{"extsi", "extui"} {
		for _, predicate := range strings.Fields(arith.Predicates) {
			for _, c := range []string{"-129", "-128", "-1", "0", "3", "127", "128", "255", "256"} {
				module := passtest.Preserves(t, `func.func @main(%x: i8) -> (i1, i1) {
				  %c = arith.constant `+c+` : i64
				  %wide = arith.`+extend+` %x : i8 to i64
				  %l = arith.cmpi `+predicate+`, %wide, %c : i64
				  %r = arith.cmpi `+predicate+`, %c, %wide : i64
				  return %l, %r : i1, i1
				}`, unify, inputs...)
				if predicate[0] != 'u' {
					assert.Zero(t, passtest.Count(module, arith.ExtSI, arith.ExtUI))
				}
			}
		}
	}
}

func TestKernelComparesALargeSizeInFull(t *testing.T) {
	e2e.Check(t, `func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
	  %c0 = arith.constant 0 : index
	  %zero = arith.constant 0 : i32
	  %seven = arith.constant 7 : i64
	  %factor = arith.constant 1073741824 : i64
	  %n = tensor.dim %x, %c0 : tensor<?xi32>
	  %wide = arith.index_cast %n : index to i64
	  %large = arith.muli %wide, %factor : i64
	  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<?xi32>) {
	  ^bb0(%v: i32):
	    %above = arith.cmpi sgt, %large, %seven : i64
	    %kept = arith.select %above, %v, %zero : i32
	    linalg.yield %kept : i32
	  } -> tensor<?xi32>
	  return %r : tensor<?xi32>
	}`, "4xi32=1,2,3,4")
}

func TestDivisionStaysBehindItsGuard(t *testing.T) {
	module := passtest.Preserves(t, `func.func @main(%x: tensor<?xf32>) -> index {
	  %c0 = arith.constant 0 : index
	  %c9 = arith.constant 9 : index
	  %n = tensor.dim %x, %c0 : tensor<?xf32>
	  %some = arith.cmpi ne, %n, %c0 : index
	  cf.assert %some, "is empty"
	  %share = arith.divsi %c9, %n : index
	  %enough = arith.cmpi sgt, %share, %c0 : index
	  cf.assert %enough, "is too long"
	  return %share : index
	}`, unify, []string{"4xf32"})
	_, err := interp.Run(context.Background(), module.Lookup("main"), []*array.Array{array.Of([]float32{}, 0)}, nil)
	require.ErrorContains(t, err, "is empty")
}
