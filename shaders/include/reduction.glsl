// Reductions that may be combined in any order and grouping. A partial result is two words:
//   a maximum       its winner's rank; then its position times 2, plus its sign, which a zero's rank has lost
//   a float sum     the sum; then the rounding error that the sum has lost
//   an integer sum  64 bits
#ifndef REDUCTION_GLSL
#define REDUCTION_GLSL
#include "elements.glsl"

const int NAN_RANK = INT_GREATEST;
const ivec2 NO_WINNER = ivec2(INT_LEAST, -1);

ivec2 empty_partial() {
    return REDUCTION == REDUCE_MAX ? NO_WINNER : ivec2(0);
}

// An integer that orders like the element, with -0 equal to +0 and every NaN on top.
int rank_of(uint element, int type) {
    if (!is_float(type)) {
        return element_to_int(element, type);
    }
    uint magnitude = element & MAGNITUDE;
    return magnitude > infinity_of(type) ? NAN_RANK : int(element) < 0 ? -int(magnitude) : int(magnitude);
}

// The least finite f32 is one step above -inf, and below every finite value of the narrower types.
int start_rank() {
    return FINITE_START - int(infinity_of(IN_TYPE));
}

ivec2 candidate(uint element, int position, bool first) {
    int rank = rank_of(element, IN_TYPE);
    bool can_win = true;
    if (is_float(IN_TYPE) && MAX_RULE == MAX_FIRST_CELL) {
        can_win = rank != NAN_RANK || first;
    } else if (is_float(IN_TYPE) && MAX_RULE != MAX_NAN_WINS) {
        can_win = rank != NAN_RANK && rank >= start_rank() + int(MAX_RULE == MAX_ABOVE_START);
    }
    return can_win ? ivec2(rank, uint(position) << 1 | element >> 31) : NO_WINNER;
}

int winner_position(ivec2 partial) {
    return partial.x == INT_LEAST ? -1 : int(uint(partial.y) >> 1);
}

uint start_element() {
    if (!is_float(IN_TYPE)) {
        return IN_TYPE == TYPE_U8 ? 0u : SIGN_BIT;
    }
    return SIGN_BIT | (infinity_of(IN_TYPE) - uint(IN_TYPE == TYPE_F32 ? FINITE_START : 0));
}

uint winner_element(ivec2 partial) {
    if (partial.x == INT_LEAST) {
        return start_element();
    }
    if (!is_float(IN_TYPE)) {
        return int_to_element(partial.x, IN_TYPE);
    }
    return (uint(abs(partial.x)) | uint(partial.y) << 31) & element_mask(IN_TYPE);
}

// C's pow, for a finite exponent that is a constant.
float power(float x, float exponent) {
    bool whole = exponent == floor(exponent);
    if (whole && exponent >= 0.0 && exponent <= 8.0) {
        float product = 1.0;
        [[unroll]] for (int i = 0; i < 8; i++) {
            product *= i < int(exponent) ? x : 1.0;
        }
        return product;
    }
    uint magnitude = magnitude_bits(x);
    bool negative = floatBitsToInt(x) < 0;
    if (magnitude > F32_INFINITY || (negative && !whole && magnitude != 0u && magnitude != F32_INFINITY)) {
        return uintBitsToFloat(F32_NAN);
    }
    uint result;
    if (magnitude < 0x00800000u || magnitude == F32_INFINITY) {
        result = (magnitude == F32_INFINITY) == (exponent > 0.0) ? F32_INFINITY : 0u;
    } else {
        result = floatBitsToUint(exponent == 0.5    ? sqrt(abs(x))
                                 : exponent == -0.5 ? inversesqrt(abs(x))
                                                    : pow(abs(x), exponent));
    }
    bool odd = whole && fract(exponent * 0.5) != 0.0;
    return uintBitsToFloat(result | (negative && odd ? SIGN_BIT : 0u));
}

// What a value adds to a float sum.
float summand(float v) {
    return REDUCTION == REDUCE_POWER ? power(ABSOLUTE != 0 ? abs(v) : v, intBitsToFloat(EXPONENT_BITS)) : v;
}

ivec2 float_partial(float v) {
    return ivec2(floatBitsToInt(v), 0);
}

// Knuth's two-sum, with the error folded back in each time, so that it does not grow with the number of terms.
ivec2 add_float_partials(ivec2 a, ivec2 b) {
    vec2 x = intBitsToFloat(a), y = intBitsToFloat(b);
    precise float sum = x.x + y.x, y_share = sum - x.x,
                  error = ((x.x - (sum - y_share)) + (y.x - y_share)) + (x.y + y.y);
    precise float total = sum + error, rest = error - (total - sum);
    return floatBitsToInt(is_finite(rest) ? vec2(total, rest) : vec2(sum, 0.0));
}

float float_total(ivec2 partial) {
    return intBitsToFloat(partial.x);
}

// Reverses the order of elements, so that a maximum finds a minimum.
uint mirrored(uint element) {
    return MINIMUM == 0 ? element : element ^ (is_float(IN_TYPE) ? SIGN_BIT : element_mask(IN_TYPE));
}

// Integers are summed as floats if the result is one.
bool has_float_sums() {
    return is_float(IN_TYPE) || is_float(OUT_TYPE);
}

// `first` says that the cell is the first of its window or bin.
ivec2 cell_partial(uint element, int position, bool first) {
    if (REDUCTION == REDUCE_MAX) {
        return candidate(mirrored(element), position, first);
    }
    return has_float_sums() ? float_partial(summand(element_to_float(element, IN_TYPE)))
                            : widen(element_to_int(element, IN_TYPE));
}

ivec2 combine(ivec2 a, ivec2 b) {
    if (REDUCTION == REDUCE_MAX) {
        bool b_wins_tie = (uint(b.y) < uint(a.y)) != (a.x == NAN_RANK);
        return b.x > a.x || (b.x == a.x && b_wins_tie) ? b : a;
    }
    return has_float_sums() ? add_float_partials(a, b) : wide_add(a, b);
}

#endif
