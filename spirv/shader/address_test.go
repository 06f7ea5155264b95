package shader_test

import (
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
)

const references = `#extension GL_EXT_buffer_reference : require
	#extension GL_EXT_buffer_reference_uvec2 : require
	layout(buffer_reference, buffer_reference_align = 4) buffer Ints { int x[]; };
	layout(buffer_reference) buffer Node;
	layout(buffer_reference) buffer Node { Node next; int value; };
	struct Pose { float scale; mat2x3 turn; };
	layout(buffer_reference, row_major) buffer Poses { Pose poses[]; };
`

// Each invocation follows a list that leads through two buffers, from a node of its own.
func TestAddresses(t *testing.T) {
	s := compile(t, references+`
		layout(local_size_x = 3) in;
		layout(binding = 0) buffer Heads { Node heads[]; };
		layout(push_constant) uniform P { Ints sums; Poses poses; };
		int total(Node node) {
			int sum = 0;
			for (; uvec2(node) != uvec2(0); node = node.next) sum += node.value;
			return sum;
		}
		void main() {
			uint i = gl_GlobalInvocationID.x;
			Ints(uvec2(sums) + uvec2(8, 0)).x[int(i) - 1] = total(heads[i]);
			atomicAdd(sums.x[0], heads[i].value);
			if (i > 0) return;
			heads[0] = heads[0].next;
			Pose first = poses.poses[0];
			poses.poses[1].turn = first.turn * first.scale;
			poses.poses[1].turn[1] += poses.poses[0].turn[0];
			poses.poses[1].scale = poses.poses[0].turn[1][2];
		}`)
	a, b := shader.Address(1), shader.Address(2)
	inputs := append([]*array.Array{
		array.Of([]uint64{a, b, a + 16}, 3), array.Of([]uint64{b, 1, 0, 100}, 4), array.Of([]uint64{a + 16, 10}, 2),
	}, arrays(t, "4xi32=0", "2x8xf32=2,0,1,4,2,5,3,6, 0,0,0,0,0,0,0,0")...)
	everywhere(t, func(t *testing.T, device *driver.Device) {
		got := must(t, device, s, shader.Launch{Inputs: inputs, Push: map[string]string{"sums": "&3", "poses": "&4"}})
		assert.Equal(t, array.Of([]uint64{b, b, a + 16}, 3), got[0])
		assert.Equal(t, arrays(t, "4xi32=111,111,110,100", "2x8xf32=2,0,1,4,2,5,3,6, 6,0,2,9,4,12,6,15"), got[3:])
	})
}

// Pointers pass through phis, selects, calls, composites and integers.
func TestAddressesAsData(t *testing.T) {
	source := spvbin.Bytes(spvtest.CompileGLSL(t, "main", "#version 450\n"+references+`
		struct Two { Node a; int b; Node c[2]; };
		layout(binding = 0) buffer B { Two two; int y[3]; };
		Node pick(int i) { if (i > 0) return two.c[1]; return two.c[0]; }
		uvec2 same(uvec2 x) { return x; }
		Node same(Node x) { return x; }
		void main() {
			Two copy = two;
			copy.c[copy.b] = copy.a;
			two = copy;
			Node chosen = copy.b > 0 ? copy.a : copy.c[0];
			y[0] = same(chosen).value; y[1] = pick(copy.b - 1).value; y[2] = Node(same(uvec2(pick(copy.b)))).value;
		}`))
	a, b := shader.Address(1), shader.Address(1)+16
	for _, binary := range [][]byte{source, spvtest.Run(t, source, "spirv-opt", "--ssa-rewrite", "--if-conversion", "-", "-o", "-")} {
		s := read(t, binary)
		everywhere(t, func(t *testing.T, device *driver.Device) {
			got := must(t, device, s, shader.Launch{Inputs: []*array.Array{array.Of([]uint64{a, 1, b, 0, 0, 0}, 6), array.Of([]uint64{0, 5, 0, 7}, 4)}})
			assert.Equal(t, array.Of([]uint64{a, 1, b, a, 5 | 7<<32, 5}, 6), got[0])
		})
	}
}

