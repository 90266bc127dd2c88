// Any backward window. An item is one input cell, which gathers from the outputs whose windows hold it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "team.glsl"
#include "window_gradient.glsl"

READS(SLOT_EXTRA, input)

float share_of(int image, ivec4 output_cell, ivec4 cell) {
    if (steps_over(output_cell, cell)) {
        return 0.0;
    }
    if (REDUCTION == REDUCE_POWER) {
        return share_of_power(image, output_cell, input_float(address_of(SLOT_EXTRA, image, cell), OUT_TYPE));
    }
    return INDEX_TYPE == 0 ? output_gradient(image, output_cell) * sum_derivative(output_cell, cell)
                           : share_of_maximum(image, output_cell, cell);
}

void main() {
    uint item = team_item();
    int image;
    ivec4 cell = piece_cell(item, IN_SIZE, image), first, counts = outputs_spanning(cell, first);
    uint total = item < push.items ? uint(int_product(counts)) : 0u;
    ivec2 sum = ivec2(0);
    ivec4 offset = ivec4(0);
    for (uint tap = uint(team_member()); tap < total; tap += uint(TEAM)) {
        ivec4 output_cell = first + (TEAM > 1 ? tap_offset(tap, counts) : offset);
        sum = add_float_partials(sum, float_partial(share_of(image, output_cell, cell)));
        offset = next_tap(offset, counts);
    }
    sum = team_combine(sum);
    if (item < push.items && team_member() == 0) {
        store_gradient(image, cell, float_total(sum));
    }
}
