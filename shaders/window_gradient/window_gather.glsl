// One cell's gradient, output by output, for any description.
#ifndef WINDOW_GATHER_GLSL
#define WINDOW_GATHER_GLSL
#include "window_gradient.glsl"

float share_of(int image, ivec4 output_cell, ivec4 cell, float value) {
    if (steps_over(output_cell, cell)) {
        return 0.0;
    }
    if (REDUCTION == REDUCE_POWER) {
        return share_of_power(image, output_cell, value);
    }
    return INDEX_TYPE == 0 ? output_gradient(image, output_cell) * sum_derivative(output_cell, cell)
                           : share_of_maximum(image, output_cell, cell);
}

// Sums the shares of every `members`-th output. Only a power sum needs `value`, the cell's own in the forward pass.
ivec2 gather_shares(int image, ivec4 cell, float value, int member, int members) {
    ivec4 first, counts = outputs_spanning(cell, first), offset = ivec4(0);
    ivec2 sum = ivec2(0);
    for (uint tap = uint(member); tap < uint(int_product(counts)); tap += uint(members)) {
        ivec4 output_cell = first + (members > 1 ? tap_offset(tap, counts) : offset);
        sum = add_float_partials(sum, float_partial(share_of(image, output_cell, cell, value)));
        offset = next_tap(offset, counts);
    }
    return sum;
}

#endif
