package tile_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// abreastTarget is the executor's own, as on a processor with so many lanes.
func abreastTarget(t *testing.T, lanes int) *target.Target {
	own := devices.Soft(t, soft.Options{}).Target()
	if !own.Abreast {
		t.Skip("no code is compiled for this processor")
	}
	own.SubgroupSize, own.Prices.Sums, own.Prices.Groups = lanes, 2*lanes-1, 2
	return own
}

func TestAnyScheduleAbreastGivesTheRightAnswer(t *testing.T) {
	paths := spvtest.Programs(t)
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("TILE_ROUNDS"), "4"))
	require.NoError(t, err)
	for number, path := range paths {
		for round := range rounds {
			t.Run(fmt.Sprint(filepath.Base(path), "-", round), func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(number), uint64(round)))
				choices, sizes := []int{1, 2, 3, 7, 13, 16, 25, 32, 37, 50, 64, 75}, map[string]int{}
				for _, name := range []string{"M", "N", "K"} {
					sizes[name] = choices[random.IntN(len(choices))]
				}
				sizes["W"] = sizes["N"] + 2
				source, args := load(t, path, sizes, random.IntN(3) == 0)
				device := devices.Soft(t, soft.Options{Target: abreastTarget(t, 8<<random.IntN(2)), Sanitize: round%2 == 0})
				checkRandomSchedules(t, random, device, source, args)
			})
		}
	}
}

const productOfArguments = `
func.func @main(%%a: tensor<%[1]sx%[3]sxf32>, %%b: tensor<%[3]sx%[2]sxf32>, %%c: tensor<%[1]sx%[2]sxf32>) -> tensor<%[1]sx%[2]sxf32> {
  %%y = linalg.matmul ins(%%a, %%b : tensor<%[1]sx%[3]sxf32>, tensor<%[3]sx%[2]sxf32>) outs(%%c : tensor<%[1]sx%[2]sxf32>) -> tensor<%[1]sx%[2]sxf32>
  return %%y : tensor<%[1]sx%[2]sxf32>
}`

func TestLargeProductsFillTheRegistersFromAPackedCopy(t *testing.T) {
	for _, lanes := range []int{8, 16} {
		p, err := e2e.Compile(t, fmt.Sprintf(productOfArguments, "700", "1024", "900"), compiler.Options{Target: abreastTarget(t, lanes)})
		require.NoError(t, err)
		require.Equal(t, "pack", p.Kernels[0].Name)
		l := e2e.InnerLoop(p)
		require.Zero(t, l.WideLoads+l.Shuffles+l.Barriers)
		require.GreaterOrEqual(t, 3*l.MultiplyAdds, 4*l.ScalarLoads)
	}
}

// chosen visits the only kernel of a program, and its schedule for 16 lanes abreast.
func chosen(t *testing.T, source string, visit func(k *kernel.Kernel, s *schedule.Schedule)) {
	own := abreastTarget(t, 16)
	_, err := e2e.Compile(t, source, compiler.Options{Target: own, After: func(pass string, module *ir.Op) {
		if pass == "schedule" {
			k := kernel.All(module, view.NewCache())[0]
			s, err := schedule.Attached(k, own)
			require.NoError(t, err)
			visit(k, s)
		}
	}})
	require.NoError(t, err)
}

func TestNarrowProductsTakeWholeRows(t *testing.T) {
	chosen(t, fmt.Sprintf(productOfArguments, "2001", "75", "191"), func(k *kernel.Kernel, s *schedule.Schedule) {
		require.Equal(t, []int{1}, s.Across)
		require.EqualValues(t, 5, s.Tile[1])
	})
}

// Stores of single elements to rows of their own took longer than the whole product.
func TestTransposedProductsStoreNeighboursTogether(t *testing.T) {
	maps := "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"
	source := strings.Replace(fmt.Sprintf(productOfArguments, "512", "512", "512"), "linalg.matmul", maps, 1)
	chosen(t, source, func(k *kernel.Kernel, s *schedule.Schedule) { require.False(t, s.Clamps(k, 1)) })
}

