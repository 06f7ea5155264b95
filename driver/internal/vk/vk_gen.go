// Code generated from vk.xml by ./gen. DO NOT EDIT.

package vk

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

const (
	ErrorOutOfHostMemory                                = -1
	ErrorOutOfDeviceMemory                              = -2
	ErrorInitializationFailed                           = -3
	ErrorDeviceLost                                     = -4
	ErrorLayerNotPresent                                = -6
	ErrorExtensionNotPresent                            = -7
	ErrorIncompatibleDriver                             = -9
	ErrorUnknown                                        = -13
	ErrorTooManyObjects                                 = -10
	ErrorMemoryMapFailed                                = -5
	ErrorOutOfPoolMemory                                = -1000069000
	ErrorFormatNotSupported                             = -11
	Timeout                                             = 2
	PhysicalDeviceTypeDiscreteGpu                       = 2
	PhysicalDeviceTypeIntegratedGpu                     = 1
	PhysicalDeviceTypeCpu                               = 4
	VendorIdMesa                                        = 0x10005
	QueueComputeBit                                     = 1 << 1
	QueueGraphicsBit                                    = 1 << 0
	ShaderStageComputeBit                               = 1 << 5
	PipelineBindPointCompute                            = 1
	SubgroupFeatureBasicBit                             = 1 << 0
	SubgroupFeatureVoteBit                              = 1 << 1
	SubgroupFeatureArithmeticBit                        = 1 << 2
	SubgroupFeatureBallotBit                            = 1 << 3
	SubgroupFeatureShuffleBit                           = 1 << 4
	SubgroupFeatureShuffleRelativeBit                   = 1 << 5
	SubgroupFeatureClusteredBit                         = 1 << 6
	SubgroupFeatureQuadBit                              = 1 << 7
	MemoryPropertyDeviceLocalBit                        = 1 << 0
	MemoryPropertyHostVisibleBit                        = 1 << 1
	MemoryPropertyHostCoherentBit                       = 1 << 2
	MemoryPropertyHostCachedBit                         = 1 << 3
	BufferUsageTransferSrcBit                           = 1 << 0
	BufferUsageTransferDstBit                           = 1 << 1
	BufferUsageStorageBufferBit                         = 1 << 5
	BufferUsageUniformTexelBufferBit                    = 1 << 2
	BufferUsageStorageTexelBufferBit                    = 1 << 3
	DescriptorTypeStorageBuffer                         = 7
	DescriptorTypeUniformTexelBuffer                    = 4
	DescriptorTypeStorageTexelBuffer                    = 5
	DescriptorTypeStorageImage                          = 3
	DescriptorTypeSampledImage                          = 2
	DescriptorTypeCombinedImageSampler                  = 1
	DescriptorTypeSampler                               = 0
	BufferUsageShaderDeviceAddressBit                   = 1 << 17
	MemoryAllocateDeviceAddressBit                      = 1 << 1
	ImageType1d                                         = 0
	ImageType2d                                         = 1
	ImageType3d                                         = 2
	ImageViewType1d                                     = 0
	ImageViewType2d                                     = 1
	ImageViewType3d                                     = 2
	ImageViewTypeCube                                   = 3
	ImageViewType1dArray                                = 4
	ImageViewType2dArray                                = 5
	ImageViewTypeCubeArray                              = 6
	ImageCreateCubeCompatibleBit                        = 1 << 4
	ImageUsageTransferSrcBit                            = 1 << 0
	ImageUsageTransferDstBit                            = 1 << 1
	ImageUsageSampledBit                                = 1 << 2
	ImageUsageStorageBit                                = 1 << 3
	ImageAspectColorBit                                 = 1 << 0
	ImageAspectDepthBit                                 = 1 << 1
	ImageLayoutGeneral                                  = 1
	ImageTilingOptimal                                  = 0
	SampleCount1Bit                                     = 1 << 0
	FormatFeatureSampledImageFilterLinearBit            = 1 << 12
	FormatFeatureUniformTexelBufferBit                  = 1 << 3
	FormatFeatureStorageTexelBufferBit                  = 1 << 4
	ShaderStageVertexBit                                = 1 << 0
	PipelineBindPointGraphics                           = 0
	PrimitiveTopologyTriangleList                       = 3
	SubpassContentsInline                               = 0
	ImageLayoutUndefined                                = 0
	ImageLayoutTransferSrcOptimal                       = 6
	ImageLayoutTransferDstOptimal                       = 7
	FilterLinear                                        = 1
	SamplerMipmapModeLinear                             = 1
	PipelineRobustnessBufferBehaviorDisabledExt         = 1
	PipelineShaderStageCreateRequireFullSubgroupsBit    = 1 << 1
	InstanceCreateEnumeratePortabilityBitKhr            = 1 << 0
	DriverIdMoltenvk                                    = 14
	PipelineStageComputeShaderBit                       = 1 << 11
	PipelineStageTransferBit                            = 1 << 12
	PipelineStageHostBit                                = 1 << 14
	PipelineStageBottomOfPipeBit                        = 1 << 13
	PipelineStageAllCommandsBit                         = 1 << 16
	AccessMemoryReadBit                                 = 1 << 15
	AccessMemoryWriteBit                                = 1 << 16
	QueryTypeTimestamp                                  = 2
	QueryResult64Bit                                    = 1 << 0
	QueryResultWaitBit                                  = 1 << 1
	DebugUtilsMessageSeverityWarningBitExt              = 1 << 8
	DebugUtilsMessageSeverityErrorBitExt                = 1 << 12
	DebugUtilsMessageTypeValidationBitExt               = 1 << 1
	DebugUtilsMessageTypePerformanceBitExt              = 1 << 2
	ValidationFeatureEnableSynchronizationValidationExt = 4
)

// Commands holds the addresses of the functions of one instance.
type Commands struct {
	vkCreateInstance                         uintptr
	vkEnumerateInstanceExtensionProperties   uintptr
	vkDestroyInstance                        uintptr
	vkCreateDebugUtilsMessengerEXT           uintptr
	vkDestroyDebugUtilsMessengerEXT          uintptr
	vkEnumeratePhysicalDevices               uintptr
	vkEnumerateDeviceExtensionProperties     uintptr
	vkGetPhysicalDeviceProperties            uintptr
	vkGetPhysicalDeviceProperties2           uintptr
	vkGetPhysicalDeviceFeatures2             uintptr
	vkGetPhysicalDeviceMemoryProperties      uintptr
	vkGetPhysicalDeviceQueueFamilyProperties uintptr
	vkCreateDevice                           uintptr
	vkDestroyDevice                          uintptr
	vkGetDeviceQueue                         uintptr
	vkQueueSubmit                            uintptr
	vkCreateFence                            uintptr
	vkDestroyFence                           uintptr
	vkResetFences                            uintptr
	vkWaitForFences                          uintptr
	vkCreateBuffer                           uintptr
	vkDestroyBuffer                          uintptr
	vkGetBufferMemoryRequirements            uintptr
	vkCreateBufferView                       uintptr
	vkDestroyBufferView                      uintptr
	vkAllocateMemory                         uintptr
	vkFreeMemory                             uintptr
	vkBindBufferMemory                       uintptr
	vkMapMemory                              uintptr
	vkCreateShaderModule                     uintptr
	vkDestroyShaderModule                    uintptr
	vkCreateComputePipelines                 uintptr
	vkDestroyPipeline                        uintptr
	vkCreatePipelineLayout                   uintptr
	vkDestroyPipelineLayout                  uintptr
	vkCreatePipelineCache                    uintptr
	vkDestroyPipelineCache                   uintptr
	vkGetPipelineCacheData                   uintptr
	vkCreateDescriptorSetLayout              uintptr
	vkDestroyDescriptorSetLayout             uintptr
	vkCreateDescriptorPool                   uintptr
	vkDestroyDescriptorPool                  uintptr
	vkAllocateDescriptorSets                 uintptr
	vkUpdateDescriptorSets                   uintptr
	vkCreateQueryPool                        uintptr
	vkDestroyQueryPool                       uintptr
	vkGetQueryPoolResults                    uintptr
	vkCreateCommandPool                      uintptr
	vkDestroyCommandPool                     uintptr
	vkAllocateCommandBuffers                 uintptr
	vkFreeCommandBuffers                     uintptr
	vkBeginCommandBuffer                     uintptr
	vkEndCommandBuffer                       uintptr
	vkCmdBindPipeline                        uintptr
	vkCmdBindDescriptorSets                  uintptr
	vkCmdPushConstants                       uintptr
	vkCmdDispatch                            uintptr
	vkCmdPipelineBarrier                     uintptr
	vkCmdCopyBuffer                          uintptr
	vkCmdFillBuffer                          uintptr
	vkCmdResetQueryPool                      uintptr
	vkCmdWriteTimestamp                      uintptr
	vkGetPhysicalDeviceFormatProperties      uintptr
	vkGetPhysicalDeviceImageFormatProperties uintptr
	vkGetBufferDeviceAddress                 uintptr
	vkCreateImage                            uintptr
	vkDestroyImage                           uintptr
	vkGetImageMemoryRequirements             uintptr
	vkBindImageMemory                        uintptr
	vkCreateImageView                        uintptr
	vkDestroyImageView                       uintptr
	vkCreateSampler                          uintptr
	vkDestroySampler                         uintptr
	vkCmdCopyBufferToImage                   uintptr
	vkCmdCopyImageToBuffer                   uintptr
	vkCreateRenderPass                       uintptr
	vkDestroyRenderPass                      uintptr
	vkCreateFramebuffer                      uintptr
	vkDestroyFramebuffer                     uintptr
	vkCreateGraphicsPipelines                uintptr
	vkCmdBeginRenderPass                     uintptr
	vkCmdEndRenderPass                       uintptr
	vkCmdDraw                                uintptr
}

