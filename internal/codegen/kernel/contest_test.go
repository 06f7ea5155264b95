package kernel_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/target"
)

const contest = `
func.func @main(%x: memref<2xSIZExTYPE>, %best: memref<2xTYPE>, %at: memref<2xi64>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<2xSIZExTYPE>) outs(%best, %at : memref<2xTYPE>, memref<2xi64>) {
  ^bb0(%v: TYPE, %b: TYPE, %a: i64):
    %j = linalg.index 1 : index
    %wide = arith.index_cast %j : index to i64
    %wins = COMPARE : TYPE
    %b2 = UPDATE : TYPE
    %a2 = arith.select %wins, %wide, %a : i64
    linalg.yield %b2, %a2 : TYPE, i64
  }
  return
}`

// contestants returns two rows, and their starting keys, of few values: so there are ties, and in some rounds nothing but the worst.
func contestants(t *testing.T, random *rand.Rand, dtype array.DType, size int) []*array.Array {
	values := []uint64{0xFF800000, 0x7F800000, 0x80000000, 0, 0x3F800000, 0xBF800000, 0x7FC00000, 0x7FFFFFFF, 0xFFFFFFFF}
	draw := func() uint64 { return values[random.IntN(len(values))] }
	x, errX := array.New(dtype, 2, size)
	best, errBest := array.New(dtype, 2)
	at, errAt := array.Parse("2xi64=-5000000000", 0)
	require.NoError(t, errors.Join(errX, errBest, errAt))
	for row := range 2 {
		common := draw()
		for i := range size {
			x.SetBits(row*size+i, common)
		}
		for range random.IntN(6) {
			x.SetBits(row*size+random.IntN(size), draw())
		}
		best.SetBits(row, draw())
	}
	return []*array.Array{x, best, at}
}

func TestSplitContestsKeepTiesAndNaNs(t *testing.T) {
	const choose = "arith.select %wins, %v, %b"
	for i, c := range []struct {
		compare, update string
		splits          bool
	}{
		{"arith.cmpf ogt, %v, %b", "arith.maximumf %v, %b", true},
		{"arith.cmpf oge, %b, %v", "arith.minimumf %b, %v", true},
		{"arith.cmpf ogt, %v, %b", choose, true},
		{"arith.cmpf ole, %v, %b", choose, true},
		{"arith.cmpi sge, %v, %b", "arith.maxsi %v, %b", true},
		{"arith.cmpi ugt, %b, %v", choose, true},
		{"arith.cmpf ugt, %v, %b", choose, false},
		{"arith.cmpf ogt, %v, %b", "arith.minimumf %v, %b", false},
		{"arith.cmpf ogt, %v, %b", "arith.maxnumf %v, %b", false},
	} {
		t.Run(c.compare+"/"+c.update, func(t *testing.T) {
			dtype, size, declared := array.F32, 4501, []string{"4501", "?"}[i%2]
			if strings.Contains(c.compare, "cmpi") {
				dtype = array.I32
			}
			source := strings.NewReplacer("COMPARE", c.compare, "UPDATE", c.update, "TYPE", dtype.String(), "SIZE", declared).Replace(contest)
			random := rand.New(rand.NewPCG(uint64(i), 0))
			for _, as := range []*target.Target{target.SwiftShader(), target.Portable()} {
				require.Equal(t, c.splits, checkContest(t, source, as, 25, func() []*array.Array { return contestants(t, random, dtype, size) }) > 1)
			}
		})
	}
}

// checkContest wants exact results for some rounds of arguments. It returns how many generics splitting has left.
func checkContest(t *testing.T, source string, as *target.Target, rounds int, draw func() []*array.Array) (generics int) {
	p, err := e2e.Compile(t, source, compiler.Options{Target: as, After: func(pass string, module *ir.Op) {
		for op := range module.Walk() {
			if pass == "split-reductions" && op.Is(linalg.Generic) {
				generics++
			}
		}
	}})
	require.NoError(t, err)
	executable, err := devices.Soft(t, soft.Options{Target: as}).Load(p)
	require.NoError(t, err)
	for range rounds {
		args := draw()
		want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
		require.NoError(t, err)
		_, err = executable.Call(t.Context(), args...)
		require.NoError(t, err)
		require.NoError(t, outputs.Compare(outputs.Of(p, args, nil), want, func(*array.Array) array.Tolerance { return array.Tolerance{} }))
	}
	return generics
}

func TestALongArgmaxOnEveryDevice(t *testing.T) {
	source := strings.NewReplacer("COMPARE", "arith.cmpf ogt, %v, %b", "UPDATE", "arith.maximumf %v, %b", "TYPE", "f32", "SIZE", "70001").Replace(contest)
	e2e.Check(t, source, "2x70001xf32", "2xf32=-inf", "2xi64=0")

	// In the first row a NaN hides the greater value just after it. The second has its only +0 after many a -0.
	args := contestants(t, rand.New(rand.NewPCG(0, 0)), array.F32, 70001)
	for i := range args[0].Len() {
		args[0].SetBits(i, 0x80000000)
	}
	for i, bits := range map[int]uint64{40001: 0x3F800000, 40002: 0x7FC00000, 40003: 0x40000000, 70001 + 5: 0} {
		args[0].SetBits(i, bits)
	}
	args[1].SetBits(0, 0xFF800000)
	args[1].SetBits(1, 0xFF800000)
	e2e.Case{Source: source, Args: args, Judge: func(t testing.TB, args, _ []*array.Array) {
		require.Equal(t, []uint64{40001, 0}, []uint64{args[2].Bits(0), args[2].Bits(1)})
		require.Greater(t, args[1].Bits(0)&0x7FFFFFFF, uint64(0x7F800000))
		require.Zero(t, args[1].Bits(1))
	}}.Run(t)
}

func TestPartsWithoutPointsWinNoTie(t *testing.T) {
	e2e.Check(t, `
#out = affine_map<(i, j) -> ()>
func.func @main(%x: memref<300x?xi32>, %best: memref<i32>, %at: memref<index>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, #out, #out], iterator_types = ["reduction", "reduction"]}
      ins(%x : memref<300x?xi32>) outs(%best, %at : memref<i32>, memref<index>) {
  ^bb0(%v: i32, %b: i32, %a: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpi uge, %v, %b : i32
    %b2 = arith.maxui %v, %b : i32
    %a2 = arith.select %wins, %i, %a : index
    linalg.yield %b2, %a2 : i32, index
  }
  return
}`, "300x0xi32", "i32=0", "index=7")
}

func TestTwoRoundsOfADynamicArgmax(t *testing.T) {
	source := strings.NewReplacer("COMPARE", "arith.cmpf oge, %v, %b", "UPDATE", "arith.maximumf %v, %b", "TYPE", "f32", "SIZE", "?").Replace(contest)
	random := rand.New(rand.NewPCG(1, 0))
	generics := checkContest(t, source, target.Portable(), 4, func() []*array.Array { return contestants(t, random, array.F32, 40001) })
	require.Equal(t, 11, generics, "each round has three fills, its parts and its rest, and the second a merge")
}
