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
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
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