func TestFewRowsDoWithoutACopy(t *testing.T) {
	device := devices.Soft(t, soft.Options{Target: abreastTarget(t, 8)})
	source, options := fmt.Sprintf(productOfArguments, "?", "?", "?"), compiler.Options{Target: device.Target()}
	p, err := e2e.Compile(t, source, options)
	require.NoError(t, err)
	executable, err := device.Load(p)
	require.NoError(t, err)
	for rows, copies := range map[int]int{1: 0, 41: 1} {
		args := make([]*array.Array, 3)
		for i, shape := range []string{fmt.Sprint(rows, "x19xf32"), "19x53xf32", fmt.Sprint(rows, "x53xf32")} {
			args[i], err = array.Parse(shape, uint64(i))
			require.NoError(t, err)
		}
		check(t, device, options, source, args)
		call, err := executable.Bind(args...)
		require.NoError(t, err)
		times, err := call.Profile(t.Context())
		require.NoError(t, err)
		for i, k := range p.Kernels {
			if strings.HasPrefix(k.Name, "pack") {
				copies -= times[i].Launches
			}
		}
		require.Zero(t, copies, "%d rows", rows)
	}
}

// inOrder has a prefix sum and an argmax, which both give each lane a row or a run of its own.
const inOrder = `
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @main(%x: memref<ROWSxSIZExTYPE>, %y: memref<ROWSxSIZExTYPE>, %sum: memref<ROWSxTYPE>, %best: memref<ROWSxTYPE>, %at: memref<ROWSxi64>) {
  linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<ROWSxSIZExTYPE>) outs(%sum, %y : memref<ROWSxTYPE>, memref<ROWSxSIZExTYPE>) {
  ^bb0(%v: TYPE, %s: TYPE, %unread: TYPE):
    %next = arith.addi %v, %s : TYPE
    linalg.yield %next, %next : TYPE, TYPE
  }
  linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%y : memref<ROWSxSIZExTYPE>) outs(%best, %at : memref<ROWSxTYPE>, memref<ROWSxi64>) {
  ^bb0(%v: TYPE, %b: TYPE, %a: i64):
    %j = linalg.index 1 : index
    %wide = arith.index_cast %j : index to i64
    %wins = arith.cmpi sgt, %v, %b : TYPE
    %b2 = arith.maxsi %v, %b : TYPE
    %a2 = arith.select %wins, %wide, %a : i64
    linalg.yield %b2, %a2 : TYPE, i64
  }
  return
}`

func TestLanesPastTheLastRowReadItAgain(t *testing.T) {
	for i, c := range []struct{ rows, size, shape, elem string }{
		{"?", "?", "19x67", "i32"}, {"?", "?", "2x9001", "i32"}, {"1", "?", "1x18001", "i8"}, {"?", "?", "17x35", "i64"}, {"21", "131", "21x131", "i16"},
		{"?", "?", "0x5", "i32"},
	} {
		t.Run(c.shape+c.elem, func(t *testing.T) {
			source := strings.NewReplacer("ROWS", c.rows, "SIZE", c.size, "TYPE", c.elem).Replace(inOrder)
			rows, _, _ := strings.Cut(c.shape, "x")
			var args []*array.Array
			for _, shape := range []string{c.shape + "x" + c.elem, c.shape + "x" + c.elem, rows + "x" + c.elem, rows + "x" + c.elem, rows + "xi64"} {
				a, err := array.Parse(shape, uint64(len(args)))
				require.NoError(t, err)
				args = append(args, a)
			}
			for _, sanitize := range []bool{false, true} {
				device := devices.Soft(t, soft.Options{Target: abreastTarget(t, 8<<(i%2)), Sanitize: sanitize})
				check(t, device, compiler.Options{Target: device.Target(), After: func(pass string, module *ir.Op) {
					if pass == "tile" {
						requireNoClampsInLongLoops(t, module)
					}
				}}, source, args)
			}
		})
	}
}

// An address that is clamped by itself hides from the executor that the elements are neighbours.
func requireNoClampsInLongLoops(t *testing.T, module *ir.Op) {
	for op := range module.Walk() {
		if op.Is(scf.For) && passtest.Count(op, scf.For) == 1 && passtest.Count(op, memref.Load) >= 8 {
			require.Less(t, passtest.Count(op, arith.MinUI), 8)
		}
	}
}
