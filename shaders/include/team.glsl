// TEAM invocations share one item's reduction: to fill a device when there are few items, and to keep each
// invocation's loops within the driver's budget.
#ifndef TEAM_GLSL
#define TEAM_GLSL
#include "reduction.glsl"

shared ivec2 team_partials[TEAM > 1 ? GROUP : 1];

// Neighbouring invocations read neighbouring memory: across items if channels are last, else within an item.
int team_spacing() {
    return CHANNELS_LAST != 0 ? GROUP / TEAM : 1;
}

int team_member() {
    return int(gl_LocalInvocationID.x / uint(team_spacing()) % uint(TEAM));
}

uint team_item() {
    uint items = uint(GROUP / TEAM), local = gl_LocalInvocationID.x;
    return group_index() * items + (CHANNELS_LAST != 0 ? local % items : local / uint(TEAM));
}

// The whole group must call this. Member 0 gets the result.
ivec2 team_combine(ivec2 partial) {
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        team_partials[gl_LocalInvocationID.x] = partial;
        barrier();
        if (team_member() < distance) {
            partial = combine(partial, team_partials[gl_LocalInvocationID.x + uint(distance * team_spacing())]);
        }
        barrier();
    }
    return partial;
}

#endif
