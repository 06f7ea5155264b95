package standalone_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

// sample is a file of testdata. Each of its lines "// inputs: ..." is a call.
type sample struct {
	name, source string
	calls        [][]string
}

func load(t *testing.T, name string) sample {
	text, err := os.ReadFile(filepath.Join("testdata", name+".mlir"))
	require.NoError(t, err)
	s := sample{name: name, source: string(text)}
	for _, line := range regexp.MustCompile(`(?m)^// inputs: (.*)$`).FindAllStringSubmatch(s.source, -1) {
		s.calls = append(s.calls, strings.Fields(line[1]))
	}
	return s
}

func eachSample(t *testing.T, test func(t *testing.T, s sample)) {
	for _, path := range spvtest.Programs(t) {
		s := load(t, strings.TrimSuffix(filepath.Base(path), ".mlir"))
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

func sanitizer(t *testing.T, s *abi.Shader) *driver.Device {
	return devices.Soft(t, soft.Options{Target: s.Program.Target, Sanitize: true})
}

func (s sample) check(t *testing.T, device *driver.Device, compiled *abi.Shader) {
	t.Helper()
	require.NotEmpty(t, s.calls)
	for _, inputs := range s.calls {
		check(t, device, compiled, s.source, parseAll(t, inputs...))
	}
}

func TestSamples(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		for _, to := range target.Presets() {
			if s.name == "slots" && to.API == target.APIOpenGL { // which has no sets
				continue
			}
			t.Run(to.Name, func(t *testing.T) {
				compiled := mustCompile(t, s.source, to, standalone.Options{})
				s.check(t, sanitizer(t, compiled), compiled)
				if to.Name == target.Portable().Name {
					spvtest.ValidateSPIRV(t, compiled.Program.SPIRV)
					for _, name := range devices.Names {
						s.check(t, devices.Get(t, name), compiled)
					}
				}
			})
		}
	})
}

func TestConformance(t *testing.T) {
	ran := 0
	conformance.Each(t, "[^e]*/*", func(t *testing.T, c conformance.Case) {
		s, err := compile(string(c.Text), target.Portable(), standalone.Options{})
		if err != nil {
			require.Regexp(t, "dispatch|f64|keeps no state|bytes of constants", err)
			return
		}
		args := c.Inputs(t)
		if _, err := s.Dispatch(args); err != nil {
			require.ErrorContains(t, err, "ends loops")
			return
		}
		c.Check(t, args, dispatch(t, sanitizer(t, s), s, args))
		ran++
	})
	assert.Greater(t, ran, 50)
}

func TestWorkgroupSizes(t *testing.T) {
	for _, name := range []string{"saxpy", "matmul", "softmax"} {
		for _, size := range [][3]int{{1, 1, 1}, {32, 1, 1}, {16, 16, 1}, {5, 3, 2}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				s := load(t, name)
				for _, to := range []*target.Target{target.Portable(), target.Lavapipe()} {
					compiled := mustCompile(t, s.source, to, standalone.Options{WorkgroupSize: size})
					assert.Equal(t, size, compiled.Kernel().WorkgroupSize)
					s.check(t, sanitizer(t, compiled), compiled)
				}
			})
		}
	}
}

func reflect(t *testing.T, s *abi.Shader) *shader.Shader {
	read, err := shader.Read(spvbin.Bytes(s.Program.SPIRV))
	require.NoError(t, err)
	return read
}

func describe(s *shader.Shader) (facts []string) {
	for _, b := range s.Bindings {
		facts = append(facts, fmt.Sprintf("%s %d %d", b.Name, b.Set, b.Binding))
	}
	for _, block := range s.PushConstants {
		for _, m := range block.Members {
			facts = append(facts, fmt.Sprintf("%s +%d", m.Name, m.Offset))
		}
	}
	for _, c := range s.SpecConstants {
		facts = append(facts, fmt.Sprintf("%s #%d = %s", c.Name, c.ID, c.Default))
	}
	return facts
}

// One variable at each binding also shows that no vector is loaded where it could cross the end of an array.
func TestInterface(t *testing.T) {
	for name, want := range map[string]string{
		"saxpy":   "x 0 0, y 0 1, result 0 2, a +0, x_dim0 +4, y_dim0 +8",
		"scalars": "x 0 0, unused 0 1, result 0 2, small +0, padding4_ +4, wide_low +8, wide_high +12, flag +16, half +20, n +24, padding28_ +28, idle_low +32, idle_high +36, x_dim0 +40",
		"slots":   "gain 0 0, y 0 1, sum 0 2, x 1 4, x_dim0 +0",
	} {
		read := reflect(t, mustCompile(t, load(t, name).source, nil, standalone.Options{}))
		assert.Equal(t, want, strings.Join(describe(read), ", "))
		assert.Equal(t, "main", read.EntryPoints[0].Name)
	}
	saxpy := mustCompile(t, load(t, "saxpy").source, target.SwiftShader(), standalone.Options{})
	for _, b := range reflect(t, saxpy).Bindings {
		assert.True(t, b.Name == "result" || b.Members[0].Stride == 4, "%s is read in vectors", b.Name)
	}
}

