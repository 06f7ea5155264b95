#version 450
// One step is two dispatches: first with moving = 0, and then with moving = 1.
layout(local_size_x = 64) in;
layout(constant_id = 0) const bool moving = false;
layout(push_constant) uniform Push { float dt; uint n; };
layout(binding = 0) buffer Bodies { vec4 bodies[]; };
layout(binding = 1) buffer Velocities { float velocities[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= n) return;
    vec3 at = bodies[i].xyz, velocity = vec3(velocities[3 * i], velocities[3 * i + 1], velocities[3 * i + 2]);
    if (moving) {
        bodies[i].xyz = at + velocity * dt;
        return;
    }
    vec3 pull = vec3(0);
    for (uint j = 0; j < n; j++) {
        vec4 other = bodies[j];
        vec3 d = other.xyz - at;
        float squared = dot(d, d) + 0.01;
        pull += d * (other.w / (squared * sqrt(squared)));
    }
    velocity += pull * dt;
    for (int axis = 0; axis < 3; axis++) velocities[3 * i + axis] = velocity[axis];
}
