package tile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// attention has two heads, M queries and N keys. POWER makes %p of a score %s and the maximum %top, and WEIGHT %w of %p and the sum %sum.
const attention = `
!queries = tensor<2xMx8xf32>
!keys = tensor<2xNx8xf32>
!scores = tensor<2xMxNxf32>
!rows = tensor<2xMxf32>
#all = affine_map<(h, i, j) -> (h, i, j)>
#row = affine_map<(h, i, j) -> (h, i)>
func.func @main(%q: !queries, %k: !keys, %v: !keys, %mask: !scores, %rows: !rows) -> (!queries, !rows) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %low = arith.constant 0xFF800000 : f32
  %none = linalg.fill ins(%zero : f32) outs(%mask : !scores) -> !scores
  %dots = linalg.contract indexing_maps = [affine_map<(h, i, j, d) -> (h, i, d)>, affine_map<(h, i, j, d) -> (h, j, d)>, affine_map<(h, i, j, d) -> (h, i, j)>]
      ins(%q, %k : !queries, !keys) outs(%none : !scores) -> !scores
  %scores = arith.addf %dots, %mask : !scores
  %lows = linalg.fill ins(%low : f32) outs(%rows : !rows) -> !rows
  %tops = linalg.reduce { arith.maximumf } ins(%scores : !scores) outs(%lows : !rows) dimensions = [2]
  %powers = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%scores, %tops : !scores, !rows) outs(%mask : !scores) {
  ^bb0(%s: f32, %top: f32, %old: f32):
    POWER
    linalg.yield %p : f32
  } -> !scores
  %zeros = linalg.fill ins(%zero : f32) outs(%rows : !rows) -> !rows
  %sums = linalg.reduce { arith.addf } ins(%powers : !scores) outs(%zeros : !rows) dimensions = [2]
  %weights = linalg.generic {indexing_maps = [#all, #row, #row, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%powers, %sums, %tops : !scores, !rows, !rows) outs(%mask : !scores) {
  ^bb0(%p: f32, %sum: f32, %top: f32, %old: f32):
    WEIGHT
    linalg.yield %w : f32
  } -> !scores
  %out = linalg.batch_matmul ins(%weights, %v : !scores, !keys) outs(%q : !queries) -> !queries
  return %out, %sums : !queries, !rows
}`

const (
	power  = "%d = arith.subf %s, %top : f32\n%p = math.exp %d : f32"
	divide = "%w = arith.divf %p, %sum : f32"
)

func attentionWith(queries, keys any, power, weight string) string {
	return strings.NewReplacer("xMx", fmt.Sprintf("x%vx", queries), "POWER", power, "WEIGHT", weight).Replace(
		strings.ReplaceAll(attention, "Nx", fmt.Sprint(keys, "x")))
}

// attentionArgs masks the first keys of row 0 and all of row 1, and gives row 2 a NaN and row 3 scores that rise steeply.
// Row 4 is masked as row 0 is, but by the lowest float.
func attentionArgs(t *testing.T, queries, keys int) (args []*array.Array) {
	for i, shape := range []string{"2x%[1]dx8xf32", "2x%[2]dx8xf32", "2x%[2]dx8xf32", "2x%[1]dx%[2]dxf32", "2x%[1]dxf32"} {
		a, err := array.Parse(fmt.Sprintf(shape, queries, keys), uint64(i))
		require.NoError(t, err)
		args = append(args, a)
	}
	set := func(row, key int, v float64) {
		if row < 2*queries {
			args[3].SetBits(row*keys+key, uint64(math.Float32bits(float32(v))))
		}
	}
	for key := range keys {
		if key < keys-1 {
			set(0, key, math.Inf(-1))
			set(4, key, -math.MaxFloat32)
		}
		set(1, key, math.Inf(-1))
		set(2, keys/2, math.NaN())
		set(3, key, float64(key%64)*3-200)
	}
	return args
}

