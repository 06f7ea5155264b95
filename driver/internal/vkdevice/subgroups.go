package vkdevice

import (
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

// describeSubgroups returns the size to compile for and, if a pipeline must ask for one, the sizes that it may ask for.
func (d *physicalDevice) describeSubgroups() (size, least, most int) {
	sizes, usual := &d.subgroupSizes, int(d.subgroup.SubgroupSize)
	least, most = int(sizes.MinSubgroupSize), int(sizes.MaxSubgroupSize)
	switch {
	case most == 0 && d.properties.VendorID == vendorIntel: // an old driver, which varies the size and does not say so
		return 0, 0, 0
	case least == most:
		return usual, 0, 0
	case d.sizeControl.ComputeFullSubgroups == 0:
		return 0, 0, 0
	case !d.canRequireSize():
		return usual, usual, usual // full subgroups have the usual size
	case d.properties.VendorID == vendorIntel: // where 32 lanes would leave each few registers
		return min(max(16, least), most), least, most
	}
	return min(max(32, least), most), least, most
}

func (d *physicalDevice) canRequireSize() bool {
	return d.sizeControl.SubgroupSizeControl != 0 && d.subgroupSizes.RequiredSubgroupSizeStages&vk.ShaderStageComputeBit != 0
}

// requireSubgroups makes a stage ask for the subgroups that its kernel needs.
func (d *physicalDevice) requireSubgroups(stage *vk.PipelineShaderStageCreateInfo, k *program.Kernel) error {
	if k.FullSubgroups && d.sizeControl.ComputeFullSubgroups != 0 {
		stage.Flags |= vk.PipelineShaderStageCreateRequireFullSubgroupsBit
	}
	if t := d.target; k.SubgroupSize == 0 || t.MinSubgroupSize == t.MaxSubgroupSize {
		return nil
	}
	invocations, most := k.WorkgroupSize[0]*k.WorkgroupSize[1]*k.WorkgroupSize[2], int(d.subgroupSizes.MaxComputeWorkgroupSubgroups)
	if invocations > most*k.SubgroupSize {
		return unsupported("its %d invocations are in subgroups of %d, and %s allows %d of those (maxComputeWorkgroupSubgroups)",
			invocations, k.SubgroupSize, d.target.Name, most)
	}
	vk.Chain(&stage.PNext, vk.TypePipelineShaderStageRequiredSubgroupSizeCreateInfo,
		&vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo{RequiredSubgroupSize: uint32(k.SubgroupSize)})
	return nil
}
