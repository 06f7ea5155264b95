package main

// commands are the functions to wrap. The structs that they take are generated too.
var commands = []string{
	"CreateInstance", "DestroyInstance", "CreateDebugUtilsMessengerEXT", "DestroyDebugUtilsMessengerEXT",
	"EnumeratePhysicalDevices", "EnumerateDeviceExtensionProperties",
	"GetPhysicalDeviceProperties", "GetPhysicalDeviceProperties2", "GetPhysicalDeviceFeatures2",
	"GetPhysicalDeviceMemoryProperties", "GetPhysicalDeviceQueueFamilyProperties",
	"CreateDevice", "DestroyDevice", "GetDeviceQueue", "QueueSubmit",
	"CreateFence", "DestroyFence", "ResetFences", "WaitForFences",
	"CreateBuffer", "DestroyBuffer", "GetBufferMemoryRequirements", "CreateBufferView", "DestroyBufferView",
	"AllocateMemory", "FreeMemory", "BindBufferMemory", "MapMemory",
	"CreateShaderModule", "DestroyShaderModule", "CreateComputePipelines", "DestroyPipeline",
	"CreatePipelineLayout", "DestroyPipelineLayout",
	"CreatePipelineCache", "DestroyPipelineCache", "GetPipelineCacheData",
	"CreateDescriptorSetLayout", "DestroyDescriptorSetLayout", "CreateDescriptorPool", "DestroyDescriptorPool",
	"AllocateDescriptorSets", "UpdateDescriptorSets",
	"CreateQueryPool", "DestroyQueryPool", "GetQueryPoolResults",
	"CreateCommandPool", "DestroyCommandPool", "AllocateCommandBuffers", "FreeCommandBuffers",
	"BeginCommandBuffer", "EndCommandBuffer",
	"CmdBindPipeline", "CmdBindDescriptorSets", "CmdPushConstants", "CmdDispatch", "CmdPipelineBarrier",
	"CmdCopyBuffer", "CmdFillBuffer", "CmdResetQueryPool", "CmdWriteTimestamp",
	"GetPhysicalDeviceFormatProperties", "GetPhysicalDeviceImageFormatProperties", "GetBufferDeviceAddress",
	"CreateImage", "DestroyImage", "GetImageMemoryRequirements", "BindImageMemory", "CreateImageView", "DestroyImageView",
	"CreateSampler", "DestroySampler", "CmdCopyBufferToImage", "CmdCopyImageToBuffer",
	"CreateRenderPass", "DestroyRenderPass", "CreateFramebuffer", "DestroyFramebuffer", "CreateGraphicsPipelines",
	"CmdBeginRenderPass", "CmdEndRenderPass", "CmdDraw",
}

// chained are the structs that are reached only through pNext, or through a callback.
var chained = []string{
	"ValidationFeaturesEXT", "DebugUtilsMessengerCallbackDataEXT",
	"PhysicalDeviceSubgroupProperties", "PhysicalDeviceSubgroupSizeControlProperties", "PhysicalDeviceShaderIntegerDotProductProperties",
	"PhysicalDeviceDriverProperties", "PhysicalDeviceFloatControlsProperties", "PhysicalDeviceMaintenance3Properties",
	"PhysicalDevice8BitStorageFeatures", "PhysicalDevice16BitStorageFeatures",
	"PhysicalDeviceShaderFloat16Int8Features", "PhysicalDeviceShaderAtomicInt64Features",
	"PhysicalDeviceShaderSubgroupExtendedTypesFeatures", "PhysicalDeviceVulkanMemoryModelFeatures",
	"PhysicalDeviceShaderAtomicFloatFeaturesEXT", "PhysicalDeviceShaderAtomicFloat2FeaturesEXT",
	"PhysicalDevicePipelineRobustnessFeaturesEXT", "PipelineRobustnessCreateInfoEXT",
	"PhysicalDeviceVariablePointersFeatures", "PhysicalDeviceBufferDeviceAddressFeatures", "MemoryAllocateFlagsInfo",
	"PhysicalDeviceDescriptorIndexingFeatures", "PhysicalDeviceScalarBlockLayoutFeatures", "PhysicalDeviceImageRobustnessFeatures",
	"PhysicalDeviceShaderIntegerDotProductFeatures", "PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures",
	"ImportMemoryHostPointerInfoEXT", "ExternalMemoryBufferCreateInfo", "PhysicalDeviceExternalMemoryHostPropertiesEXT",
}

// opaque are the structs that are only ever passed as null pointers.
var opaque = []string{
	"VkAllocationCallbacks", "VkSpecializationInfo", "VkCopyDescriptorSet",
	"VkBufferMemoryBarrier", "VkCommandBufferInheritanceInfo",
	"VkDebugUtilsLabelEXT", "VkDebugUtilsObjectNameInfoEXT",
	"VkAttachmentDescription", "VkAttachmentReference", "VkSubpassDependency", "VkClearValue",
	"VkVertexInputBindingDescription", "VkVertexInputAttributeDescription", "VkPipelineTessellationStateCreateInfo",
	"VkPipelineViewportStateCreateInfo", "VkPipelineMultisampleStateCreateInfo", "VkPipelineDepthStencilStateCreateInfo",
	"VkPipelineColorBlendStateCreateInfo", "VkPipelineDynamicStateCreateInfo",
}

