package tile_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spvgentest"
	"github.com/spvgen/spvgen/target"
)

// gpuCase is a program of testdata at some sizes. Types replaces $I and $O, its input and output elements.
type gpuCase struct {
	file    string
	m, n, k int
	dynamic bool
	types   string
}

func (c gpuCase) String() string {
	return fmt.Sprintf("%s-%dx%dx%d-%v-%s", strings.TrimPrefix(c.file, "gpu/"), c.m, c.n, c.k, c.dynamic, c.types)
}

func (c gpuCase) source(t *testing.T, dynamic bool) string {
	text, err := os.ReadFile("testdata/" + c.file + ".mlir")
	require.NoError(t, err)
	in, out, _ := strings.Cut(c.types, ".")
	pairs := []string{"$I", in, "$O", out, "$H", fmt.Sprint(c.k)}
	for name, size := range map[string]int{"$M": c.m, "$N": c.n, "$K": c.k, "$W": c.n + 2} {
		if pairs = append(pairs, name, fmt.Sprint(size)); dynamic {
			pairs[len(pairs)-1] = "?"
		}
	}
	return withConstants(t, strings.NewReplacer(pairs...).Replace(string(text)))
}

var productCases = []gpuCase{
	{file: "matmul", m: 64, n: 128, k: 32},
	{file: "matmul", m: 37, n: 75, k: 21},
	{file: "matmul", m: 36, n: 68, k: 44},
	{file: "matmul", m: 21, n: 37, k: 19, dynamic: true},
	{file: "matmul", m: 21, n: 36, k: 20, dynamic: true},
	{file: "matmul", m: 5, n: 3, k: 0, dynamic: true},
	{file: "matmul", m: 16, n: 20, k: 1100},
	{file: "transposed", m: 40, n: 21, k: 36},
	{file: "narrow", m: 20, n: 32, k: 40},
	{file: "narrow", m: 17, n: 19, k: 21, dynamic: true},
	{file: "conv", m: 17, n: 21, k: 3},
	{file: "weights", m: 20, n: 36, k: 9},
	{file: "nibbles", m: 19, n: 48},
	{file: "gpu/nhwc", m: 20, n: 7, k: 4, types: "f32.f32"},
	{file: "gpu/nhwc", m: 17, n: 6, k: 3, types: "f32.f32", dynamic: true},
	{file: "gpu/nchw", m: 20, n: 7, k: 6, types: "f32.f32"},
	{file: "gpu/nchw", m: 16, n: 8, k: 5, types: "f32.f32", dynamic: true},
	{file: "weights", m: 16, n: 20, k: 8},
}

var narrowCases = []gpuCase{
	{file: "gpu/mixed", m: 32, n: 64, k: 64, types: "f16.f32"},
	{file: "gpu/mixed", m: 40, n: 24, k: 72, types: "f16.f16"},
	{file: "gpu/mixed", m: 19, n: 37, k: 21, types: "f16.f32", dynamic: true},
	{file: "gpu/mixed", m: 19, n: 40, k: 24, types: "f16.f32", dynamic: true},
	{file: "gpu/mixed", m: 32, n: 48, k: 80, types: "i8.i32"},
	{file: "gpu/mixed", m: 21, n: 17, k: 35, types: "i8.i8"},
	{file: "gpu/unsigned", m: 32, n: 19, k: 48},
	{file: "gpu/nhwc", m: 24, n: 7, k: 8, types: "f16.f32"},
	{file: "gpu/nchw", m: 16, n: 5, k: 32, types: "f16.f32"},
	{file: "gpu/nchw", m: 17, n: 5, k: 20, types: "i8.i32"},
	{file: "gpu/scaled", m: 20, n: 35, k: 3},
	{file: "gpu/packed", m: 19, n: 32, k: 3},
}

// In these, m counts the queries, n the keys and k the size of a head.
var attentionCases = []gpuCase{
	{file: "gpu/attention", m: 32, n: 128, k: 32, types: "f32.f32"},
	{file: "gpu/attention", m: 37, n: 75, k: 20, types: "f32.f32", dynamic: true},
	{file: "gpu/attention", m: 17, n: 3, k: 7, types: "f32.f32"},
	{file: "gpu/attention", m: 1, n: 530, k: 128, types: "f32.f32"},
	{file: "gpu/attention", m: 3, n: 40, k: 136, types: "f32.f32", dynamic: true},
	{file: "gpu/attention", m: 33, n: 70, k: 40, types: "f16.f32"},
	{file: "gpu/attention", m: 33, n: 70, k: 40, types: "f16.f16", dynamic: true},
	{file: "gpu/attention", m: 16, n: 520, k: 96, types: "f16.f16"},
	{file: "gpu/token", n: 37, k: 80, types: "f16.f16", dynamic: true},
}

