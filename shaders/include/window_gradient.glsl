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

// A power sum's derivative has a factor from the output, and one from the cell. An output of 0 gives no gradient,
// and the root of a subnormal mean is 0.
bool output_factor(float mean, ivec4 output_cell, out float factor) {
    float exponent = intBitsToFloat(EXPONENT_BITS);
    float by_mean = exponent == 1.0   ? 1.0
                    : exponent == 2.0 ? power(mean, -0.5)
                                      : power(mean, exact_divide(1.0, exponent) - 1.0);
    factor = intBitsToFloat(MULTIPLIER_BITS) * inverse_divisor(output_cell) * by_mean;
    return exponent == 1.0 ? magnitude_bits(mean) != 0u : magnitude_bits(mean) >= 0x00800000u;
}

float saved_mean(int image, ivec4 output_cell) {
    return saved_float(address_of(SLOT_INDEX, image, output_cell), TYPE_F32);
}

float cell_factor(float value) {
    return power(value, intBitsToFloat(EXPONENT_BITS) - 1.0);
}

float share_of_power(int image, ivec4 output_cell, float value) {
    float factor;
    bool gives = output_factor(saved_mean(image, output_cell), output_cell, factor);
    return gives ? output_gradient(image, output_cell) * (factor * cell_factor(value)) : 0.0;
}

float share_of_maximum(int image, ivec4 output_cell, ivec4 cell) {
    ivec2 own_index = index_of(image, cell[C], position_in_plane(cell, IN_SIZE));
    bool won = saved_index(address_of(SLOT_INDEX, image, output_cell), INDEX_TYPE) == own_index;
    return won ? output_gradient(image, output_cell) : 0.0;
}

// How far an index is past `first`; -1 unless that is in [0, count).
int position_from(ivec2 index, ivec2 first, int count) {
    int distance = index.x - first.x;
    return uint(distance) < uint(count) && wide_add(first, ivec2(distance, 0)).y == index.y ? distance : -1;
}

#endif