// constants are the enumerants to generate, besides the structure types.
var constants = []string{
	"ERROR_OUT_OF_HOST_MEMORY", "ERROR_OUT_OF_DEVICE_MEMORY", "ERROR_INITIALIZATION_FAILED", "ERROR_DEVICE_LOST",
	"ERROR_LAYER_NOT_PRESENT", "ERROR_EXTENSION_NOT_PRESENT", "ERROR_INCOMPATIBLE_DRIVER", "ERROR_UNKNOWN",
	"ERROR_TOO_MANY_OBJECTS", "ERROR_MEMORY_MAP_FAILED", "ERROR_OUT_OF_POOL_MEMORY", "ERROR_FORMAT_NOT_SUPPORTED", "TIMEOUT",
	"PHYSICAL_DEVICE_TYPE_DISCRETE_GPU", "PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU", "PHYSICAL_DEVICE_TYPE_CPU",
	"VENDOR_ID_MESA", "QUEUE_COMPUTE_BIT", "QUEUE_GRAPHICS_BIT", "SHADER_STAGE_COMPUTE_BIT", "PIPELINE_BIND_POINT_COMPUTE",
	"SUBGROUP_FEATURE_BASIC_BIT", "SUBGROUP_FEATURE_VOTE_BIT", "SUBGROUP_FEATURE_ARITHMETIC_BIT",
	"SUBGROUP_FEATURE_BALLOT_BIT", "SUBGROUP_FEATURE_SHUFFLE_BIT", "SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT",
	"SUBGROUP_FEATURE_CLUSTERED_BIT", "SUBGROUP_FEATURE_QUAD_BIT",
	"MEMORY_PROPERTY_DEVICE_LOCAL_BIT", "MEMORY_PROPERTY_HOST_VISIBLE_BIT", "MEMORY_PROPERTY_HOST_COHERENT_BIT",
	"MEMORY_PROPERTY_HOST_CACHED_BIT",
	"BUFFER_USAGE_TRANSFER_SRC_BIT", "BUFFER_USAGE_TRANSFER_DST_BIT", "BUFFER_USAGE_STORAGE_BUFFER_BIT",
	"BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT", "BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT",
	"DESCRIPTOR_TYPE_STORAGE_BUFFER", "DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER", "DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER",
	"DESCRIPTOR_TYPE_STORAGE_IMAGE", "DESCRIPTOR_TYPE_SAMPLED_IMAGE", "DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER", "DESCRIPTOR_TYPE_SAMPLER",
	"BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT", "MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT", "EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT",
	"IMAGE_TYPE_1D", "IMAGE_TYPE_2D", "IMAGE_TYPE_3D", "IMAGE_VIEW_TYPE_1D", "IMAGE_VIEW_TYPE_2D", "IMAGE_VIEW_TYPE_3D", "IMAGE_VIEW_TYPE_CUBE",
	"IMAGE_VIEW_TYPE_1D_ARRAY", "IMAGE_VIEW_TYPE_2D_ARRAY", "IMAGE_VIEW_TYPE_CUBE_ARRAY", "IMAGE_CREATE_CUBE_COMPATIBLE_BIT",
	"IMAGE_USAGE_TRANSFER_SRC_BIT", "IMAGE_USAGE_TRANSFER_DST_BIT", "IMAGE_USAGE_SAMPLED_BIT", "IMAGE_USAGE_STORAGE_BIT",
	"IMAGE_ASPECT_COLOR_BIT", "IMAGE_ASPECT_DEPTH_BIT", "IMAGE_LAYOUT_GENERAL", "IMAGE_TILING_OPTIMAL", "SAMPLE_COUNT_1_BIT",
	"FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT", "FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT", "FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT",
	"SHADER_STAGE_VERTEX_BIT", "PIPELINE_BIND_POINT_GRAPHICS", "PRIMITIVE_TOPOLOGY_TRIANGLE_LIST", "SUBPASS_CONTENTS_INLINE",
	"IMAGE_LAYOUT_UNDEFINED", "IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL", "IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL", "FILTER_LINEAR", "SAMPLER_MIPMAP_MODE_LINEAR",
	"PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT",
	"PIPELINE_STAGE_COMPUTE_SHADER_BIT", "PIPELINE_STAGE_TRANSFER_BIT", "PIPELINE_STAGE_HOST_BIT",
	"PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT", "PIPELINE_STAGE_ALL_COMMANDS_BIT", "ACCESS_MEMORY_READ_BIT", "ACCESS_MEMORY_WRITE_BIT",
	"QUERY_TYPE_TIMESTAMP", "QUERY_RESULT_64_BIT", "QUERY_RESULT_WAIT_BIT",
	"DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT", "DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT",
	"DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT", "DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT",
	"VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
}