func (c *Commands) load(address func(name string) uintptr) {
	c.vkCreateInstance = address("vkCreateInstance")
	c.vkEnumerateInstanceExtensionProperties = address("vkEnumerateInstanceExtensionProperties")
	c.vkDestroyInstance = address("vkDestroyInstance")
	c.vkCreateDebugUtilsMessengerEXT = address("vkCreateDebugUtilsMessengerEXT")
	c.vkDestroyDebugUtilsMessengerEXT = address("vkDestroyDebugUtilsMessengerEXT")
	c.vkEnumeratePhysicalDevices = address("vkEnumeratePhysicalDevices")
	c.vkEnumerateDeviceExtensionProperties = address("vkEnumerateDeviceExtensionProperties")
	c.vkGetPhysicalDeviceProperties = address("vkGetPhysicalDeviceProperties")
	c.vkGetPhysicalDeviceProperties2 = address("vkGetPhysicalDeviceProperties2")
	c.vkGetPhysicalDeviceFeatures2 = address("vkGetPhysicalDeviceFeatures2")
	c.vkGetPhysicalDeviceMemoryProperties = address("vkGetPhysicalDeviceMemoryProperties")
	c.vkGetPhysicalDeviceQueueFamilyProperties = address("vkGetPhysicalDeviceQueueFamilyProperties")
	c.vkCreateDevice = address("vkCreateDevice")
	c.vkDestroyDevice = address("vkDestroyDevice")
	c.vkGetDeviceQueue = address("vkGetDeviceQueue")
	c.vkQueueSubmit = address("vkQueueSubmit")
	c.vkCreateFence = address("vkCreateFence")
	c.vkDestroyFence = address("vkDestroyFence")
	c.vkResetFences = address("vkResetFences")
	c.vkWaitForFences = address("vkWaitForFences")
	c.vkCreateBuffer = address("vkCreateBuffer")
	c.vkDestroyBuffer = address("vkDestroyBuffer")
	c.vkGetBufferMemoryRequirements = address("vkGetBufferMemoryRequirements")
	c.vkCreateBufferView = address("vkCreateBufferView")
	c.vkDestroyBufferView = address("vkDestroyBufferView")
	c.vkAllocateMemory = address("vkAllocateMemory")
	c.vkFreeMemory = address("vkFreeMemory")
	c.vkBindBufferMemory = address("vkBindBufferMemory")
	c.vkMapMemory = address("vkMapMemory")
	c.vkCreateShaderModule = address("vkCreateShaderModule")
	c.vkDestroyShaderModule = address("vkDestroyShaderModule")
	c.vkCreateComputePipelines = address("vkCreateComputePipelines")
	c.vkDestroyPipeline = address("vkDestroyPipeline")
	c.vkCreatePipelineLayout = address("vkCreatePipelineLayout")
	c.vkDestroyPipelineLayout = address("vkDestroyPipelineLayout")
	c.vkCreatePipelineCache = address("vkCreatePipelineCache")
	c.vkDestroyPipelineCache = address("vkDestroyPipelineCache")
	c.vkGetPipelineCacheData = address("vkGetPipelineCacheData")
	c.vkCreateDescriptorSetLayout = address("vkCreateDescriptorSetLayout")
	c.vkDestroyDescriptorSetLayout = address("vkDestroyDescriptorSetLayout")
	c.vkCreateDescriptorPool = address("vkCreateDescriptorPool")
	c.vkDestroyDescriptorPool = address("vkDestroyDescriptorPool")
	c.vkAllocateDescriptorSets = address("vkAllocateDescriptorSets")
	c.vkUpdateDescriptorSets = address("vkUpdateDescriptorSets")
	c.vkCreateQueryPool = address("vkCreateQueryPool")
	c.vkDestroyQueryPool = address("vkDestroyQueryPool")
	c.vkGetQueryPoolResults = address("vkGetQueryPoolResults")
	c.vkCreateCommandPool = address("vkCreateCommandPool")
	c.vkDestroyCommandPool = address("vkDestroyCommandPool")
	c.vkAllocateCommandBuffers = address("vkAllocateCommandBuffers")
	c.vkFreeCommandBuffers = address("vkFreeCommandBuffers")
	c.vkBeginCommandBuffer = address("vkBeginCommandBuffer")
	c.vkEndCommandBuffer = address("vkEndCommandBuffer")
	c.vkCmdBindPipeline = address("vkCmdBindPipeline")
	c.vkCmdBindDescriptorSets = address("vkCmdBindDescriptorSets")
	c.vkCmdPushConstants = address("vkCmdPushConstants")
	c.vkCmdDispatch = address("vkCmdDispatch")
	c.vkCmdPipelineBarrier = address("vkCmdPipelineBarrier")
	c.vkCmdCopyBuffer = address("vkCmdCopyBuffer")
	c.vkCmdFillBuffer = address("vkCmdFillBuffer")
	c.vkCmdResetQueryPool = address("vkCmdResetQueryPool")
	c.vkCmdWriteTimestamp = address("vkCmdWriteTimestamp")
	c.vkGetPhysicalDeviceFormatProperties = address("vkGetPhysicalDeviceFormatProperties")
	c.vkGetPhysicalDeviceImageFormatProperties = address("vkGetPhysicalDeviceImageFormatProperties")
	c.vkGetBufferDeviceAddress = address("vkGetBufferDeviceAddress")
	c.vkCreateImage = address("vkCreateImage")
	c.vkDestroyImage = address("vkDestroyImage")
	c.vkGetImageMemoryRequirements = address("vkGetImageMemoryRequirements")
	c.vkBindImageMemory = address("vkBindImageMemory")
	c.vkCreateImageView = address("vkCreateImageView")
	c.vkDestroyImageView = address("vkDestroyImageView")
	c.vkCreateSampler = address("vkCreateSampler")
	c.vkDestroySampler = address("vkDestroySampler")
	c.vkCmdCopyBufferToImage = address("vkCmdCopyBufferToImage")
	c.vkCmdCopyImageToBuffer = address("vkCmdCopyImageToBuffer")
	c.vkCreateRenderPass = address("vkCreateRenderPass")
	c.vkDestroyRenderPass = address("vkDestroyRenderPass")
	c.vkCreateFramebuffer = address("vkCreateFramebuffer")
	c.vkDestroyFramebuffer = address("vkDestroyFramebuffer")
	c.vkCreateGraphicsPipelines = address("vkCreateGraphicsPipelines")
	c.vkCmdBeginRenderPass = address("vkCmdBeginRenderPass")
	c.vkCmdEndRenderPass = address("vkCmdEndRenderPass")
	c.vkCmdDraw = address("vkCmdDraw")
}

func (c *Commands) CreateInstance(pCreateInfo *InstanceCreateInfo, pAllocator unsafe.Pointer, pInstance *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateInstance, uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pInstance)))
	return check("vkCreateInstance", r)
}

func (c *Commands) EnumerateInstanceExtensionProperties(pLayerName *byte, pPropertyCount *uint32, pProperties *ExtensionProperties) error {
	r, _, _ := purego.SyscallN(c.vkEnumerateInstanceExtensionProperties, uintptr(unsafe.Pointer(pLayerName)), uintptr(unsafe.Pointer(pPropertyCount)), uintptr(unsafe.Pointer(pProperties)))
	return check("vkEnumerateInstanceExtensionProperties", r)
}

func (c *Commands) DestroyInstance(instance Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyInstance, uintptr(instance), uintptr(pAllocator))
}

func (c *Commands) CreateDebugUtilsMessengerEXT(instance Handle, pCreateInfo *DebugUtilsMessengerCreateInfoEXT, pAllocator unsafe.Pointer, pMessenger *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateDebugUtilsMessengerEXT, uintptr(instance), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pMessenger)))
	return check("vkCreateDebugUtilsMessengerEXT", r)
}

func (c *Commands) DestroyDebugUtilsMessengerEXT(instance Handle, messenger Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyDebugUtilsMessengerEXT, uintptr(instance), uintptr(messenger), uintptr(pAllocator))
}

func (c *Commands) EnumeratePhysicalDevices(instance Handle, pPhysicalDeviceCount *uint32, pPhysicalDevices *Handle) error {
	r, _, _ := purego.SyscallN(c.vkEnumeratePhysicalDevices, uintptr(instance), uintptr(unsafe.Pointer(pPhysicalDeviceCount)), uintptr(unsafe.Pointer(pPhysicalDevices)))
	return check("vkEnumeratePhysicalDevices", r)
}

func (c *Commands) EnumerateDeviceExtensionProperties(physicalDevice Handle, pLayerName *byte, pPropertyCount *uint32, pProperties *ExtensionProperties) error {
	r, _, _ := purego.SyscallN(c.vkEnumerateDeviceExtensionProperties, uintptr(physicalDevice), uintptr(unsafe.Pointer(pLayerName)), uintptr(unsafe.Pointer(pPropertyCount)), uintptr(unsafe.Pointer(pProperties)))
	return check("vkEnumerateDeviceExtensionProperties", r)
}

func (c *Commands) GetPhysicalDeviceProperties(physicalDevice Handle, pProperties *PhysicalDeviceProperties) {
	purego.SyscallN(c.vkGetPhysicalDeviceProperties, uintptr(physicalDevice), uintptr(unsafe.Pointer(pProperties)))
}

func (c *Commands) GetPhysicalDeviceProperties2(physicalDevice Handle, pProperties *PhysicalDeviceProperties2) {
	purego.SyscallN(c.vkGetPhysicalDeviceProperties2, uintptr(physicalDevice), uintptr(unsafe.Pointer(pProperties)))
}

func (c *Commands) GetPhysicalDeviceFeatures2(physicalDevice Handle, pFeatures *PhysicalDeviceFeatures2) {
	purego.SyscallN(c.vkGetPhysicalDeviceFeatures2, uintptr(physicalDevice), uintptr(unsafe.Pointer(pFeatures)))
}

func (c *Commands) GetPhysicalDeviceMemoryProperties(physicalDevice Handle, pMemoryProperties *PhysicalDeviceMemoryProperties) {
	purego.SyscallN(c.vkGetPhysicalDeviceMemoryProperties, uintptr(physicalDevice), uintptr(unsafe.Pointer(pMemoryProperties)))
}

func (c *Commands) GetPhysicalDeviceQueueFamilyProperties(physicalDevice Handle, pQueueFamilyPropertyCount *uint32, pQueueFamilyProperties *QueueFamilyProperties) {
	purego.SyscallN(c.vkGetPhysicalDeviceQueueFamilyProperties, uintptr(physicalDevice), uintptr(unsafe.Pointer(pQueueFamilyPropertyCount)), uintptr(unsafe.Pointer(pQueueFamilyProperties)))
}

