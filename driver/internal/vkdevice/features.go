package vkdevice

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/vk"
)

// foreignFeatures are those that only shaders from other compilers use.
type foreignFeatures struct {
	pointers     vk.PhysicalDeviceVariablePointersFeatures
	addresses    vk.PhysicalDeviceBufferDeviceAddressFeatures
	indexing     vk.PhysicalDeviceDescriptorIndexingFeatures
	scalarLayout vk.PhysicalDeviceScalarBlockLayoutFeatures
	robustImages vk.PhysicalDeviceImageRobustnessFeatures
	dotProduct   vk.PhysicalDeviceShaderIntegerDotProductFeatures
	zeroShared   vk.PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures

	rotate, expect, reconvergence, floatControls2 vk.SimpleFeatures
}

func (d *physicalDevice) chainForeign(head *unsafe.Pointer) {
	f := &d.foreign
	vk.Chain(head, vk.TypePhysicalDeviceVariablePointersFeatures, &f.pointers)
	if d.properties.ApiVersion >= vk.Version12 { // the extension has another command
		vk.Chain(head, vk.TypePhysicalDeviceBufferDeviceAddressFeatures, &f.addresses)
	}
	if d.use("VK_EXT_descriptor_indexing", notCore) || d.properties.ApiVersion >= vk.Version12 {
		vk.Chain(head, vk.TypePhysicalDeviceDescriptorIndexingFeatures, &f.indexing)
	}
	if d.use("VK_EXT_scalar_block_layout", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceScalarBlockLayoutFeatures, &f.scalarLayout)
	}
	if d.use("VK_EXT_image_robustness", vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceImageRobustnessFeatures, &f.robustImages)
	}
	if d.use(dotProductExtension, vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderIntegerDotProductFeatures, &f.dotProduct)
	}
	if d.use("VK_KHR_zero_initialize_workgroup_memory", vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceZeroInitializeWorkgroupMemoryFeatures, &f.zeroShared)
	}
	if d.use("VK_KHR_shader_subgroup_rotate", notCore) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderSubgroupRotateFeatures, &f.rotate)
	}
	if d.use("VK_KHR_shader_expect_assume", notCore) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderExpectAssumeFeatures, &f.expect)
	}
	if d.use("VK_KHR_shader_maximal_reconvergence", notCore) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderMaximalReconvergenceFeatures, &f.reconvergence)
	}
	if d.use("VK_KHR_shader_float_controls2", notCore) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderFloatControls2Features, &f.floatControls2)
	}
}

func (d *physicalDevice) hasAddresses() bool { return d.foreign.addresses.BufferDeviceAddress != 0 }

// feature is one that some shader may need. capabilities are those of the target that it gives.
type feature struct {
	name         string
	on           *vk.Bool
	capabilities string
}

