// Hints on nested constructs, a selection in a continue construct, and unreachable merge blocks.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { int data[]; };

int twice(int x) { return 2 * x; }

int sign3(int x) {
  [[branch]] if (x < 3) return -1; else return 1;
}

void main() {
  int id = int(gl_GlobalInvocationID.x), x = data[id], k = 0;
  [[dont_unroll]] for (int i = 0; i < x; i += i > 1 ? twice(1) : 1) {
    [[unroll]] for (int j = 0; j < 3; j++) {
      [[flatten]] if (j == i) k += j;
    }
  }
  [[dependency_length(4)]] do { k += x; } while (k < 20);
  do { k *= 2; } while (k < 50 && twice(k) < 90);
  for (;;) {
    data[id] = k * sign3(x);
    return;
  }
}