func (c *Commands) CreateDevice(physicalDevice Handle, pCreateInfo *DeviceCreateInfo, pAllocator unsafe.Pointer, pDevice *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateDevice, uintptr(physicalDevice), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pDevice)))
	return check("vkCreateDevice", r)
}

func (c *Commands) DestroyDevice(device Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyDevice, uintptr(device), uintptr(pAllocator))
}

func (c *Commands) GetDeviceQueue(device Handle, queueFamilyIndex uint32, queueIndex uint32, pQueue *Handle) {
	purego.SyscallN(c.vkGetDeviceQueue, uintptr(device), uintptr(queueFamilyIndex), uintptr(queueIndex), uintptr(unsafe.Pointer(pQueue)))
}

func (c *Commands) QueueSubmit(queue Handle, submitCount uint32, pSubmits *SubmitInfo, fence Handle) error {
	r, _, _ := purego.SyscallN(c.vkQueueSubmit, uintptr(queue), uintptr(submitCount), uintptr(unsafe.Pointer(pSubmits)), uintptr(fence))
	return check("vkQueueSubmit", r)
}

func (c *Commands) CreateFence(device Handle, pCreateInfo *FenceCreateInfo, pAllocator unsafe.Pointer, pFence *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateFence, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pFence)))
	return check("vkCreateFence", r)
}

func (c *Commands) DestroyFence(device Handle, fence Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyFence, uintptr(device), uintptr(fence), uintptr(pAllocator))
}

func (c *Commands) ResetFences(device Handle, fenceCount uint32, pFences *Handle) error {
	r, _, _ := purego.SyscallN(c.vkResetFences, uintptr(device), uintptr(fenceCount), uintptr(unsafe.Pointer(pFences)))
	return check("vkResetFences", r)
}

func (c *Commands) WaitForFences(device Handle, fenceCount uint32, pFences *Handle, waitAll Bool, timeout uint64) error {
	r, _, _ := purego.SyscallN(c.vkWaitForFences, uintptr(device), uintptr(fenceCount), uintptr(unsafe.Pointer(pFences)), uintptr(waitAll), uintptr(timeout))
	return check("vkWaitForFences", r)
}

func (c *Commands) CreateBuffer(device Handle, pCreateInfo *BufferCreateInfo, pAllocator unsafe.Pointer, pBuffer *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateBuffer, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pBuffer)))
	return check("vkCreateBuffer", r)
}

func (c *Commands) DestroyBuffer(device Handle, buffer Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyBuffer, uintptr(device), uintptr(buffer), uintptr(pAllocator))
}

func (c *Commands) GetBufferMemoryRequirements(device Handle, buffer Handle, pMemoryRequirements *MemoryRequirements) {
	purego.SyscallN(c.vkGetBufferMemoryRequirements, uintptr(device), uintptr(buffer), uintptr(unsafe.Pointer(pMemoryRequirements)))
}

func (c *Commands) CreateBufferView(device Handle, pCreateInfo *BufferViewCreateInfo, pAllocator unsafe.Pointer, pView *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateBufferView, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pView)))
	return check("vkCreateBufferView", r)
}

func (c *Commands) DestroyBufferView(device Handle, bufferView Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyBufferView, uintptr(device), uintptr(bufferView), uintptr(pAllocator))
}

func (c *Commands) AllocateMemory(device Handle, pAllocateInfo *MemoryAllocateInfo, pAllocator unsafe.Pointer, pMemory *Handle) error {
	r, _, _ := purego.SyscallN(c.vkAllocateMemory, uintptr(device), uintptr(unsafe.Pointer(pAllocateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pMemory)))
	return check("vkAllocateMemory", r)
}

func (c *Commands) FreeMemory(device Handle, memory Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkFreeMemory, uintptr(device), uintptr(memory), uintptr(pAllocator))
}

func (c *Commands) BindBufferMemory(device Handle, buffer Handle, memory Handle, memoryOffset uint64) error {
	r, _, _ := purego.SyscallN(c.vkBindBufferMemory, uintptr(device), uintptr(buffer), uintptr(memory), uintptr(memoryOffset))
	return check("vkBindBufferMemory", r)
}

func (c *Commands) MapMemory(device Handle, memory Handle, offset uint64, size uint64, flags uint32, ppData *unsafe.Pointer) error {
	r, _, _ := purego.SyscallN(c.vkMapMemory, uintptr(device), uintptr(memory), uintptr(offset), uintptr(size), uintptr(flags), uintptr(unsafe.Pointer(ppData)))
	return check("vkMapMemory", r)
}

func (c *Commands) CreateShaderModule(device Handle, pCreateInfo *ShaderModuleCreateInfo, pAllocator unsafe.Pointer, pShaderModule *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateShaderModule, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pShaderModule)))
	return check("vkCreateShaderModule", r)
}

func (c *Commands) DestroyShaderModule(device Handle, shaderModule Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyShaderModule, uintptr(device), uintptr(shaderModule), uintptr(pAllocator))
}

func (c *Commands) CreateComputePipelines(device Handle, pipelineCache Handle, createInfoCount uint32, pCreateInfos *ComputePipelineCreateInfo, pAllocator unsafe.Pointer, pPipelines *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateComputePipelines, uintptr(device), uintptr(pipelineCache), uintptr(createInfoCount), uintptr(unsafe.Pointer(pCreateInfos)), uintptr(pAllocator), uintptr(unsafe.Pointer(pPipelines)))
	return check("vkCreateComputePipelines", r)
}

func (c *Commands) DestroyPipeline(device Handle, pipeline Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyPipeline, uintptr(device), uintptr(pipeline), uintptr(pAllocator))
}

func (c *Commands) CreatePipelineLayout(device Handle, pCreateInfo *PipelineLayoutCreateInfo, pAllocator unsafe.Pointer, pPipelineLayout *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreatePipelineLayout, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pPipelineLayout)))
	return check("vkCreatePipelineLayout", r)
}

func (c *Commands) DestroyPipelineLayout(device Handle, pipelineLayout Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyPipelineLayout, uintptr(device), uintptr(pipelineLayout), uintptr(pAllocator))
}

func (c *Commands) CreatePipelineCache(device Handle, pCreateInfo *PipelineCacheCreateInfo, pAllocator unsafe.Pointer, pPipelineCache *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreatePipelineCache, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pPipelineCache)))
	return check("vkCreatePipelineCache", r)
}

func (c *Commands) DestroyPipelineCache(device Handle, pipelineCache Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyPipelineCache, uintptr(device), uintptr(pipelineCache), uintptr(pAllocator))
}

func (c *Commands) GetPipelineCacheData(device Handle, pipelineCache Handle, pDataSize *uintptr, pData unsafe.Pointer) error {
	r, _, _ := purego.SyscallN(c.vkGetPipelineCacheData, uintptr(device), uintptr(pipelineCache), uintptr(unsafe.Pointer(pDataSize)), uintptr(pData))
	return check("vkGetPipelineCacheData", r)
}

func (c *Commands) CreateDescriptorSetLayout(device Handle, pCreateInfo *DescriptorSetLayoutCreateInfo, pAllocator unsafe.Pointer, pSetLayout *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateDescriptorSetLayout, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pSetLayout)))
	return check("vkCreateDescriptorSetLayout", r)
}

func (c *Commands) DestroyDescriptorSetLayout(device Handle, descriptorSetLayout Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyDescriptorSetLayout, uintptr(device), uintptr(descriptorSetLayout), uintptr(pAllocator))
}

func (c *Commands) CreateDescriptorPool(device Handle, pCreateInfo *DescriptorPoolCreateInfo, pAllocator unsafe.Pointer, pDescriptorPool *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateDescriptorPool, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pDescriptorPool)))
	return check("vkCreateDescriptorPool", r)
}

func (c *Commands) DestroyDescriptorPool(device Handle, descriptorPool Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyDescriptorPool, uintptr(device), uintptr(descriptorPool), uintptr(pAllocator))
}

func (c *Commands) AllocateDescriptorSets(device Handle, pAllocateInfo *DescriptorSetAllocateInfo, pDescriptorSets *Handle) error {
	r, _, _ := purego.SyscallN(c.vkAllocateDescriptorSets, uintptr(device), uintptr(unsafe.Pointer(pAllocateInfo)), uintptr(unsafe.Pointer(pDescriptorSets)))
	return check("vkAllocateDescriptorSets", r)
}

func (c *Commands) UpdateDescriptorSets(device Handle, descriptorWriteCount uint32, pDescriptorWrites *WriteDescriptorSet, descriptorCopyCount uint32, pDescriptorCopies unsafe.Pointer) {
	purego.SyscallN(c.vkUpdateDescriptorSets, uintptr(device), uintptr(descriptorWriteCount), uintptr(unsafe.Pointer(pDescriptorWrites)), uintptr(descriptorCopyCount), uintptr(pDescriptorCopies))
}

func (c *Commands) CreateQueryPool(device Handle, pCreateInfo *QueryPoolCreateInfo, pAllocator unsafe.Pointer, pQueryPool *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateQueryPool, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pQueryPool)))
	return check("vkCreateQueryPool", r)
}

func (c *Commands) DestroyQueryPool(device Handle, queryPool Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyQueryPool, uintptr(device), uintptr(queryPool), uintptr(pAllocator))
}

func (c *Commands) GetQueryPoolResults(device Handle, queryPool Handle, firstQuery uint32, queryCount uint32, dataSize uintptr, pData unsafe.Pointer, stride uint64, flags uint32) error {
	r, _, _ := purego.SyscallN(c.vkGetQueryPoolResults, uintptr(device), uintptr(queryPool), uintptr(firstQuery), uintptr(queryCount), uintptr(dataSize), uintptr(pData), uintptr(stride), uintptr(flags))
	return check("vkGetQueryPoolResults", r)
}

func (c *Commands) CreateCommandPool(device Handle, pCreateInfo *CommandPoolCreateInfo, pAllocator unsafe.Pointer, pCommandPool *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateCommandPool, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pCommandPool)))
	return check("vkCreateCommandPool", r)
}

func (c *Commands) DestroyCommandPool(device Handle, commandPool Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyCommandPool, uintptr(device), uintptr(commandPool), uintptr(pAllocator))
}

