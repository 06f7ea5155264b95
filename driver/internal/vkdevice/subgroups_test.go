package vkdevice

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/program"
)

// reporting returns a GPU that reports the given sizes of subgroups.
func reporting(vendor, usual, least, most uint32, full, required vk.Bool) *physicalDevice {
	d := &physicalDevice{}
	d.properties.VendorID, d.properties.Limits.MaxComputeWorkGroupInvocations, d.subgroup.SubgroupSize = vendor, 1024, usual
	d.subgroupSizes = vk.PhysicalDeviceSubgroupSizeControlProperties{
		MinSubgroupSize: least, MaxSubgroupSize: most, MaxComputeWorkgroupSubgroups: 56,
		RequiredSubgroupSizeStages: uint32(required) * vk.ShaderStageComputeBit,
	}
	d.sizeControl.ComputeFullSubgroups, d.sizeControl.SubgroupSizeControl = full, 1
	d.target = d.describe("test")
	return d
}

func TestSubgroupsAreRequired(t *testing.T) {
	for name, c := range map[string]struct {
		device      *physicalDevice
		sizes       [3]int
		full        bool
		required    uint32
		invocations int
	}{
		"fixed":           {reporting(vendorNVIDIA, 32, 32, 32, 1, 1), [3]int{32, 0, 0}, true, 0, 1024},
		"RDNA":            {reporting(vendorAMD, 64, 32, 64, 1, 1), [3]int{32, 32, 64}, true, 32, 1024},
		"Intel":           {reporting(vendorIntel, 32, 8, 32, 1, 1), [3]int{16, 8, 32}, true, 16, 896},
		"only full ones":  {reporting(vendorApple, 32, 4, 32, 1, 0), [3]int{32, 32, 32}, true, 0, 1024},
		"not enabled":     {reporting(vendorAMD, 64, 32, 64, 0, 1), [3]int{}, false, 0, 1024},
		"old and fixed":   {reporting(vendorAMD, 64, 0, 0, 0, 0), [3]int{64, 0, 0}, false, 0, 1024},
		"old and varying": {reporting(vendorIntel, 32, 0, 0, 0, 0), [3]int{}, false, 0, 1024},
	} {
		t.Run(name, func(t *testing.T) {
			described := c.device.target
			assert.Equal(t, c.sizes, [3]int{described.SubgroupSize, described.MinSubgroupSize, described.MaxSubgroupSize})
			assert.Equal(t, c.invocations, described.MaxWorkgroupInvocations)

			var stage vk.PipelineShaderStageCreateInfo
			k := &program.Kernel{WorkgroupSize: [3]int{64, 1, 1}, SubgroupSize: c.sizes[0], FullSubgroups: c.sizes[0] != 0}
			require.NoError(t, c.device.requireSubgroups(&stage, k))
			assert.Equal(t, c.full, stage.Flags == vk.PipelineShaderStageCreateRequireFullSubgroupsBit)
			var required uint32
			if stage.PNext != nil {
				required = (*vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo)(stage.PNext).RequiredSubgroupSize
			}
			assert.Equal(t, c.required, required)
		})
	}
}

func TestTooManySubgroups(t *testing.T) {
	k := &program.Kernel{WorkgroupSize: [3]int{512, 1, 1}, SubgroupSize: 8}
	err := reporting(vendorIntel, 32, 8, 32, 1, 1).requireSubgroups(&vk.PipelineShaderStageCreateInfo{}, k)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "maxComputeWorkgroupSubgroups")
}
