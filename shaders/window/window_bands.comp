// Overlapping windows on planes of any size, an axis at a time. A group pools down the columns under a band of outputs,
// from memory into shared memory, and then along those rows. Values travel in quads: four neighbours in memory.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_bands.h"
#include "memory_order.glsl"
#include "window/first_zero.glsl"
#include "window/live_images.glsl"
#include "window/shifted_words.glsl"
#include "window/window_means.glsl"

OPTION4(BAND);          // Its outputs along each axis.
OPTION(BAND_PITCH);     // In quads, from one row to the next.
OPTION(HELD_QUADS);     // Along a row, for one channel or quad of channels.
OPTION(COLUMN_OUTPUTS); // Of an item that pools down columns, and of one that pools along a row.
OPTION(ROW_OUTPUTS);
OPTION(SPANS_ROWS); // The band is as wide as the map.

// The quads of one cell, the columns and channels of one quad, and the outputs of an item along a row.
const int CELL_QUADS = CHANNELS_LAST != 0 ? BAND_0 / 4 : 1, QUAD_COLUMNS = CHANNELS_LAST != 0 ? 1 : 4;
const int QUAD_CHANNELS = 4 / QUAD_COLUMNS, ITEM_RESULTS = ROW_OUTPUTS * QUAD_CHANNELS;
const int ROW_ITEMS = BAND_0 * BAND_2 * BAND_3 / ITEM_RESULTS;

// After the band comes a flag: it met -0.
const int BAND_QUADS = (CHANNELS_LAST != 0 ? 1 : BAND_0) * BAND_2 * BAND_PITCH;
shared ivec4 band[BAND_QUADS + 1];

uint results[ITEM_RESULTS];
ivec2 result_indices[1];
#include "result_runs.glsl"

const int COLUMN_TAPS = (COLUMN_OUTPUTS - 1) * STEP_2 + TAPS_2, ROW_TAPS = (ROW_OUTPUTS - 1) * STEP_3 + TAPS_3;
ivec4 line[COLUMN_TAPS > ROW_TAPS ? COLUMN_TAPS : ROW_TAPS];
ivec4 pooled[COLUMN_OUTPUTS > ROW_OUTPUTS ? COLUMN_OUTPUTS : ROW_OUTPUTS];

int image;
ivec4 corner; // The band's first output.
uint zeros_seen = 0u;

// The column of the band's first quad. Only a band that is narrower than the map holds columns off it.
int first_column() {
    return SPANS_ROWS != 0 ? 0 : corner[W] * STEP[W] - divide_up(PAD_BEFORE[W], QUAD_COLUMNS) * QUAD_COLUMNS;
}

// `offset` counts channels and rows of the band, and quads along its rows.
int place_of(ivec4 offset) {
    return CHANNELS_LAST != 0 ? offset[H] * BAND_PITCH + offset[W] * CELL_QUADS + offset[C] / 4
                              : (offset[C] * BAND[H] + offset[H]) * BAND_PITCH + offset[W];
}

ivec4 add_values(ivec4 a, ivec4 b) {
    if (sums_floats()) {
        return floatBitsToInt(intBitsToFloat(a) + intBitsToFloat(b));
    }
    return REDUCTION == REDUCE_MAX ? max(a, b) : a + b;
}

#define LINE_VALUE ivec4
#include "line_windows.glsl"

// Whether a row of an item's column is on the input. For some rows the answer is the same in every item.
bool lands(int start, int row) {
    int last_start = (divide_up(OUT_SIZE[H], BAND[H]) * BAND[H] - COLUMN_OUTPUTS) * STEP[H] - PAD_BEFORE[H];
    return (row >= PAD_BEFORE[H] && last_start + row < IN_SIZE[H]) || uint(start + row) < uint(IN_SIZE[H]);
}

