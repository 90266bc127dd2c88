// The gradient of ROI maxima. A group holds a band of a few planes in shared memory, and every bin adds its term to its
// winner there. The sums are 64-bit integers, so their order does not matter. A traversal over the boxes takes the
// terms of one range of exponents, some 30 wide. The first range is guessed from the first boxes, and usually holds
// them all.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "exponent_ranges.glsl"
#include "indices.glsl"
#include "roi_gradient/bin_gradients.glsl"
#include "roi_gradient/compaction.glsl"

const int BINS = TILE_BINS_Y * TILE_BINS_X, BAND_CELLS = TILE_ROWS * TILE_COLUMNS, SUMS = TILE_CHANNELS * BAND_CELLS;
const int SUMS_EACH = (SUMS + GROUP - 1) / GROUP;

// A box has BOX_ITEMS items, each of LANES channels of one bin.
const int BIN_ITEMS = TILE_CHANNELS / LANES, BOX_ITEMS = BINS * BIN_ITEMS;
const int SIDE_BY_SIDE = GROUP > BOX_ITEMS ? GROUP / BOX_ITEMS : 1;

// How far the first range reaches above the terms that it is guessed from.
const int GUESS_MARGIN = 3;

// A sum is high * 2^31 + low.
shared uint low_words[SUMS], high_words[SUMS];
shared int listed[LISTED_BOXES];
shared int largest_left;

int image, first_channel, first_row;

// The traversal takes `width` exponents up to `top`, and looks for the largest other one up to `ceiling`.
int top, width, ceiling, left;

// A term is scaled to less than 2^high_bits(), so that no number of them overflows the high word.
int high_bits() {
    return 30 - findMSB(live_boxes() * BINS);
}

// The least term keeps 18 bits above the unit.
void open_range(int exponent) {
    top = exponent;
    width = top == NOT_FINITE ? 0 : min(high_bits() + 31 - 18, top);
}

void pass_over(int place, float term) {
    if (top == NOT_FINITE && !is_finite(term)) {
        atomicOr(low_words[place], uint(infinities_of(term)));
    } else if (exponent_of(term) <= ceiling) {
        left = max(left, exponent_of(term));
    }
}

void add_term(int place, float term) {
    if (!in_range(term, top, width)) {
        pass_over(place, term);
        return;
    }
    float scaled = intBitsToFloat(floatBitsToInt(term) + (high_bits() + 126 - top << 23));
    int high = int(scaled), low = int(exact_add(scaled, -float(high)) * 2147483648.0);
    uint carry;
    uaddCarry(atomicAdd(low_words[place], uint(low)), uint(low), carry);
    atomicAdd(high_words[place], uint(high + 2 * (int(carry) + (low >> 31))));
}

float range_sum(int place) {
    uint low = low_words[place], high = high_words[place];
    if (top == NOT_FINITE) {
        return sum_of_infinities(int(low));
    }
    // Split at the nearest whole, a small sum is not the difference of two large numbers.
    float sum = float(int(high + (low >> 31) + (low >> 30 & 1u))) + float(int(low << 1)) / 4294967296.0;
    return exact_multiply(exact_multiply(sum, intBitsToFloat(128 - high_bits() << 23)), intBitsToFloat(top << 23));
}

// Addresses are those in box 0. Their low bits are cleared here, and so not again for each load.
struct Item {
    int side; // Among the boxes that the group takes side by side.
    int plane;
    uvec2 edge_addresses;
    uvec4 gradient_addresses, winner_addresses;
};

Item item_at(uint number) {
    Item item;
    item.plane = take_digit(number, BIN_ITEMS) * LANES;
    int column = take_digit(number, TILE_BINS_X), row = take_digit(number, TILE_BINS_Y);
    item.side = int(number);
    item.edge_addresses = uvec2(edges_address(0, Y, row), edges_address(0, X, column)) & ~3u;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec4 cell =
            ivec4(min(first_channel + item.plane + lane, IN_SIZE[C] - (OUT_WORDS != 0 ? LANES : 1)), 0, row, column);
        item.gradient_addresses[lane] = address_of(SLOT_OUT, 0, cell) & uint(-type_bytes(OUT_TYPE));
        item.winner_addresses[lane] = address_of(SLOT_INDEX, 0, cell) & ~3u;
    }
    return item;
}

uvec4 load_terms(Item item, int row) {
    return load_gradients(uint(row * IMAGE_STRIDE[SLOT_OUT]), item.gradient_addresses);
}

// What an item adds for one box, as loaded.
struct Share {
    uvec2 edges;
    uvec4 winners, terms;
};

uvec2 load_bin_edges(Item item, int row) {
    uvec2 edges = item.edge_addresses + uint(row) * (edges_address(1, Y, 0) - edges_address(0, Y, 0));
    return uvec2(records_word(edges[Y]), records_word(edges[X]));
}

// Waiting for the edges pays only where each bin's loads take a memory transaction of their own.
bool misses_band(uvec2 edges) {
    return CHANNELS_LAST != 0 && TILE_ROWS < IN_SIZE[H] &&
           (int(edges[Y] >> 16) <= first_row || int(edges[Y] & 0xffffu) >= first_row + TILE_ROWS);
}