func TestSpecializationConstants(t *testing.T) {
	source := strings.Replace(load(t, "saxpy").source, "%a: f32", "%a: f32 {spvgen.spec_id = 0, spvgen.default = 2.0 : f32}", 1)
	s := mustCompile(t, source, nil, standalone.Options{Spec: []string{"y_dim0=3"}, EntryPoint: "axpy"})
	read := reflect(t, s)
	assert.Equal(t, "x 0 0, y 0 1, result 0 2, x_dim0 +0, a #0 = 2, y_dim0 #1 = 3", strings.Join(describe(read), ", "))
	device := devices.Get(t, "swiftshader")
	check(t, device, s, source, parseAll(t, "f32=2", "3xf32", "3xf32"))

	p, args, err := read.Program(device.Target(), shader.Launch{
		Entry: "axpy", Grid: [3]int{1, 1, 1}, Inputs: parseAll(t, "2xf32=1,2", "2xf32=10,20", "2xf32=0"),
		Push: map[string]string{"x_dim0": "2"}, Spec: map[string]string{"a": "3", "y_dim0": "2"},
	})
	require.NoError(t, err)
	call(t, device, p, args)
	assert.Equal(t, array.Of([]float32{13, 26}, 2).Data, args[2].Data)

	exe, err := device.Load(s.Program)
	require.NoError(t, err)
	defer exe.Close()
	_, err = exe.Call(t.Context(), parseAll(t, "f32=3", "3xf32", "3xf32")...)
	assert.ErrorContains(t, err, "a is a specialization constant")
}

func TestVulkanVersions(t *testing.T) {
	for version, want := range map[string]uint32{"1.0": 0x10000, "1.1": 0x10300, "1.2": 0x10500, "1.3": 0x10600} {
		sample := load(t, "softmax")
		s := mustCompile(t, sample.source, target.SwiftShader(), standalone.Options{Vulkan: version})
		assert.Equal(t, want, s.Program.SPIRV[1])
		spvtest.Run(t, spvbin.Bytes(s.Program.SPIRV), "spirv-val", "--target-env", "vulkan"+version, "-")
		sample.check(t, sanitizer(t, s), s)
	}
}

func TestTexelBuffers(t *testing.T) {
	sample := load(t, "saxpy")
	s := mustCompile(t, sample.source, target.Lavapipe(), standalone.Options{TexelBuffers: true})
	assert.Equal(t, program.Binding{Binding: 1, Kind: program.StorageTexel, Read: true}, s.Buffers[1].Binding)
	sample.check(t, devices.Get(t, "lavapipe"), s)
}

func shaped(dtype array.DType, shape ...int) *array.Array {
	return &array.Array{DType: dtype, Shape: shape}
}

func TestLimits(t *testing.T) {
	matmul := mustCompile(t, load(t, "matmul").source, nil, standalone.Options{})
	assert.Contains(t, matmul.String(), "grid: (ceil(b_dim1 / 64), ceil(a_dim0 / 32), 1)")
	var depth int
	_, err := fmt.Sscanf(matmul.Limits[slices.IndexFunc(matmul.Limits, func(l abi.Limit) bool { return strings.Contains(l.Why, "lavapipe") })].Text, "a_dim1 <= %d", &depth)
	require.NoError(t, err)
	refusal := func(m, k, k2, n int) error {
		_, err := matmul.Dispatch([]*array.Array{shaped(array.F32, m, k), shaped(array.F32, k2, n)})
		return err
	}
	assert.ErrorContains(t, refusal(1, depth+1, depth+1, 1), "ends loops")
	assert.ErrorContains(t, refusal(1, 3, 4, 1), "b_dim0 == a_dim1")
	assert.ErrorContains(t, refusal(1<<16, 1, 1, 1<<16), "2^31 elements")
	assert.ErrorContains(t, refusal(1<<32+1, 1, 1, 1), "32 bits")

	// The driver that has the fault gives the right sum at the very limit.
	results := dispatch(t, devices.Get(t, "lavapipe"), matmul, parseAll(t, fmt.Sprintf("1x%dxf32=1", depth), fmt.Sprintf("%dx1xf32=1", depth)))
	assert.InDelta(t, depth, results[0].Float(0), 0)

	d, err := mustCompile(t, load(t, "softmax").source, nil, standalone.Options{}).Dispatch([]*array.Array{shaped(array.F32, 200_001, 2)})
	require.NoError(t, err)
	assert.Equal(t, [3]int{50_001, 4, 1}, d.Grid)
}

