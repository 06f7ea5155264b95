// Structures that differ only in layout, matrices, constant arrays and mixed signedness.
#version 450
layout(local_size_x = 2) in;
struct Item { mat2 turn; uvec2 count; float weights[2]; };
layout(std430, binding = 0) buffer Items { Item items[]; };
const float table[2][2] = {{1.5, -2.0}, {0.25, 1e-3}};

void main() {
  uint id = gl_GlobalInvocationID.x;
  Item item = items[id];
  precise float exact = item.weights[0] * table[id % 2][1] + 1.0;
  mediump float rough = sqrt(abs(determinant(item.turn)));
  uint carry;
  item.count = uvec2(uaddCarry(item.count.x, item.count.y, carry) >> int(id), carry + uint(findMSB(item.count.y)));
  item.turn = transpose(item.turn) * mat2(0, 1, -1, 0);
  item.weights = float[](exact, (item.turn * vec2(rough, 1)).yx.x);
  items[id] = item;
}
