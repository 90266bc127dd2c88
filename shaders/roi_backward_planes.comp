// The gradient of ROI maxima. A group holds a band of a few planes in shared memory, and every bin adds its term to its
// winner there. The sums are 64-bit integers, so their order does not matter. A sweep over the boxes takes the terms of
// one window of exponents, some 30 wide. The first window is guessed from the first boxes, and usually holds them all.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "gradient.glsl"
#include "pieces.glsl"

#include "sifting.glsl"

READS(SLOT_INDEX, winners)

const int BINS = TILE_BINS_Y * TILE_BINS_X, BAND_CELLS = TILE_ROWS * TILE_COLUMNS, SUMS = TILE_CHANNELS * BAND_CELLS;
const int SUMS_EACH = (SUMS + GROUP - 1) / GROUP;

// A box has BOX_ITEMS items, each of LANES channels of one bin.
const int BIN_ITEMS = TILE_CHANNELS / LANES, BOX_ITEMS = BINS * BIN_ITEMS;
const int SIDE_BY_SIDE = GROUP > BOX_ITEMS ? GROUP / BOX_ITEMS : 1;

// Infinities and NaN have a window of their own, where the high word counts +inf, the low word -inf, and both NaN.
const int NOT_FINITE = 255;
// How far the first window reaches above the terms that it is guessed from.
const int GUESS_MARGIN = 3;

// A sum is high * 2^31 + low.
shared uint low_words[SUMS], high_words[SUMS];
shared int listed[LISTED_BOXES];
shared int largest_left;

int image, first_channel, first_row;

// The sweep takes the exponents in (bottom, top], and looks for the largest other one up to `ceiling`.
int bottom, top, ceiling, left;

// A term is scaled to less than 2^high_bits(), so that no number of them overflows the high word.
int high_bits() {
    return 30 - findMSB(live_boxes() * BINS);
}

// The least term keeps 18 bits above the unit.
void open_window(int exponent) {
    top = exponent;
    bottom = top == NOT_FINITE ? top - 1 : max(top - (high_bits() + 31 - 18), 0);
}

int exponent_of(uint bits) {
    return int(bits >> 23 & 255u);
}

uint spare = 0u;

void add_term(int place, uint bits) {
    int exponent = exponent_of(bits);
    if (uint(top - exponent) >= uint(top - bottom)) {
        left = max(left, exponent <= ceiling ? exponent : 0);
        return;
    }
    float scaled = uintBitsToFloat(bits + uint(high_bits() + 126 - top << 23));
    int high = int(scaled), low = int(exact_add(scaled, -float(high)) * 2147483648.0);
    [[dont_flatten]] if (top == NOT_FINITE) {
        high = int(bits != (SIGN_BIT | F32_INFINITY));
        low = int(bits != F32_INFINITY);
    }
    uint carry;
    uaddCarry(atomicAdd(low_words[place], uint(low)), uint(low), carry);
    uint old = atomicAdd(high_words[place], uint(high + 2 * (int(carry) + (low >> 31))));
    if ((TRIAL & 1) != 0) {
        spare ^= old;
    }
    if ((TRIAL & 8) != 0) {
        spare ^= atomicAdd(low_words[place], push.flags >> 8);
    }
}

float window_sum(int place) {
    uint low = low_words[place], high = high_words[place];
    if (top == NOT_FINITE) {
        return uintBitsToFloat((low | high) == 0u ? 0u
                               : low == 0u        ? F32_INFINITY
                               : high == 0u       ? SIGN_BIT | F32_INFINITY
                                                  : F32_NAN);
    }
    // Split at the nearest whole, a small sum is not the difference of two large numbers.
    float sum = float(int(high + (low >> 31) + (low >> 30 & 1u))) + float(int(low << 1)) / 4294967296.0;
    return exact_multiply(exact_multiply(sum, intBitsToFloat(128 - high_bits() << 23)), intBitsToFloat(top << 23));
}