// Slang steps pointers so. This copies the word that lies n before an address to it, and then stores the low half of the source's address after it.
func TestAddressArithmetic(t *testing.T) {
	s := read(t, glsl.Assemble(t, `OpCapability Shader  OpCapability Int64  OpCapability PhysicalStorageBufferAddresses
		OpExtension "SPV_KHR_physical_storage_buffer"  OpMemoryModel PhysicalStorageBuffer64 GLSL450
		OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
		OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpMemberDecorate %block 1 Offset 8  OpDecorate %ptr ArrayStride 8
		%void = OpTypeVoid  %fn = OpTypeFunction %void  %int = OpTypeInt 32 1  %long = OpTypeInt 64 0  %1 = OpConstant %int 1
		%ptr = OpTypePointer PhysicalStorageBuffer %int  %block = OpTypeStruct %long %long
		%blockPtr = OpTypePointer PushConstant %block  %push = OpVariable %blockPtr PushConstant
		%main = OpFunction %void None %fn  %entry = OpLabel
		%both = OpLoad %block %push  %address = OpCompositeExtract %long %both 0  %n = OpCompositeExtract %long %both 1
		%to = OpConvertUToPtr %ptr %address  %back = OpSNegate %long %n  %from = OpPtrAccessChain %ptr %to %back
		OpCopyMemory %to %from Aligned 4
		%next = OpPtrAccessChain %ptr %to %1  %wide = OpConvertPtrToU %long %from  %low = OpSConvert %int %wide  OpStore %next %low Aligned 4
		OpReturn  OpFunctionEnd`))
	everywhere(t, func(t *testing.T, device *driver.Device) {
		got, err := try(t, device, s, shader.Launch{Inputs: arrays(t, "8xi32=1,2,3,4,5,6,7,8"), Push: map[string]string{"0": "&0+20", "1": "2"}})
		if !device.Target().Int64 {
			assert.ErrorContains(t, err, "Int64 is not available")
			return
		}
		assert.Equal(t, arrays(t, "8xi32=1,2,3,4,5,2,7,4"), got, err)
	})
}

func TestStrayAddresses(t *testing.T) {
	s := compile(t, references+`
		layout(push_constant) uniform P { Ints good, bad; int trips; };
		void main() {
			for (int i = 0; i < trips; i++) bad.x[i] += bad.x[i + 1];
			bad.x[1] = 5; atomicAdd(bad.x[1], 1); atomicCompSwap(bad.x[1], 6, 7);
			good.x[0] = bad.x[1];
		}`)
	for address, report := range map[string]string{
		"0": "the address 0x4, which is in no buffer", "&7": "in no buffer", "&1": "in no buffer", "0xfffffffffffffff0": "in no buffer",
		"&0+4": "4 bytes at offset 8 of input 0, which has 8", "&0+4000000000": "out of bounds", "&0+2": "misaligned address",
	} {
		everywhere(t, func(t *testing.T, device *driver.Device) {
			got, err := try(t, device, s, shader.Launch{Inputs: arrays(t, "2xi32=9"), Push: map[string]string{"good": "&0", "bad": address, "trips": "0"}})
			if device.Target().Sanitized {
				assert.ErrorContains(t, err, report)
			} else if assert.NoError(t, err) {
				assert.Equal(t, arrays(t, "2xi32=0,9"), got, address)
			}
		})
	}
}

func TestAddressOfABufferOnTheDevice(t *testing.T) {
	s := compile(t, references+`layout(push_constant) uniform P { Ints p; }; void main() { p.x[0] *= 3; }`)
	everywhere(t, func(t *testing.T, device *driver.Device) {
		pipeline := s.Load(device)
		defer pipeline.Close()
		buffer, err := device.Upload(t.Context(), arrays(t, "2xi32=1")[0])
		require.NoError(t, err)
		defer buffer.Close()
		for _, offset := range []uint64{0, 4, 4} {
			launch := shader.Launch{Bind: map[string]driver.Value{"&0": buffer}, Values: map[string]any{"p": shader.Address(0) + offset}}
			require.NoError(t, pipeline.Run(t.Context(), launch))
		}
		got, err := buffer.Download(t.Context())
		require.NoError(t, err)
		assert.Equal(t, arrays(t, "2xi32=3,9")[0], got)
	})
}

