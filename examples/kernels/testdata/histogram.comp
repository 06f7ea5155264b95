#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) readonly buffer Data { uint data[]; };
layout(binding = 1) buffer Counts { uint counts[256]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < n) atomicAdd(counts[data[i / 4] >> (i % 4 * 8) & 255], 1);
}
