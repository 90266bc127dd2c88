// The means of windows of at most TAPS cells, by a scale that does not depend on the sum, so that outputs can share it.
#ifndef WINDOW_MEANS_GLSL
#define WINDOW_MEANS_GLSL
#include "running.glsl"
#include "window_geometry.glsl"

// Up to this divisor, a byte's mean is the top byte of one integer product.
const int MOST_SCALED_TAPS = 128;

bool scales_bytes() {
    return REDUCTION == REDUCE_SUM && rounds_bytes_plainly() && int_product(TAPS) <= MOST_SCALED_TAPS;
}

bool has_scale() {
    return (scales_bytes() || (REDUCTION == REDUCE_SUM && is_float(IN_TYPE))) && HOLD_CELLS != 0;
}

// A product over the axes, so that outputs in one row or column share its factors. For bytes it is 2^24 over the
// divisor, too large by a margin that covers the device's division but moves no mean past a half.
uint scale_of(Counts counts) {
    vec4 factors = 1.0 / vec4(divisor_factors(counts));
    float inverse = factors.x * factors.y * factors.z * (factors.w * (scales_bytes() ? 16777248.0 : 1.0));
    return scales_bytes() ? uint(inverse) + 1u : floatBitsToUint(inverse);
}

uint scaled_result(int sum, uint scale, Counts counts) {
    if (!scales_bytes()) {
        return floatBitsToUint(finish_mean(intBitsToFloat(sum) * uintBitsToFloat(scale)));
    }
    sum += PAD_VALUE * (int_product(divisor_factors(counts)) - int_product(counts.cells));
    uint mean = uint(IN_TYPE == TYPE_U8 ? sum : abs(sum)) * scale + (ROUNDING == ROUND_HALF_AWAY ? 1u << 23 : 0u);
    return clamp_and_remap(IN_TYPE != TYPE_U8 && sum < 0 ? -(mean & element_mask(IN_TYPE)) : mean);
}

// As running_result.
uint window_running_result(ivec2 running, Counts counts) {
    if (has_scale()) {
        return scaled_result(running.x, scale_of(counts), counts);
    }
    return running_result(running, counts);
}

#endif
