package tile_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

var constants = regexp.MustCompile(`RANDOM : tensor<([^>]*)>`)

func withConstants(t *testing.T, source string) string {
	return constants.ReplaceAllStringFunc(source, func(constant string) string {
		shape := constants.FindStringSubmatch(constant)[1]
		a, err := array.Parse(shape, 7)
		require.NoError(t, err)
		return fmt.Sprintf(`dense<"0x%X"> : tensor<%s>`, a.Data, shape)
	})
}

// load reads a program whose sizes are capital letters, and returns it with arguments of those sizes.
func load(t *testing.T, path string, sizes map[string]int, dynamic bool) (string, []*array.Array) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	fill := func(dynamic bool) string {
		sized := regexp.MustCompile(`\$[A-Z]`).ReplaceAllStringFunc(string(text), func(name string) string {
			if dynamic && !constants.Match(text) {
				return "?"
			}
			return fmt.Sprint(sizes[name[1:]])
		})
		return withConstants(t, sized)
	}
	p, err := e2e.Compile(t, fill(false), compiler.Options{NoOpt: true})
	require.NoError(t, err)
	args, err := p.RandomArgs(0)
	require.NoError(t, err)
	return fill(dynamic), args
}

// The heuristics pick few of the possible schedules, and the tuner may pick any: so walk the space at random.
// Drivers are slow to compile, so all rounds but the first run on the sanitizing executor, as each target in turn.
func TestAnyScheduleGivesTheRightAnswer(t *testing.T) {
	paths := spvtest.Programs(t)
	rounds := 9
	if text := os.Getenv("TILE_ROUNDS"); text != "" {
		_, err := fmt.Sscan(text, &rounds)
		require.NoError(t, err)
	}
	for number, path := range paths {
		for round := range rounds {
			t.Run(fmt.Sprint(strings.TrimSuffix(filepath.Base(path), ".mlir"), "-", round), func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(number), uint64(round)))
				choices := []int{1, 2, 3, 7, 8, 12, 16, 21, 32, 37, 64, 75}
				sizes := map[string]int{}
				for _, name := range []string{"M", "N", "K"} {
					sizes[name] = choices[random.IntN(len(choices))]
				}
				sizes["W"] = sizes["N"] + 2
				source, args := load(t, path, sizes, random.IntN(3) == 0)
				if round == 0 {
					checkRandomSchedules(t, random, devices.Get(t, devices.Names[number%2]), source, args)
					return
				}
				presets := target.Presets()
				checkRandomSchedules(t, random, devices.Soft(t, soft.Options{Target: presets[round%len(presets)], Sanitize: true}), source, args)
			})
		}
	}
}

func checkRandomSchedules(t *testing.T, random *rand.Rand, device *driver.Device, source string, args []*array.Array) {
	options := compiler.Options{Target: device.Target(), Tuned: map[string]string{}}
	module, err := ir.Parse("test.mlir", []byte(source))
	require.NoError(t, err)
	kernels, err := compiler.Kernels(module, options)
	require.NoError(t, err)
	for _, k := range kernels {
		seeds := schedule.Seeds(k, options.Target)
		s := seeds[random.IntN(len(seeds))]
		for range 3 {
			if near := schedule.Neighbours(k, options.Target, s); len(near) > 0 {
				s = near[random.IntN(len(near))]
			}
		}
		options.Tuned[k.Signature()] = s.String()
	}
	t.Log(options.Target.Name, options.Tuned)
	check(t, device, options, source, args)
}

// check compares a program on a device with the interpreter.
func check(t *testing.T, device *driver.Device, options compiler.Options, source string, args []*array.Array) {
	p, err := e2e.Compile(t, source, options)
	require.NoError(t, err)
	want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
	require.NoError(t, err)
	executable, err := device.Load(p)
	require.NoError(t, err)
	defer executable.Close()
	results, err := executable.Call(t.Context(), args...)
	require.NoError(t, err)
	require.NoError(t, outputs.Compare(outputs.Of(p, args, results), want, outputs.ReorderedSums))
}

