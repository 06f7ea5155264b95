package vkdevice

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/target"
)

// physicalDevice is what a device reports before it is opened.
type physicalDevice struct {
	instance *instance
	handle   vk.Handle
	target   *target.Target

	queueFamilies []vk.QueueFamilyProperties
	queueFamily   uint32
	timestampBits uint32
	// offered are the device's extensions, and extensions those of them to enable.
	offered    []vk.ExtensionProperties
	extensions []string

	properties    vk.PhysicalDeviceProperties
	subgroup      vk.PhysicalDeviceSubgroupProperties
	subgroupSizes vk.PhysicalDeviceSubgroupSizeControlProperties
	driver        vk.PhysicalDeviceDriverProperties
	floatControls vk.PhysicalDeviceFloatControlsProperties
	dotProducts   vk.PhysicalDeviceShaderIntegerDotProductProperties
	maintenance   vk.PhysicalDeviceMaintenance3Properties
	bufferLimits  vk.PhysicalDeviceMaintenance4Properties
	memory        vk.PhysicalDeviceMemoryProperties

	// features is the head of a chain of the structs below, which is passed back to enable them.
	features      vk.PhysicalDeviceFeatures2
	storage8      vk.PhysicalDevice8BitStorageFeatures
	storage16     vk.PhysicalDevice16BitStorageFeatures
	float16Int8   vk.PhysicalDeviceShaderFloat16Int8Features
	atomicInt64   vk.PhysicalDeviceShaderAtomicInt64Features
	subgroupTypes vk.PhysicalDeviceShaderSubgroupExtendedTypesFeatures
	atomicFloat   vk.PhysicalDeviceShaderAtomicFloatFeaturesEXT
	atomicFloat2  vk.PhysicalDeviceShaderAtomicFloat2FeaturesEXT
	robustness    vk.PhysicalDevicePipelineRobustnessFeaturesEXT
	exactRanges   vk.PhysicalDeviceRobustness2FeaturesEXT
	memoryModel   vk.PhysicalDeviceVulkanMemoryModelFeatures
	sizeControl   vk.PhysicalDeviceSubgroupSizeControlFeatures
	matrices      vk.PhysicalDeviceCooperativeMatrixFeatures
	foreign       foreignFeatures
}

func inspect(inst *instance, handle vk.Handle) (d *physicalDevice, err error) {
	d = &physicalDevice{instance: inst, handle: handle}
	inst.GetPhysicalDeviceProperties(handle, &d.properties)
	d.properties.ApiVersion = min(d.properties.ApiVersion, inst.version)
	name := vk.String(d.properties.DeviceName[:])
	if d.properties.ApiVersion < vk.Version11 {
		return nil, fmt.Errorf("%s lacks Vulkan 1.1", name)
	}
	if !d.findQueue() {
		return nil, fmt.Errorf("%s has no compute queue", name)
	}
	d.offered, err = vk.List(func(count *uint32, items *vk.ExtensionProperties) error {
		return inst.EnumerateDeviceExtensionProperties(handle, nil, count, items)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	inst.GetPhysicalDeviceMemoryProperties(handle, &d.memory)
	d.queryProperties()
	d.queryFeatures()
	d.target = d.describe(name)
	return d, nil
}

func (d *physicalDevice) findQueue() bool {
	d.queueFamilies, _ = vk.List(func(count *uint32, items *vk.QueueFamilyProperties) error {
		d.instance.GetPhysicalDeviceQueueFamilyProperties(d.handle, count, items)
		return nil
	})
	for i := range d.queueFamilies {
		if d.useQueueFamily(uint32(i)) {
			return true
		}
	}
	return false
}

// useQueueFamily chooses a family, if there is one of that index that can compute.
func (d *physicalDevice) useQueueFamily(index uint32) bool {
	if int(index) >= len(d.queueFamilies) || d.queueFamilies[index].QueueFlags&vk.QueueComputeBit == 0 {
		return false
	}
	d.queueFamily, d.timestampBits = index, d.queueFamilies[index].TimestampValidBits
	return true
}

const (
	floatControlsExtension = "VK_KHR_shader_float_controls"
	dotProductExtension    = "VK_KHR_shader_integer_dot_product"
	sizeControlExtension   = "VK_EXT_subgroup_size_control"
)

// notCore stands for the version of an extension that has not joined the core.
const notCore = ^uint32(0)

// use reports whether the device has an extension, or the version that it joined the core in.
// It notes an extension that must be enabled.
func (d *physicalDevice) use(extension string, coreSince uint32) bool {
	if d.properties.ApiVersion >= coreSince {
		return true
	}
	offered := lists(d.offered, extension)
	if offered && !slices.Contains(d.extensions, extension) {
		d.extensions = append(d.extensions, extension)
	}
	return offered
}

func lists(extensions []vk.ExtensionProperties, name string) bool {
	return slices.ContainsFunc(extensions, func(e vk.ExtensionProperties) bool { return vk.String(e.ExtensionName[:]) == name })
}

func (d *physicalDevice) queryProperties() {
	all := vk.PhysicalDeviceProperties2{SType: vk.TypePhysicalDeviceProperties2}
	head := &all.PNext
	vk.Chain(head, vk.TypePhysicalDeviceSubgroupProperties, &d.subgroup)
	vk.Chain(head, vk.TypePhysicalDeviceMaintenance3Properties, &d.maintenance)
	if d.use("VK_KHR_maintenance4", vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceMaintenance4Properties, &d.bufferLimits)
	}
	if d.use("VK_KHR_driver_properties", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceDriverProperties, &d.driver)
	}
	if d.use(floatControlsExtension, vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceFloatControlsProperties, &d.floatControls)
	}
	if d.use(sizeControlExtension, vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceSubgroupSizeControlProperties, &d.subgroupSizes)
	}
	if d.use(dotProductExtension, vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderIntegerDotProductProperties, &d.dotProducts)
	}
	d.instance.GetPhysicalDeviceProperties2(d.handle, &all)
}

