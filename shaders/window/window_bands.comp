// Overlapping windows on planes of any size, an axis at a time. A group pools down the columns under a band of outputs,
// from memory into shared memory, and then along those rows. Values travel in quads of four words, which hold
// LANES neighbours in memory: four, or eight sums of bytes in pairs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_bands.h"
#include "memory_order.glsl"
#include "window/interface.h"
#include "window/window_means.glsl"
#include "window/window_walk.glsl"

#include "window/shifted_words.glsl"

OPTION4(BAND);          // Its outputs along each axis.
OPTION(BAND_PITCH);     // In quads, from one row to the next.
OPTION(HELD_QUADS);     // Along a row, for one channel or quad of channels.
OPTION(COLUMN_OUTPUTS); // Of an item that pools down columns, and of one that pools along a row.
OPTION(ROW_OUTPUTS);
OPTION(STAGED); // Outputs pass through shared memory too.

// The quads of one cell, the columns and channels of one quad, and the outputs of an item along a row.
const int CELL_QUADS = CHANNELS_LAST != 0 ? BAND_0 / LANES : 1, QUAD_COLUMNS = CHANNELS_LAST != 0 ? 1 : 4;
const int QUAD_CHANNELS = LANES / QUAD_COLUMNS, ITEM_RESULTS = ROW_OUTPUTS * QUAD_CHANNELS;
const int ROW_ITEMS = BAND_0 * BAND_2 * BAND_3 / ITEM_RESULTS;

// After the band comes a flag: it met -0.
const int BAND_QUADS = (CHANNELS_LAST != 0 ? 1 : BAND_0) * BAND_2 * BAND_PITCH;
shared ivec4 band[BAND_QUADS + 1];

uint results[ITEM_RESULTS > 4 ? ITEM_RESULTS : 4];
ivec2 result_indices[1];
#include "result_runs.glsl"

const int COLUMN_TAPS = (COLUMN_OUTPUTS - 1) * STEP_2 + TAPS_2, ROW_TAPS = (ROW_OUTPUTS - 1) * STEP_3 + TAPS_3;
ivec4 line[COLUMN_TAPS > ROW_TAPS ? COLUMN_TAPS : ROW_TAPS];
ivec4 pooled[COLUMN_OUTPUTS > ROW_OUTPUTS ? COLUMN_OUTPUTS : ROW_OUTPUTS];

int image;
ivec4 corner; // The band's first output.
uint zeros_seen = 0u;

bool spans_rows() {
    return BAND[W] >= OUT_SIZE[W];
}

// The column of the band's first quad. Only a band that is narrower than the map holds columns off it.
int first_column() {
    return spans_rows() ? 0 : corner[W] * STEP[W] - divide_up(PAD_BEFORE[W], QUAD_COLUMNS) * QUAD_COLUMNS;
}