func kernelNames(t *testing.T, source string, options compiler.Options) (names []string) {
	p, err := e2e.Compile(t, source, options)
	require.NoError(t, err)
	for _, k := range p.Kernels {
		names = append(names, strings.Split(k.Name, "_")[0])
	}
	return slices.Compact(names)
}

func TestFormsOfSoftmaxInOnePass(t *testing.T) {
	for name, c := range map[string]struct {
		power, weight string
		online        bool
	}{
		"divided":    {power, divide, true},
		"reciprocal": {power, "%r = arith.divf %one, %sum : f32\n%w = arith.mulf %r, %p : f32", true},
		"safe":       {power, "%n = arith.divf %p, %sum : f32\n%void = arith.cmpf oeq, %top, %low : f32\n%w = arith.select %void, %zero, %n : f32", true},
		"squared":    {power, "%n = arith.divf %p, %sum : f32\n%w = arith.mulf %n, %n : f32", false},
		"offset":     {power, "%w = arith.addf %p, %sum : f32", false},
		"other base": {"%h = arith.subf %s, %one : f32\n%d = arith.subf %h, %top : f32\n%p = math.exp %d : f32", divide, false},
		"entropy":    {"%d = arith.subf %s, %top : f32\n%e = math.exp %d : f32\n%p = arith.mulf %e, %s : f32", "%w = arith.mulf %p, %top : f32", false},
		"floor":      {power, "%big = arith.cmpf ogt, %sum, %one : f32\n%w = arith.select %big, %p, %one : f32", false},
		"masked": {power, "%n = arith.divf %p, %sum : f32\n%query = linalg.index 1 : index\n%c1 = arith.constant 1 : index\n" +
			"%seen = arith.cmpi ne, %query, %c1 : index\n%w = arith.select %seen, %n, %zero : f32", false},
	} {
		t.Run(name, func(t *testing.T) {
			source, options := attentionWith("?", "?", c.power, c.weight), compiler.Options{Target: target.Lavapipe()}
			names := kernelNames(t, source, options)
			require.Equal(t, c.online, slices.Equal(names, []string{"attention"}), "%v", names)
			device := devices.Soft(t, soft.Options{Target: options.Target, Sanitize: true})
			check(t, device, options, source, attentionArgs(t, 19, 21))
			check(t, device, options, source, attentionArgs(t, 2, 75))
		})
	}
}

func TestAStepReadsItsScaleBeforeThatIsOverwritten(t *testing.T) {
	const source = `
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @main(%q: memref<5x8xf32>, %k: memref<8x?xf32>, %v: memref<?x8xf32>, %gate: memref<5xf32>, %top: memref<5xf32>, %out: memref<5x8xf32>) {
  %zero = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %n = memref.dim %k, %c1 : memref<8x?xf32>
  %s = memref.alloc(%n) : memref<5x?xf32>
  linalg.fill ins(%zero : f32) outs(%s : memref<5x?xf32>)
  linalg.matmul ins(%q, %k : memref<5x8xf32>, memref<8x?xf32>) outs(%s : memref<5x?xf32>)
  linalg.reduce { arith.maximumf } ins(%s : memref<5x?xf32>) outs(%top : memref<5xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#row, #row, #all], iterator_types = ["parallel", "parallel"]} ins(%top, %gate : memref<5xf32>, memref<5xf32>) outs(%s : memref<5x?xf32>) {
  ^bb0(%m: f32, %g: f32, %x: f32):
    %d = arith.subf %x, %m : f32
    %p = math.exp %d : f32
    %scale = arith.addf %g, %m : f32
    %w = arith.mulf %p, %scale : f32
    linalg.yield %w : f32
  }
  linalg.copy ins(%top : memref<5xf32>) outs(%gate : memref<5xf32>)
  linalg.matmul ins(%s, %v : memref<5x?xf32>, memref<?x8xf32>) outs(%out : memref<5x8xf32>)
  return
}`
	e2e.Check(t, source, "5x8xf32", "8x21xf32", "21x8xf32", "5xf32", "5xf32", "5x8xf32")
}

