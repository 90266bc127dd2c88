// How a block reduces its taps. It follows running.glsl, except where a block can do with fewer integer operations,
// which are what bounds the narrow types.
//
// A float maximum keeps the greatest and the least of its taps' bits, as signed integers. The greatest is the maximum
// unless it is negative; then every tap is, and the least is the maximum. That is wrong only for -0 and for NaNs of one
// sign. A block watches for both: its zeros are then settled, and after such a NaN it is computed again.
//
// With TAGGED, the spare bits of a 16-bit float hold its place in the patch, so that the same serves for indices. Any
// NaN is then in doubt, and so is a maximum of -inf, which may be a tap off the input.
//
// Sums of bytes across channels are kept in pairs: lanes 0 and 1 of a word carry lanes 2 and 3 in their upper halves.
#include "blocks.glsl"
#include "window/interface.h"
#include "window/window_means.glsl"

OPTION(TAGGED);

const uint TAG_BITS = 0xffffu;

bool compares_bits() {
    return uses_float_keys() || TAGGED != 0;
}

// A half holds the sum of 257 bytes, which is more than a block's window has.
bool pairs_sums() {
    return REDUCTION == REDUCE_SUM && type_bytes(IN_TYPE) == 1 && LANES % 4 == 0;
}

// It makes a paired term unsigned.
int term_bias() {
    return IN_TYPE == TYPE_I8 ? 128 : 0;
}

ivec2 block[BLOCK_ROWS * BLOCK_WIDTH];
int patch_origin; // The position of the patch's first tap in its plane. Places count from there.
uint greatest_unsigned = 0u;
int greatest_signed = INT_LEAST, least_signed = INT_GREATEST;

// Element i of a vector.
ivec2 tap_value(uvec4 vector, int i, int place, bool on_input) {
    if (pairs_sums()) {
        uint word = vector[i / 4] ^ uint(term_bias()) * 0x01010101u;
        return ivec2(i % 4 < 2 ? word >> 8 * (i % 4) & 0x00ff00ffu : 0u, 0);
    }
    if (!uses_keys() && TAGGED == 0) {
        return running_cell(vector, i, on_input ? patch_origin + place : -1);
    }
    uint element = vector_element(vector, i, IN_TYPE);
    greatest_unsigned = max(greatest_unsigned, element);
    return TAGGED != 0 ? ivec2((element & ~TAG_BITS) + uvec2(TAG_BITS - uint(place), place)) : ivec2(element);
}

ivec2 weighted_taps(ivec2 taps, int tap) {
    return sums_floats() ? float_partial(weighted(blurred_value(intBitsToFloat(taps.x)), tap)) : taps;
}

ivec2 add_taps(ivec2 earlier, ivec2 later) {
    if (compares_bits()) {
        return ivec2(max(earlier.x, later.x), min(earlier.y, later.y));
    }
    return uses_keys() && IN_TYPE == TYPE_U8 ? ivec2(max(uint(earlier.x), uint(later.x)), 0)
                                             : running_add(earlier, later);
}

void part_paired_sums() {
    [[unroll]] for (int i = 0; i < (pairs_sums() ? BLOCK_ROWS * BLOCK_WIDTH : 0); i += 1 + i % 2 * 2) {
        ivec2 sums = (ivec2(block[i].x) >> ivec2(0, 16) & 0xffff) - term_bias() * int_product(TAPS);
        block[i].x = sums.x;
        block[i + 2].x = sums.y;
    }
}

// What a window's taps come to: a maximum's element and its winner's position, or running.glsl's sum. The window of
// an output that does not exist may hold no cell, which is no cause for doubt.
ivec2 close_window(ivec2 taps, bool exists) {
    if (!compares_bits()) {
        return INDEX_TYPE != 0 ? ivec2(winner_element(taps), winner_position(taps)) : taps;
    }
    greatest_signed = max(greatest_signed, taps.x);
    least_signed = min(least_signed, taps.y);
    if (TAGGED != 0) {
        uint winner = taps.x >= 0 ? uint(taps.x) ^ TAG_BITS : uint(taps.y);
        // One step from -inf is a NaN.
        greatest_unsigned = max(greatest_unsigned, exists ? winner + TAG_BITS + 1u : 0u);
        return ivec2(winner, patch_origin + int(winner & TAG_BITS));
    }
    int negative = MAX_RULE == MAX_NAN_WINS ? taps.y : min(taps.y, int(start_element()));
    return ivec2(taps.x >= 0 ? taps.x : negative, 0);
}

uint window_result(ivec2 closed, Counts counts) {
    return REDUCTION == REDUCE_MAX ? finish_maximum(uint(closed.x)) : window_running_result(closed, counts);
}

// These three are asked once every window is closed. A positive NaN wins by itself, and a negative one loses.
bool met_misplaced_nan() {
    uint infinity = infinity_of(IN_TYPE) | ~element_mask(IN_TYPE);
    bool negative = greatest_unsigned > (SIGN_BIT | infinity), positive = greatest_signed > int(infinity);
    return TAGGED != 0 ? negative || positive : MAX_RULE == MAX_NAN_WINS ? negative : positive;
}

bool met_negative_zero() {
    return least_signed <= int(SIGN_BIT | ~element_mask(IN_TYPE));
}

bool is_in_doubt() {
    bool doubt = met_misplaced_nan();
    [[dont_flatten]] if (TAGGED != 0 && met_negative_zero()) {
        [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
            doubt = doubt || (uint(block[i].x) & element_mask(IN_TYPE)) == 0u;
        }
    }
    return doubt;
}
