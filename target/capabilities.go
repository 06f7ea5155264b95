package target

import (
	"slices"
	"strings"
)

// The names in a target's Capabilities are SPIR-V's. Where it has none for a feature, or one for several, they are
// those of execution modes, with the width of the float if they have one, ZeroInitializeWorkgroupMemory, and
// OffsetBetweenLevels, for sampling with an offset through a sampler that filters between levels.
const (
	commonCapabilities = `VulkanMemoryModel VulkanMemoryModelDeviceScope PhysicalStorageBufferAddresses ZeroInitializeWorkgroupMemory
		DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked
		ImageCubeArray SampledCubeArray StorageImageWriteWithoutFormat StorageBufferArrayDynamicIndexing `
	indexingCapabilities = `RuntimeDescriptorArray ShaderNonUniform SampledImageArrayDynamicIndexing StorageImageArrayDynamicIndexing
		UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing StorageBufferArrayNonUniformIndexing
		SampledImageArrayNonUniformIndexing StorageImageArrayNonUniformIndexing
		UniformTexelBufferArrayNonUniformIndexing StorageTexelBufferArrayNonUniformIndexing `
	mesaCapabilities  = `VariablePointers VariablePointersStorageBuffer StoragePushConstant8 StoragePushConstant16 ImageGatherExtended OffsetBetweenLevels `
	otherCapabilities = `StorageImageReadWithoutFormat MinLod GroupNonUniformRotateKHR ExpectAssumeKHR MaximallyReconvergesKHR FloatControls2
		RoundingModeRTE16 RoundingModeRTE32 RoundingModeRTE64 DenormPreserve16 DenormPreserve64 `
)

func capabilities(list string) []string { return slices.Sorted(strings.FieldsSeq(list)) }

// AllCapabilities returns the Capabilities of a device that rounds to nearest, keeps denormals, and has all else that spvgen can use.
func AllCapabilities() []string {
	return capabilities(commonCapabilities + indexingCapabilities + mesaCapabilities + otherCapabilities)
}
