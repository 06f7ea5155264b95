#version 450
layout(set = 0, binding = 0) buffer Data { vec2 pair; float single; } data;

void main() {
  data.pair = sqrt(data.pair);
  data.single = sqrt(data.single);
}
