// Any backward window. An item is one input cell, which gathers from the outputs whose windows hold it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "team.glsl"
#include "window_gradient.glsl"

READS(SLOT_EXTRA, input)

// An output's gradient times its derivative by one of its cells, for the sums.
float share_of_sum(int image, ivec4 output_cell, ivec4 cell) {
    float gradient = output_gradient(image, output_cell), factor;
    if (REDUCTION != REDUCE_POWER) {
        return gradient * sum_derivative(output_cell, cell);
    }
    if (!output_factor(image, output_cell, factor)) {
        return 0.0;
    }
    return gradient * (factor * cell_factor(input_float(address_of(SLOT_EXTRA, image, cell), OUT_TYPE)));
}

float share_of(int image, ivec4 output_cell, ivec4 cell) {
    if (steps_over(output_cell, cell)) {
        return 0.0;
    }
    return INDEX_TYPE == 0 ? share_of_sum(image, output_cell, cell) : share_of_maximum(image, output_cell, cell);
}

void main() {
    uint item = team_item();
    int image;
    ivec4 cell = piece_cell(item, IN_SIZE, image), first, counts;
    [[unroll]] for (int axis = 0; axis < 4; axis++) {
        ivec2 outputs = outputs_spanning(axis, cell[axis]);
        first[axis] = outputs.x;
        counts[axis] = outputs.y - outputs.x;
    }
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