// A quad off the input is loaded all the same, so that no branch stands between loads. An aligned one comes from the
// nearest edge, and a shifted one from wherever it falls.
uvec4 load_quad(ivec4 start, int row) {
    if (IN_WORDS != 0) {
        start[H] = clamp(start[H] + row, 0, IN_SIZE[H] - 1);
        return in_vector(address_of(SLOT_IN, image, start), IN_WORDS);
    }
    uint base = address_of(SLOT_IN, image, start), last = address_of(SLOT_IN, image, IN_SIZE - 1);
    uvec4 quad = uvec4(0u);
    [[unroll]] for (int word = 0; word < type_bytes(IN_TYPE); word++) {
        quad[word] = load_shifted(base, uint(row * IN_STRIDE[H] + 4 * word), elements_per_word(IN_TYPE), last);
    }
    return quad;
}

ivec4 quad_values(ivec4 start, int row) {
    uvec4 quad = load_quad(start, row);
    bool stays = (IN_WORDS != 0 && edges_repeat_harmlessly()) || lands(start[H], row);
    [[unroll]] for (int word = 0; word < type_bytes(IN_TYPE); word++) {
        quad[word] = stays ? quad[word] : neutral_word();
        zeros_seen |= negative_zeros(quad[word]);
    }
    ivec4 values;
    [[unroll]] for (int lane = 0; lane < 4; lane++) {
        values[lane] = running_cell(quad, lane, 0).x;
    }
    return values;
}

ivec4 column_items() {
    return ivec4(BAND[C] / QUAD_CHANNELS, 1, BAND[H] / COLUMN_OUTPUTS, HELD_QUADS);
}

void pool_columns(uint number) {
    ivec4 offset = take_cell(number, column_items()) * ivec4(QUAD_CHANNELS, 1, COLUMN_OUTPUTS, 1);
    int column = first_column() + offset[W] * QUAD_COLUMNS;
    ivec4 start = (corner + offset) * STEP - PAD_BEFORE;
    start[C] = min(start[C], (IN_SIZE[C] - 1) / QUAD_CHANNELS * QUAD_CHANNELS);
    start[W] = uint(column) < uint(IN_SIZE[W]) ? column : 0;
    [[unroll]] for (int row = 0; row < COLUMN_TAPS; row++) {
        line[row] = quad_values(start, row);
    }
    pool_line(COLUMN_OUTPUTS, TAPS[H], STEP[H]);
    bool may_overhang = RESIZABLE != 0 || SPANS_ROWS == 0 || IN_SIZE[W] % QUAD_COLUMNS != 0;
    bvec4 inside = lessThan(uvec4(column + ivec4(0, 1, 2, 3) % QUAD_COLUMNS), uvec4(IN_SIZE[W]));
    [[unroll]] for (int row = 0; row < COLUMN_OUTPUTS; row++) {
        band[place_of(offset) + row * BAND_PITCH] =
            may_overhang ? mix(ivec4(running_start().x), pooled[row], inside) : pooled[row];
    }
}

// With channels last, neighbouring items take different rows, which lie in different banks.
ivec4 row_item(uint number) {
    if (CHANNELS_LAST == 0) {
        return take_cell(number, BAND / run_of(ROW_OUTPUTS)) * run_of(ROW_OUTPUTS);
    }
    int quad = take_digit(number, CELL_QUADS), row = take_digit(number, BAND[H]);
    return ivec4(4 * quad, 0, row, int(number) * ROW_OUTPUTS);
}

ivec4 result_offset(int i) {
    return CHANNELS_LAST != 0 ? ivec4(i % 4, 0, 0, i / 4) : ivec4(0, 0, 0, i);
}

ivec2 pooled_value(int i) {
    return ivec2(pooled[result_offset(i)[W]][result_offset(i)[C]], 0);
}

