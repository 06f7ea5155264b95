// Break, continue and return from nested selections, and a value that leaves its loop by a break.
#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { int data[]; };

int search(int from, int wanted) {
  for (int i = from; i < data.length(); i++) {
    if (i % 5 == 3) continue;
    if (i > 2) {
      if (i * i % 7 == wanted) return i;
      if (i > from + 6) break;
    }
  }
  return -1;
}

void main() {
  int id = int(gl_GlobalInvocationID.x), n = data[id], found, steps = 0;
  while (true) {
    steps++;
    if (n % 2 == 0) {
      n /= 2;
      if (n < 3) {
        found = 100 * steps + n;
        break;
      }
      continue;
    }
    n = 3 * n + 1;
  }
  data[id] = 100 * found + search(id, n);
}
