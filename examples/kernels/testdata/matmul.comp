#version 450
const int side = 8, each = 4, tile = side * each;
layout(local_size_x = side, local_size_y = side) in;
layout(push_constant) uniform Push { int m, n, k; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

shared float panelA[tile][side], panelB[side][tile];

void main() {
    int x = int(gl_LocalInvocationID.x), y = int(gl_LocalInvocationID.y);
    int top = int(gl_WorkGroupID.y) * tile, left = int(gl_WorkGroupID.x) * tile;
    float sums[each][each];
    for (int i = 0; i < each; i++)
        for (int j = 0; j < each; j++) sums[i][j] = 0;
    for (int start = 0; start < k; start += side) {
        for (int i = 0; i < each; i++) {
            int row = top + y + i * side, column = left + x + i * side;
            panelA[y + i * side][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
            panelB[y][x + i * side] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        }
        barrier();
        for (int depth = 0; depth < side; depth++)
            for (int i = 0; i < each; i++)
                for (int j = 0; j < each; j++) sums[i][j] += panelA[y + i * side][depth] * panelB[depth][x + j * side];
        barrier();
    }
    for (int i = 0; i < each; i++)
        for (int j = 0; j < each; j++) {
            int row = top + y + i * side, column = left + x + j * side;
            if (row < m && column < n) c[row * n + column] = sums[i][j];
        }
}
