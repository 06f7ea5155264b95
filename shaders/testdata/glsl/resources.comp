// Sets and bindings out of order, a uniform buffer, push and specialization constants, and an array's length.
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int repeat = 2;
layout(constant_id = 2) const bool negate = false;
layout(constant_id = 3) const float bias = 0.5;
const int twice = 2 * repeat;

layout(std430, set = 1, binding = 0) writeonly buffer Result { float result[]; };
layout(std140, set = 0, binding = 7) uniform Weights { vec4 weights; };
layout(std430, set = 0, binding = 2) readonly buffer Source { float source[]; };
layout(push_constant) uniform Push { float scale; ivec2 range; } push;

void main() {
  int id = int(gl_GlobalInvocationID.x);
  if (id >= source.length()) return;
  float terms[twice], sum = bias;
  for (int i = 0; i < twice; i++) terms[i] = source[id] * weights[i % 4];
  for (int i = push.range.x; i < min(push.range.y, twice); i++) sum += terms[i];
  result[id] = (negate ? -sum : sum) * push.scale + 1000.0 * source.length();
}
