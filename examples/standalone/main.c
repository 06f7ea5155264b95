// Runs the shader of blur.mlir in plain Vulkan, and compares it with a loop in C. docs/guides/generate-a-shader.md walks through it.
//
//   spvgen compile --standalone blur.mlir --header blur.h
//   cc main.c -o blur -lvulkan && ./blur 480 640
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#include "blur.h"

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), exit(1))
#define CHECK(call) ((call) < VK_SUCCESS ? FAIL("%s failed\n", #call) : (void)0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

// What any Vulkan application has already.

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static uint32_t family;

static void open_device(void) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_1};
    CHECK(vkCreateInstance(&(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL, &instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
    if (count == 0) FAIL("there is no Vulkan device\n");
    VkQueueFamilyProperties families[16];
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &(float){1}};
    CHECK(vkCreateDevice(physical, &(VkDeviceCreateInfo){TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue}, NULL, &device));
}

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *data;
} Buffer;

static Buffer new_buffer(uint64_t bytes) {
    Buffer b;
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = bytes ? bytes : 4, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(vkCreateBuffer(device, &info, NULL, &b.handle));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(device, b.handle, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    const VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t kind = 0; // Vulkan promises that there is one
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & mapped) != mapped) kind++;
    CHECK(vkAllocateMemory(device, &(VkMemoryAllocateInfo){TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size, .memoryTypeIndex = kind}, NULL, &b.memory));
    CHECK(vkBindBufferMemory(device, b.handle, b.memory, 0));
    CHECK(vkMapMemory(device, b.memory, 0, VK_WHOLE_SIZE, 0, &b.data));
    return b;
}

// What the header is for.

typedef struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline handle;
} Pipeline;

static Pipeline new_pipeline(void) {
    Pipeline p;
    VkDescriptorSetLayoutBinding bindings[BLUR_BUFFER_COUNT];
    for (int i = 0; i < BLUR_BUFFER_COUNT; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){blur_bindings[i].binding, blur_bindings[i].type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = BLUR_BUFFER_COUNT, .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &p.set_layout));
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(blur_push)};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &p.set_layout, .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &p.layout));

    VkShaderModule module;
    CHECK(vkCreateShaderModule(device, &(VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = sizeof blur_spirv, .pCode = blur_spirv}, NULL, &module));
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = p.layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = BLUR_ENTRY_POINT}};
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &p.handle));
    vkDestroyShaderModule(device, module, NULL);
    return p;
}

static void dispatch(Pipeline p, const Buffer buffers[BLUR_BUFFER_COUNT], const blur_push *push, const uint32_t grid[3]) {
    VkDescriptorPool sets;
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BLUR_BUFFER_COUNT};
    CHECK(vkCreateDescriptorPool(device, &(VkDescriptorPoolCreateInfo){TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size}, NULL, &sets));
    VkDescriptorSet set;
    VkDescriptorSetAllocateInfo one_set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = sets, .descriptorSetCount = 1, .pSetLayouts = &p.set_layout};
    CHECK(vkAllocateDescriptorSets(device, &one_set, &set));
    for (int i = 0; i < BLUR_BUFFER_COUNT; i++) {
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set, .dstBinding = blur_bindings[i].binding, .descriptorCount = 1,
                                      .descriptorType = blur_bindings[i].type, .pBufferInfo = &(VkDescriptorBufferInfo){buffers[i].handle, 0, VK_WHOLE_SIZE}};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }

    VkCommandPool pool;
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family}, NULL, &pool));
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device, &(VkCommandBufferAllocateInfo){TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool, .commandBufferCount = 1}, &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p.handle);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p.layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(commands, p.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *push, push);
    vkCmdDispatch(commands, grid[0], grid[1], grid[2]);
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT, .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(device, family, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyDescriptorPool(device, sets, NULL);
}

// The pixels are small whole numbers, so every sum is exact.
static long count_differences(const float *image, const float *blurred, long height, long width, float gain) {
    long differences = 0;
    for (long i = 0; i < height * width; i++) {
        float sum = 0;
        for (long dy = -1; dy <= 1; dy++) {
            for (long dx = -1; dx <= 1; dx++) {
                long y = i / width + dy, x = i % width + dx;
                if (y >= 0 && y < height && x >= 0 && x < width) sum += image[y * width + x] * (dy ? 1 : 2) * (dx ? 1 : 2);
            }
        }
        differences += blurred[i] != sum * gain;
    }
    return differences;
}

int main(int argc, char **argv) {
    if (argc != 3) FAIL("usage: blur HEIGHT WIDTH\n");
    const blur_push push = {.gain = 1.0f / 16, .image_dim0 = strtoul(argv[1], NULL, 10), .image_dim1 = strtoul(argv[2], NULL, 10)};
    uint32_t grid[3];
    uint64_t bytes[BLUR_BUFFER_COUNT];
    if (!blur_grid(&push, grid) || !blur_bytes(&push, bytes)) FAIL("the shader needs that %s\n", blur_check(&push));

    open_device();
    Pipeline pipeline = new_pipeline();
    Buffer buffers[BLUR_BUFFER_COUNT];
    for (int i = 0; i < BLUR_BUFFER_COUNT; i++) buffers[i] = new_buffer(bytes[i]);
    float *image = buffers[BLUR_BINDING_IMAGE].data;
    for (uint64_t i = 0; i < bytes[BLUR_BINDING_IMAGE] / sizeof *image; i++) image[i] = (float)(i * i % 251);

    dispatch(pipeline, buffers, &push, grid);
    long differences = count_differences(image, buffers[BLUR_BINDING_BLURRED].data, push.image_dim0, push.image_dim1, push.gain);
    printf("%ld pixels differ\n", differences);

    for (int i = 0; i < BLUR_BUFFER_COUNT; i++) {
        vkDestroyBuffer(device, buffers[i].handle, NULL);
        vkFreeMemory(device, buffers[i].memory, NULL);
    }
    vkDestroyPipeline(device, pipeline.handle, NULL);
    vkDestroyPipelineLayout(device, pipeline.layout, NULL);
    vkDestroyDescriptorSetLayout(device, pipeline.set_layout, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return differences != 0;
}