func TestPartsStoreNothingOfQueriesPastTheEdge(t *testing.T) {
	source := strings.ReplaceAll(attentionWith(3, "?", power, divide), "<2x", "<1x")
	options := compiler.Options{Target: target.Lavapipe()}
	module, err := ir.Parse("test.mlir", []byte(source))
	require.NoError(t, err)
	kernels, err := compiler.Kernels(module, options)
	require.NoError(t, err)
	s := schedule.Schedule{Tile: []int64{16, 2, 8}, Lanes: 8, Across: []int{0}, Run: 4, Share: -1, Steps: 1, Texel: true, Parts: 2}
	require.NoError(t, s.Check(kernels[0], options.Target))
	options.Tuned = map[string]string{kernels[0].Signature(): s.String()}
	var args []*array.Array
	for i, shape := range []string{"1x3x8xf32", "1x2055x8xf32", "1x2055x8xf32", "1x3x2055xf32", "1x3xf32"} {
		a, err := array.Parse(shape, uint64(i))
		require.NoError(t, err)
		args = append(args, a)
	}
	check(t, devices.Soft(t, soft.Options{Target: options.Target, Sanitize: true}), options, source, args)
}

func TestAttentionOfAnyLength(t *testing.T) {
	for _, on := range []*target.Target{target.SwiftShader(), target.Presets()[4]} {
		options, device := compiler.Options{Target: on}, devices.Soft(t, soft.Options{Target: on, Sanitize: true})
		source := attentionWith("?", "?", power, divide)
		require.Equal(t, []string{"attention"}, kernelNames(t, source, options))
		for _, size := range [][2]int{{3, 0}, {20, 0}, {0, 5}, {1, 1}, {17, 1}, {33, 40}, {2, 2101}} {
			t.Run(fmt.Sprint(on.Name, size), func(t *testing.T) { check(t, device, options, source, attentionArgs(t, size[0], size[1])) })
		}
	}
}

func TestFewQueriesAreSplitOverWorkgroups(t *testing.T) {
	source := strings.ReplaceAll(attentionWith(1, 1<<16, power, divide), "<2x", "<1x")
	for _, on := range []*target.Target{target.Lavapipe(), target.Presets()[4]} {
		p, err := e2e.Compile(t, source, compiler.Options{Target: on})
		require.NoError(t, err)
		var kernels []program.Kernel
		for _, k := range p.Kernels {
			if strings.HasPrefix(k.Name, "attention") {
				kernels = append(kernels, k)
			}
		}
		require.Len(t, kernels, 2, "one for the parts, and one that merges them")
	}
}

func TestAnyScheduleOfAttention(t *testing.T) {
	for round := range 12 {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			random, queries, keys := rand.New(rand.NewPCG(1, uint64(round))), []int{2, 37}[round%2], []int{67, 130, 203}[round%3]
			device := devices.Soft(t, soft.Options{Target: []*target.Target{target.Lavapipe(), target.SwiftShader()}[round/2%2], Sanitize: true})
			if round < 2 {
				device = devices.Get(t, devices.Names[round])
			}
			source, options := attentionWith(queries, "?", power, divide), compiler.Options{Target: device.Target(), Tuned: map[string]string{}}
			module, err := ir.Parse("test.mlir", []byte(source))
			require.NoError(t, err)
			kernels, err := compiler.Kernels(module, options)
			require.NoError(t, err)
			require.Len(t, kernels, 1)
			seeds := schedule.Seeds(kernels[0], options.Target)
			s := seeds[random.IntN(len(seeds))]
			if s.Steps, s.Parts = 1, int64(round%4); round%4 > 1 {
				keys += 2048
			}
			require.NoError(t, s.Check(kernels[0], options.Target))
			options.Tuned[kernels[0].Signature()] = s.String()
			t.Log(s)
			check(t, device, options, source, attentionArgs(t, queries, keys))
		})
	}
}

