// ROI gradients whose cells cannot tell which bins weigh on them: those of maxima, and of rotated boxes. A group holds
// a band of one plane in shared memory, and every bin adds its terms there. The sums are integers, so their order does
// not matter: a first sweep finds each cell's largest term, and the second adds all terms in units of 2^-32 of that.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "gradient.glsl"

#include "sifting_old.glsl"

READS(SLOT_INDEX, winners)

const int BINS = TILE_BINS_Y * TILE_BINS_X, BAND_CELLS = TILE_ROWS * TILE_COLUMNS;

// Where the largest term is infinite, the two words of the sum count the positive and the negative infinities.
shared uint largest[BAND_CELLS], low_words[BAND_CELLS], high_words[BAND_CELLS];

int image, channel, first_row;

void add_term(bool measuring, int place, float term) {
    uint magnitude = magnitude_bits(term);
    if (measuring) {
        atomicMax(largest[place], magnitude);
        return;
    }
    uint top = largest[place], exponent = magnitude >> 23, shift = (top >> 23) - exponent;
    uint significand = magnitude << 8 | SIGN_BIT;
    uint units = exponent == 0u || shift > 31u ? 0u : significand >> shift;
    bool negative = floatBitsToInt(term) < 0;
    if (top >= F32_INFINITY) {
        if (magnitude == F32_INFINITY && negative) {
            atomicOr(high_words[place], 1u);
        } else if (magnitude == F32_INFINITY) {
            atomicOr(low_words[place], 1u);
        }
    } else if (units != 0u) {
        uint low = negative ? -units : units, carry;
        uaddCarry(atomicAdd(low_words[place], low), low, carry);
        if (carry != uint(negative)) {
            atomicAdd(high_words[place], carry - uint(negative));
        }
    }
}

float sum_at(int place) {
    uint top = largest[place];
    ivec2 sum = ivec2(low_words[place], high_words[place]);
    if (top >= F32_INFINITY) {
        bool undefined = top > F32_INFINITY || (sum.x != 0 && sum.y != 0);
        return uintBitsToFloat(undefined ? F32_NAN : sum.y != 0 ? SIGN_BIT | F32_INFINITY : F32_INFINITY);
    }
    // With a signed low word, a small negative sum is not the difference of two large numbers.
    float units = float(sum.y + int(sum.x < 0)) * 4294967296.0 + float(sum.x);
    return exact_multiply(exact_multiply(units, 1.0 / 2147483648.0), uintBitsToFloat(top & F32_INFINITY));
}

bool in_band(int y) {
    return uint(y - first_row) < uint(TILE_ROWS);
}

// What one bin of a maximum adds, as loaded.
struct Share {
    ivec2 winner;
    float gradient;
    uint rows, columns;
};

void add_winner(bool measuring, Share share) {
    uint y = uint(share.winner.x), x = uint(take_digit(y, IN_SIZE[W]));
    bool in_bin = y >= (share.rows & 0xffffu) && y < share.rows >> 16 && x >= (share.columns & 0xffffu) &&
                  x < share.columns >> 16;
    if (in_bin && share.winner.y == 0 && in_band(int(y))) {
        add_term(measuring, share.winner.x - first_row * IN_SIZE[W], share.gradient);
    }
}

// Several boxes are loaded before any is added.
void sweep_winners(bool measuring, ivec4 bin, int first, int step, int count) {
    for (int start = first; start < count; start += step * BOXES_AT_ONCE) {
        Share shares[BOXES_AT_ONCE];
        [[unroll]] for (int i = 0; i < BOXES_AT_ONCE; i++) {
            int row = sifted[min(start + i * step, count - 1)];
            shares[i] = Share(winners_index(address_of(SLOT_INDEX, row, bin), INDEX_TYPE), output_gradient(row, bin),
                              records_word(edges_address(row, Y, bin[H])), records_word(edges_address(row, X, bin[W])));
        }
        [[unroll]] for (int i = 0; i < BOXES_AT_ONCE; i++) {
            if (start + i * step < count) {
                add_winner(measuring, shares[i]);
            }
        }
    }
}

void add_turned_bin(bool measuring, Box box, ivec2 bin, float gradient) {
    ivec2 size = map_size(), first = ivec2(first_row, 0), last = ivec2(first_row + TILE_ROWS, size[X]) - 1;
    ivec2 ys = samples_within(box, Y, bin[Y], span_around(box, Y, first, last));
    ivec2 xs = samples_within(box, X, bin[X], span_around(box, X, first, last));
    int width = xs.y - xs.x;
    float share = gradient / max(float(sample_count(box, Y)) * float(sample_count(box, X)), 1.0);
    for (int t = 0; t < (ys.y - ys.x) * width; t++) {
        Sample four = turned_sample(box, bin, ivec2(ys.x + t / width, xs.x + t % width), size);
        [[unroll]] for (int i = 0; i < 4; i++) {
            ivec2 cell = corner_cell(four, i);
            float weight = corner_weight(four, i);
            if (weight != 0.0 && in_band(cell[Y])) {
                add_term(measuring, (cell[Y] - first_row) * size[X] + cell[X], exact_multiply(weight, share));
            }
        }
    }
}

// An invocation keeps to its own bins, and the group takes as many boxes side by side as it has room for.
void sweep_sifted(bool measuring, int count) {
    const int SIDE_BY_SIDE = GROUP > BINS ? GROUP / BINS : 1;
    for (uint item = gl_LocalInvocationID.x; item < uint(SIDE_BY_SIDE * BINS); item += uint(GROUP)) {
        uint first = item;
        int column = take_digit(first, TILE_BINS_X), row = take_digit(first, TILE_BINS_Y);
        ivec4 bin = ivec4(channel, 0, row, column);
        if (GEOMETRY != BOX_SAMPLES_ROTATED) {
            sweep_winners(measuring, bin, int(first), SIDE_BY_SIDE, count);
        }
        for (int i = int(first); GEOMETRY == BOX_SAMPLES_ROTATED && i < count; i += SIDE_BY_SIDE) {
            add_turned_bin(measuring, load_box(sifted[i]), bin.zw, output_gradient(sifted[i], bin));
        }
    }
    barrier();
}

// If one list holds all the boxes, the second sweep finds it still there.
void sweep(bool measuring, inout int count) {
    for (int start = 0; start < live_boxes(); start += SIFTED_BOXES) {
        if (measuring || live_boxes() > SIFTED_BOXES) {
            count = sift_boxes(start, image, ivec2(first_row, 0), ivec2(first_row + TILE_ROWS, IN_SIZE[W]) - 1);
        }
        sweep_sifted(measuring, count);
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    channel = take_digit(group, IN_SIZE[C]);
    first_row = take_digit(group, divide_up(IN_SIZE[H], TILE_ROWS)) * TILE_ROWS;
    image = int(group);
    for (int i = int(gl_LocalInvocationID.x); i < BAND_CELLS; i += GROUP) {
        largest[i] = low_words[i] = high_words[i] = 0u;
    }
    barrier();
    int count = 0;
    sweep(true, count);
    sweep(false, count);
    for (int i = int(gl_LocalInvocationID.x); i < min(TILE_ROWS, IN_SIZE[H] - first_row) * IN_SIZE[W]; i += GROUP) {
        store_gradient(image, cell_at_position(channel, first_row * IN_SIZE[W] + i, IN_SIZE), sum_at(i));
    }
}
