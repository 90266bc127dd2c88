// Any backward window. An item is one input cell, which gathers from the outputs whose windows hold it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "team.glsl"
#include "window_gradient.glsl"

READS(SLOT_EXTRA, input)

// An output of 0 gives no gradient, and the root of a subnormal mean is 0.
float share_of_power(int image, ivec4 output_cell, float value) {
    float exponent = intBitsToFloat(EXPONENT_BITS),
          mean = saved_float(address_of(SLOT_INDEX, image, output_cell), TYPE_F32);
    float by_mean = exponent == 1.0   ? 1.0
                    : exponent == 2.0 ? power(mean, -0.5)
                                      : power(mean, exact_divide(1.0, exponent) - 1.0);
    float factor = intBitsToFloat(MULTIPLIER_BITS) * inverse_divisor(output_cell) * by_mean;
    bool gives = exponent == 1.0 ? magnitude_bits(mean) != 0u : magnitude_bits(mean) >= 0x00800000u;
    return gives ? output_gradient(image, output_cell) * (factor * power(value, exponent - 1.0)) : 0.0;
}

float share_of(int image, ivec4 output_cell, ivec4 cell, float value) {
    if (steps_over(output_cell, cell)) {
        return 0.0;
    }
    if (REDUCTION == REDUCE_POWER) {
        return share_of_power(image, output_cell, value);
    }
    if (INDEX_TYPE == 0) {
        return output_gradient(image, output_cell) * sum_derivative(output_cell, cell);
    }
    ivec2 own_index = index_of(image, cell[C], position_in_plane(cell, IN_SIZE));
    bool won = saved_index(address_of(SLOT_INDEX, image, output_cell), INDEX_TYPE) == own_index;
    return won ? output_gradient(image, output_cell) : 0.0;
}

// Sums the shares of a team member's outputs.
ivec2 gather_shares(int image, ivec4 cell) {
    float value = REDUCTION == REDUCE_POWER ? input_float(address_of(SLOT_EXTRA, image, cell), OUT_TYPE) : 0.0;
    ivec4 first, counts = outputs_spanning(cell, first), offset = ivec4(0);
    ivec2 sum = ivec2(0);
    for (uint tap = uint(team_member()); tap < uint(int_product(counts)); tap += uint(TEAM)) {
        ivec4 output_cell = first + (TEAM > 1 ? tap_offset(tap, counts) : offset);
        sum = add_float_partials(sum, float_partial(share_of(image, output_cell, cell, value)));
        offset = next_tap(offset, counts);
    }
    return sum;
}

void main() {
    uint item = team_item();
    int image;
    ivec4 cell = piece_cell(item, IN_SIZE, image);
    ivec2 sum = team_combine(item < push.items ? gather_shares(image, cell) : ivec2(0));
    if (item < push.items && team_member() == 0) {
        store_gradient(image, cell, float_total(sum));
    }
}