var otherCases = []gpuCase{
	{file: "argmax", m: 3, n: 70, k: 61},
	{file: "softmax", m: 2, n: 1024, k: 2},
	{file: "softmax", m: 1, n: 9001, k: 2},
	{file: "softmax", m: 3, n: 301, k: 2, dynamic: true},
	{file: "softmax", m: 3, n: 300, k: 2, dynamic: true},
	{file: "rows_in_place", m: 5, n: 520, k: 520},
	{file: "narrow_results", m: 24, n: 48},
	{file: "elementwise", m: 36, n: 44, k: 8},
	{file: "stream", m: 7, n: 71, k: 3, dynamic: true},
}

func preset(t *testing.T, name string) *target.Target {
	found, err := target.Load(name)
	require.NoError(t, err)
	return found
}

// asGPU describes a software device as a GPU with the same abilities.
func asGPU(t *testing.T, device *driver.Device) *target.Target {
	described := *device.Target()
	described.Costs = preset(t, "nvidia").Costs
	return &described
}

func sanitizer(t *testing.T, as *target.Target) *driver.Device {
	device, err := soft.Open(soft.Options{Target: as, Sanitize: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	return device
}

// schedules walks from the chosen schedule of each kernel through some random neighbours.
func schedules(t *testing.T, source string, as *target.Target, moves int) (tuned map[string]string, chosen []*schedule.Schedule) {
	module, err := ir.Parse("test.mlir", []byte(source))
	require.NoError(t, err)
	kernels, err := compiler.Kernels(module, compiler.Options{Target: as})
	require.NoError(t, err)
	tuned, random := map[string]string{}, rand.New(rand.NewPCG(uint64(len(source)), uint64(moves)))
	for _, k := range kernels {
		s := schedule.Choose(k, as)
		for range moves {
			if near := schedule.Neighbours(k, as, s); len(near) > 0 {
				s = near[random.IntN(min(len(near), 24))]
			}
		}
		tuned[k.Signature()], chosen = s.String(), append(chosen, s)
	}
	return tuned, chosen
}

// run compares a case with the interpreter, and returns its schedules.
func (c gpuCase) run(t *testing.T, device *driver.Device, as *target.Target, moves int) []*schedule.Schedule {
	static, err := compiler.CompileText("test.mlir", []byte(c.source(t, false)), compiler.Options{NoOpt: true})
	require.NoError(t, err)
	args, err := static.RandomArgs(0)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, a := range args {
		for i := range a.Data {
			if a.DType == array.I8 {
				a.Data[i] = byte(random.Uint32()) // of both signs
			}
		}
	}
	source := c.source(t, c.dynamic)
	tuned, chosen := schedules(t, source, as, moves)
	t.Log(tuned)
	p, err := compiler.CompileText("test.mlir", []byte(source), compiler.Options{Target: as, Tuned: tuned, Verify: true})
	require.NoError(t, err)
	validate(t, p, slices.ContainsFunc(chosen, func(s *schedule.Schedule) bool { return s.Block.Cooperative() }))
	want, err := outputs.Reference(t.Context(), "test.mlir", []byte(source), p, args)
	require.NoError(t, err)
	require.NoError(t, outputs.Compare(outputs.Of(p, args, call(t, device, p, args)), want, outputs.ReorderedSums))
	return chosen
}

func call(t *testing.T, device *driver.Device, p *program.Program, args []*array.Array) []*array.Array {
	executable, err := device.Load(p)
	require.NoError(t, err)
	defer executable.Close()
	results, err := executable.Call(t.Context(), args...)
	require.NoError(t, err)
	return results
}

// validate leaves cooperative matrices out where spirv-val is older than they are.
func validate(t *testing.T, p *program.Program, matrices bool) {
	version := string(spvtest.Run(t, nil, "spirv-val", "--version"))
	if !matrices || version >= "SPIRV-Tools v2024" {
		spvtest.ValidateSPIRV(t, p.SPIRV)
	}
}

func TestGPUSchedulesAreRightAndRaceFree(t *testing.T) {
	for _, name := range []string{"nvidia", "intel", "vulkan1.1"} {
		as := preset(t, name)
		device := sanitizer(t, as)
		for _, c := range slices.Concat(productCases, narrowCases, otherCases) {
			t.Run(name+"/"+c.String(), func(t *testing.T) {
				chosen := c.run(t, device, as, 0)
				require.Equal(t, !slices.Contains(otherCases, c), slices.ContainsFunc(chosen, (*schedule.Schedule).Blocked))
				require.Equal(t, name == "nvidia" && slices.Contains(narrowCases, c), chosen[0].Block.Cooperative())
			})
		}
	}
}

func TestAttentionInBlocks(t *testing.T) {
	for _, name := range []string{"amd", "intel", "vulkan1.1"} {
		as := preset(t, name)
		device := sanitizer(t, as)
		for _, c := range attentionCases {
			t.Run(name+"/"+c.String(), func(t *testing.T) {
				chosen := c.run(t, device, as, 0)
				last := chosen[len(chosen)-1]
				require.True(t, last.Blocked())
				require.Equal(t, name == "amd" && strings.HasPrefix(c.types, "f16"), last.Block.Cooperative())
			})
		}
	}
}

func TestAnyGPUScheduleIsRightAndRaceFree(t *testing.T) {
	as, rounds := preset(t, "nvidia"), 1
	if text := os.Getenv("TILE_ROUNDS"); text != "" {
		_, err := fmt.Sscan(text, &rounds)
		require.NoError(t, err)
	}
	device := sanitizer(t, as)
	for _, c := range slices.Concat(productCases, narrowCases, attentionCases, otherCases) {
		for round := range rounds {
			t.Run(fmt.Sprint(c, "-", round), func(t *testing.T) { c.run(t, device, as, 2+round) })
		}
	}
}

func TestGPUSchedulesOnADriver(t *testing.T) {
	device := devices.Get(t, "lavapipe")
	for _, c := range []gpuCase{productCases[2], attentionCases[2], otherCases[0]} {
		t.Run(c.String(), func(t *testing.T) { c.run(t, device, asGPU(t, device), 0) })
	}
}

// matrixDevice opens the driver that VK_DRIVER_FILES names. It goes without the validation layer, which may be older than the extension.
func matrixDevice(t *testing.T) *driver.Device {
	if os.Getenv("VK_DRIVER_FILES") == "" {
		t.Skip("set VK_DRIVER_FILES to a driver with VK_KHR_cooperative_matrix")
	}
	device := spvgentest.Open(t, "auto", vulkan.Options{})
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	if len(device.Target().Matrices) == 0 {
		t.Skip("the driver has no cooperative matrices")
	}
	return device
}

func TestCooperativeMatricesOnADriver(t *testing.T) {
	device := matrixDevice(t)
	for _, c := range slices.Concat(narrowCases, attentionCases[5:8]) {
		t.Run(c.String(), func(t *testing.T) {
			require.True(t, slices.ContainsFunc(c.run(t, device, asGPU(t, device), 0), func(s *schedule.Schedule) bool { return s.Block.Cooperative() }))
		})
	}
	t.Run("handwritten", func(t *testing.T) { checkHandWritten(t, device) })
}

func TestHandWrittenMatrices(t *testing.T) {
	checkHandWritten(t, sanitizer(t, preset(t, "nvidia")))

	source := handWritten(t, 16, 32)
	_, err := compiler.CompileText("test.mlir", []byte(source), compiler.Options{})
	require.ErrorContains(t, err, "needs the cooperative matrix")
	for _, c := range []struct{ old, edited, want string }{
		{"leadDimension = 32", "leadDimension = 20", "multiple of 16 bytes"},
		{"elementwise addf", "elementwise maxf", "cannot apply maxf"},
		{"elementwise addf", "elementwise addi", "do not suit addi"},
	} {
		_, err := compiler.CompileText("test.mlir", []byte(strings.Replace(source, c.old, c.edited, 1)), compiler.Options{Target: preset(t, "nvidia")})
		require.ErrorContains(t, err, c.want)
	}
}

func handWritten(t *testing.T, size int64, lanes int) string {
	return gpuCase{file: "gpu/handwritten", m: int(size), n: lanes, k: int(2 * size)}.source(t, false)
}

func checkHandWritten(t *testing.T, device *driver.Device) {
	as := device.Target()
	size := as.Matrices[0].M
	p, err := compiler.CompileText("test.mlir", []byte(handWritten(t, size, as.SubgroupSize)), compiler.Options{Target: as, Verify: true})
	require.NoError(t, err)
	validate(t, p, true)
	args, err := p.RandomArgs(0)
	require.NoError(t, err)

	plain := []byte(gpuCase{file: "gpu/handwritten_plain", m: int(size), k: int(2 * size)}.source(t, false))
	want, err := outputs.Reference(t.Context(), "plain.mlir", plain, p, args)
	require.NoError(t, err)
	require.NoError(t, outputs.Compare(outputs.Of(p, args, call(t, device, p, args)), want, outputs.ReorderedSums))
}

func TestLargeProductsGetLargeBlocksAndDeepOnesAreSplit(t *testing.T) {
	as := preset(t, "nvidia")
	for _, types := range []string{"f32.f32", "f16.f16", "i8.i32"} {
		_, chosen := schedules(t, gpuCase{file: "gpu/mixed", m: 4096, n: 4096, k: 4096, types: types}.source(t, false), as, 0)
		require.Len(t, chosen, 1)
		block := chosen[0].Block
		require.Equal(t, []int64{256, 128, 128}, []int64{chosen[0].Lanes, block.Extent(0), block.Extent(1)}, types)
		require.True(t, block.Double, types)
	}
	deep := gpuCase{file: "gpu/mixed", m: 64, n: 64, k: 8192, types: "f32.f32"}.source(t, false)
	_, chosen := schedules(t, deep, as, 0)
	require.Greater(t, len(chosen), 1)
	_, chosen = schedules(t, deep, target.Lavapipe(), 0)
	require.Len(t, chosen, 1)
	require.False(t, chosen[0].Blocked())
}

func TestDynamicRowsHaveAWideVersion(t *testing.T) {
	for _, types := range []string{"f32.f32", "f16.f32", "i8.i32"} {
		source := gpuCase{file: "gpu/mixed", types: types}.source(t, true)
		p, err := compiler.CompileText("test.mlir", []byte(source), compiler.Options{Target: preset(t, "amd")})
		require.NoError(t, err)
		modules, err := p.KernelModules()
		require.NoError(t, err)
		var wide, scalar bool
		for _, module := range modules {
			l := e2e.InnerLoop(&program.Program{SPIRV: module})
			wide = wide || l.MultiplyAdds > 0 && l.WideLoads > 0 && l.ScalarLoads == 0
			scalar = scalar || l.MultiplyAdds > 0 && l.WideLoads == 0
		}
		require.True(t, wide && scalar, types)
	}
}

func TestImpossibleBlocksAreRefused(t *testing.T) {
	as := preset(t, "nvidia")
	module, err := ir.Parse("test.mlir", []byte(gpuCase{file: "matmul", m: 4096, n: 4096, k: 4096}.source(t, false)))
	require.NoError(t, err)
	kernels, err := compiler.Kernels(module, compiler.Options{Target: as})
	require.NoError(t, err)
	for want, change := range map[string]func(s *schedule.Schedule){
		"workgroup size":     func(s *schedule.Schedule) { s.Lanes = 128 },
		"workgroup memory":   func(s *schedule.Schedule) { s.Block.Depth = 64 },
		"depth":              func(s *schedule.Schedule) { s.Block.Unroll = 3 },
		"size of the block":  func(s *schedule.Schedule) { s.Block.Fragments[1] = 0 },
		"cooperative matrix": func(s *schedule.Schedule) { s.Block.Matrix = as.Matrices[1] },
		"fragment":           func(s *schedule.Schedule) { s.Tile = s.Tile[:1] },
		"spreads the lanes":  func(s *schedule.Schedule) { s.Across = []int{0} },
	} {
		s := schedule.Choose(kernels[0], as)
		change(s)
		_, err := schedule.Parse(s.String(), kernels[0], as)
		require.ErrorContains(t, err, want)
	}
}