func (c *Commands) AllocateCommandBuffers(device Handle, pAllocateInfo *CommandBufferAllocateInfo, pCommandBuffers *Handle) error {
	r, _, _ := purego.SyscallN(c.vkAllocateCommandBuffers, uintptr(device), uintptr(unsafe.Pointer(pAllocateInfo)), uintptr(unsafe.Pointer(pCommandBuffers)))
	return check("vkAllocateCommandBuffers", r)
}

func (c *Commands) FreeCommandBuffers(device Handle, commandPool Handle, commandBufferCount uint32, pCommandBuffers *Handle) {
	purego.SyscallN(c.vkFreeCommandBuffers, uintptr(device), uintptr(commandPool), uintptr(commandBufferCount), uintptr(unsafe.Pointer(pCommandBuffers)))
}

func (c *Commands) BeginCommandBuffer(commandBuffer Handle, pBeginInfo *CommandBufferBeginInfo) error {
	r, _, _ := purego.SyscallN(c.vkBeginCommandBuffer, uintptr(commandBuffer), uintptr(unsafe.Pointer(pBeginInfo)))
	return check("vkBeginCommandBuffer", r)
}

func (c *Commands) EndCommandBuffer(commandBuffer Handle) error {
	r, _, _ := purego.SyscallN(c.vkEndCommandBuffer, uintptr(commandBuffer))
	return check("vkEndCommandBuffer", r)
}

func (c *Commands) CmdBindPipeline(commandBuffer Handle, pipelineBindPoint uint32, pipeline Handle) {
	purego.SyscallN(c.vkCmdBindPipeline, uintptr(commandBuffer), uintptr(pipelineBindPoint), uintptr(pipeline))
}

func (c *Commands) CmdBindDescriptorSets(commandBuffer Handle, pipelineBindPoint uint32, layout Handle, firstSet uint32, descriptorSetCount uint32, pDescriptorSets *Handle, dynamicOffsetCount uint32, pDynamicOffsets *uint32) {
	purego.SyscallN(c.vkCmdBindDescriptorSets, uintptr(commandBuffer), uintptr(pipelineBindPoint), uintptr(layout), uintptr(firstSet), uintptr(descriptorSetCount), uintptr(unsafe.Pointer(pDescriptorSets)), uintptr(dynamicOffsetCount), uintptr(unsafe.Pointer(pDynamicOffsets)))
}

func (c *Commands) CmdPushConstants(commandBuffer Handle, layout Handle, stageFlags uint32, offset uint32, size uint32, pValues unsafe.Pointer) {
	purego.SyscallN(c.vkCmdPushConstants, uintptr(commandBuffer), uintptr(layout), uintptr(stageFlags), uintptr(offset), uintptr(size), uintptr(pValues))
}

func (c *Commands) CmdDispatch(commandBuffer Handle, groupCountX uint32, groupCountY uint32, groupCountZ uint32) {
	purego.SyscallN(c.vkCmdDispatch, uintptr(commandBuffer), uintptr(groupCountX), uintptr(groupCountY), uintptr(groupCountZ))
}

func (c *Commands) CmdPipelineBarrier(commandBuffer Handle, srcStageMask uint32, dstStageMask uint32, dependencyFlags uint32, memoryBarrierCount uint32, pMemoryBarriers *MemoryBarrier, bufferMemoryBarrierCount uint32, pBufferMemoryBarriers unsafe.Pointer, imageMemoryBarrierCount uint32, pImageMemoryBarriers *ImageMemoryBarrier) {
	purego.SyscallN(c.vkCmdPipelineBarrier, uintptr(commandBuffer), uintptr(srcStageMask), uintptr(dstStageMask), uintptr(dependencyFlags), uintptr(memoryBarrierCount), uintptr(unsafe.Pointer(pMemoryBarriers)), uintptr(bufferMemoryBarrierCount), uintptr(pBufferMemoryBarriers), uintptr(imageMemoryBarrierCount), uintptr(unsafe.Pointer(pImageMemoryBarriers)))
}

func (c *Commands) CmdCopyBuffer(commandBuffer Handle, srcBuffer Handle, dstBuffer Handle, regionCount uint32, pRegions *BufferCopy) {
	purego.SyscallN(c.vkCmdCopyBuffer, uintptr(commandBuffer), uintptr(srcBuffer), uintptr(dstBuffer), uintptr(regionCount), uintptr(unsafe.Pointer(pRegions)))
}

func (c *Commands) CmdFillBuffer(commandBuffer Handle, dstBuffer Handle, dstOffset uint64, size uint64, data uint32) {
	purego.SyscallN(c.vkCmdFillBuffer, uintptr(commandBuffer), uintptr(dstBuffer), uintptr(dstOffset), uintptr(size), uintptr(data))
}

func (c *Commands) CmdResetQueryPool(commandBuffer Handle, queryPool Handle, firstQuery uint32, queryCount uint32) {
	purego.SyscallN(c.vkCmdResetQueryPool, uintptr(commandBuffer), uintptr(queryPool), uintptr(firstQuery), uintptr(queryCount))
}

func (c *Commands) CmdWriteTimestamp(commandBuffer Handle, pipelineStage uint32, queryPool Handle, query uint32) {
	purego.SyscallN(c.vkCmdWriteTimestamp, uintptr(commandBuffer), uintptr(pipelineStage), uintptr(queryPool), uintptr(query))
}

func (c *Commands) GetPhysicalDeviceFormatProperties(physicalDevice Handle, format uint32, pFormatProperties *FormatProperties) {
	purego.SyscallN(c.vkGetPhysicalDeviceFormatProperties, uintptr(physicalDevice), uintptr(format), uintptr(unsafe.Pointer(pFormatProperties)))
}

func (c *Commands) GetPhysicalDeviceImageFormatProperties(physicalDevice Handle, format uint32, type_ uint32, tiling uint32, usage uint32, flags uint32, pImageFormatProperties *ImageFormatProperties) error {
	r, _, _ := purego.SyscallN(c.vkGetPhysicalDeviceImageFormatProperties, uintptr(physicalDevice), uintptr(format), uintptr(type_), uintptr(tiling), uintptr(usage), uintptr(flags), uintptr(unsafe.Pointer(pImageFormatProperties)))
	return check("vkGetPhysicalDeviceImageFormatProperties", r)
}

func (c *Commands) GetBufferDeviceAddress(device Handle, pInfo *BufferDeviceAddressInfo) uint64 {
	r, _, _ := purego.SyscallN(c.vkGetBufferDeviceAddress, uintptr(device), uintptr(unsafe.Pointer(pInfo)))
	return uint64(r)
}

func (c *Commands) CreateImage(device Handle, pCreateInfo *ImageCreateInfo, pAllocator unsafe.Pointer, pImage *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateImage, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pImage)))
	return check("vkCreateImage", r)
}

func (c *Commands) DestroyImage(device Handle, image Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyImage, uintptr(device), uintptr(image), uintptr(pAllocator))
}

func (c *Commands) GetImageMemoryRequirements(device Handle, image Handle, pMemoryRequirements *MemoryRequirements) {
	purego.SyscallN(c.vkGetImageMemoryRequirements, uintptr(device), uintptr(image), uintptr(unsafe.Pointer(pMemoryRequirements)))
}

func (c *Commands) BindImageMemory(device Handle, image Handle, memory Handle, memoryOffset uint64) error {
	r, _, _ := purego.SyscallN(c.vkBindImageMemory, uintptr(device), uintptr(image), uintptr(memory), uintptr(memoryOffset))
	return check("vkBindImageMemory", r)
}

func (c *Commands) CreateImageView(device Handle, pCreateInfo *ImageViewCreateInfo, pAllocator unsafe.Pointer, pView *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateImageView, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pView)))
	return check("vkCreateImageView", r)
}

func (c *Commands) DestroyImageView(device Handle, imageView Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyImageView, uintptr(device), uintptr(imageView), uintptr(pAllocator))
}

func (c *Commands) CreateSampler(device Handle, pCreateInfo *SamplerCreateInfo, pAllocator unsafe.Pointer, pSampler *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateSampler, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pSampler)))
	return check("vkCreateSampler", r)
}

func (c *Commands) DestroySampler(device Handle, sampler Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroySampler, uintptr(device), uintptr(sampler), uintptr(pAllocator))
}

func (c *Commands) CmdCopyBufferToImage(commandBuffer Handle, srcBuffer Handle, dstImage Handle, dstImageLayout uint32, regionCount uint32, pRegions *BufferImageCopy) {
	purego.SyscallN(c.vkCmdCopyBufferToImage, uintptr(commandBuffer), uintptr(srcBuffer), uintptr(dstImage), uintptr(dstImageLayout), uintptr(regionCount), uintptr(unsafe.Pointer(pRegions)))
}

func (c *Commands) CmdCopyImageToBuffer(commandBuffer Handle, srcImage Handle, srcImageLayout uint32, dstBuffer Handle, regionCount uint32, pRegions *BufferImageCopy) {
	purego.SyscallN(c.vkCmdCopyImageToBuffer, uintptr(commandBuffer), uintptr(srcImage), uintptr(srcImageLayout), uintptr(dstBuffer), uintptr(regionCount), uintptr(unsafe.Pointer(pRegions)))
}

func (c *Commands) CreateRenderPass(device Handle, pCreateInfo *RenderPassCreateInfo, pAllocator unsafe.Pointer, pRenderPass *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateRenderPass, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pRenderPass)))
	return check("vkCreateRenderPass", r)
}

func (c *Commands) DestroyRenderPass(device Handle, renderPass Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyRenderPass, uintptr(device), uintptr(renderPass), uintptr(pAllocator))
}

func (c *Commands) CreateFramebuffer(device Handle, pCreateInfo *FramebufferCreateInfo, pAllocator unsafe.Pointer, pFramebuffer *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateFramebuffer, uintptr(device), uintptr(unsafe.Pointer(pCreateInfo)), uintptr(pAllocator), uintptr(unsafe.Pointer(pFramebuffer)))
	return check("vkCreateFramebuffer", r)
}

func (c *Commands) DestroyFramebuffer(device Handle, framebuffer Handle, pAllocator unsafe.Pointer) {
	purego.SyscallN(c.vkDestroyFramebuffer, uintptr(device), uintptr(framebuffer), uintptr(pAllocator))
}

