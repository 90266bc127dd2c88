// Any backward window. An item is one input cell, which gathers from the outputs whose windows hold it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "team.glsl"
#include "window_gradient/window_gather.glsl"

READS(SLOT_EXTRA, input)

void main() {
    uint item = team_item();
    int image;
    ivec4 cell = piece_cell(item, IN_SIZE, image);
    ivec2 sum = ivec2(0);
    if (item < push.items) {
        float value = REDUCTION == REDUCE_POWER ? input_float(address_of(SLOT_EXTRA, image, cell), OUT_TYPE) : 0.0;
        sum = gather_shares(image, cell, value, team_member(), TEAM);
    }
    sum = team_combine(sum);
    if (item < push.items && team_member() == 0) {
        store_gradient(image, cell, float_total(sum));
    }
}
