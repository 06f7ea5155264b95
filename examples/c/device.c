#include "device.h"

#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                    \
    do {                                                               \
        VkResult result = (call);                                      \
        if (result < 0) fail("VkResult %d from %s", result, #call);    \
    } while (0)

enum { MAX_DEVICES = 16, MAX_FAMILIES = 16, TEXEL_BYTES = 16 };

typedef struct {
    VkDescriptorSetLayoutBinding *bindings; // the kernel's, and then that of its parameters
    uint32_t binding_count;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline handle;
} Pipeline;

static const Json *plan;
static VkInstance instance;
static VkPhysicalDevice physical;
static VkPhysicalDeviceLimits limits;
static VkDevice device;
static VkQueue queue;
static VkCommandPool command_pool;
static VkCommandBuffer commands;
static VkShaderModule module;
static Pipeline *pipelines;

static int compute_family(void) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) return (int)i;
    }
    return -1;
}

static bool has_subgroups(const Json *wanted, const VkPhysicalDeviceSubgroupProperties *offered) {
    // In the order of the bits of VkSubgroupFeatureFlags.
    static const char *const names[] = {"subgroup_basic",   "subgroup_vote",             "subgroup_arithmetic", "subgroup_ballot",
                                        "subgroup_shuffle", "subgroup_shuffle_relative", "subgroup_clustered",  "subgroup_quad"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (json_number(wanted, names[i]) && !(offered->supportedOperations >> i & 1)) return false;
    }
    int64_t size = json_number(wanted, "subgroup_size");
    return size == 0 || size == offered->subgroupSize;
}

// Asks for the target's features on the physical device. Vulkan refuses if one is missing.
static bool try_device(const Json *wanted) {
    VkPhysicalDeviceSubgroupProperties subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
    vkGetPhysicalDeviceProperties2(physical, &properties);
    limits = properties.properties.limits;
    int family = compute_family();
    if (family < 0 || properties.properties.apiVersion < VK_API_VERSION_1_2 || !has_subgroups(wanted, &subgroups)) return false;

#define WANTS(name) (json_number(wanted, name) != 0)
    VkPhysicalDeviceFeatures core = {.robustBufferAccess = VK_TRUE,
                                     .shaderInt16 = WANTS("int16"),
                                     .shaderInt64 = WANTS("int64"),
                                     .shaderFloat64 = WANTS("float64")};
    VkPhysicalDeviceVulkan11Features v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            .storageBuffer16BitAccess = WANTS("storage16")};
    VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .pNext = &v11,
                                            .shaderInt8 = WANTS("int8"),
                                            .shaderFloat16 = WANTS("float16"),
                                            .storageBuffer8BitAccess = WANTS("storage8"),
                                            .shaderBufferInt64Atomics = WANTS("atomic_int64"),
                                            .shaderSubgroupExtendedTypes = VK_TRUE};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT add = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
                                                        .shaderBufferFloat32AtomicAdd = WANTS("atomic_float32_add")};
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT min_max = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, .shaderBufferFloat32AtomicMinMax = VK_TRUE};
    const char *extensions[] = {"VK_EXT_shader_atomic_float", "VK_EXT_shader_atomic_float2"};
    uint32_t extension_count = WANTS("atomic_float32_min_max") ? 2 : WANTS("atomic_float32_add");
    if (extension_count > 0) v11.pNext = &add;
    if (extension_count > 1) add.pNext = &min_max;
#undef WANTS

    VkDeviceQueueCreateInfo queue_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = (uint32_t)family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &v12,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue_info,
                               .enabledExtensionCount = extension_count,
                               .ppEnabledExtensionNames = extensions,
                               .pEnabledFeatures = &core};
    return vkCreateDevice(physical, &info, NULL, &device) == VK_SUCCESS;
}