func TestSoftmaxInOnePass(t *testing.T) {
	const source = `
func.func @main(%x: tensor<2x?x?xf32>) -> tensor<2x?x?xf32> {
  %y = linalg.softmax dimension(2) ins(%x : tensor<2x?x?xf32>) outs(%x : tensor<2x?x?xf32>) -> tensor<2x?x?xf32>
  return %y : tensor<2x?x?xf32>
}`
	for _, on := range []*target.Target{target.Lavapipe(), target.SwiftShader()} {
		options, device := compiler.Options{Target: on}, devices.Soft(t, soft.Options{Target: on, Sanitize: true})
		module, err := ir.Parse("test.mlir", []byte(source))
		require.NoError(t, err)
		kernels, err := compiler.Kernels(module, options)
		require.NoError(t, err)
		require.True(t, slices.ContainsFunc(kernels, func(k *kernel.Kernel) bool { return schedule.Choose(k, on).OnePass }))
		for _, length := range []int{0, 1, 7, 64, 70, 331} {
			t.Run(fmt.Sprint(on.Name, "/", length), func(t *testing.T) { check(t, device, options, source, attentionArgs(t, 5, length)[3:4]) })
		}
	}
}

const weighedScores = `
#all = affine_map<(h, i, j) -> (h, i, j)>
#row = affine_map<(h, i, j) -> (h, i)>
func.func @main(%x: memref<2x9x9000xf32>, %tops: memref<2x9xf32>, %sums: memref<2x9xf32>) {
  %low = arith.constant 0xFF800000 : f32
  %large = arith.constant 1.0e38 : f32
  %terms = memref.alloc() : memref<2x9x9000xf32>
  linalg.fill ins(%low : f32) outs(%tops : memref<2x9xf32>)
  linalg.reduce { arith.maximumf } ins(%x : memref<2x9x9000xf32>) outs(%tops : memref<2x9xf32>) dimensions = [2]
  linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x, %tops : memref<2x9x9000xf32>, memref<2x9xf32>) outs(%terms : memref<2x9x9000xf32>) {
  ^bb0(%s: f32, %top: f32, %old: f32):
    %d = arith.subf %s, %top : f32
    %e = math.exp %d : f32
    %p = arith.mulf %e, %s : f32
    linalg.yield %p : f32
  }
  linalg.reduce { arith.addf } ins(%terms : memref<2x9x9000xf32>) outs(%sums : memref<2x9xf32>) dimensions = [2]
  return
}`

func TestScoresAreWeighedByTheTrueMaximum(t *testing.T) {
	args, options := attentionArgs(t, 9, 9000), compiler.Options{Target: target.Presets()[4]}
	sums, err := array.Parse("2x9xf32", 0)
	require.NoError(t, err)
	check(t, devices.Soft(t, soft.Options{Target: options.Target}), options, weighedScores, append(args[3:], sums))
}

