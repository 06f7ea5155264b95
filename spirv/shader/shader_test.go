package shader_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/glsl"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

func read(t *testing.T, binary []byte) *shader.Shader {
	t.Helper()
	s, err := shader.Read(binary)
	require.NoError(t, err)
	return s
}

func arrays(t *testing.T, texts ...string) (list []*array.Array) {
	for _, text := range texts {
		a, err := array.Parse(text, 0)
		require.NoError(t, err)
		list = append(list, a)
	}
	return list
}

func run(t *testing.T, device *driver.Device, s *shader.Shader, launch shader.Launch) []*array.Array {
	t.Helper()
	p, args, err := s.Program(device.Target(), launch)
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	_, err = exe.Call(context.Background(), args...)
	require.NoError(t, err)
	return args
}

func TestReflectionOfImages(t *testing.T) {
	s := read(t, glsl.Build(t, "texture.frag"))
	assert.Equal(t, "Fragment", s.EntryPoints[0].Model)
	var kinds []any
	for _, b := range s.Bindings {
		kinds = append(kinds, b.Name, b.Kind, b.Count)
	}
	assert.Equal(t, []any{"colors", "combined_image_sampler", 2, "depths", "sampled_image", 1, "compare", "sampler", 1}, kinds)
	_, _, err := s.Program(target.Lavapipe(), shader.Launch{})
	assert.ErrorContains(t, err, "no compute entry point")
}

func TestResources(t *testing.T) {
	// BufferBlock; StorageBuffer; LocalSizeId.
	for _, env := range []string{"spirv1.0", "spirv1.3", "spirv1.6"} {
		s := read(t, glsl.Build(t, "resources.comp", "--target-env", env))
		devices.Each(t, func(t *testing.T, device *driver.Device) {
			got := run(t, device, s, shader.Launch{
				Grid:   [3]int{2, 1, 1},
				Inputs: arrays(t, "3xf32=1,2,3", "4xf32=1,10,100,1000", "4xf32=7,7,7,7"),
				Push:   map[string]string{"scale": "2", "1": "1,6"},
				Spec:   map[string]string{"0": "2", "repeat": "3", "negate": "true", "bias": "0.25"},
			})
			// Each is 3000 - 2 * (0.25 + 1121 * source), and the fourth is past the source's length.
			assert.Equal(t, arrays(t, "4xf32=757.5,-1484.5,-3726.5,7")[0], got[2])
		})
	}
}

func TestBadLaunches(t *testing.T) {
	s := read(t, glsl.Build(t, "resources.comp"))
	push := map[string]string{"scale": "1", "range": "0,1"}
	for want, launch := range map[string]shader.Launch{
		`no compute entry point "other"; the module has main`: {Entry: "other"},
		"the push constant scale, of type f32, needs a value": {},
		"push constant range: it takes 2 values, not 1":       {Push: map[string]string{"range": "1"}},
		`no push constant "shift"`:                            {Push: map[string]string{"shift": "1"}},
		`no specialization constant "9"`:                      {Spec: map[string]string{"9": "1"}},
		"OpTypeArray: the length 0":                           {Spec: map[string]string{"repeat": "0"}},
		"the variables of an invocation take more":            {Spec: map[string]string{"repeat": "1000000"}},
		"the workgroup size is missing or has a zero":         {Spec: map[string]string{"0": "0"}},
		"1 inputs were given, and the shader takes 3":         {Push: push, Inputs: arrays(t, "1xf32")},
		"set 0, binding 7 (Weights) needs at least 16":        {Push: push, Inputs: arrays(t, "1xf32", "3xf32", "1xf32")},
	} {
		_, _, err := s.Program(target.SwiftShader(), launch)
		assert.ErrorContains(t, err, want)
	}
}

func TestDeviceLacksCapability(t *testing.T) {
	s := read(t, spvbin.Bytes(spvtest.CompileGLSL(t, "main", `#version 450
		layout(binding = 0) buffer Data { double x; };
		void main() { x *= x; }`)))
	_, _, err := s.Program(target.SwiftShader(), shader.Launch{})
	assert.ErrorContains(t, err, "word 7: OpCapability: the capability Float64 is not available")
	_, _, err = s.Program(target.Lavapipe(), shader.Launch{})
	assert.NoError(t, err)
}

// compact counts to 5 in a loop of one block, which also is the merge block of another.
const compact = `OpCapability Shader  OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
	OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpDecorate %var DescriptorSet 0  OpDecorate %var Binding 0
	%void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %block = OpTypeStruct %uint
	%blockPtr = OpTypePointer StorageBuffer %block  %ptr = OpTypePointer StorageBuffer %uint  %var = OpVariable %blockPtr StorageBuffer
	%0 = OpConstant %uint 0  %1 = OpConstant %uint 1  %3 = OpConstant %uint 3  %5 = OpConstant %uint 5
	%main = OpFunction %void None %fn  %entry = OpLabel  %p = OpAccessChain %ptr %var %0  OpBranch %a
	%a = OpLabel  %i = OpPhi %uint %0 %entry %i1 %a  %i1 = OpIAdd %uint %i %1  %c = OpULessThan %bool %i1 %3
	OpLoopMerge %b %a None  OpBranchConditional %c %a %b
	%b = OpLabel  %j = OpPhi %uint %i1 %a %j1 %b  %j1 = OpIAdd %uint %j %1  %d = OpULessThan %bool %j1 %5
	OpLoopMerge %end %b None  OpBranchConditional %d %b %end
	%end = OpLabel  OpStore %p %j1  OpReturn  OpFunctionEnd`

func TestCompactLoops(t *testing.T) {
	s := read(t, glsl.Assemble(t, compact))
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		got := run(t, device, s, shader.Launch{Grid: [3]int{1, 1, 1}, Inputs: arrays(t, "1xi32=0")})
		assert.Equal(t, arrays(t, "1xi32=5"), got)
	})
}

func TestVulkanRules(t *testing.T) {
	for _, c := range [][3]string{
		{"OpReturn", "%r = OpFunctionCall %void %main  OpReturn", "calls itself"},
		{"OpReturn", "OpKill", "OpKill: is not supported"},
		{"OpReturn", "OpControlBarrier %1 %1 %0  OpReturn", "does not allow the scope Device"},
		{"OpReturn", "OpMemoryBarrier %j1 %0  OpReturn", "must be a constant"},
		{"OpReturn", "%q = OpSelect %ptr %d %p %p  OpReturn", "without variable pointers"},
		{"OpMemberDecorate %block 0 Offset 0", "", "needs an aligned Offset"},
		{"OpDecorate %block Block", "", "decorated Block or BufferBlock"},
		{"OpDecorate %var Binding 0", "", "needs a Binding"},
		{"OpExecutionMode %main LocalSize 1 1 1", "", "workgroup size is missing"},
		{"OpMemoryModel", `OpExtension "SPV_KHR_ray_query"  OpMemoryModel`, "does not run shaders with the extension SPV_KHR_ray_query"},
	} {
		_, _, err := read(t, glsl.Assemble(t, strings.Replace(compact, c[0], c[1], 1))).Program(target.Lavapipe(), shader.Launch{})
		require.Error(t, err, c[2])
		assert.Regexp(t, `^word \d+: .*`+c[2], err.Error())
	}
}
