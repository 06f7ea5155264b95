// The Vulkan side of the host. For brevity all memory is mapped, and each launch is waited for.
// A fast host records the launches in one command buffer, and keeps its data in device-local memory.
#ifndef DEVICE_H
#define DEVICE_H

#include <vulkan/vulkan.h>

#include "json.h"

// Every range that is bound has a multiple of this size.
enum { PADDING = 32 };

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint8_t *data;
    int references;
} Buffer;

// What a buffer register holds. It is empty if buffer is NULL.
typedef struct {
    Buffer *buffer;
    int64_t offset, size;
} Range;

// Opens the first device that suits the plan's target, and loads the module.
void device_open(const Json *plan, const void *spirv, size_t spirv_size);
void device_close(void);

// Returns a new buffer of zeros, with one reference.
Range range_new(int64_t size);
// Returns r with one more reference.
Range range_share(Range r);
// Gives up a reference, and empties *r. The last one destroys the buffer.
void range_drop(Range *r);

// Runs a kernel. ranges has one for each of its bindings.
void device_launch(int64_t kernel, const int64_t groups[3], const Range *ranges, const uint32_t *params, size_t words);

#endif