Share load_share(Item item, int row, uvec2 edges) {
    Share share = Share(edges, uvec4(~0u), uvec4(0u));
    if (!misses_band(edges)) {
        share.winners = load_winners(uint(row * IMAGE_STRIDE[SLOT_INDEX]), item.winner_addresses);
        share.terms = load_terms(item, row);
    }
    return share;
}

// All four edges at once, for coordinates below 2^15: less its begin, each is positive, and less its end negative.
bool in_bin(uint winner, uvec2 edges) {
    uint y = winner, x = uint(take_digit(y, IN_SIZE[W]));
    uvec2 signs = (uvec2(y, x) * 0x10001u - edges) ^ 0x8000u;
    return (signs[Y] & signs[X] & 0x80008000u) == 0x80008000u;
}

void add_listed(Item item, int count) {
    for (int start = item.side; start < count; start += SIDE_BY_SIDE * LOADED_AT_ONCE) {
        Share shares[LOADED_AT_ONCE];
        int rows[LOADED_AT_ONCE];
        [[unroll]] for (int i = 0; i < LOADED_AT_ONCE; i++) {
            rows[i] = listed[i == 0 ? start : min(start + i * SIDE_BY_SIDE, count - 1)];
            shares[i].edges = load_bin_edges(item, rows[i]);
        }
        [[unroll]] for (int i = 0; i < LOADED_AT_ONCE; i++) {
            shares[i] = load_share(item, rows[i], shares[i].edges);
        }
        [[unroll]] for (int i = 0; i < LOADED_AT_ONCE * LANES; i++) {
            int box = i / LANES, lane = i % LANES;
            uint winner = shares[box].winners[lane], place = winner - uint(first_row * IN_SIZE[W]);
            bool is_own = in_bin(winner, shares[box].edges), in_band = place < uint(TILE_ROWS * IN_SIZE[W]);
            bool is_listed = box == 0 || start + box * SIDE_BY_SIDE < count;
            if (is_own && in_band && is_listed) {
                add_term((item.plane + lane) * BAND_CELLS + int(place), lane_gradient(shares[box].terms, lane));
            }
        }
    }
}

void forget_largest_left() {
    if (gl_LocalInvocationID.x == 0u) {
        largest_left = 0;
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
    forget_largest_left();
    left = 0;
    return largest;
}

void guess_range(int count) {
    Item item = item_at(gl_LocalInvocationID.x);
    left = exponent_of(lane_gradient(load_terms(item, listed[min(item.side, count - 1)]), 0));
    open_range(guessed_top(take_largest_left(), GUESS_MARGIN));
}

void traverse() {
    uvec2 bounds = bounds_of(image, ivec2(first_row, 0), ivec2(first_row + TILE_ROWS, IN_SIZE[W]) - 1);
    int local = int(gl_LocalInvocationID.x);
    for (int start = first_box(); start < end_box(); start += COMPACTED_BOXES) {
        int kept = compact_boxes(start, bounds, 0);
        for (int first = 0; first < kept; first += LISTED_BOXES) {
            int count = min(kept - first, LISTED_BOXES);
            for (int i = local; i < count; i += GROUP) {
                listed[i] = start + kept_box(first + i);
            }
            barrier();
            if (top == 0) {
                guess_range(count);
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
    int plane = take_digit(number, TILE_CHANNELS);
    return ivec2(plane, number);
}

int own_place(int i) {
    return own_sum(i).x * BAND_CELLS + own_sum(i).y;
}

bool has_sum(int i) {
    return (i + 1) * GROUP <= SUMS || i * GROUP + int(gl_LocalInvocationID.x) < SUMS;
}

float totals[SUMS_EACH];

// Ranges descend. One that was guessed too low is dropped, and its terms are taken again.
void sum_ranges() {
    top = width = left = 0;
    forget_largest_left();
    ceiling = NOT_FINITE;
    for (bool adds = false; ceiling > 0; open_range(ceiling)) {
        [[unroll]] for (int i = 0; i < SUMS_EACH; i++) {
            if (has_sum(i)) {
                low_words[own_place(i)] = high_words[own_place(i)] = 0u;
            }
        }
        traverse();
        ceiling = take_largest_left();
        [[unroll]] for (int i = 0; i < SUMS_EACH; i++) {
            float sum = has_sum(i) ? range_sum(own_place(i)) : 0.0;
            totals[i] = adds ? totals[i] + sum : sum;
        }
        adds = ceiling <= top;
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    first_channel = take_digit(group, divide_up(IN_SIZE[C], TILE_CHANNELS)) * TILE_CHANNELS;
    int bands = divide_up(IN_SIZE[H], TILE_ROWS);
    first_row = bands == 1 ? 0 : take_digit(group, bands) * TILE_ROWS;
    image = int(group);
    sum_ranges();
    int cells = min(TILE_ROWS, IN_SIZE[H] - first_row) * IN_SIZE[W];
    [[unroll]] for (int i = 0; i < SUMS_EACH; i++) {
        int channel = first_channel + own_sum(i).x, position = first_row * IN_SIZE[W] + own_sum(i).y;
        if (has_sum(i) && channel < IN_SIZE[C] && own_sum(i).y < cells) {
            bool gapless = IN_STRIDE[H] == IN_SIZE[W] * IN_STRIDE[W];
            store_gradient(image,
                           gapless ? ivec4(channel, 0, 0, position) : cell_at_position(channel, position, IN_SIZE),
                           totals[i]);
        }
    }
}