func (c *Commands) CreateGraphicsPipelines(device Handle, pipelineCache Handle, createInfoCount uint32, pCreateInfos *GraphicsPipelineCreateInfo, pAllocator unsafe.Pointer, pPipelines *Handle) error {
	r, _, _ := purego.SyscallN(c.vkCreateGraphicsPipelines, uintptr(device), uintptr(pipelineCache), uintptr(createInfoCount), uintptr(unsafe.Pointer(pCreateInfos)), uintptr(pAllocator), uintptr(unsafe.Pointer(pPipelines)))
	return check("vkCreateGraphicsPipelines", r)
}

func (c *Commands) CmdBeginRenderPass(commandBuffer Handle, pRenderPassBegin *RenderPassBeginInfo, contents uint32) {
	purego.SyscallN(c.vkCmdBeginRenderPass, uintptr(commandBuffer), uintptr(unsafe.Pointer(pRenderPassBegin)), uintptr(contents))
}

func (c *Commands) CmdEndRenderPass(commandBuffer Handle) {
	purego.SyscallN(c.vkCmdEndRenderPass, uintptr(commandBuffer))
}

func (c *Commands) CmdDraw(commandBuffer Handle, vertexCount uint32, instanceCount uint32, firstVertex uint32, firstInstance uint32) {
	purego.SyscallN(c.vkCmdDraw, uintptr(commandBuffer), uintptr(vertexCount), uintptr(instanceCount), uintptr(firstVertex), uintptr(firstInstance))
}

const TypeApplicationInfo = 0

type ApplicationInfo struct {
	SType              uint32
	PNext              unsafe.Pointer
	PApplicationName   *byte
	ApplicationVersion uint32
	PEngineName        *byte
	EngineVersion      uint32
	ApiVersion         uint32
}

type BufferCopy struct {
	SrcOffset uint64
	DstOffset uint64
	Size      uint64
}

const TypeBufferCreateInfo = 12

type BufferCreateInfo struct {
	SType                 uint32
	PNext                 unsafe.Pointer
	Flags                 uint32
	Size                  uint64
	Usage                 uint32
	SharingMode           uint32
	QueueFamilyIndexCount uint32
	PQueueFamilyIndices   *uint32
}

const TypeBufferDeviceAddressInfo = 1000244001

type BufferDeviceAddressInfo struct {
	SType  uint32
	PNext  unsafe.Pointer
	Buffer Handle
}

type BufferImageCopy struct {
	BufferOffset      uint64
	BufferRowLength   uint32
	BufferImageHeight uint32
	ImageSubresource  ImageSubresourceLayers
	ImageOffset       Offset3D
	ImageExtent       Extent3D
}

const TypeBufferViewCreateInfo = 13

type BufferViewCreateInfo struct {
	SType  uint32
	PNext  unsafe.Pointer
	Flags  uint32
	Buffer Handle
	Format uint32
	Offset uint64
	Range  uint64
}

const TypeCommandBufferAllocateInfo = 40

type CommandBufferAllocateInfo struct {
	SType              uint32
	PNext              unsafe.Pointer
	CommandPool        Handle
	Level              uint32
	CommandBufferCount uint32
}

const TypeCommandBufferBeginInfo = 42

type CommandBufferBeginInfo struct {
	SType            uint32
	PNext            unsafe.Pointer
	Flags            uint32
	PInheritanceInfo unsafe.Pointer
}

const TypeCommandPoolCreateInfo = 39

type CommandPoolCreateInfo struct {
	SType            uint32
	PNext            unsafe.Pointer
	Flags            uint32
	QueueFamilyIndex uint32
}

type ComponentMapping struct {
	R uint32
	G uint32
	B uint32
	A uint32
}

const TypeComputePipelineCreateInfo = 29

type ComputePipelineCreateInfo struct {
	SType              uint32
	PNext              unsafe.Pointer
	Flags              uint32
	Stage              PipelineShaderStageCreateInfo
	Layout             Handle
	BasePipelineHandle Handle
	BasePipelineIndex  int32
}

type ConformanceVersion struct {
	Major    byte
	Minor    byte
	Subminor byte
	Patch    byte
}

const TypeDebugUtilsMessengerCallbackDataEXT = 1000128003

type DebugUtilsMessengerCallbackDataEXT struct {
	SType            uint32
	PNext            unsafe.Pointer
	Flags            uint32
	PMessageIdName   *byte
	MessageIdNumber  int32
	PMessage         *byte
	QueueLabelCount  uint32
	PQueueLabels     unsafe.Pointer
	CmdBufLabelCount uint32
	PCmdBufLabels    unsafe.Pointer
	ObjectCount      uint32
	PObjects         unsafe.Pointer
}

const TypeDebugUtilsMessengerCreateInfoEXT = 1000128004

type DebugUtilsMessengerCreateInfoEXT struct {
	SType           uint32
	PNext           unsafe.Pointer
	Flags           uint32
	MessageSeverity uint32
	MessageType     uint32
	PfnUserCallback uintptr
	PUserData       unsafe.Pointer
}

type DescriptorBufferInfo struct {
	Buffer Handle
	Offset uint64
	Range  uint64
}

type DescriptorImageInfo struct {
	Sampler     Handle
	ImageView   Handle
	ImageLayout uint32
}

const TypeDescriptorPoolCreateInfo = 33

type DescriptorPoolCreateInfo struct {
	SType         uint32
	PNext         unsafe.Pointer
	Flags         uint32
	MaxSets       uint32
	PoolSizeCount uint32
	PPoolSizes    *DescriptorPoolSize
}

type DescriptorPoolSize struct {
	Type            uint32
	DescriptorCount uint32
}

const TypeDescriptorSetAllocateInfo = 34

type DescriptorSetAllocateInfo struct {
	SType              uint32
	PNext              unsafe.Pointer
	DescriptorPool     Handle
	DescriptorSetCount uint32
	PSetLayouts        *Handle
}

type DescriptorSetLayoutBinding struct {
	Binding            uint32
	DescriptorType     uint32
	DescriptorCount    uint32
	StageFlags         uint32
	PImmutableSamplers *Handle
}

const TypeDescriptorSetLayoutCreateInfo = 32

type DescriptorSetLayoutCreateInfo struct {
	SType        uint32
	PNext        unsafe.Pointer
	Flags        uint32
	BindingCount uint32
	PBindings    *DescriptorSetLayoutBinding
}

const TypeDeviceCreateInfo = 3

type DeviceCreateInfo struct {
	SType                   uint32
	PNext                   unsafe.Pointer
	Flags                   uint32
	QueueCreateInfoCount    uint32
	PQueueCreateInfos       *DeviceQueueCreateInfo
	EnabledLayerCount       uint32
	PpEnabledLayerNames     **byte
	EnabledExtensionCount   uint32
	PpEnabledExtensionNames **byte
	PEnabledFeatures        *PhysicalDeviceFeatures
}

const TypeDeviceQueueCreateInfo = 2

type DeviceQueueCreateInfo struct {
	SType            uint32
	PNext            unsafe.Pointer
	Flags            uint32
	QueueFamilyIndex uint32
	QueueCount       uint32
	PQueuePriorities *float32
}

type ExtensionProperties struct {
	ExtensionName [256]byte
	SpecVersion   uint32
}

type Extent2D struct {
	Width  uint32
	Height uint32
}

type Extent3D struct {
	Width  uint32
	Height uint32
	Depth  uint32
}

const TypeFenceCreateInfo = 8

type FenceCreateInfo struct {
	SType uint32
	PNext unsafe.Pointer
	Flags uint32
}

type FormatProperties struct {
	LinearTilingFeatures  uint32
	OptimalTilingFeatures uint32
	BufferFeatures        uint32
}

const TypeFramebufferCreateInfo = 37

type FramebufferCreateInfo struct {
	SType           uint32
	PNext           unsafe.Pointer
	Flags           uint32
	RenderPass      Handle
	AttachmentCount uint32
	PAttachments    *Handle
	Width           uint32
	Height          uint32
	Layers          uint32
}

const TypeGraphicsPipelineCreateInfo = 28

type GraphicsPipelineCreateInfo struct {
	SType               uint32
	PNext               unsafe.Pointer
	Flags               uint32
	StageCount          uint32
	PStages             *PipelineShaderStageCreateInfo
	PVertexInputState   *PipelineVertexInputStateCreateInfo
	PInputAssemblyState *PipelineInputAssemblyStateCreateInfo
	PTessellationState  unsafe.Pointer
	PViewportState      unsafe.Pointer
	PRasterizationState *PipelineRasterizationStateCreateInfo
	PMultisampleState   unsafe.Pointer
	PDepthStencilState  unsafe.Pointer
	PColorBlendState    unsafe.Pointer
	PDynamicState       unsafe.Pointer
	Layout              Handle
	RenderPass          Handle
	Subpass             uint32
	BasePipelineHandle  Handle
	BasePipelineIndex   int32
}

const TypeImageCreateInfo = 14

type ImageCreateInfo struct {
	SType                 uint32
	PNext                 unsafe.Pointer
	Flags                 uint32
	ImageType             uint32
	Format                uint32
	Extent                Extent3D
	MipLevels             uint32
	ArrayLayers           uint32
	Samples               uint32
	Tiling                uint32
	Usage                 uint32
	SharingMode           uint32
	QueueFamilyIndexCount uint32
	PQueueFamilyIndices   *uint32
	InitialLayout         uint32
}

type ImageFormatProperties struct {
	MaxExtent       Extent3D
	MaxMipLevels    uint32
	MaxArrayLayers  uint32
	SampleCounts    uint32
	MaxResourceSize uint64
}

const TypeImageMemoryBarrier = 45

type ImageMemoryBarrier struct {
	SType               uint32
	PNext               unsafe.Pointer
	SrcAccessMask       uint32
	DstAccessMask       uint32
	OldLayout           uint32
	NewLayout           uint32
	SrcQueueFamilyIndex uint32
	DstQueueFamilyIndex uint32
	Image               Handle
	SubresourceRange    ImageSubresourceRange
}

type ImageSubresourceLayers struct {
	AspectMask     uint32
	MipLevel       uint32
	BaseArrayLayer uint32
	LayerCount     uint32
}

