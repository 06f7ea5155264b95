// A device for the host in examples/c, whose kernels are linked in. It calls them one invocation at a time.
#include "device.h"

#include <stdlib.h>

// The test writes this. It calls a kernel with a pointer for each of its bindings, its push constants and nine ids.
void call_kernel(int64_t kernel, void **buffers, const void *push, const uint32_t *ids);

static const Json *plan;

void device_open(const Json *opened, const void *spirv, size_t spirv_size) {
    (void)spirv, (void)spirv_size;
    plan = opened;
}

void device_close(void) {}

Range range_new(int64_t size) {
    Buffer *buffer = allocate(1, sizeof *buffer);
    *buffer = (Buffer){.data = allocate((size_t)size + PADDING, 1), .references = 1};
    return (Range){buffer, 0, size};
}

Range range_share(Range r) {
    if (r.buffer) r.buffer->references++;
    return r;
}

void range_drop(Range *r) {
    if (r->buffer && --r->buffer->references == 0) {
        free(r->buffer->data);
        free(r->buffer);
    }
    *r = (Range){0};
}

void device_launch(int64_t index, const int64_t groups[3], const Range *ranges, const uint32_t *params, size_t words) {
    (void)words;
    const Json *kernel = json_item(plan, "kernels", index);
    size_t count = json_field(kernel, "bindings")->count;
    void **buffers = allocate(count + 1, sizeof *buffers);
    for (size_t i = 0; i < count; i++) buffers[i] = ranges[i].buffer->data + ranges[i].offset;
    buffers[count] = (void *)params; // for a kernel with a param_binding
    uint32_t size[3], ids[9];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (uint32_t)json_item(kernel, "workgroup_size", axis)->number;
        ids[6 + axis] = (uint32_t)groups[axis];
    }
#define EACH(i, n) for (ids[i] = 0; ids[i] < (n); ids[i]++)
    EACH(2, ids[8]) EACH(1, ids[7]) EACH(0, ids[6]) EACH(5, size[2]) EACH(4, size[1]) EACH(3, size[0]) {
        call_kernel(index, buffers, params, ids);
    }
    free(buffers);
}
