#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push { int width, height; vec2 corner; float step; int limit; };
layout(binding = 0) writeonly buffer Pixels { uint pixels[]; };

void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    if (x >= width || y >= height) return;
    // Without "precise", a fused product would change which points escape.
    precise vec2 c = corner + vec2(x, -y) * step, z = vec2(0);
    int n = 0;
    for (; n < limit; n++) {
        precise float squared = z.x * z.x + z.y * z.y;
        if (squared > 4) break;
        z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }
    uint colour = n < limit ? (3 * n & 255) | (7 * n & 255) << 8 | (64 + 11 * n & 255) << 16 : 0;
    pixels[y * width + x] = colour | 0xFF000000u;
}
