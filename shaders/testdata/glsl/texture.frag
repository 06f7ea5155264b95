// Samplers, image operands, derivatives and discard.
#version 450
layout(set = 0, binding = 0) uniform sampler2D colors[2];
layout(set = 0, binding = 1) uniform texture2D depths;
layout(set = 0, binding = 2) uniform samplerShadow compare;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int layer;
layout(location = 0, index = 0) out vec4 color;

void main() {
  color = texture(colors[0], uv, 0.5) + textureGradOffset(colors[1], uv, dFdx(uv), dFdy(uv), ivec2(1, -1));
  for (int i = 0; i < layer; i++) {
    if (texture(sampler2DShadow(depths, compare), vec3(uv, i)) < 0.5) discard;
  }
  color.a = textureQueryLod(colors[0], uv).x;
}