func TestRepeatedKeysAreNotCopied(t *testing.T) {
	const source = `
func.func @main(%q: tensor<6x5x8xf32>, %k: tensor<2x?x8xf32>, %like: tensor<6x5x?xf32>) -> tensor<6x5x?xf32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %k, %c1 : tensor<2x?x8xf32>
  %e = tensor.empty(%n) : tensor<2x3x?x8xf32>
  %each = linalg.broadcast ins(%k : tensor<2x?x8xf32>) outs(%e : tensor<2x3x?x8xf32>) dimensions = [1]
  %heads = tensor.collapse_shape %each [[0, 1], [2], [3]] : tensor<2x3x?x8xf32> into tensor<6x?x8xf32>
  %f = tensor.empty(%n) : tensor<6x8x?xf32>
  %turned = linalg.transpose ins(%heads : tensor<6x?x8xf32>) outs(%f : tensor<6x8x?xf32>) permutation = [0, 2, 1]
  %zero = arith.constant 0.0 : f32
  %none = linalg.fill ins(%zero : f32) outs(%like : tensor<6x5x?xf32>) -> tensor<6x5x?xf32>
  %s = linalg.batch_matmul ins(%q, %turned : tensor<6x5x8xf32>, tensor<6x8x?xf32>) outs(%none : tensor<6x5x?xf32>) -> tensor<6x5x?xf32>
  return %s : tensor<6x5x?xf32>
}`
	require.Equal(t, []string{"contraction"}, kernelNames(t, source, compiler.Options{Target: target.Lavapipe()}))
	e2e.Check(t, source, "6x5x8xf32", "2x11x8xf32", "6x5x11xf32")
}

// eachOnePass runs a test under schedules with a lane for each query, with lanes that share the keys, and in parts.
func eachOnePass(t *testing.T, source string, args func(queries, keys int) []*array.Array) {
	for _, device := range []*driver.Device{devices.Get(t, "lavapipe"), devices.Get(t, "swiftshader"), sanitizer(t, preset(t, "nvidia"))} {
		options := compiler.Options{Target: device.Target()}
		require.Equal(t, []string{"attention"}, kernelNames(t, source, options))
		for _, size := range [][2]int{{19, 37}, {3, 2101}} {
			t.Run(fmt.Sprint(options.Target.Name, size), func(t *testing.T) { check(t, device, options, source, args(size[0], size[1])) })
		}
	}
}

func setFloat(a *array.Array, i int, v float64) { a.SetBits(i, uint64(math.Float32bits(float32(v)))) }

func TestAZeroedRowHidesItsScoresButNotTheValues(t *testing.T) {
	for name, void := range map[string]string{"masked": "oeq, %top, %low", "not a number": "uno, %sum, %sum"} {
		weight := "%n = arith.divf %p, %sum : f32\n%void = arith.cmpf " + void + " : f32\n%w = arith.select %void, %zero, %n : f32"
		source := attentionWith("?", "?", power, weight)
		if name == "masked" {
			source = strings.Replace(source, "arith.maximumf", "arith.maxnumf", 1)
		}
		t.Run(name, func(t *testing.T) {
			eachOnePass(t, source, func(queries, keys int) []*array.Array {
				args := attentionArgs(t, queries, keys)
				setFloat(args[2], 8*(keys-1)+1, math.NaN())
				setFloat(args[2], 8*(keys-1)+4, math.Inf(-1))
				setFloat(args[3], 5*keys+3, math.Inf(1))
				return args
			})
		})
	}
}

func TestLargeValuesDoNotOverflowInOnePass(t *testing.T) {
	fill := func(a *array.Array, v float64) {
		for i := range len(a.Data) / 4 {
			setFloat(a, i, v*(1-float64(i%7)/16))
		}
	}
	t.Run("attention", func(t *testing.T) {
		eachOnePass(t, attentionWith("?", "?", power, divide), func(queries, keys int) []*array.Array {
			args := attentionArgs(t, queries, keys)
			fill(args[2], 3e38)
			return args
		})
	})
	t.Run("op", func(t *testing.T) {
		const source = `
func.func @main(%q: tensor<2x5x8xf32>, %k: tensor<2x40x8xf32>, %v: tensor<2x40x8xf32>) -> tensor<2x5x8xf32> {
  %out = tm_tensor.attention ins(%q, %k, %v : tensor<2x5x8xf32>, tensor<2x40x8xf32>, tensor<2x40x8xf32>) outs(%q : tensor<2x5x8xf32>) -> tensor<2x5x8xf32>
  return %out : tensor<2x5x8xf32>
}`
		args := attentionArgs(t, 5, 40)[:3]
		fill(args[2], 3e38)
		e2e.Case{Source: source, Args: args, Judge: func(t testing.TB, _, results []*array.Array) {
			for i := range 80 {
				require.InDelta(t, 2.4e38, math.Float32frombits(uint32(results[0].Bits(i))), 0.6e38)
			}
		}}.Run(t)
	})
	t.Run("softmax", func(t *testing.T) {
		source := strings.Replace(weighedScores, "arith.mulf %e, %s : f32", "arith.mulf %e, %large : f32", 1)
		args, options := attentionArgs(t, 9, 9000), compiler.Options{Target: preset(t, "nvidia")}
		for row := range 18 {
			setFloat(args[3], 9000*row+8999, 40)
		}
		_, chosen := schedules(t, source, options.Target, 0)
		require.True(t, chosen[0].OnePass)
		check(t, sanitizer(t, options.Target), options, source, []*array.Array{args[3], args[4], args[4].Clone()})
	})
}

