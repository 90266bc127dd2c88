// The derivative of a window's output by one of its cells.
#ifndef WINDOW_GRADIENT_GLSL
#define WINDOW_GRADIENT_GLSL
#include "gradient.glsl"
#include "window_geometry.glsl"

// A maximum's indices, or a power sum's means: its outputs before their root.
READS(SLOT_INDEX, saved)

bool steps_over(ivec4 output_cell, ivec4 cell) {
    uvec4 distance = uvec4(cell + PAD_BEFORE - output_cell * STEP);
    return distance % uvec4(DILATION) != uvec4(0);
}

// A product over the axes, so that outputs in one row or column share its factors.
float inverse_divisor(ivec4 output_cell) {
    vec4 factors = 1.0 / vec4(divisor_factors(window_of(output_cell).counts));
    return BACKWARD_DIVISOR != 0 ? 1.0 / float(BACKWARD_DIVISOR) : factors.x * factors.y * factors.z * factors.w;
}

float sum_derivative(ivec4 output_cell, ivec4 cell) {
    return (REDUCTION == REDUCE_WEIGHTED ? tap_weight(output_cell, cell) : 1.0) * inverse_divisor(output_cell);
}

// How far an index is past `first`; -1 unless that is in [0, count).
int position_from(ivec2 index, ivec2 first, int count) {
    int distance = index.x - first.x;
    return uint(distance) < uint(count) && wide_add(first, ivec2(distance, 0)).y == index.y ? distance : -1;
}

#endif
