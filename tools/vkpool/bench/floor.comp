#version 450
// The least that moving some bytes costs: each invocation copies sixteen.

layout(local_size_x_id = 0) in;

layout(binding = 0) readonly buffer Source {
    uvec4 source[];
};
layout(binding = 1) writeonly buffer Target {
    uvec4 target[];
};
layout(push_constant) uniform Push {
    uint count;
};

void main() {
    uint i = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    if (i < count)
        target[i] = source[i];
}