void read_line(ivec4 offset) {
    int lead = divide_up(PAD_BEFORE[W], QUAD_COLUMNS), skew = lead * QUAD_COLUMNS - PAD_BEFORE[W];
    int first = offset[W] / ROW_OUTPUTS * (ROW_OUTPUTS * STEP[W] / QUAD_COLUMNS) - (SPANS_ROWS != 0 ? lead : 0);
    int last_first = (BAND[W] - ROW_OUTPUTS) * STEP[W] / QUAD_COLUMNS - lead;
    [[unroll]] for (int i = 0; i * QUAD_COLUMNS < skew + ROW_TAPS; i++) {
        bool held = SPANS_ROWS == 0 || (i >= lead && last_first + i < HELD_QUADS) || uint(first + i) < uint(HELD_QUADS);
        ivec4 quad = band[held ? place_of(ivec4(offset.xyz, first + i)) : BAND_QUADS - 1];
        quad = held ? quad : ivec4(running_start().x);
        [[unroll]] for (int j = max(skew - 4 * i, 0); j < min(QUAD_COLUMNS, skew + ROW_TAPS - i * QUAD_COLUMNS); j++) {
            line[i * QUAD_COLUMNS + j - skew] = CHANNELS_LAST != 0 ? quad : ivec4(quad[j]);
        }
    }
}

// Gives the maxima that came out as +0 their signs.
void settle_zeros(ivec4 offset) {
    uint zeros = 0u, negative = 0u;
    [[unroll]] for (int i = 0; i < ITEM_RESULTS; i++) {
        zeros |= uint(is_positive_zero(pooled_value(i))) << i;
    }
    for (; zeros != 0u; zeros &= zeros - 1u) {
        ivec4 cell = corner + offset + result_offset(findLSB(zeros));
        if (tiles_hold(cell, BAND, OUT_SIZE)) {
            negative |= first_zero(image, cell) >> 31 << findLSB(zeros);
        }
    }
    [[unroll]] for (int i = 0; i < ITEM_RESULTS; i++) {
        ivec4 place = result_offset(i);
        pooled[place[W]][place[C]] = (negative & 1u << i) != 0u ? key_of(SIGN_BIT) : pooled_value(i).x;
    }
}

void pool_row(ivec4 offset) {
    read_line(offset);
    pool_line(ROW_OUTPUTS, TAPS[W], STEP[W]);
    [[dont_flatten]] if (uses_float_keys() && band[BAND_QUADS].x != 0) {
        settle_zeros(offset);
    }
    [[unroll]] for (int i = 0; i < ITEM_RESULTS; i++) {
        results[i] = window_running_result(pooled_value(i), window_of(corner + offset + result_offset(i)).counts);
    }
    bool whole = in_region(corner, min(corner + BAND, OUT_SIZE) - 1);
    [[unroll]] for (int i = 0; i < ITEM_RESULTS; i++) {
        ivec4 cell = corner + offset + result_offset(i);
        if (!whole) {
            store_in_region(image, cell, i);
        } else if (tiles_hold(cell, BAND, OUT_SIZE)) {
            store_from(image, cell, i);
        }
    }
}

void run_group() {
    uint group = group_index();
    if (group >= live_items) {
        return;
    }
    corner = take_cell(group, (OUT_SIZE + BAND - 1) / BAND) * BAND;
    image = push.begin[0] + int(group);
    if (!meets_region(corner, corner + BAND - 1)) {
        return;
    }
    if (uses_float_keys()) {
        if (gl_LocalInvocationID.x == 0u) {
            band[BAND_QUADS].x = 0;
        }
        barrier();
    }
    for (int first = 0; first < int_product(column_items()); first += GROUP) {
        uint number = uint(first) + gl_LocalInvocationID.x;
        if (number < uint(int_product(column_items()))) {
            pool_columns(number);
        }
    }
    if (any_negative_zero(zeros_seen)) {
        atomicOr(band[BAND_QUADS].x, 1);
    }
    barrier();
    for (uint number = gl_LocalInvocationID.x; number < uint(ROW_ITEMS); number += uint(GROUP)) {
        pool_row(row_item(number));
    }
}

void main() {
    run_live_groups();
}
