// The fast kernels' reductions: cheaper than reduction.glsl's, and exact if cells are added in row-major order.
//
// A maximum without indices compares keys: integers that order like the elements, with every NaN rotated to the end
// that its rule wants. One integer maximum then does a tap, whatever the device does with NaN and subnormals. Keys put
// -0 below +0, where the first zero should win; so a kernel watches for -0, and redoes the rare output that needs it.
#ifndef RUNNING_GLSL
#define RUNNING_GLSL
#include "finish.glsl"
#include "vectors.glsl"

bool uses_keys() {
    return REDUCTION == REDUCE_MAX && INDEX_TYPE == 0;
}

bool sums_floats() {
    return REDUCTION != REDUCE_MAX && is_float(IN_TYPE);
}

uint flip_negative(uint bits) {
    return bits ^ (uint(int(bits) >> 31) & MAGNITUDE);
}

uint key_rotation() {
    uint nans = (MAGNITUDE - infinity_of(IN_TYPE)) & element_mask(IN_TYPE);
    return MAX_RULE == MAX_NAN_WINS ? -nans : nans;
}

// Both ways, the spare bits are noise that never reaches the element's own.
int key_of(uint element) {
    return int(is_float(IN_TYPE)    ? flip_negative(element) + key_rotation()
               : IN_TYPE == TYPE_U8 ? element ^ SIGN_BIT
                                    : element);
}

uint element_of_key(int key) {
    if (!is_float(IN_TYPE)) {
        return IN_TYPE == TYPE_U8 ? uint(key) ^ SIGN_BIT : uint(key);
    }
    return flip_negative(uint(MAX_RULE == MAX_NAN_WINS ? key : max(key, key_of(start_element()))) - key_rotation());
}

uint swap_zeros(uint element) {
    return is_float(IN_TYPE) && (element & element_mask(IN_TYPE) & MAGNITUDE) == 0u ? element ^ SIGN_BIT : element;
}

// A map that is read many times is turned into keys once, and those are cheaper to turn back. What cannot win is
// already the start, or under MAX_FIRST_CELL the NaN with the least key. The zeros' signs are swapped, so that -0 is
// the greater, and a maximum shows whether it met one.
int prepared_key(uint element) {
    if (!is_float(IN_TYPE)) {
        return key_of(element);
    }
    element &= element_mask(IN_TYPE);
    uint loser = MAX_RULE == MAX_FIRST_CELL ? ~0u : start_element();
    return int(flip_negative(candidate(element, 0, false).x == INT_LEAST ? loser : swap_zeros(element)));
}

// Its zeros are still swapped.
uint element_of_prepared_key(int key) {
    return is_float(IN_TYPE) ? flip_negative(uint(key)) : element_of_key(key);
}

bool uses_float_keys() {
    return uses_keys() && is_float(IN_TYPE);
}

// Only in -0 does subtracting 1 clear the sign. A borrow from the other half can raise a false alarm, which is
// harmless.
uint negative_zeros(uint word) {
    if (!uses_float_keys()) {
        return 0u;
    }
    return word & ~(word - (IN_TYPE == TYPE_F32 ? 1u : 0x10001u));
}

bool any_negative_zero(uint seen) {
    return (seen & (IN_TYPE == TYPE_F32 ? SIGN_BIT : 0x80008000u)) != 0u;
}

bool is_positive_zero(ivec2 running) {
    return (uint(running.x ^ key_of(0u)) & element_mask(IN_TYPE)) == 0u;
}

// A word of elements that change no result.
uint neutral_word() {
    if (REDUCTION != REDUCE_MAX) {
        return 0u;
    }
    return pack_elements(uvec4(is_float(IN_TYPE) ? SIGN_BIT | infinity_of(IN_TYPE) : start_element()), IN_TYPE);
}

ivec2 running_start() {
    return REDUCTION == REDUCE_MAX ? NO_WINNER : ivec2(0);
}

// Element i of a vector. `position` is read only for indices, and is negative for a tap off the input.
ivec2 running_cell(uvec4 vector, int i, int position) {
    if (sums_floats()) {
        return float_partial(summand(vector_float(vector, i, IN_TYPE)));
    }
    uint element = vector_element(vector, i, IN_TYPE);
    if (REDUCTION != REDUCE_MAX) {
        return ivec2(element_to_int(element, IN_TYPE), 0);
    }
    if (uses_keys()) {
        return ivec2(key_of(element), 0);
    }
    return position < 0 ? NO_WINNER : candidate(element & element_mask(IN_TYPE), position, false);
}

ivec2 running_add(ivec2 earlier, ivec2 later) {
    if (sums_floats()) {
        return float_partial(intBitsToFloat(earlier.x) + intBitsToFloat(later.x));
    }
    if (REDUCTION != REDUCE_MAX) {
        return ivec2(earlier.x + later.x, 0);
    }
    if (uses_keys()) {
        return ivec2(max(earlier.x, later.x), 0);
    }
    return later.x > earlier.x || later.x == NAN_RANK ? later : earlier;
}

// For any number of terms; running_add's float sums are good for PLAIN_TERMS.
ivec2 running_add_many(ivec2 earlier, ivec2 later) {
    return sums_floats() ? add_float_partials(earlier, later) : running_add(earlier, later);
}

// With a divisor up to 1024, the float quotient errs by less than a quarter of the gap between two exact ones.
uint finish_byte_sum(int sum, Counts counts) {
    int divisor = int_product(divisor_factors(counts));
    sum += PAD_VALUE * (divisor - int_product(counts.cells));
    float inverse = 1.0 / float(divisor), nudge = 0.25 * inverse + (ROUNDING == ROUND_HALF_AWAY ? 0.5 : 0.0);
    int quotient = int(float(sum) * inverse + (IN_TYPE != TYPE_U8 && sum < 0 ? -nudge : nudge));
    return divisor == 0 ? empty_element() : clamp_and_remap(int_to_element(quotient, OUT_TYPE));
}

// An output element; but for a float sum the f32 that pack_results or result_element will round.
uint running_result(ivec2 running, Counts counts) {
    if (sums_floats()) {
        float divisor = float_divisor(counts);
        return divisor == 0.0 ? uint(EMPTY_BITS)
                              : floatBitsToUint(finish_mean(mean_of(intBitsToFloat(running.x), divisor, false)));
    }
    if (REDUCTION != REDUCE_MAX) {
        return rounds_bytes_plainly() ? finish_byte_sum(running.x, counts) : finish_int_sum(widen(running.x), counts);
    }
    return finish_maximum(uses_keys() ? element_of_key(running.x) : winner_element(running));
}

uint as_result(uint element) {
    return sums_floats() ? floatBitsToUint(element_to_float(element, OUT_TYPE)) : element;
}

uint result_element(uint result) {
    return sums_floats() ? float_to_element(uintBitsToFloat(result), OUT_TYPE) : result;
}

uint pack_results(uvec4 results) {
    return sums_floats() ? pack_floats(uintBitsToFloat(results.xy), OUT_TYPE) : pack_elements(results, OUT_TYPE);
}

#endif
