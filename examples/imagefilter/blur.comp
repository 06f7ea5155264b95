#version 450
// One pass of a box blur. Run it along x and then along y.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
layout(push_constant) uniform Pass {
  ivec2 direction;
  int radius;
};

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(target);
  if (any(greaterThanEqual(at, size))) return;
  vec4 sum = vec4(0);
  for (int i = -radius; i <= radius; i++) {
    sum += imageLoad(source, clamp(at + i * direction, ivec2(0), size - 1));
  }
  imageStore(target, at, sum / (2 * radius + 1));
}
