// The derivative of a window's output by one of its cells.
#include "gradient.glsl"

// A maximum's indices, or a power sum's partial results.
READS(SLOT_INDEX, saved)

bool steps_over(ivec4 output_cell, ivec4 cell) {
    uvec4 distance = uvec4(cell + PAD_BEFORE - output_cell * STEP);
    return distance % uvec4(DILATION) != uvec4(0);
}

float backward_divisor(ivec4 output_cell) {
    return BACKWARD_DIVISOR != 0 ? float(BACKWARD_DIVISOR) : float_divisor(window_of(output_cell).counts);
}

float sum_derivative(ivec4 output_cell, ivec4 cell) {
    return (REDUCTION == REDUCE_WEIGHTED ? tap_weight(output_cell, cell) : 1.0) / backward_divisor(output_cell);
}

// A power sum's derivative has a factor from the output, and one from the cell. An output of 0 gives no gradient.
bool output_factor(int image, ivec4 output_cell, out float factor) {
    float exponent = intBitsToFloat(EXPONENT_BITS), divisor = backward_divisor(output_cell);
    float mean = mean_of(float_total(saved_index(address_of(SLOT_INDEX, image, output_cell), TYPE_I64)), divisor, true);
    float by_mean = exponent == 1.0 ? 1.0 : power(mean, exact_divide(1.0, exponent) - 1.0);
    factor = intBitsToFloat(MULTIPLIER_BITS) / divisor * by_mean;
    return magnitude_bits(mean) != 0u;
}

float cell_factor(float value) {
    return power(value, intBitsToFloat(EXPONENT_BITS) - 1.0);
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