func TestAttentionInPiecesThatFitABinding(t *testing.T) {
	source := strings.ReplaceAll(attentionWith(20, 33, power, divide), "<2x", "<6x")
	for _, as := range []*target.Target{preset(t, "amd"), target.Lavapipe()} {
		as.MaxBindingBytes = 8192
		p, err := e2e.Compile(t, source, compiler.Options{Target: as})
		require.NoError(t, err)
		require.Greater(t, len(slices.DeleteFunc(slices.Clone(p.Kernels), func(k program.Kernel) bool { return !strings.HasPrefix(k.Name, "attention") })), 1)
		args, err := p.RandomArgs(0)
		require.NoError(t, err)
		check(t, sanitizer(t, as), compiler.Options{Target: as}, source, args)
	}
}

func TestAttentionBindsOnlyItsOperands(t *testing.T) {
	source := strings.ReplaceAll(gpuCase{file: "gpu/token", n: 300, k: 16, types: "f32.f32"}.source(t, false), "3x1x", "3x64x")
	for _, as := range []*target.Target{preset(t, "amd"), target.Lavapipe()} {
		p, err := e2e.Compile(t, source, compiler.Options{Target: as})
		require.NoError(t, err)
		require.Len(t, p.Kernels, 1)
		require.Len(t, slices.DeleteFunc(p.Kernels[0].Bindings, func(b program.Binding) bool { return !b.Write }), 1)
	}
}

// One pass would round other numbers than the program does, which only a fine and even rounding can bear.
func TestCoarselyRoundedWeightsAreStored(t *testing.T) {
	for name, c := range map[string]struct{ factor, mode, narrow string }{
		"f8":           {"1.0", "", "f8E4M3FN"},
		"f4":           {"1.0", "", "f4E2M1FN"},
		"biased":       {"1.0", "toward_zero", "bf16"},
		"finer result": {"1.0", "", "bf16"},
		"overflow":     {"70000.0", "", "f16"},
	} {
		t.Run(name, func(t *testing.T) {
			weight := fmt.Sprintf(`%%n = arith.divf %%p, %%sum : f32
				%%factor = arith.constant %[1]s : f32
				%%scaled = arith.mulf %%n, %%factor : f32
				%%narrow = arith.truncf %%scaled %[2]s : f32 to %[3]s
				%%wide = arith.extf %%narrow : %[3]s to f32
				%%w = arith.divf %%wide, %%factor : f32`, c.factor, c.mode, c.narrow)
			source, options := attentionWith(20, "?", power, weight), compiler.Options{Target: preset(t, "amd")}
			require.NotContains(t, kernelNames(t, source, options), "attention")
			// Equal scores make each weight the same on any device, so none can round to the other side.
			args := attentionArgs(t, 20, 21)
			clear(args[0].Data)
			clear(args[3].Data)
			check(t, sanitizer(t, options.Target), options, source, args)
		})
	}
}