type ImageSubresourceRange struct {
	AspectMask     uint32
	BaseMipLevel   uint32
	LevelCount     uint32
	BaseArrayLayer uint32
	LayerCount     uint32
}

const TypeImageViewCreateInfo = 15

type ImageViewCreateInfo struct {
	SType            uint32
	PNext            unsafe.Pointer
	Flags            uint32
	Image            Handle
	ViewType         uint32
	Format           uint32
	Components       ComponentMapping
	SubresourceRange ImageSubresourceRange
}

const TypeInstanceCreateInfo = 1

type InstanceCreateInfo struct {
	SType                   uint32
	PNext                   unsafe.Pointer
	Flags                   uint32
	PApplicationInfo        *ApplicationInfo
	EnabledLayerCount       uint32
	PpEnabledLayerNames     **byte
	EnabledExtensionCount   uint32
	PpEnabledExtensionNames **byte
}

const TypeMemoryAllocateFlagsInfo = 1000060000

type MemoryAllocateFlagsInfo struct {
	SType      uint32
	PNext      unsafe.Pointer
	Flags      uint32
	DeviceMask uint32
}

const TypeMemoryAllocateInfo = 5

type MemoryAllocateInfo struct {
	SType           uint32
	PNext           unsafe.Pointer
	AllocationSize  uint64
	MemoryTypeIndex uint32
}

const TypeMemoryBarrier = 46

type MemoryBarrier struct {
	SType         uint32
	PNext         unsafe.Pointer
	SrcAccessMask uint32
	DstAccessMask uint32
}

type MemoryHeap struct {
	Size  uint64
	Flags uint32
}

type MemoryRequirements struct {
	Size           uint64
	Alignment      uint64
	MemoryTypeBits uint32
}

type MemoryType struct {
	PropertyFlags uint32
	HeapIndex     uint32
}

type Offset2D struct {
	X int32
	Y int32
}

type Offset3D struct {
	X int32
	Y int32
	Z int32
}

const TypePhysicalDevice16BitStorageFeatures = 1000083000

type PhysicalDevice16BitStorageFeatures struct {
	SType                              uint32
	PNext                              unsafe.Pointer
	StorageBuffer16BitAccess           Bool
	UniformAndStorageBuffer16BitAccess Bool
	StoragePushConstant16              Bool
	StorageInputOutput16               Bool
}

const TypePhysicalDevice8BitStorageFeatures = 1000177000

type PhysicalDevice8BitStorageFeatures struct {
	SType                             uint32
	PNext                             unsafe.Pointer
	StorageBuffer8BitAccess           Bool
	UniformAndStorageBuffer8BitAccess Bool
	StoragePushConstant8              Bool
}

const TypePhysicalDeviceBufferDeviceAddressFeatures = 1000257000

type PhysicalDeviceBufferDeviceAddressFeatures struct {
	SType                            uint32
	PNext                            unsafe.Pointer
	BufferDeviceAddress              Bool
	BufferDeviceAddressCaptureReplay Bool
	BufferDeviceAddressMultiDevice   Bool
}

const TypePhysicalDeviceDescriptorIndexingFeatures = 1000161001

type PhysicalDeviceDescriptorIndexingFeatures struct {
	SType                                              uint32
	PNext                                              unsafe.Pointer
	ShaderInputAttachmentArrayDynamicIndexing          Bool
	ShaderUniformTexelBufferArrayDynamicIndexing       Bool
	ShaderStorageTexelBufferArrayDynamicIndexing       Bool
	ShaderUniformBufferArrayNonUniformIndexing         Bool
	ShaderSampledImageArrayNonUniformIndexing          Bool
	ShaderStorageBufferArrayNonUniformIndexing         Bool
	ShaderStorageImageArrayNonUniformIndexing          Bool
	ShaderInputAttachmentArrayNonUniformIndexing       Bool
	ShaderUniformTexelBufferArrayNonUniformIndexing    Bool
	ShaderStorageTexelBufferArrayNonUniformIndexing    Bool
	DescriptorBindingUniformBufferUpdateAfterBind      Bool
	DescriptorBindingSampledImageUpdateAfterBind       Bool
	DescriptorBindingStorageImageUpdateAfterBind       Bool
	DescriptorBindingStorageBufferUpdateAfterBind      Bool
	DescriptorBindingUniformTexelBufferUpdateAfterBind Bool
	DescriptorBindingStorageTexelBufferUpdateAfterBind Bool
	DescriptorBindingUpdateUnusedWhilePending          Bool
	DescriptorBindingPartiallyBound                    Bool
	DescriptorBindingVariableDescriptorCount           Bool
	RuntimeDescriptorArray                             Bool
}

const TypePhysicalDeviceDriverProperties = 1000196000

type PhysicalDeviceDriverProperties struct {
	SType              uint32
	PNext              unsafe.Pointer
	DriverID           uint32
	DriverName         [256]byte
	DriverInfo         [256]byte
	ConformanceVersion ConformanceVersion
}

type PhysicalDeviceFeatures struct {
	RobustBufferAccess                      Bool
	FullDrawIndexUint32                     Bool
	ImageCubeArray                          Bool
	IndependentBlend                        Bool
	GeometryShader                          Bool
	TessellationShader                      Bool
	SampleRateShading                       Bool
	DualSrcBlend                            Bool
	LogicOp                                 Bool
	MultiDrawIndirect                       Bool
	DrawIndirectFirstInstance               Bool
	DepthClamp                              Bool
	DepthBiasClamp                          Bool
	FillModeNonSolid                        Bool
	DepthBounds                             Bool
	WideLines                               Bool
	LargePoints                             Bool
	AlphaToOne                              Bool
	MultiViewport                           Bool
	SamplerAnisotropy                       Bool
	TextureCompressionETC2                  Bool
	TextureCompressionASTC_LDR              Bool
	TextureCompressionBC                    Bool
	OcclusionQueryPrecise                   Bool
	PipelineStatisticsQuery                 Bool
	VertexPipelineStoresAndAtomics          Bool
	FragmentStoresAndAtomics                Bool
	ShaderTessellationAndGeometryPointSize  Bool
	ShaderImageGatherExtended               Bool
	ShaderStorageImageExtendedFormats       Bool
	ShaderStorageImageMultisample           Bool
	ShaderStorageImageReadWithoutFormat     Bool
	ShaderStorageImageWriteWithoutFormat    Bool
	ShaderUniformBufferArrayDynamicIndexing Bool
	ShaderSampledImageArrayDynamicIndexing  Bool
	ShaderStorageBufferArrayDynamicIndexing Bool
	ShaderStorageImageArrayDynamicIndexing  Bool
	ShaderClipDistance                      Bool
	ShaderCullDistance                      Bool
	ShaderFloat64                           Bool
	ShaderInt64                             Bool
	ShaderInt16                             Bool
	ShaderResourceResidency                 Bool
	ShaderResourceMinLod                    Bool
	SparseBinding                           Bool
	SparseResidencyBuffer                   Bool
	SparseResidencyImage2D                  Bool
	SparseResidencyImage3D                  Bool
	SparseResidency2Samples                 Bool
	SparseResidency4Samples                 Bool
	SparseResidency8Samples                 Bool
	SparseResidency16Samples                Bool
	SparseResidencyAliased                  Bool
	VariableMultisampleRate                 Bool
	InheritedQueries                        Bool
}

const TypePhysicalDeviceFeatures2 = 1000059000

type PhysicalDeviceFeatures2 struct {
	SType    uint32
	PNext    unsafe.Pointer
	Features PhysicalDeviceFeatures
}

const TypePhysicalDeviceFloatControlsProperties = 1000197000

type PhysicalDeviceFloatControlsProperties struct {
	SType                                 uint32
	PNext                                 unsafe.Pointer
	DenormBehaviorIndependence            uint32
	RoundingModeIndependence              uint32
	ShaderSignedZeroInfNanPreserveFloat16 Bool
	ShaderSignedZeroInfNanPreserveFloat32 Bool
	ShaderSignedZeroInfNanPreserveFloat64 Bool
	ShaderDenormPreserveFloat16           Bool
	ShaderDenormPreserveFloat32           Bool
	ShaderDenormPreserveFloat64           Bool
	ShaderDenormFlushToZeroFloat16        Bool
	ShaderDenormFlushToZeroFloat32        Bool
	ShaderDenormFlushToZeroFloat64        Bool
	ShaderRoundingModeRTEFloat16          Bool
	ShaderRoundingModeRTEFloat32          Bool
	ShaderRoundingModeRTEFloat64          Bool
	ShaderRoundingModeRTZFloat16          Bool
	ShaderRoundingModeRTZFloat32          Bool
	ShaderRoundingModeRTZFloat64          Bool
}

const TypePhysicalDeviceImageRobustnessFeatures = 1000335000

type PhysicalDeviceImageRobustnessFeatures struct {
	SType             uint32
	PNext             unsafe.Pointer
	RobustImageAccess Bool
}