struct Item {
    ivec2 bin;
    int side; // Among the boxes that the group takes side by side.
    ivec4 planes;
    uvec4 gradient_addresses, winner_addresses; // In box 0.
};

// Neighbouring bins often share a winner, so they take their channels in different orders.
Item item_at(uint number) {
    Item item;
    int plane = take_digit(number, BIN_ITEMS) * LANES, turn = (TRIAL & 2) != 0 ? 0 : int(number);
    item.bin[X] = take_digit(number, TILE_BINS_X);
    item.bin[Y] = take_digit(number, TILE_BINS_Y);
    item.side = int(number);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        item.planes[lane] = plane + int(uint(turn + lane) % uint(LANES));
        ivec4 cell = ivec4(min(first_channel + item.planes[lane], IN_SIZE[C] - 1), 0, item.bin);
        item.gradient_addresses[lane] = address_of(SLOT_OUT, 0, cell) & uint(-type_bytes(OUT_TYPE));
        item.winner_addresses[lane] = address_of(SLOT_INDEX, 0, cell) & ~3u;
    }
    return item;
}

uint load_term(Item item, int lane, int row) {
    return floatBitsToUint(grad_out_float(item.gradient_addresses[lane] + uint(row * IMAGE_STRIDE[SLOT_OUT]), OUT_TYPE));
}

// What an item adds for one box, as loaded.
struct Share {
    uvec4 winners, terms;
    uint rows, columns;
};

Share load_share(Item item, int row) {
    Share share = Share(uvec4(0u), uvec4(0u), records_word(edges_address(row, Y, item.bin[Y])),
                        records_word(edges_address(row, X, item.bin[X])));
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 winner = winners_index(item.winner_addresses[lane] + uint(row * IMAGE_STRIDE[SLOT_INDEX]), INDEX_TYPE);
        share.winners[lane] = INDEX_TYPE == TYPE_I64 && winner.y != 0 ? ~0u : uint(winner.x);
        share.terms[lane] = load_term(item, lane, row);
    }
    return share;
}

void add_share(Item item, Share share) {
    uvec2 begin = uvec2(share.rows, share.columns) & 0xffffu, end = uvec2(share.rows, share.columns) >> 16;
    if (IN_SIZE[H] > TILE_ROWS) {
        begin[Y] = max(begin[Y], uint(first_row));
        end[Y] = min(end[Y], uint(first_row + TILE_ROWS));
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint y = share.winners[lane], x = uint(take_digit(y, IN_SIZE[W]));
        if (y >= begin[Y] && y < end[Y] && x >= begin[X] && x < end[X]) {
            add_term(item.planes[lane] * BAND_CELLS - first_row * IN_SIZE[W] + int(share.winners[lane]),
                     share.terms[lane]);
        }
    }
}

void add_listed(Item item, int count) {
    const bool ROLLS = (TRIAL & 4) != 0;
    Share shares[BOXES_AT_ONCE];
    [[unroll]] for (int i = 0; ROLLS && i < BOXES_AT_ONCE; i++) {
        shares[i] = load_share(item, listed[min(item.side + i * SIDE_BY_SIDE, count - 1)]);
    }
    for (int start = item.side; start < count; start += SIDE_BY_SIDE * BOXES_AT_ONCE) {
        [[unroll]] for (int i = 0; !ROLLS && i < BOXES_AT_ONCE; i++) {
            shares[i] = load_share(item, listed[min(start + i * SIDE_BY_SIDE, count - 1)]);
        }
        [[unroll]] for (int i = 0; i < BOXES_AT_ONCE; i++) {
            if (start + i * SIDE_BY_SIDE < count) {
                add_share(item, shares[i]);
            }
            if (ROLLS) {
                shares[i] = load_share(item, listed[min(start + (i + BOXES_AT_ONCE) * SIDE_BY_SIDE, count - 1)]);
            }
        }
    }
}

