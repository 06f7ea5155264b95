#version 450
// Each invocation writes one word for each feature, none of whose results depends on rounding.
layout(local_size_x = 2, local_size_y_id = 0) in;
layout(constant_id = 1) const int N = 3;
const int M = N * 2 + 1;
struct Item { vec3 v; int tag[2]; };
layout(binding = 0, std140) uniform In { layout(row_major) mat2x3 rows; mat3 columns; Item items[2]; } given;
layout(binding = 2) buffer Out { uint count; int words[]; };
layout(push_constant) uniform Push { int by; } push;
shared int slots[2];
int at = 0;

void put(int x) { words[int(gl_GlobalInvocationID.x) * 48 + at++] = x; }
void put(float x) { put(int(x * 16)); }
void put(vec3 v) { put(v.x + 2 * v.y + 4 * v.z); }
void twice(inout int x) { x *= 2; }
int choose(bool c) { if (c) return 3; else return 5; }

void main() {
    int id = int(gl_GlobalInvocationID.x), x = id * 37 - 50;
    float f = float(x) / 4;
    put(int(gl_LocalInvocationIndex + 10 * gl_NumWorkGroups.x + 100 * gl_WorkGroupSize.x) + push.by);
    put(words.length());
    put(given.rows * vec2(1, f));
    put(given.rows[id & 1]);
    put(given.rows[1][id % 3]);
    put(vec3(1, 2, f) * transpose(given.columns * given.columns * 2.0));
    put(outerProduct(vec3(1, 2, f), vec2(3, 4))[1]);
    Item item = given.items[id & 1];
    put(cross(item.v, vec3(1, f, 2)).zxy);
    put(reflect(item.v, vec3(0, 1, 0)) + faceforward(item.v, vec3(f), vec3(1)));
    put(item.tag[1]);
    int table[M], sum = 0;
    for (int i = 0; i < M; i++) table[i] = i * x;
    for (int i = 0; ; i++) {
        if (i == 1) continue;
        switch (i + id) { case 2: sum += 100; case 3: sum += 1000; break; default: twice(sum); }
        if (i >= M - 1) break;
        sum += table[i];
    }
    put(sum);
    put(choose(x < 0));
    bvec3 less = lessThan(ivec3(x, 0, -x), ivec3(5));
    less[id % 3] = !less[id % 3];
    put(int(any(less)) + 2 * int(all(less)) + 4 * int(less.z));
    put(x % 7); put(x / 7); put(x >> 2); put(int(uint(x) >> 3u));
    put(mod(f, 3.0)); put(fract(f)); put(sign(f)); put(sign(x) + abs(x)); put(clamp(x, -20, 20));
    put(mix(f, 3.0, 0.25)); put(step(0.0, f)); put(smoothstep(0.0, 2.0, float(id))); put(ldexp(f, id)); put(length(vec2(3, 4) * f));
    put(bitfieldExtract(x, 2, id)); put(int(bitfieldExtract(uint(x), 1, 5))); put(bitfieldInsert(x, 5, id, id + 1));
    put(findLSB(x * id) + 100 * findMSB(x) + 10000 * findMSB(uint(id))); put(bitCount(x) + bitfieldReverse(x));
    uint carry, high, low;
    put(int(uaddCarry(uint(x), 40u, carry) + carry)); put(int(usubBorrow(30u, uint(x), carry) + carry));
    umulExtended(uint(x), 77777u, high, low); put(int(high ^ low));
    put(int(packHalf2x16(vec2(f, 1)))); put(unpackHalf2x16(0x3c004200u).x);
    put(int(packSnorm4x8(vec4(f, 0, 1, -1)) ^ packUnorm2x16(vec2(f, 1)))); put(unpackSnorm2x16(0x80007fffu).y + unpackUnorm4x8(255u).x);
    put(int(isinf(1.0 / float(id))) + 2 * int(isnan(f)));
    slots[gl_LocalInvocationIndex] = x;
    put(atomicCompSwap(slots[gl_LocalInvocationIndex], x, 7) + atomicMin(slots[gl_LocalInvocationIndex], 0));
    atomicAdd(count, uint(at));
}