func (d *physicalDevice) queryFeatures() {
	d.features.SType = vk.TypePhysicalDeviceFeatures2
	head := &d.features.PNext
	vk.Chain(head, vk.TypePhysicalDevice16BitStorageFeatures, &d.storage16)
	if d.use("VK_KHR_8bit_storage", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDevice8BitStorageFeatures, &d.storage8)
	}
	if d.use("VK_KHR_shader_float16_int8", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderFloat16Int8Features, &d.float16Int8)
	}
	if d.use("VK_KHR_shader_atomic_int64", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderAtomicInt64Features, &d.atomicInt64)
	}
	if d.use("VK_KHR_shader_subgroup_extended_types", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderSubgroupExtendedTypesFeatures, &d.subgroupTypes)
	}
	if d.use(sizeControlExtension, vk.Version13) {
		vk.Chain(head, vk.TypePhysicalDeviceSubgroupSizeControlFeatures, &d.sizeControl)
	}
	if d.use("VK_EXT_shader_atomic_float", notCore) {
		vk.Chain(head, vk.TypePhysicalDeviceShaderAtomicFloatFeaturesEXT, &d.atomicFloat)
		if d.use("VK_EXT_shader_atomic_float2", notCore) {
			vk.Chain(head, vk.TypePhysicalDeviceShaderAtomicFloat2FeaturesEXT, &d.atomicFloat2)
		}
	}
	if d.use("VK_EXT_pipeline_robustness", notCore) {
		vk.Chain(head, vk.TypePhysicalDevicePipelineRobustnessFeaturesEXT, &d.robustness)
	}
	if !d.isCPU() && d.use("VK_EXT_robustness2", notCore) {
		vk.Chain(head, vk.TypePhysicalDeviceRobustness2FeaturesEXT, &d.exactRanges)
	}
	d.use("VK_KHR_portability_subset", notCore) // a device that has it must be opened with it
	if d.use("VK_KHR_vulkan_memory_model", vk.Version12) {
		vk.Chain(head, vk.TypePhysicalDeviceVulkanMemoryModelFeatures, &d.memoryModel)
		if d.use("VK_KHR_cooperative_matrix", notCore) {
			vk.Chain(head, vk.TypePhysicalDeviceCooperativeMatrixFeatures, &d.matrices)
		}
	}
	d.chainForeign(head)
	d.instance.GetPhysicalDeviceFeatures2(d.handle, &d.features)

	// Of the core features, only those that shaders use are enabled.
	table := d.featureTable()
	offered := make([]vk.Bool, len(table))
	for i, f := range table {
		offered[i] = *f.on
	}
	d.features.Features = vk.PhysicalDeviceFeatures{}
	for i, f := range table {
		*f.on = offered[i]
	}
	d.foreign.addresses.BufferDeviceAddressCaptureReplay, d.foreign.addresses.BufferDeviceAddressMultiDevice = 0, 0
	// Exact checks slow a kernel down, so they are left off where those that need none could not opt out.
	d.exactRanges.RobustBufferAccess2 &= d.robustness.PipelineRobustness
	d.exactRanges.RobustImageAccess2, d.exactRanges.NullDescriptor = 0, 0
	// Once the model is enabled, every kernel needs its device scope.
	d.memoryModel.VulkanMemoryModel &= d.memoryModel.VulkanMemoryModelDeviceScope
}

// The makers' numbers on the PCI bus.
const (
	vendorAMD    = 0x1002
	vendorApple  = 0x106b
	vendorNVIDIA = 0x10de
	vendorGoogle = 0x1ae0
	vendorIntel  = 0x8086
)

func (d *physicalDevice) isCPU() bool { return d.properties.DeviceType == vk.PhysicalDeviceTypeCpu }

func (d *physicalDevice) isLavapipe() bool {
	return d.isCPU() && d.properties.VendorID == vk.VendorIdMesa
}

func (d *physicalDevice) isSwiftShader() bool {
	return d.isCPU() && d.properties.VendorID == vendorGoogle
}

// confines reports whether the driver keeps a stray index inside the bound range. Plain robust access promises only to keep
// it inside the VkBuffer, which may hold other arrays too. The software devices are known to do more.
func (d *physicalDevice) confines() bool {
	return d.exactRanges.RobustBufferAccess2 != 0 || d.features.Features.RobustBufferAccess != 0 && (d.isLavapipe() || d.isSwiftShader())
}

// rank orders devices by how fast they are likely to be, the fastest lowest.
func (d *physicalDevice) rank() int {
	switch {
	case d.properties.DeviceType == vk.PhysicalDeviceTypeDiscreteGpu:
		return 0
	case d.properties.DeviceType == vk.PhysicalDeviceTypeIntegratedGpu:
		return 1
	case !d.isCPU():
		return 2
	case d.isLavapipe():
		return 3
	}
	return 4
}
