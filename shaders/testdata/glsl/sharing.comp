// Workgroup memory, barriers, atomics, subgroup operations and a texel buffer.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) coherent buffer Data { uint total; uint data[]; };
layout(binding = 1, rgba32f) uniform imageBuffer texels;
shared uint partial[8];

void main() {
  uint id = gl_LocalInvocationIndex, at = gl_GlobalInvocationID.x;
  partial[id] = subgroupQuadSwapHorizontal(data[at]) + subgroupAdd(id);
  for (uint reach = 4; reach > 0; reach /= 2) {
    barrier();
    if (id < reach) partial[id] += partial[id + reach];
  }
  barrier();
  atomicAdd(total, partial[0]);
  imageStore(texels, int(at), imageLoad(texels, int(at)).wzyx + partial[0]);
}