func TestExtremesKeepNaNAndSignedZeros(t *testing.T) {
	const source = `
func.func @main(%x: tensor<7x4xi32>) -> (tensor<7xi32>, tensor<7xi32>) {
  %f = arith.bitcast %x : tensor<7x4xi32> to tensor<7x4xf32>
  %low = arith.constant dense<0xFF800000> : tensor<7xf32>
  %high = arith.constant dense<0x7F800000> : tensor<7xf32>
  %max = linalg.reduce { arith.maximumf } ins(%f : tensor<7x4xf32>) outs(%low : tensor<7xf32>) dimensions = [1]
  %min = linalg.reduce { arith.minimumf } ins(%f : tensor<7x4xf32>) outs(%high : tensor<7xf32>) dimensions = [1]
  %nan = arith.constant dense<1> : tensor<7xi32>
  %maxIsNaN = arith.cmpf uno, %max, %max : tensor<7xf32>
  %minIsNaN = arith.cmpf uno, %min, %min : tensor<7xf32>
  %maxBits = arith.bitcast %max : tensor<7xf32> to tensor<7xi32>
  %minBits = arith.bitcast %min : tensor<7xf32> to tensor<7xi32>
  %a = arith.select %maxIsNaN, %nan, %maxBits : tensor<7xi1>, tensor<7xi32>
  %b = arith.select %minIsNaN, %nan, %minBits : tensor<7xi1>, tensor<7xi32>
  return %a, %b : tensor<7xi32>, tensor<7xi32>
}`
	x, err := array.Parse("7x4xf32=1,2,3,4, -1,-2,-3,-4, -0,0,-0,-0, -0,-0,-0,-0, 1,nan,-1,inf, 1,nan,-inf,2, -inf,5,-7,inf", 0)
	require.NoError(t, err)
	x.DType = array.I32
	x.SetBits(21, 0xFFC00000)
	e2e.Case{Source: source, Args: []*array.Array{x}}.Run(t)
}

func TestLongReductionsAreSplit(t *testing.T) {
	const source = `
func.func @main(%x: memref<SIZEx3xi32>, %sum: memref<3xi32>, %top: memref<3xi32>) {
  linalg.generic {indexing_maps = [affine_map<(r, j) -> (r, j)>, affine_map<(r, j) -> (j)>, affine_map<(r, j) -> (j)>],
                  iterator_types = ["reduction", "parallel"]} ins(%x : memref<SIZEx3xi32>) outs(%sum, %top : memref<3xi32>, memref<3xi32>) {
  ^bb0(%v: i32, %s: i32, %t: i32):
    %r = linalg.index 0 : index
    %w = arith.index_cast %r : index to i32
    %term = arith.xori %v, %w : i32
    %s2 = arith.addi %s, %term : i32
    %t2 = arith.maxsi %term, %t : i32
    linalg.yield %s2, %t2 : i32, i32
  }
  return
}`
	for _, c := range []struct{ declared, given string }{{"70001", "70001"}, {"?", "40001"}, {"?", "5"}} {
		t.Run(c.declared+c.given, func(t *testing.T) {
			text := strings.ReplaceAll(source, "SIZE", c.declared)
			p, err := e2e.Compile(t, text, compiler.Options{})
			require.NoError(t, err)
			require.Greater(t, len(p.Kernels), 2)
			e2e.Check(t, text, c.given+"x3xi32", "3xi32", "3xi32")
		})
	}
}

func TestGuardedGathersStayFew(t *testing.T) {
	p, err := e2e.Compile(t, `
func.func @main(%x: memref<?x?x?xf32>, %y: memref<?x?x?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k floordiv 2)>, affine_map<(i, j, k) -> (i, j, k)>],
                  iterator_types = ["parallel", "parallel", "parallel"]} ins(%x : memref<?x?x?xf32>) outs(%y : memref<?x?x?xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}`, compiler.Options{Target: target.SwiftShader()})
	require.NoError(t, err)
	conditions := e2e.MostInAKernel(p, spec.OpSelectionMerge)
	require.Positive(t, conditions)
	require.LessOrEqual(t, conditions, 20)
}