void device_open(const Json *the_plan, const void *spirv, size_t spirv_size) {
    plan = the_plan;
    const Json *target = json_field(plan, "target"), *features = json_field(target, "features");
    if (json_field(features, "matrices")->count > 0) fail("this host does not enable cooperative matrices");

    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&info, NULL, &instance));
    VkPhysicalDevice all[MAX_DEVICES];
    uint32_t count = MAX_DEVICES, next = 0;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, all));
    do {
        if (next == count) fail("no device has Vulkan 1.2 and the features of the target %s", json_text(target, "name"));
        physical = all[next++];
    } while (!try_device(features));

    uint32_t family = (uint32_t)compute_family();
    vkGetDeviceQueue(device, family, 0, &queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    CHECK(vkCreateCommandPool(device, &pool, NULL, &command_pool));
    VkCommandBufferAllocateInfo one = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = command_pool, .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(device, &one, &commands));
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = spirv_size, .pCode = spirv};
    CHECK(vkCreateShaderModule(device, &code, NULL, &module));
    pipelines = allocate(json_field(plan, "kernels")->count, sizeof(Pipeline));
}

void device_close(void) {
    for (size_t i = 0; i < json_field(plan, "kernels")->count; i++) {
        vkDestroyPipeline(device, pipelines[i].handle, NULL);
        vkDestroyPipelineLayout(device, pipelines[i].layout, NULL);
        vkDestroyDescriptorPool(device, pipelines[i].pool, NULL);
        vkDestroyDescriptorSetLayout(device, pipelines[i].set_layout, NULL);
    }
    vkDestroyShaderModule(device, module, NULL);
    vkDestroyCommandPool(device, command_pool, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
}

static VkDeviceSize padded(int64_t size) { return size == 0 ? PADDING : ((VkDeviceSize)size + PADDING - 1) / PADDING * PADDING; }

static uint32_t mappable_memory(uint32_t allowed) {
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted) return i;
    }
    fail("the device has no mappable memory");
}

Range range_new(int64_t size) {
    if (size < 0) fail("cannot allocate %lld bytes", (long long)size);
    Buffer *b = allocate(1, sizeof(Buffer));
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = padded(size),
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT};
    CHECK(vkCreateBuffer(device, &info, NULL, &b->handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, b->handle, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = mappable_memory(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(device, &memory, NULL, &b->memory));
    CHECK(vkBindBufferMemory(device, b->handle, b->memory, 0));
    void *data;
    CHECK(vkMapMemory(device, b->memory, 0, VK_WHOLE_SIZE, 0, &data));
    b->data = memset(data, 0, info.size);
    return range_share((Range){b, 0, size});
}

Range range_share(Range r) {
    if (r.buffer) r.buffer->references++;
    return r;
}

void range_drop(Range *r) {
    if (r->buffer && --r->buffer->references == 0) {
        vkDestroyBuffer(device, r->buffer->handle, NULL);
        vkFreeMemory(device, r->buffer->memory, NULL);
        free(r->buffer);
    }
    *r = (Range){0};
}

static VkDescriptorType descriptor_type(const Json *binding) {
    if (json_is(binding, "kind", "storage")) return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (json_is(binding, "kind", "uniform_texel")) return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    if (json_is(binding, "kind", "storage_texel")) return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    fail("unknown kind of binding \"%s\"", json_text(binding, "kind"));
}

static void create_set(Pipeline *p, const Json *kernel) {
    const Json *bindings = json_field(kernel, "bindings"), *param_binding = json_field(kernel, "param_binding");
    p->binding_count = (uint32_t)bindings->count + param_binding->present;
    p->bindings = allocate(p->binding_count, sizeof *p->bindings);
    VkDescriptorPoolSize *sizes = allocate(p->binding_count, sizeof *sizes);
    for (uint32_t i = 0; i < p->binding_count; i++) {
        bool params = i == bindings->count;
        p->bindings[i] = (VkDescriptorSetLayoutBinding){
            .binding = (uint32_t)(params ? param_binding->number : json_number(&bindings->items[i], "binding")),
            .descriptorType = params ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : descriptor_type(&bindings->items[i]),
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
        sizes[i] = (VkDescriptorPoolSize){p->bindings[i].descriptorType, 1};
    }
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = p->binding_count, .pBindings = p->bindings};
    CHECK(vkCreateDescriptorSetLayout(device, &layout, NULL, &p->set_layout));
    if (p->binding_count > 0) {
        VkDescriptorPoolCreateInfo pool = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = p->binding_count, .pPoolSizes = sizes};
        CHECK(vkCreateDescriptorPool(device, &pool, NULL, &p->pool));
        VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = p->pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &p->set_layout};
        CHECK(vkAllocateDescriptorSets(device, &set, &p->set));
    }
    free(sizes);
}

