// Floats that are summed as integers, so that their order does not matter. A traversal over the terms takes those
// within one range of exponents.
#ifndef EXPONENT_RANGES_GLSL
#define EXPONENT_RANGES_GLSL
#include "numbers.glsl"

// Infinities and NaN have a range of their own, where a sum only notes which infinities it met; NaN is both.
const int NOT_FINITE = 255, MET_POSITIVE = 1, MET_NEGATIVE = 2;

int exponent_of(float term) {
    return int(magnitude_bits(term) >> 23);
}

// Of `width` exponents up to `top`. Doubling drops the sign.
bool in_range(float term, int top, int width) {
    return 2u * floatBitsToUint(term) - (uint(top - width + 1) << 24) < uint(width) << 24;
}

// The top of the first range, from the greatest exponent among some terms. Where those are all 0, 1 is as good a guess
// as any.
int guessed_top(int exponent, int margin) {
    return min((exponent > 0 ? exponent : 127) + margin, NOT_FINITE - 1);
}

// For a term that is not finite.
int infinities_of(float term) {
    return is_nan(term) ? MET_POSITIVE | MET_NEGATIVE : floatBitsToInt(term) < 0 ? MET_NEGATIVE : MET_POSITIVE;
}

float sum_of_infinities(int met) {
    uint infinity = met == MET_NEGATIVE ? SIGN_BIT | F32_INFINITY : F32_INFINITY;
    return uintBitsToFloat(met == 0 ? 0u : met == (MET_POSITIVE | MET_NEGATIVE) ? F32_NAN : infinity);
}

#endif
