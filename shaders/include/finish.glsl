// From a reduced value to an output element: divisor, root, rounding, clamp and table.
#ifndef FINISH_GLSL
#define FINISH_GLSL
#include "reduction.glsl"

// The taps of a window or bin along each axis: those that land on the input, and those that DIVIDE_BY_PADDED counts.
struct Counts {
    ivec4 cells, padded;
};

ivec4 divisor_factors(Counts counts) {
    return DIVISOR_RULE == DIVIDE_BY_FIXED   ? ivec4(FIXED_DIVISOR, 1, 1, 1)
           : DIVISOR_RULE == DIVIDE_BY_CELLS ? counts.cells
                                             : counts.padded;
}

int int_product(ivec4 v) {
    return v.x * v.y * v.z * v.w;
}

float float_divisor(Counts counts) {
    vec4 factors = vec4(divisor_factors(counts));
    return factors.x * factors.y * factors.z * factors.w;
}

uint empty_element() {
    return constant_element(EMPTY_BITS, OUT_TYPE);
}

uint clamped(uint element, int type) {
    if (CLAMPS != 0) {
        uint lowest = constant_element(LOWEST_BITS, type), highest = constant_element(HIGHEST_BITS, type);
        int rank = rank_of(element & element_mask(type), type);
        element = rank < rank_of(lowest, type) ? lowest : element;
        element = rank > rank_of(highest, type) && rank != NAN_RANK ? highest : element;
    }
    return element;
}

uint clamp_and_remap(uint element) {
    element = clamped(element, OUT_TYPE);
    if (REMAPS != 0) {
        uint byte = element >> 24;
        element = loose_element(uniforms.table[byte >> 4][byte >> 2 & 3u], byte & 3u, OUT_TYPE);
    }
    return element;
}

uint finish_maximum(uint element) {
    return clamp_and_remap(IN_TYPE == OUT_TYPE ? element
                                               : float_to_element(element_to_float(element, IN_TYPE), OUT_TYPE));
}

// The output before it is rounded to its type.
float finish_mean(float mean) {
    if (REDUCTION == REDUCE_POWER && KEEPS_MEANS == 0) {
        float exponent = intBitsToFloat(EXPONENT_BITS);
        mean = exponent == 2.0 ? power(mean, 0.5) : exponent == 1.0 ? mean : power(mean, exact_divide(1.0, exponent));
    }
    return uintBitsToFloat(clamped(floatBitsToUint(mean), TYPE_F32));
}

// `exactly` spends a few dozen instructions on a correctly rounded quotient; otherwise it is within 3 ULP.
float mean_of(float sum, float divisor, bool exactly) {
    sum *= REDUCTION == REDUCE_POWER ? intBitsToFloat(MULTIPLIER_BITS) : 1.0;
    return exactly && is_finite(sum) ? exact_divide(sum, divisor) : sum * (1.0 / divisor);
}

uint finish_float_sum(float sum, Counts counts) {
    float divisor = float_divisor(counts);
    return divisor == 0.0 ? empty_element() : float_to_element(finish_mean(mean_of(sum, divisor, true)), OUT_TYPE);
}

// The quotient fits 17 bits, so a float estimate is off by one at most, and the low word settles the rest.
int rounded_quotient(ivec2 sum, int divisor) {
    bool negative = sum.y < 0;
    uvec2 magnitude = wide_abs(sum);
    int quotient = int((float(magnitude.y) * 4294967296.0 + float(magnitude.x)) * (1.0 / float(divisor)));
    int remainder = int(magnitude.x) - quotient * divisor;
    int correction = remainder < 0 ? -1 : int(remainder >= divisor);
    quotient += correction;
    remainder -= correction * divisor;
    int excess = remainder - (divisor - remainder);
    if (ROUNDING != ROUND_TOWARD_ZERO) {
        quotient += int(excess > 0 || (excess == 0 && (ROUNDING == ROUND_HALF_AWAY || (quotient & 1) != 0)));
    }
    return negative ? -quotient : quotient;
}

float wide_to_float(ivec2 v) {
    uvec2 magnitude = wide_abs(v);
    float size = exact_add(float(magnitude.y) * 4294967296.0, float(magnitude.x));
    return v.y < 0 ? -size : size;
}

bool sums_in_order() {
    return ROUNDING == ROUND_F32_IN_ORDER && WHOLE_INPUT == 0;
}

// By the rules ROUND_F32_*. A sum in order is a float.
uint finish_quantized_sum(ivec2 sum, Counts counts) {
    float divisor = float(int_product(divisor_factors(counts))), zero = float(OUT_ZERO_POINT), mean;
    float in_scale = intBitsToFloat(IN_SCALE_BITS), out_scale = intBitsToFloat(OUT_SCALE_BITS);
    if (sums_in_order()) {
        mean = exact_add(exact_divide(exact_divide(float_total(sum), divisor), out_scale), zero);
    } else if (ROUNDING == ROUND_F32_BY_AXIS) {
        vec4 cells = vec4(counts.cells);
        mean = exact_multiply(wide_to_float(sum),
                              exact_divide(exact_divide(exact_divide(1.0, cells[D]), cells[H]), cells[W]));
    } else {
        float centred = wide_to_float(wide_add(sum, wide_multiply(-PAD_VALUE, int_product(counts.cells))));
        mean = exact_multiply(centred, exact_divide(in_scale, exact_multiply(out_scale, divisor)));
        mean = exact_add(ROUNDING == ROUND_F32_WITH_ZERO ? mean : roundEven(mean), zero);
    }
    float least = OUT_TYPE == TYPE_U8 ? 0.0 : -128.0;
    return int_to_element(int(roundEven(clamp(mean, least, least + 255.0))), OUT_TYPE);
}

// Whether the mean of bytes may be taken by a product, which is exact but for halves that go to even.
bool rounds_bytes_plainly() {
    return type_bytes(IN_TYPE) == 1 && (ROUNDING == ROUND_HALF_AWAY || ROUNDING == ROUND_TOWARD_ZERO);
}

uint finish_int_sum(ivec2 sum, Counts counts) {
    int divisor = int_product(divisor_factors(counts));
    if (divisor == 0) {
        return empty_element();
    }
    if (ROUNDING >= ROUND_F32_WITH_ZERO) {
        return finish_quantized_sum(sum, counts);
    }
    if (PAD_VALUE != 0) {
        sum = wide_add(sum, wide_multiply(PAD_VALUE, divisor - int_product(counts.cells)));
    }
    return clamp_and_remap(int_to_element(rounded_quotient(sum, divisor), OUT_TYPE));
}

uint finish_partial(ivec2 partial, Counts counts) {
    if (REDUCTION == REDUCE_MAX) {
        // A narrow type holds a start of -FLT_MAX as -inf.
        bool starts_wide = FINITE_START != 0 && is_float(IN_TYPE) && IN_TYPE != TYPE_F32 && OUT_TYPE == TYPE_F32;
        return starts_wide && partial.x == INT_LEAST ? F32_LEAST : finish_maximum(mirrored(winner_element(partial)));
    }
    return has_float_sums() ? finish_float_sum(float_total(partial), counts) : finish_int_sum(partial, counts);
}

#endif