static void create_pipeline(Pipeline *p, const Json *kernel) {
    create_set(p, kernel);
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, limits.maxPushConstantsSize};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &p->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &p->layout));
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .layout = p->layout,
                                        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                  .module = module,
                                                  .pName = json_text(kernel, "name")}};
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &p->handle));
}

// Binds a range, and returns the texel view that this took, if any.
static VkBufferView bind(const Pipeline *p, uint32_t i, Range r) {
    VkDescriptorBufferInfo range = {r.buffer->handle, r.size == 0 ? 0 : (VkDeviceSize)r.offset, padded(r.size)};
    VkBufferView view = VK_NULL_HANDLE;
    bool texels = p->bindings[i].descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (texels ? range.range / TEXEL_BYTES > limits.maxTexelBufferElements : range.range > limits.maxStorageBufferRange) {
        fail("a buffer of %lld bytes is too large for the device to bind", (long long)r.size);
    }
    if (texels) {
        VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                       .buffer = range.buffer,
                                       .format = VK_FORMAT_R32G32B32A32_SFLOAT,
                                       .offset = range.offset,
                                       .range = range.range};
        CHECK(vkCreateBufferView(device, &info, NULL, &view));
    }
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = p->set,
                                  .dstBinding = p->bindings[i].binding,
                                  .descriptorCount = 1,
                                  .descriptorType = p->bindings[i].descriptorType,
                                  .pBufferInfo = &range,
                                  .pTexelBufferView = &view};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return view;
}

static void dispatch(const Pipeline *p, const int64_t groups[3], const uint32_t *push, size_t words) {
    CHECK(vkResetCommandPool(device, command_pool, 0));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->handle);
    if (p->set) vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->layout, 0, 1, &p->set, 0, NULL);
    if (words > 0) vkCmdPushConstants(commands, p->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)(4 * words), push);
    vkCmdDispatch(commands, (uint32_t)groups[0], (uint32_t)groups[1], (uint32_t)groups[2]);
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &barrier, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

void device_launch(int64_t index, const int64_t groups[3], const Range *ranges, const uint32_t *params, size_t words) {
    const Json *kernel = json_item(plan, "kernels", index);
    for (int axis = 0; axis < 3; axis++) {
        if (groups[axis] < 0 || groups[axis] > limits.maxComputeWorkGroupCount[axis]) {
            fail("kernel %s: the device cannot run %lld workgroups on an axis", json_text(kernel, "name"), (long long)groups[axis]);
        }
    }
    Pipeline *p = &pipelines[index];
    if (!p->handle) create_pipeline(p, kernel);

    Range block = {0};
    if (json_field(kernel, "param_binding")->present) {
        block = range_new((int64_t)(4 * words));
        memcpy(block.buffer->data, params, 4 * words);
        words = 0;
    }
    VkBufferView *views = allocate(p->binding_count, sizeof *views);
    for (uint32_t i = 0; i < p->binding_count; i++) {
        views[i] = bind(p, i, i < json_field(kernel, "bindings")->count ? ranges[i] : block);
    }
    dispatch(p, groups, params, words);
    for (uint32_t i = 0; i < p->binding_count; i++) vkDestroyBufferView(device, views[i], NULL);
    free(views);
    range_drop(&block);
}