func TestSizesThatDisagreeWriteNothing(t *testing.T) {
	s := mustCompile(t, load(t, "saxpy").source, nil, standalone.Options{})
	s.Limits = nil
	results := dispatch(t, sanitizer(t, s), s, parseAll(t, "f32=1", "9xf32", "5xf32"))
	assert.Equal(t, canary[:len(results[0].Data)], results[0].Data)
}

const kernelOnly = `gpu.module @kernels {
  gpu.func @scale(%by: f32, %x: memref<?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(2, 5)>}) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
    %c0 = arith.constant 0 : index
    %n = memref.dim %x, %c0 : memref<?xf32>
    %first = gpu.global_id x
    %groups = gpu.grid_dim x
    %size = gpu.block_dim x
    %all = arith.muli %groups, %size : index
    scf.for %i = %first to %n step %all {
      %v = memref.load %x[%i] : memref<?xf32>
      %w = arith.mulf %v, %by : f32
      memref.store %w, %x[%i] : memref<?xf32>
    }
    gpu.return
  }
}`

func TestKernelOnly(t *testing.T) {
	s := mustCompile(t, kernelOnly, nil, standalone.Options{})
	assert.Equal(t, "x 2 5, by +0, x_dim0 +4", strings.Join(describe(reflect(t, s)), ", "))
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		args := parseAll(t, "f32=3", "21xf32=2", "i64=2", "i64=1", "i64=1")
		dispatch(t, device, s, args)
		assert.Equal(t, parseAll(t, "21xf32=6")[0].Data, args[1].Data)
	})
	_, err := s.Dispatch(append(parseAll(t, "f32=3"), append([]*array.Array{shaped(array.F32, 1<<20)}, parseAll(t, "i64=1", "i64=1", "i64=1")...)...))
	assert.ErrorContains(t, err, "ends loops")
}

func TestRefusals(t *testing.T) {
	const square = "%%%s = linalg.matmul ins(%%%s, %%x : tensor<9x9xf32>, tensor<9x9xf32>) outs(%%x : tensor<9x9xf32>) -> tensor<9x9xf32>\n"
	function := func(body string) string {
		return "func.func @main(%x: tensor<9x9xf32>, %n: index) -> tensor<9x9xf32> {\n" + body + "return %y : tensor<9x9xf32>\n}"
	}
	one := function(fmt.Sprintf(square, "y", "x"))
	slot := " {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}"
	for _, c := range []struct {
		source, want string
		options      standalone.Options
	}{
		{source: function(fmt.Sprintf(square, "t", "x") + fmt.Sprintf(square, "y", "t")),
			want: "a.mlir:3:6: error: @main needs 2 dispatches, and a standalone shader is one: the linalg.matmul at a.mlir:3:6 must wait for all of the linalg.matmul at a.mlir:2:6"},
		{source: function("%c1 = arith.constant 1 : index\n%y = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> tensor<9x9xf32> {\n" +
			fmt.Sprintf(square, "t", "a") + "scf.yield %t : tensor<9x9xf32>\n}\n"), want: "the scf.for at a.mlir:3:6 decides whether and how often the linalg.matmul"},
		{source: function("vector.print %n : index\n" + fmt.Sprintf(square, "y", "x")), want: "needs a host"},
		{source: function("gpu.printf \"%d\", %n : index\n" + fmt.Sprintf(square, "y", "x")), want: "needs a host"},
		{source: "func.func @main(%m: memref<2000000000xf32>) {\nreturn\n}", want: "4 GiB"},
		{source: "func.func @main() {\nreturn\n}", want: "computes nothing"},
		{source: "func.func @main(%m: memref<4x4xf32, strided<[8, 1]>>) {\nreturn\n}", want: "dense and row-major"},
		{source: strings.NewReplacer("%x: tensor<9x9xf32>", "%x: tensor<9x9xf32>"+slot, "%n: index", "%n: index"+slot).Replace(one), want: "both x and n at set 0, binding 1"},
		{source: strings.Replace(one, "%n: index", "%n: index {spirv.interface_var_abi = 3}", 1), want: "not of the form"},
		{source: one, options: standalone.Options{Spec: []string{"m"}}, want: `no scalar "m" to make a specialization constant of; it has: n`},
		{source: one, options: standalone.Options{Spec: []string{"n=0.5"}}, want: "as the default of n"},
		{source: one, options: standalone.Options{WorkgroupSize: [3]int{64, 64}}, want: "cannot have workgroups of [64 64 1]"},
		{source: one, options: standalone.Options{Vulkan: "2"}, want: "there is no Vulkan"},
		{source: strings.Replace(kernelOnly, "spirv.entry_point_abi = ", "other = ", 1), want: "needs a workgroup size"},
	} {
		_, err := compile(c.source, nil, c.options)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := compile(kernelOnly, target.OpenGL(), standalone.Options{})
	assert.ErrorContains(t, err, "has x in set 2, and OpenGL has no descriptor sets")
}