type PhysicalDeviceLimits struct {
	MaxImageDimension1D                             uint32
	MaxImageDimension2D                             uint32
	MaxImageDimension3D                             uint32
	MaxImageDimensionCube                           uint32
	MaxImageArrayLayers                             uint32
	MaxTexelBufferElements                          uint32
	MaxUniformBufferRange                           uint32
	MaxStorageBufferRange                           uint32
	MaxPushConstantsSize                            uint32
	MaxMemoryAllocationCount                        uint32
	MaxSamplerAllocationCount                       uint32
	BufferImageGranularity                          uint64
	SparseAddressSpaceSize                          uint64
	MaxBoundDescriptorSets                          uint32
	MaxPerStageDescriptorSamplers                   uint32
	MaxPerStageDescriptorUniformBuffers             uint32
	MaxPerStageDescriptorStorageBuffers             uint32
	MaxPerStageDescriptorSampledImages              uint32
	MaxPerStageDescriptorStorageImages              uint32
	MaxPerStageDescriptorInputAttachments           uint32
	MaxPerStageResources                            uint32
	MaxDescriptorSetSamplers                        uint32
	MaxDescriptorSetUniformBuffers                  uint32
	MaxDescriptorSetUniformBuffersDynamic           uint32
	MaxDescriptorSetStorageBuffers                  uint32
	MaxDescriptorSetStorageBuffersDynamic           uint32
	MaxDescriptorSetSampledImages                   uint32
	MaxDescriptorSetStorageImages                   uint32
	MaxDescriptorSetInputAttachments                uint32
	MaxVertexInputAttributes                        uint32
	MaxVertexInputBindings                          uint32
	MaxVertexInputAttributeOffset                   uint32
	MaxVertexInputBindingStride                     uint32
	MaxVertexOutputComponents                       uint32
	MaxTessellationGenerationLevel                  uint32
	MaxTessellationPatchSize                        uint32
	MaxTessellationControlPerVertexInputComponents  uint32
	MaxTessellationControlPerVertexOutputComponents uint32
	MaxTessellationControlPerPatchOutputComponents  uint32
	MaxTessellationControlTotalOutputComponents     uint32
	MaxTessellationEvaluationInputComponents        uint32
	MaxTessellationEvaluationOutputComponents       uint32
	MaxGeometryShaderInvocations                    uint32
	MaxGeometryInputComponents                      uint32
	MaxGeometryOutputComponents                     uint32
	MaxGeometryOutputVertices                       uint32
	MaxGeometryTotalOutputComponents                uint32
	MaxFragmentInputComponents                      uint32
	MaxFragmentOutputAttachments                    uint32
	MaxFragmentDualSrcAttachments                   uint32
	MaxFragmentCombinedOutputResources              uint32
	MaxComputeSharedMemorySize                      uint32
	MaxComputeWorkGroupCount                        [3]uint32
	MaxComputeWorkGroupInvocations                  uint32
	MaxComputeWorkGroupSize                         [3]uint32
	SubPixelPrecisionBits                           uint32
	SubTexelPrecisionBits                           uint32
	MipmapPrecisionBits                             uint32
	MaxDrawIndexedIndexValue                        uint32
	MaxDrawIndirectCount                            uint32
	MaxSamplerLodBias                               float32
	MaxSamplerAnisotropy                            float32
	MaxViewports                                    uint32
	MaxViewportDimensions                           [2]uint32
	ViewportBoundsRange                             [2]float32
	ViewportSubPixelBits                            uint32
	MinMemoryMapAlignment                           uintptr
	MinTexelBufferOffsetAlignment                   uint64
	MinUniformBufferOffsetAlignment                 uint64
	MinStorageBufferOffsetAlignment                 uint64
	MinTexelOffset                                  int32
	MaxTexelOffset                                  uint32
	MinTexelGatherOffset                            int32
	MaxTexelGatherOffset                            uint32
	MinInterpolationOffset                          float32
	MaxInterpolationOffset                          float32
	SubPixelInterpolationOffsetBits                 uint32
	MaxFramebufferWidth                             uint32
	MaxFramebufferHeight                            uint32
	MaxFramebufferLayers                            uint32
	FramebufferColorSampleCounts                    uint32
	FramebufferDepthSampleCounts                    uint32
	FramebufferStencilSampleCounts                  uint32
	FramebufferNoAttachmentsSampleCounts            uint32
	MaxColorAttachments                             uint32
	SampledImageColorSampleCounts                   uint32
	SampledImageIntegerSampleCounts                 uint32
	SampledImageDepthSampleCounts                   uint32
	SampledImageStencilSampleCounts                 uint32
	StorageImageSampleCounts                        uint32
	MaxSampleMaskWords                              uint32
	TimestampComputeAndGraphics                     Bool
	TimestampPeriod                                 float32
	MaxClipDistances                                uint32
	MaxCullDistances                                uint32
	MaxCombinedClipAndCullDistances                 uint32
	DiscreteQueuePriorities                         uint32
	PointSizeRange                                  [2]float32
	LineWidthRange                                  [2]float32
	PointSizeGranularity                            float32
	LineWidthGranularity                            float32
	StrictLines                                     Bool
	StandardSampleLocations                         Bool
	OptimalBufferCopyOffsetAlignment                uint64
	OptimalBufferCopyRowPitchAlignment              uint64
	NonCoherentAtomSize                             uint64
}

const TypePhysicalDeviceMaintenance3Properties = 1000168000

type PhysicalDeviceMaintenance3Properties struct {
	SType                   uint32
	PNext                   unsafe.Pointer
	MaxPerSetDescriptors    uint32
	MaxMemoryAllocationSize uint64
}

const TypePhysicalDeviceMaintenance4Properties = 1000413001

type PhysicalDeviceMaintenance4Properties struct {
	SType         uint32
	PNext         unsafe.Pointer
	MaxBufferSize uint64
}

type PhysicalDeviceMemoryProperties struct {
	MemoryTypeCount uint32
	MemoryTypes     [32]MemoryType
	MemoryHeapCount uint32
	MemoryHeaps     [16]MemoryHeap
}

const TypePhysicalDevicePipelineRobustnessFeaturesEXT = 1000068001

type PhysicalDevicePipelineRobustnessFeaturesEXT struct {
	SType              uint32
	PNext              unsafe.Pointer
	PipelineRobustness Bool
}

type PhysicalDeviceProperties struct {
	ApiVersion        uint32
	DriverVersion     uint32
	VendorID          uint32
	DeviceID          uint32
	DeviceType        uint32
	DeviceName        [256]byte
	PipelineCacheUUID [16]byte
	Limits            PhysicalDeviceLimits
	SparseProperties  PhysicalDeviceSparseProperties
}

const TypePhysicalDeviceProperties2 = 1000059001

type PhysicalDeviceProperties2 struct {
	SType      uint32
	PNext      unsafe.Pointer
	Properties PhysicalDeviceProperties
}

const TypePhysicalDeviceRobustness2FeaturesEXT = 1000286000

type PhysicalDeviceRobustness2FeaturesEXT struct {
	SType               uint32
	PNext               unsafe.Pointer
	RobustBufferAccess2 Bool
	RobustImageAccess2  Bool
	NullDescriptor      Bool
}

const TypePhysicalDeviceScalarBlockLayoutFeatures = 1000221000

type PhysicalDeviceScalarBlockLayoutFeatures struct {
	SType             uint32
	PNext             unsafe.Pointer
	ScalarBlockLayout Bool
}

const TypePhysicalDeviceShaderAtomicFloat2FeaturesEXT = 1000273000

type PhysicalDeviceShaderAtomicFloat2FeaturesEXT struct {
	SType                           uint32
	PNext                           unsafe.Pointer
	ShaderBufferFloat16Atomics      Bool
	ShaderBufferFloat16AtomicAdd    Bool
	ShaderBufferFloat16AtomicMinMax Bool
	ShaderBufferFloat32AtomicMinMax Bool
	ShaderBufferFloat64AtomicMinMax Bool
	ShaderSharedFloat16Atomics      Bool
	ShaderSharedFloat16AtomicAdd    Bool
	ShaderSharedFloat16AtomicMinMax Bool
	ShaderSharedFloat32AtomicMinMax Bool
	ShaderSharedFloat64AtomicMinMax Bool
	ShaderImageFloat32AtomicMinMax  Bool
	SparseImageFloat32AtomicMinMax  Bool
}

const TypePhysicalDeviceShaderAtomicFloatFeaturesEXT = 1000260000

type PhysicalDeviceShaderAtomicFloatFeaturesEXT struct {
	SType                        uint32
	PNext                        unsafe.Pointer
	ShaderBufferFloat32Atomics   Bool
	ShaderBufferFloat32AtomicAdd Bool
	ShaderBufferFloat64Atomics   Bool
	ShaderBufferFloat64AtomicAdd Bool
	ShaderSharedFloat32Atomics   Bool
	ShaderSharedFloat32AtomicAdd Bool
	ShaderSharedFloat64Atomics   Bool
	ShaderSharedFloat64AtomicAdd Bool
	ShaderImageFloat32Atomics    Bool
	ShaderImageFloat32AtomicAdd  Bool
	SparseImageFloat32Atomics    Bool
	SparseImageFloat32AtomicAdd  Bool
}

const TypePhysicalDeviceShaderAtomicInt64Features = 1000180000

type PhysicalDeviceShaderAtomicInt64Features struct {
	SType                    uint32
	PNext                    unsafe.Pointer
	ShaderBufferInt64Atomics Bool
	ShaderSharedInt64Atomics Bool
}

const TypePhysicalDeviceShaderFloat16Int8Features = 1000082000

type PhysicalDeviceShaderFloat16Int8Features struct {
	SType         uint32
	PNext         unsafe.Pointer
	ShaderFloat16 Bool
	ShaderInt8    Bool
}

const TypePhysicalDeviceShaderIntegerDotProductFeatures = 1000280000

type PhysicalDeviceShaderIntegerDotProductFeatures struct {
	SType                   uint32
	PNext                   unsafe.Pointer
	ShaderIntegerDotProduct Bool
}

const TypePhysicalDeviceShaderIntegerDotProductProperties = 1000280001

type PhysicalDeviceShaderIntegerDotProductProperties struct {
	SType                                                                         uint32
	PNext                                                                         unsafe.Pointer
	IntegerDotProduct8BitUnsignedAccelerated                                      Bool
	IntegerDotProduct8BitSignedAccelerated                                        Bool
	IntegerDotProduct8BitMixedSignednessAccelerated                               Bool
	IntegerDotProduct4x8BitPackedUnsignedAccelerated                              Bool
	IntegerDotProduct4x8BitPackedSignedAccelerated                                Bool
	IntegerDotProduct4x8BitPackedMixedSignednessAccelerated                       Bool
	IntegerDotProduct16BitUnsignedAccelerated                                     Bool
	IntegerDotProduct16BitSignedAccelerated                                       Bool
	IntegerDotProduct16BitMixedSignednessAccelerated                              Bool
	IntegerDotProduct32BitUnsignedAccelerated                                     Bool
	IntegerDotProduct32BitSignedAccelerated                                       Bool
	IntegerDotProduct32BitMixedSignednessAccelerated                              Bool
	IntegerDotProduct64BitUnsignedAccelerated                                     Bool
	IntegerDotProduct64BitSignedAccelerated                                       Bool
	IntegerDotProduct64BitMixedSignednessAccelerated                              Bool
	IntegerDotProductAccumulatingSaturating8BitUnsignedAccelerated                Bool
	IntegerDotProductAccumulatingSaturating8BitSignedAccelerated                  Bool
	IntegerDotProductAccumulatingSaturating8BitMixedSignednessAccelerated         Bool
	IntegerDotProductAccumulatingSaturating4x8BitPackedUnsignedAccelerated        Bool
	IntegerDotProductAccumulatingSaturating4x8BitPackedSignedAccelerated          Bool
	IntegerDotProductAccumulatingSaturating4x8BitPackedMixedSignednessAccelerated Bool
	IntegerDotProductAccumulatingSaturating16BitUnsignedAccelerated               Bool
	IntegerDotProductAccumulatingSaturating16BitSignedAccelerated                 Bool
	IntegerDotProductAccumulatingSaturating16BitMixedSignednessAccelerated        Bool
	IntegerDotProductAccumulatingSaturating32BitUnsignedAccelerated               Bool
	IntegerDotProductAccumulatingSaturating32BitSignedAccelerated                 Bool
	IntegerDotProductAccumulatingSaturating32BitMixedSignednessAccelerated        Bool
	IntegerDotProductAccumulatingSaturating64BitUnsignedAccelerated               Bool
	IntegerDotProductAccumulatingSaturating64BitSignedAccelerated                 Bool
	IntegerDotProductAccumulatingSaturating64BitMixedSignednessAccelerated        Bool
}

