// Reductions of pixels, in any order. A partial result is a word for each channel: a float sum, or a maximum's key.
//
// Keys are integers that order like the floats, whatever the device does with NaN and subnormals. Of zeros the first
// must win with its sign, so they get a range of keys, by position, in the room that NaN's many codes leave.
#ifndef PIXEL_REDUCTION_GLSL
#define PIXEL_REDUCTION_GLSL
#include "finish.glsl"
#include "image/interface.h"
#include "vectors.glsl"

int maximum_key(float v, int position) {
    uint bits = floatBitsToUint(v) ^ (MINIMUM != 0 ? SIGN_BIT : 0u), magnitude = bits & MAGNITUDE;
    int distance = int(magnitude) + ZERO_KEYS, zero = ZERO_KEYS - 2 - 2 * position + int(bits >> 31);
    bool nan_wins = MAX_RULE == MAX_NAN_WINS || (MAX_RULE == MAX_FIRST_CELL && position == 0);
    int key = magnitude == 0u ? zero : int(bits) < 0 ? -distance : distance;
    return magnitude <= F32_INFINITY ? key : nan_wins ? INT_GREATEST : INT_LEAST;
}

float value_of_key(int key) {
    int magnitude = abs(key) - ZERO_KEYS;
    uint bits = magnitude <= 0 ? uint(key) << 31 : uint(magnitude) | (uint(key) & SIGN_BIT);
    return uintBitsToFloat(bits ^ (MINIMUM != 0 ? SIGN_BIT : 0u));
}

// `position` numbers a window's cells in row-major order.
uvec4 pixel_partial(vec4 pixel, int position) {
    uvec4 partial = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        partial[lane] =
            REDUCTION == REDUCE_MAX ? uint(maximum_key(pixel[lane], position)) : floatBitsToUint(summand(pixel[lane]));
    }
    return partial;
}

// What a window without cells gives, and what changes no other.
uvec4 no_pixels() {
    if (REDUCTION != REDUCE_MAX) {
        return uvec4(0u);
    }
    if (!is_float(IN_TYPE) && MINIMUM == 0) {
        return uvec4(maximum_key(element_to_float(start_element(), IN_TYPE), 0));
    }
    return uvec4(FINITE_START - int(F32_INFINITY) - ZERO_KEYS);
}

uvec4 add_pixels(uvec4 a, uvec4 b) {
    return REDUCTION == REDUCE_MAX ? uvec4(max(ivec4(a), ivec4(b)))
                                   : floatBitsToUint(uintBitsToFloat(a) + uintBitsToFloat(b));
}

// For any number of terms. `lost` starts at 0, and keeps a sum's rounding error.
void accumulate(inout uvec4 total, inout ivec4 lost, uvec4 partial, bool many) {
    if (REDUCTION == REDUCE_MAX || !many) {
        total = add_pixels(total, partial);
        return;
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 sum = add_float_partials(ivec2(total[lane], lost[lane]), ivec2(partial[lane], 0));
        total[lane] = uint(sum.x);
        lost[lane] = sum.y;
    }
}

// Sums are divided before they are combined, while their window is at hand. `first` is true in one of its partials.
uvec4 divided(uvec4 partial, Counts counts, bool first) {
    if (REDUCTION == REDUCE_MAX) {
        return partial;
    }
    float divisor = float_divisor(counts);
    return divisor == 0.0 ? uvec4(first ? EMPTY_BITS : 0)
                          : floatBitsToUint(uintBitsToFloat(partial) * mean_of(1.0, divisor, false));
}

vec4 pixel_result(uvec4 partial) {
    vec4 result = vec4(0.0);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        result[lane] =
            finish_mean(REDUCTION == REDUCE_MAX ? value_of_key(int(partial[lane])) : uintBitsToFloat(partial[lane]));
    }
    return result;
}

#endif