// `offset` counts channels and rows of the band, and quads along its rows.
int place_of(ivec4 offset) {
    return CHANNELS_LAST != 0 ? offset[H] * BAND_PITCH + offset[W] * CELL_QUADS + offset[C] / LANES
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

// Whether tap `tap` of an item's column is on the input. For some taps the answer is the same in every item.
bool lands(int axis, int start, int tap, int outputs) {
    int last_start = (divide_up(OUT_SIZE[axis], BAND[axis]) * BAND[axis] - outputs) * STEP[axis] - PAD_BEFORE[axis];
    return (tap >= PAD_BEFORE[axis] && last_start + tap < IN_SIZE[axis]) || uint(start + tap) < uint(IN_SIZE[axis]);
}

// A cell may have fewer channels than a quad has lanes.
bool has_lane(int lane) {
    return CHANNELS_LAST == 0 || lane < IN_SIZE[C];
}

int quad_words() {
    return LANES * type_bytes(IN_TYPE) / 4;
}

// A quad off the input is loaded all the same, so that no branch stands between loads. An aligned one comes from the
// nearest edge, and a shifted one from wherever it falls.
uvec4 load_quad(ivec4 start, int layer, int row) {
    if (IN_WORDS == 0) {
        uint offset = uint(layer * IN_STRIDE[D] + row * IN_STRIDE[H]);
        return load_shifted_piece(image, address_of(SLOT_IN, image, start), offset, quad_words());
    }
    start.yz = clamp(start.yz + ivec2(layer, row), ivec2(0), IN_SIZE.yz - 1);
    return in_piece(address_of(SLOT_IN, image, start), IN_WORDS);
}

// Bytes 0 and 1 of a word carry bytes 2 and 3 as multiples of 2^16, so one addition serves two sums.
ivec2 paired_bytes(uint word) {
    uint bias = IN_TYPE == TYPE_I8 ? 0x80808080u : 0u;
    return ivec2((uvec2(word ^ bias) >> uvec2(0, 8) & 0x00ff00ffu) - (bias & 0x00ff00ffu));
}

// Side 0 is the lower sum of each pair.
ivec4 side_of_pairs(ivec4 pairs, int side) {
    ivec4 low = IN_TYPE == TYPE_I8 ? pairs << 16 >> 16 : pairs & 0xffff;
    return side == 0 ? low : IN_TYPE == TYPE_I8 ? pairs - low >> 16 : ivec4(uvec4(pairs) >> 16);
}

// A pair always holds a column of a window. If it cannot hold the whole, each side is pooled along the row by itself.
bool parts_pairs() {
    return LANES == 8 && int_product(TAPS) > MOST_PAIRED_TERMS;
}

ivec4 quad_values(uvec4 piece, ivec4 start, int layer, int row) {
    bool stays = (IN_WORDS != 0 && edges_repeat_harmlessly()) ||
                 (lands(D, start[D], layer, 1) && lands(H, start[H], row, COLUMN_OUTPUTS));
    [[unroll]] for (int word = 0; word < quad_words(); word++) {
        piece[word] = stays ? piece[word] : neutral_word();
        zeros_seen |= negative_zeros(piece[word]);
    }
    if (LANES == 8) {
        return ivec4(paired_bytes(piece.x), paired_bytes(piece.y));
    }
    ivec4 values;
    [[unroll]] for (int lane = 0; lane < 4; lane++) {
        values[lane] = has_lane(lane) ? running_cell(piece, lane, 0).x : 0;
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
    [[unroll]] for (int i = 0; i < COLUMN_TAPS * TAPS[D]; i++) {
        int layer = i % TAPS[D], row = i / TAPS[D];
        ivec4 values = quad_values(load_quad(start, layer, row), start, layer, row);
        line[row] = layer == 0 ? values : add_values(line[row], values);
    }
    pool_line(COLUMN_OUTPUTS, TAPS[H], STEP[H]);
    bool may_overhang = !spans_rows() || IN_SIZE[W] % QUAD_COLUMNS != 0;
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
    return ivec4(LANES * quad, 0, row, int(number) * ROW_OUTPUTS);
}

ivec4 result_offset(int i) {
    return CHANNELS_LAST != 0 ? ivec4(i % LANES, 0, 0, i / LANES) : ivec4(0, 0, 0, i);
}

ivec2 pooled_value(int i) {
    ivec4 quad = pooled[result_offset(i)[W]];
    int lane = result_offset(i)[C];
    quad = LANES == 8 && !parts_pairs() ? side_of_pairs(quad, lane % 4 / 2) : quad;
    return ivec2(quad[LANES == 8 ? lane / 4 * 2 + lane % 2 : lane], 0);
}

void read_line(ivec4 offset, int side) {
    int lead = divide_up(PAD_BEFORE[W], QUAD_COLUMNS), skew = lead * QUAD_COLUMNS - PAD_BEFORE[W];
    int first = offset[W] / ROW_OUTPUTS * (ROW_OUTPUTS * STEP[W] / QUAD_COLUMNS) - (spans_rows() ? lead : 0);
    int last_first = (BAND[W] - ROW_OUTPUTS) * STEP[W] / QUAD_COLUMNS - lead;
    [[unroll]] for (int i = 0; i * QUAD_COLUMNS < skew + ROW_TAPS; i++) {
        bool held = !spans_rows() || (i >= lead && last_first + i < HELD_QUADS) || uint(first + i) < uint(HELD_QUADS);
        ivec4 quad = band[held ? place_of(ivec4(offset.xyz, first + i)) : BAND_QUADS - 1];
        quad = held ? quad : ivec4(running_start().x);
        quad = parts_pairs() ? side_of_pairs(quad, side) : quad;
        [[unroll]] for (int j = max(skew - 4 * i, 0); j < min(QUAD_COLUMNS, skew + ROW_TAPS - i * QUAD_COLUMNS); j++) {
            line[i * QUAD_COLUMNS + j - skew] = CHANNELS_LAST != 0 ? quad : ivec4(quad[j]);
        }
    }
}

// Fills `results`, and returns a bit for each that is a maximum of +0.
uint pool_row(ivec4 offset) {
    [[unroll]] for (int side = 0; side < (parts_pairs() ? 2 : 1); side++) {
        read_line(offset, side);
        pool_line(ROW_OUTPUTS, TAPS[W], STEP[W]);
        [[unroll]] for (int i = 0; i < ITEM_RESULTS; i++) {
            if (!has_lane(result_offset(i)[C])) {
                results[i] = 0u;
            } else if (!parts_pairs() || i % 4 / 2 == side) {
                results[i] =
                    window_running_result(pooled_value(i), window_of(corner + offset + result_offset(i)).counts);
            }
        }
    }
    uint zeros = 0u;
    [[dont_flatten]] if (uses_float_keys() && band[BAND_QUADS].x != 0) {
        [[unroll]] for (int i = 0; i < ITEM_RESULTS; i++) {
            zeros |= uint(is_positive_zero(pooled_value(i))) << i;
        }
    }
    return zeros;
}

#include "window/window_bands/band_stage.glsl"

// The first of a window's zeros gives its sign.
void settle_zeros(ivec4 offset, uint zeros) {
    for (; zeros != 0u; zeros &= zeros - 1u) {
        ivec4 own = offset + result_offset(findLSB(zeros)), cell = corner + own;
        if (tiles_hold(cell, BAND, OUT_SIZE)) {
            Window window = window_of(cell);
            uint element = finish_partial(walk_window(image, cell, window, 0, 1), window.counts);
            if (STAGED != 0) {
                replace_staged(own, element);
            } else {
                out_store(address_of(SLOT_OUT, image, cell), element, OUT_TYPE);
            }
        }
    }
}

void store_rows() {
    for (uint number = gl_LocalInvocationID.x; number < uint(ROW_ITEMS); number += uint(GROUP)) {
        ivec4 offset = row_item(number);
        uint zeros = pool_row(offset);
        [[unroll]] for (int i = 0; i < ITEM_RESULTS; i += piece_elements(OUT_WORDS, OUT_TYPE)) {
            if (tiles_hold(corner + offset + result_offset(i), BAND, OUT_SIZE)) {
                store_results(image, corner + offset + result_offset(i), i);
            }
        }
        settle_zeros(offset, zeros);
    }
}

// The results wait in registers until every item has read the band.
void stage_rows() {
    const int TURNS = (ROW_ITEMS + GROUP - 1) / GROUP;
    uint kept[TURNS * ITEM_RESULTS], zeros[TURNS];
    int per_word = elements_per_word(OUT_TYPE);
    [[unroll]] for (int turn = 0; turn < TURNS; turn++) {
        uint number = uint(turn * GROUP) + gl_LocalInvocationID.x;
        [[dont_flatten]] if (number < uint(ROW_ITEMS)) {
            zeros[turn] = pool_row(row_item(number));
            [[unroll]] for (int i = 0; i < ITEM_RESULTS; i += per_word) {
                kept[turn * ITEM_RESULTS + i] = result_word(i, per_word);
            }
        }
    }
    barrier();
    [[unroll]] for (int turn = 0; turn < TURNS; turn++) {
        uint number = uint(turn * GROUP) + gl_LocalInvocationID.x;
        if (number < uint(ROW_ITEMS)) {
            int first = staged_place(row_item(number));
            [[unroll]] for (int i = 0; i < ITEM_RESULTS; i += per_word) {
                set_staged_word(first + staged_place(result_offset(i)), kept[turn * ITEM_RESULTS + i]);
            }
            settle_zeros(row_item(number), zeros[turn]);
        }
    }
    barrier();
    drain_stage();
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    corner = take_cell(group, (OUT_SIZE + BAND - 1) / BAND) * BAND;
    image = push.begin[0] + int(group);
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
        band[BAND_QUADS].x = 1;
    }
    barrier();
    if (STAGED != 0) {
        stage_rows();
    } else {
        store_rows();
    }
}