// The last workgroup to finish sums what the others have written.
func TestMemoryModel(t *testing.T) {
	const source = `#pragma use_vulkan_memory_model
		#extension GL_KHR_memory_scope_semantics : require
		layout(local_size_x = 2) in;
		layout(binding = 0) queuefamilycoherent buffer B { uint done, total, parts[]; };
		shared bool last;
		void main() {
			parts[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x;
			controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
			if (gl_LocalInvocationIndex == 0) last = atomicAdd(done, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, ORDER) == 3;
			controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
			if (last && gl_LocalInvocationIndex == 1) for (int i = 0; i < 8; i++) total += parts[i];
		}`
	launch := shader.Launch{Grid: [3]int{4}, Inputs: arrays(t, "10xi32=0")}
	s := compile(t, strings.Replace(source, "ORDER", "gl_SemanticsAcquireRelease", 1))
	assert.Contains(t, s.Capabilities, "VulkanMemoryModel")
	everywhere(t, func(t *testing.T, device *driver.Device) {
		assert.Equal(t, arrays(t, "10xi32=4,28,0,1,2,3,4,5,6,7"), must(t, device, s, launch))
	})
	for _, order := range []string{"gl_SemanticsAcquire", "gl_SemanticsRelease"} {
		_, err := try(t, sanitizer(t), compile(t, strings.Replace(source, "ORDER", order, 1)), launch)
		assert.ErrorContains(t, err, "data race between workgroups", order)
	}
}

// variablePointers stores 7 in a workgroup array at 1 + x[0], and copies it to x[1] or, if x[0] is not 0, to x[2].
const variablePointers = `OpCapability Shader  OpCapability VariablePointers  OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
	OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpDecorate %var DescriptorSet 0  OpDecorate %var Binding 0
	OpDecorate %list ArrayStride 4  OpDecorate %ptr ArrayStride 4
	%void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0
	%0 = OpConstant %uint 0  %1 = OpConstant %uint 1  %7 = OpConstant %uint 7
	%list = OpTypeRuntimeArray %uint  %block = OpTypeStruct %list  %row = OpTypeArray %uint %7
	%blockPtr = OpTypePointer StorageBuffer %block  %ptr = OpTypePointer StorageBuffer %uint  %var = OpVariable %blockPtr StorageBuffer
	%rowPtr = OpTypePointer Workgroup %row  %near = OpTypePointer Workgroup %uint  %shared = OpVariable %rowPtr Workgroup
	%null = OpConstantNull %ptr
	%main = OpFunction %void None %fn  %entry = OpLabel
	%x0 = OpAccessChain %ptr %var %0 %0  %n = OpLoad %uint %x0  %isZero = OpIEqual %bool %n %0
	%s1 = OpAccessChain %near %shared %1  %sn = OpPtrAccessChain %near %s1 %n  OpStore %sn %7  %v = OpLoad %uint %sn
	%x1 = OpPtrAccessChain %ptr %x0 %1  %x2 = OpPtrAccessChain %ptr %x1 %1  %to = OpSelect %ptr %isZero %x1 %x2
	OpStore %to %v  OpReturn  OpFunctionEnd`

func TestVariablePointers(t *testing.T) {
	s := read(t, glsl.Assemble(t, variablePointers))
	everywhere(t, func(t *testing.T, device *driver.Device) {
		for input, want := range map[string]string{"0": "0,7,0", "-1": "-1,0,7", "100000000": "100000000,0,7"} {
			switch got, err := try(t, device, s, shader.Launch{Inputs: arrays(t, "3xi32="+input+",0,0")}); {
			case !has(device, "VariablePointers"):
				assert.ErrorContains(t, err, "VariablePointers is not available")
			case device.Target().Sanitized && len(input) > 2:
				assert.ErrorContains(t, err, "out of bounds")
			default:
				assert.Equal(t, arrays(t, "3xi32="+want), got, err)
			}
		}
	})
	s = read(t, glsl.Assemble(t, strings.Replace(variablePointers, "%x1 %x2", "%x1 %null", 1)))
	_, err := try(t, devices.Get(t, "lavapipe"), s, shader.Launch{Zeros: true})
	assert.ErrorContains(t, err, "may be null")
	_, err = try(t, sanitizer(t), s, shader.Launch{Inputs: arrays(t, "3xi32=1")})
	assert.ErrorContains(t, err, "in no buffer")
}

func TestZeroedWorkgroupMemory(t *testing.T) {
	s := compile(t, `#extension GL_EXT_null_initializer : require
		layout(binding = 0) buffer B { int x[]; };
		shared int count = {};
		void main() { x[gl_WorkGroupID.x] = ++count; }`)
	everywhere(t, func(t *testing.T, device *driver.Device) {
		assert.Equal(t, arrays(t, "300xi32=1"), must(t, device, s, shader.Launch{Grid: [3]int{300}, Inputs: arrays(t, "300xi32=0")}))
	})
}