const TypePhysicalDeviceShaderSubgroupExtendedTypesFeatures = 1000175000

type PhysicalDeviceShaderSubgroupExtendedTypesFeatures struct {
	SType                       uint32
	PNext                       unsafe.Pointer
	ShaderSubgroupExtendedTypes Bool
}

type PhysicalDeviceSparseProperties struct {
	ResidencyStandard2DBlockShape            Bool
	ResidencyStandard2DMultisampleBlockShape Bool
	ResidencyStandard3DBlockShape            Bool
	ResidencyAlignedMipSize                  Bool
	ResidencyNonResidentStrict               Bool
}

const TypePhysicalDeviceSubgroupProperties = 1000094000

type PhysicalDeviceSubgroupProperties struct {
	SType                     uint32
	PNext                     unsafe.Pointer
	SubgroupSize              uint32
	SupportedStages           uint32
	SupportedOperations       uint32
	QuadOperationsInAllStages Bool
}

const TypePhysicalDeviceSubgroupSizeControlFeatures = 1000225002

type PhysicalDeviceSubgroupSizeControlFeatures struct {
	SType                uint32
	PNext                unsafe.Pointer
	SubgroupSizeControl  Bool
	ComputeFullSubgroups Bool
}

const TypePhysicalDeviceSubgroupSizeControlProperties = 1000225000

type PhysicalDeviceSubgroupSizeControlProperties struct {
	SType                        uint32
	PNext                        unsafe.Pointer
	MinSubgroupSize              uint32
	MaxSubgroupSize              uint32
	MaxComputeWorkgroupSubgroups uint32
	RequiredSubgroupSizeStages   uint32
}

const TypePhysicalDeviceVariablePointersFeatures = 1000120000

type PhysicalDeviceVariablePointersFeatures struct {
	SType                         uint32
	PNext                         unsafe.Pointer
	VariablePointersStorageBuffer Bool
	VariablePointers              Bool
}

const TypePhysicalDeviceVulkanMemoryModelFeatures = 1000211000

type PhysicalDeviceVulkanMemoryModelFeatures struct {
	SType                                         uint32
	PNext                                         unsafe.Pointer
	VulkanMemoryModel                             Bool
	VulkanMemoryModelDeviceScope                  Bool
	VulkanMemoryModelAvailabilityVisibilityChains Bool
}

const TypePhysicalDeviceZeroInitializeWorkgroupMemoryFeatures = 1000325000

type PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures struct {
	SType                               uint32
	PNext                               unsafe.Pointer
	ShaderZeroInitializeWorkgroupMemory Bool
}

const TypePipelineCacheCreateInfo = 17

type PipelineCacheCreateInfo struct {
	SType           uint32
	PNext           unsafe.Pointer
	Flags           uint32
	InitialDataSize uintptr
	PInitialData    unsafe.Pointer
}

const TypePipelineInputAssemblyStateCreateInfo = 20

type PipelineInputAssemblyStateCreateInfo struct {
	SType                  uint32
	PNext                  unsafe.Pointer
	Flags                  uint32
	Topology               uint32
	PrimitiveRestartEnable Bool
}

const TypePipelineLayoutCreateInfo = 30

type PipelineLayoutCreateInfo struct {
	SType                  uint32
	PNext                  unsafe.Pointer
	Flags                  uint32
	SetLayoutCount         uint32
	PSetLayouts            *Handle
	PushConstantRangeCount uint32
	PPushConstantRanges    *PushConstantRange
}

const TypePipelineRasterizationStateCreateInfo = 23

type PipelineRasterizationStateCreateInfo struct {
	SType                   uint32
	PNext                   unsafe.Pointer
	Flags                   uint32
	DepthClampEnable        Bool
	RasterizerDiscardEnable Bool
	PolygonMode             uint32
	CullMode                uint32
	FrontFace               uint32
	DepthBiasEnable         Bool
	DepthBiasConstantFactor float32
	DepthBiasClamp          float32
	DepthBiasSlopeFactor    float32
	LineWidth               float32
}

const TypePipelineRobustnessCreateInfoEXT = 1000068000

type PipelineRobustnessCreateInfoEXT struct {
	SType          uint32
	PNext          unsafe.Pointer
	StorageBuffers uint32
	UniformBuffers uint32
	VertexInputs   uint32
	Images         uint32
}

const TypePipelineShaderStageCreateInfo = 18

type PipelineShaderStageCreateInfo struct {
	SType               uint32
	PNext               unsafe.Pointer
	Flags               uint32
	Stage               uint32
	Module              Handle
	PName               *byte
	PSpecializationInfo unsafe.Pointer
}

const TypePipelineShaderStageRequiredSubgroupSizeCreateInfo = 1000225001

type PipelineShaderStageRequiredSubgroupSizeCreateInfo struct {
	SType                uint32
	PNext                unsafe.Pointer
	RequiredSubgroupSize uint32
}

const TypePipelineVertexInputStateCreateInfo = 19

type PipelineVertexInputStateCreateInfo struct {
	SType                           uint32
	PNext                           unsafe.Pointer
	Flags                           uint32
	VertexBindingDescriptionCount   uint32
	PVertexBindingDescriptions      unsafe.Pointer
	VertexAttributeDescriptionCount uint32
	PVertexAttributeDescriptions    unsafe.Pointer
}

type PushConstantRange struct {
	StageFlags uint32
	Offset     uint32
	Size       uint32
}

const TypeQueryPoolCreateInfo = 11

type QueryPoolCreateInfo struct {
	SType              uint32
	PNext              unsafe.Pointer
	Flags              uint32
	QueryType          uint32
	QueryCount         uint32
	PipelineStatistics uint32
}

type QueueFamilyProperties struct {
	QueueFlags                  uint32
	QueueCount                  uint32
	TimestampValidBits          uint32
	MinImageTransferGranularity Extent3D
}

type Rect2D struct {
	Offset Offset2D
	Extent Extent2D
}

const TypeRenderPassBeginInfo = 43

type RenderPassBeginInfo struct {
	SType           uint32
	PNext           unsafe.Pointer
	RenderPass      Handle
	Framebuffer     Handle
	RenderArea      Rect2D
	ClearValueCount uint32
	PClearValues    unsafe.Pointer
}

const TypeRenderPassCreateInfo = 38

type RenderPassCreateInfo struct {
	SType           uint32
	PNext           unsafe.Pointer
	Flags           uint32
	AttachmentCount uint32
	PAttachments    unsafe.Pointer
	SubpassCount    uint32
	PSubpasses      *SubpassDescription
	DependencyCount uint32
	PDependencies   unsafe.Pointer
}

const TypeSamplerCreateInfo = 31

type SamplerCreateInfo struct {
	SType                   uint32
	PNext                   unsafe.Pointer
	Flags                   uint32
	MagFilter               uint32
	MinFilter               uint32
	MipmapMode              uint32
	AddressModeU            uint32
	AddressModeV            uint32
	AddressModeW            uint32
	MipLodBias              float32
	AnisotropyEnable        Bool
	MaxAnisotropy           float32
	CompareEnable           Bool
	CompareOp               uint32
	MinLod                  float32
	MaxLod                  float32
	BorderColor             uint32
	UnnormalizedCoordinates Bool
}

const TypeShaderModuleCreateInfo = 16

type ShaderModuleCreateInfo struct {
	SType    uint32
	PNext    unsafe.Pointer
	Flags    uint32
	CodeSize uintptr
	PCode    *uint32
}

const TypeSubmitInfo = 4

type SubmitInfo struct {
	SType                uint32
	PNext                unsafe.Pointer
	WaitSemaphoreCount   uint32
	PWaitSemaphores      *Handle
	PWaitDstStageMask    *uint32
	CommandBufferCount   uint32
	PCommandBuffers      *Handle
	SignalSemaphoreCount uint32
	PSignalSemaphores    *Handle
}

type SubpassDescription struct {
	Flags                   uint32
	PipelineBindPoint       uint32
	InputAttachmentCount    uint32
	PInputAttachments       unsafe.Pointer
	ColorAttachmentCount    uint32
	PColorAttachments       unsafe.Pointer
	PResolveAttachments     unsafe.Pointer
	PDepthStencilAttachment unsafe.Pointer
	PreserveAttachmentCount uint32
	PPreserveAttachments    *uint32
}

const TypeValidationFeaturesEXT = 1000247000

type ValidationFeaturesEXT struct {
	SType                          uint32
	PNext                          unsafe.Pointer
	EnabledValidationFeatureCount  uint32
	PEnabledValidationFeatures     *uint32
	DisabledValidationFeatureCount uint32
	PDisabledValidationFeatures    *uint32
}

const TypeWriteDescriptorSet = 35

type WriteDescriptorSet struct {
	SType            uint32
	PNext            unsafe.Pointer
	DstSet           Handle
	DstBinding       uint32
	DstArrayElement  uint32
	DescriptorCount  uint32
	DescriptorType   uint32
	PImageInfo       *DescriptorImageInfo
	PBufferInfo      *DescriptorBufferInfo
	PTexelBufferView *Handle
}