// Shares the largest `left` among the group, and forgets it.
int take_largest_left() {
    if (left > 0) {
        atomicMax(largest_left, left);
    }
    barrier();
    int largest = largest_left;
    barrier();
    largest_left = left = 0;
    return largest;
}

void guess_window(int count) {
    Item item = item_at(gl_LocalInvocationID.x);
    left = exponent_of(load_term(item, 0, listed[min(item.side, count - 1)]));
    int largest = take_largest_left();
    // Where those terms are all 0, 1 is as good a guess as any.
    open_window(min((largest > 0 ? largest : 127) + GUESS_MARGIN, NOT_FINITE - 1));
}

void sweep() {
    int local = int(gl_LocalInvocationID.x);
    for (int start = 0; start < live_boxes(); start += SIFTED_BOXES) {
        int kept = sift_boxes(start, image, ivec2(first_row, 0), ivec2(first_row + TILE_ROWS, IN_SIZE[W]) - 1);
        for (int first = 0; first < kept; first += LISTED_BOXES) {
            int count = min(kept - first, LISTED_BOXES);
            for (int i = local; i < count; i += GROUP) {
                listed[i] = start + sifted_box(first + i);
            }
            barrier();
            if (top == 0) {
                guess_window(count);
            }
            for (int item = local; item < SIDE_BY_SIDE * BOX_ITEMS; item += GROUP) {
                add_listed(item_at(uint(item)), count);
            }
            barrier();
        }
    }
    barrier();
}

// The plane and the position of an invocation's i-th sum. The last invocations may lack their last.
ivec2 own_sum(int i) {
    uint number = uint(i * GROUP) + gl_LocalInvocationID.x;
    int fastest = take_digit(number, CHANNELS_LAST != 0 ? TILE_CHANNELS : BAND_CELLS);
    return CHANNELS_LAST != 0 ? ivec2(fastest, number) : ivec2(number, fastest);
}

bool has_sum(int i) {
    return (i + 1) * GROUP <= SUMS || i * GROUP + int(gl_LocalInvocationID.x) < SUMS;
}

float totals[SUMS_EACH];

// Windows descend. One that was guessed too low is dropped, and its terms are taken again.
void sum_windows() {
    bottom = top = left = largest_left = 0;
    ceiling = NOT_FINITE;
    for (bool adds = false; ceiling > 0; open_window(ceiling)) {
        [[unroll]] for (int i = 0; i < SUMS_EACH; i++) {
            if (has_sum(i)) {
                low_words[i * GROUP + gl_LocalInvocationID.x] = high_words[i * GROUP + gl_LocalInvocationID.x] = 0u;
            }
        }
        sweep();
        ceiling = take_largest_left();
        [[unroll]] for (int i = 0; i < SUMS_EACH; i++) {
            float sum = has_sum(i) ? window_sum(own_sum(i).x * BAND_CELLS + own_sum(i).y) : 0.0;
            totals[i] = adds ? totals[i] + sum : sum;
        }
        adds = ceiling <= top;
        barrier();
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    first_channel = take_digit(group, divide_up(IN_SIZE[C], TILE_CHANNELS)) * TILE_CHANNELS;
    first_row = take_digit(group, divide_up(IN_SIZE[H], TILE_ROWS)) * TILE_ROWS;
    image = int(group);
    sum_windows();
    if ((TRIAL & 1) != 0 && spare == push.items && push.flags == 77u) {
        return;
    }
    int cells = min(TILE_ROWS, IN_SIZE[H] - first_row) * IN_SIZE[W];
    [[unroll]] for (int i = 0; i < SUMS_EACH; i++) {
        int channel = first_channel + own_sum(i).x, position = own_sum(i).y;
        if (has_sum(i) && channel < IN_SIZE[C] && position < cells) {
            store_gradient(image, cell_at_position(channel, first_row * IN_SIZE[W] + position, IN_SIZE), totals[i]);
        }
    }
}
