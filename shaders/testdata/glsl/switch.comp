// Fall-through, a default in the middle, and exits from a switch inside a loop.
#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { int data[]; };

void main() {
  int id = int(gl_GlobalInvocationID.x), sum = data[id];
  for (int i = 0; i < 6; i++) {
    switch (id + i - 2) {
      case -2: sum += 1;
      case 0: sum *= 2; break;
      default: sum -= i;
      case 3: case 4:
        if (sum > 9) break;
        sum += 7;
        continue;
      case 9: data[id] = -sum; return;
    }
    sum ^= 1;
  }
  data[id] = sum;
}
