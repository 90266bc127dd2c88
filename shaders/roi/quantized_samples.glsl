// Bilinear samples of 8-bit maps, in integers: each weight is quantised on its own, and the sum is rescaled by a
// 31-bit multiplier and a shift, which round in turn.
#ifndef QUANTIZED_SAMPLES_GLSL
#define QUANTIZED_SAMPLES_GLSL
#include "box_geometry.glsl"
#include "elements.glsl"

ivec4 quantized_weights(vec4 weights) {
    ivec4 quantized;
    [[unroll]] for (int i = 0; i < 4; i++) {
        quantized[i] = int(round_away(exact_divide(weights[i], 1.0 / 255.0)));
    }
    return quantized;
}

// The product of a 64-bit sum and a multiplier of 31 fraction bits, with halves rounded up.
ivec2 scale_sum(ivec2 sum, int multiplier) {
    uvec2 low;
    umulExtended(uint(sum.x), uint(multiplier), low.y, low.x);
    low = uvec2(wide_add(ivec2(low), ivec2(1 << 30, 0)));
    return wide_add(wide_multiply(2 * sum.y, multiplier), ivec2(low.y << 1 | low.x >> 31, 0));
}

// For a result that fits one word.
uint wide_shift_right(uvec2 v, int shift) {
    return shift > 63 ? 0u : shift > 31 ? v.y >> (shift - 32) : v.x >> shift | v.y << 1 << (31 - shift);
}

uint finish_quantized_samples(ivec2 sum, ivec2 samples) {
    int gain =
        floatBitsToInt(exact_divide(intBitsToFloat(GAIN_BITS), exact_multiply(float(samples.x), float(samples.y))));
    int shift = 126 - (gain >> 23), least = OUT_TYPE == TYPE_U8 ? 0 : -128;
    ivec2 scaled = scale_sum(sum, ((gain & 0x7fffff) | 0x800000) << 7);
    uvec2 magnitude = wide_abs(scaled);
    int rounded = int(min(shift == 0 ? magnitude.x : (wide_shift_right(magnitude, shift - 1) + 1u) >> 1, 512u));
    return int_to_element(clamp((scaled.y < 0 ? -rounded : rounded) + OUT_ZERO_POINT, least, least + 255), OUT_TYPE);
}

#endif
