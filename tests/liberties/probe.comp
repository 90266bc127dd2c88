#version 450
// Divides as scalars and as a vector, and unpacks halves, on operands that no compiler can see.

layout(local_size_x = 64) in;
layout(binding = 0) buffer Probe {
    vec4 dividends, divisors;
    uvec4 halves;
    vec4 scalar_quotients, vector_quotients;
    vec2 unpacked[4];
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < 4) {
        scalar_quotients[i] = dividends[i] / divisors[i];
        unpacked[i] = unpackHalf2x16(halves[i]);
    } else if (i == 4) {
        vector_quotients = dividends / divisors;
    }
}
