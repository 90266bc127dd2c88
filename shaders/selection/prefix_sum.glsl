// Sums over a group.
#ifndef PREFIX_SUM_GLSL
#define PREFIX_SUM_GLSL
#include "pass.glsl"

shared uint partial_sums[2 * GROUP];

// The sum of `value` over this invocation and those before it. A barrier must come between two calls.
uint prefix_sum(uint value) {
    uint local = gl_LocalInvocationID.x, side = 0u;
    [[dont_unroll]] for (uint reach = 1u; reach < uint(GROUP); reach *= 4u) {
        partial_sums[side + local] = value;
        barrier();
        [[unroll]] for (uint i = 1u; i < 4u; i++) {
            uint earlier = partial_sums[side + local - min(i * reach, local)];
            value += i * reach <= local ? earlier : 0u;
        }
        side ^= uint(GROUP);
    }
    return value;
}

#endif
