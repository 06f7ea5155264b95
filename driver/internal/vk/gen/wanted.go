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
}

// chained are the structs that are reached only through pNext, or through a callback.
var chained = []string{
	"ValidationFeaturesEXT", "DebugUtilsMessengerCallbackDataEXT",
	"PhysicalDeviceSubgroupProperties", "PhysicalDeviceSubgroupSizeControlProperties",
	"PhysicalDeviceDriverProperties", "PhysicalDeviceFloatControlsProperties", "PhysicalDeviceMaintenance3Properties",
	"PhysicalDevice8BitStorageFeatures", "PhysicalDevice16BitStorageFeatures",
	"PhysicalDeviceShaderFloat16Int8Features", "PhysicalDeviceShaderAtomicInt64Features",
	"PhysicalDeviceShaderSubgroupExtendedTypesFeatures", "PhysicalDeviceVulkanMemoryModelFeatures",
	"PhysicalDeviceShaderAtomicFloatFeaturesEXT", "PhysicalDeviceShaderAtomicFloat2FeaturesEXT",
	"PhysicalDevicePipelineRobustnessFeaturesEXT", "PipelineRobustnessCreateInfoEXT",
}

// opaque are the structs that are only ever passed as null pointers.
var opaque = []string{
	"VkAllocationCallbacks", "VkSpecializationInfo", "VkDescriptorImageInfo", "VkCopyDescriptorSet",
	"VkBufferMemoryBarrier", "VkImageMemoryBarrier", "VkCommandBufferInheritanceInfo",
	"VkDebugUtilsLabelEXT", "VkDebugUtilsObjectNameInfoEXT",
}

// constants are the enumerants to generate, besides the structure types.
var constants = []string{
	"ERROR_OUT_OF_HOST_MEMORY", "ERROR_OUT_OF_DEVICE_MEMORY", "ERROR_INITIALIZATION_FAILED", "ERROR_DEVICE_LOST",
	"ERROR_LAYER_NOT_PRESENT", "ERROR_EXTENSION_NOT_PRESENT", "ERROR_INCOMPATIBLE_DRIVER", "ERROR_UNKNOWN",
	"ERROR_TOO_MANY_OBJECTS", "ERROR_MEMORY_MAP_FAILED", "ERROR_OUT_OF_POOL_MEMORY", "TIMEOUT",
	"PHYSICAL_DEVICE_TYPE_DISCRETE_GPU", "PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU", "PHYSICAL_DEVICE_TYPE_CPU",
	"VENDOR_ID_MESA", "QUEUE_COMPUTE_BIT", "SHADER_STAGE_COMPUTE_BIT", "PIPELINE_BIND_POINT_COMPUTE",
	"SUBGROUP_FEATURE_BASIC_BIT", "SUBGROUP_FEATURE_VOTE_BIT", "SUBGROUP_FEATURE_ARITHMETIC_BIT",
	"SUBGROUP_FEATURE_BALLOT_BIT", "SUBGROUP_FEATURE_SHUFFLE_BIT", "SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT",
	"SUBGROUP_FEATURE_CLUSTERED_BIT", "SUBGROUP_FEATURE_QUAD_BIT",
	"MEMORY_PROPERTY_DEVICE_LOCAL_BIT", "MEMORY_PROPERTY_HOST_VISIBLE_BIT", "MEMORY_PROPERTY_HOST_COHERENT_BIT",
	"MEMORY_PROPERTY_HOST_CACHED_BIT",
	"BUFFER_USAGE_TRANSFER_SRC_BIT", "BUFFER_USAGE_TRANSFER_DST_BIT", "BUFFER_USAGE_STORAGE_BUFFER_BIT",
	"BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT", "BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT",
	"DESCRIPTOR_TYPE_STORAGE_BUFFER", "DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER", "DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER",
	"FORMAT_R32G32B32A32_SFLOAT", "PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT",
	"PIPELINE_STAGE_COMPUTE_SHADER_BIT", "PIPELINE_STAGE_TRANSFER_BIT", "PIPELINE_STAGE_HOST_BIT",
	"PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT", "PIPELINE_STAGE_ALL_COMMANDS_BIT", "ACCESS_MEMORY_READ_BIT", "ACCESS_MEMORY_WRITE_BIT",
	"QUERY_TYPE_TIMESTAMP", "QUERY_RESULT_64_BIT", "QUERY_RESULT_WAIT_BIT",
	"DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT", "DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT",
	"DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT", "DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT",
	"VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
}
