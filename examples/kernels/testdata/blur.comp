#version 450
layout(local_size_x = 16, local_size_y = 4) in;
layout(push_constant) uniform Push { int width, height; };
layout(binding = 0) readonly buffer Picture { float pix[]; };
layout(binding = 1) writeonly buffer Blurred { float blurred[]; };

const float binomial[5] = {1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16};

void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++)
            sum += binomial[i] * binomial[j] * pix[clamp(y + i - 2, 0, height - 1) * width + clamp(x + j - 2, 0, width - 1)];
    blurred[y * width + x] = sum;
}