func (d *physicalDevice) featureTable() []feature {
	core, f, indexing := &d.features.Features, &d.foreign, &d.foreign.indexing
	return []feature{
		{"shaderInt8", &d.float16Int8.ShaderInt8, ""},
		{"shaderInt16", &core.ShaderInt16, ""},
		{"shaderInt64", &core.ShaderInt64, ""},
		{"shaderFloat16", &d.float16Int8.ShaderFloat16, ""},
		{"shaderFloat64", &core.ShaderFloat64, ""},
		{"storageBuffer8BitAccess", &d.storage8.StorageBuffer8BitAccess, ""},
		{"storageBuffer16BitAccess", &d.storage16.StorageBuffer16BitAccess, ""},
		{"shaderBufferInt64Atomics", &d.atomicInt64.ShaderBufferInt64Atomics, ""},
		{"shaderBufferFloat32AtomicAdd", &d.atomicFloat.ShaderBufferFloat32AtomicAdd, ""},
		{"shaderBufferFloat32AtomicMinMax", &d.atomicFloat2.ShaderBufferFloat32AtomicMinMax, ""},
		{"shaderSubgroupExtendedTypes", &d.subgroupTypes.ShaderSubgroupExtendedTypes, ""},
		{"subgroupSizeControl", &d.sizeControl.SubgroupSizeControl, ""},
		{"computeFullSubgroups", &d.sizeControl.ComputeFullSubgroups, ""},
		{"robustBufferAccess", &core.RobustBufferAccess, ""},
		{"robustBufferAccess2", &d.exactRanges.RobustBufferAccess2, ""},
		{"pipelineRobustness", &d.robustness.PipelineRobustness, ""},
		{"cooperativeMatrix", &d.matrices.CooperativeMatrix, ""},

		{"vulkanMemoryModel", &d.memoryModel.VulkanMemoryModel, "VulkanMemoryModel"},
		{"vulkanMemoryModelDeviceScope", &d.memoryModel.VulkanMemoryModelDeviceScope, "VulkanMemoryModelDeviceScope"},
		{"bufferDeviceAddress", &f.addresses.BufferDeviceAddress, "PhysicalStorageBufferAddresses"},
		{"variablePointersStorageBuffer", &f.pointers.VariablePointersStorageBuffer, "VariablePointersStorageBuffer"},
		{"variablePointers", &f.pointers.VariablePointers, "VariablePointers"},
		{"storagePushConstant8", &d.storage8.StoragePushConstant8, "StoragePushConstant8"},
		{"storagePushConstant16", &d.storage16.StoragePushConstant16, "StoragePushConstant16"},
		{"shaderIntegerDotProduct", &f.dotProduct.ShaderIntegerDotProduct,
			"DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked"},
		{"shaderZeroInitializeWorkgroupMemory", &f.zeroShared.ShaderZeroInitializeWorkgroupMemory, "ZeroInitializeWorkgroupMemory"},
		{"shaderSubgroupRotate", &f.rotate.On[0], "GroupNonUniformRotateKHR"},
		{"shaderExpectAssume", &f.expect.On[0], "ExpectAssumeKHR"},
		{"shaderMaximalReconvergence", &f.reconvergence.On[0], "MaximallyReconvergesKHR"},
		{"shaderFloatControls2", &f.floatControls2.On[0], "FloatControls2"},

		{"imageCubeArray", &core.ImageCubeArray, "ImageCubeArray SampledCubeArray"},
		{"shaderImageGatherExtended", &core.ShaderImageGatherExtended, "ImageGatherExtended"},
		{"shaderStorageImageExtendedFormats", &core.ShaderStorageImageExtendedFormats, ""},
		{"shaderStorageImageReadWithoutFormat", &core.ShaderStorageImageReadWithoutFormat, "StorageImageReadWithoutFormat"},
		{"shaderStorageImageWriteWithoutFormat", &core.ShaderStorageImageWriteWithoutFormat, "StorageImageWriteWithoutFormat"},
		{"shaderResourceMinLod", &core.ShaderResourceMinLod, "MinLod"},

		{"runtimeDescriptorArray", &indexing.RuntimeDescriptorArray, "RuntimeDescriptorArray ShaderNonUniform"},
		{"shaderSampledImageArrayDynamicIndexing", &core.ShaderSampledImageArrayDynamicIndexing, "SampledImageArrayDynamicIndexing"},
		{"shaderStorageBufferArrayDynamicIndexing", &core.ShaderStorageBufferArrayDynamicIndexing, "StorageBufferArrayDynamicIndexing"},
		{"shaderStorageImageArrayDynamicIndexing", &core.ShaderStorageImageArrayDynamicIndexing, "StorageImageArrayDynamicIndexing"},
		{"shaderUniformTexelBufferArrayDynamicIndexing", &indexing.ShaderUniformTexelBufferArrayDynamicIndexing, "UniformTexelBufferArrayDynamicIndexing"},
		{"shaderStorageTexelBufferArrayDynamicIndexing", &indexing.ShaderStorageTexelBufferArrayDynamicIndexing, "StorageTexelBufferArrayDynamicIndexing"},
		{"shaderSampledImageArrayNonUniformIndexing", &indexing.ShaderSampledImageArrayNonUniformIndexing, "SampledImageArrayNonUniformIndexing"},
		{"shaderStorageBufferArrayNonUniformIndexing", &indexing.ShaderStorageBufferArrayNonUniformIndexing, "StorageBufferArrayNonUniformIndexing"},
		{"shaderStorageImageArrayNonUniformIndexing", &indexing.ShaderStorageImageArrayNonUniformIndexing, "StorageImageArrayNonUniformIndexing"},
		{"shaderUniformTexelBufferArrayNonUniformIndexing", &indexing.ShaderUniformTexelBufferArrayNonUniformIndexing,
			"UniformTexelBufferArrayNonUniformIndexing"},
		{"shaderStorageTexelBufferArrayNonUniformIndexing", &indexing.ShaderStorageTexelBufferArrayNonUniformIndexing,
			"StorageTexelBufferArrayNonUniformIndexing"},
	}
}

func (d *physicalDevice) describeCapabilities() (names []string) {
	c := &d.floatControls
	for _, f := range append(d.featureTable(),
		feature{"", &c.ShaderRoundingModeRTEFloat16, "RoundingModeRTE16"},
		feature{"", &c.ShaderRoundingModeRTEFloat32, "RoundingModeRTE32"},
		feature{"", &c.ShaderRoundingModeRTEFloat64, "RoundingModeRTE64"},
		feature{"", &c.ShaderRoundingModeRTZFloat16, "RoundingModeRTZ16"},
		feature{"", &c.ShaderRoundingModeRTZFloat32, "RoundingModeRTZ32"},
		feature{"", &c.ShaderRoundingModeRTZFloat64, "RoundingModeRTZ64"},
		feature{"", &c.ShaderDenormFlushToZeroFloat16, "DenormFlushToZero16"},
		feature{"", &c.ShaderDenormFlushToZeroFloat32, "DenormFlushToZero32"},
		feature{"", &c.ShaderDenormFlushToZeroFloat64, "DenormFlushToZero64"},
		feature{"", &c.ShaderDenormPreserveFloat16, "DenormPreserve16"},
		feature{"", &c.ShaderDenormPreserveFloat64, "DenormPreserve64"},
	) {
		if *f.on != 0 {
			names = append(names, strings.Fields(f.capabilities)...)
		}
	}
	// SwiftShader adds an offset twice in the second of the levels that it filters between.
	if !d.isSwiftShader() {
		names = append(names, "OffsetBetweenLevels")
	}
	slices.Sort(names)
	return names
}
