// Windows of stride 1 over tiles in shared memory. An invocation takes a line along each axis in turn into registers,
// where any window costs three operations a cell (van Herk; Gil and Werman). Each slice of an SPP widens the
// one before it, so the input is read once.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_planes.h"
#include "window/first_zero.glsl"
#include "window/live_images.glsl"
#include "window/window_means.glsl"
#include "window/window_planes/packed_keys.glsl"
#include "window/window_planes/plane_tile.glsl"

#include "window/window_planes/plane_lines.glsl"

OPTION(SLICES_APART); // Each slice has groups of its own.

WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)

const int MOST_WORDS_PER_MOVE = 16;

uvec4 loaded[MOVES_AT_ONCE * LANES];
uint drained[MOST_WORDS_PER_MOVE];

int position_in_move(uint first, int word) {
    return CHANNELS_LAST == 0 && PACKED_PLANES != 0 ? int((first + uint(word)) % uint(TILE_WORDS / UNITS))
                                                    : position_in_plane(cell_in_move(first, word), IN_SIZE);
}

ivec2 loaded_value(int move, uint first, int word) {
    if (LANES == 1) {
        return running_cell(loaded[move], word, is_on_map(cell_of_word(first)) ? position_in_move(first, word) : -1);
    }
    if (CHANNELS_LAST != 0) {
        return ivec2(packed_keys(loaded[move * LANES][word]), 0);
    }
    uvec4 elements = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        elements[lane] = vector_element(loaded[move * LANES + lane], word, IN_TYPE);
    }
    return ivec2(packed_keys(pack_elements(elements, IN_TYPE)), 0);
}

// Returns the evidence of -0.
uint load_move(int move, uint first) {
    uint zeros_seen = 0u;
    bool exists = is_on_map(cell_of_word(first));
    [[unroll]] for (int lane = 0; lane < vectors_per_move(); lane++) {
        uint address = exists ? address_of_word(SLOT_IN, first, lane_offset(lane)) : address_of(SLOT_IN, image, corner);
        uvec4 vector = in_vector(address, IN_WORDS, IN_TYPE);
        vector = exists ? vector : uvec4(neutral_word());
        loaded[move * LANES + lane] = vector;
        [[unroll]] for (int word = 0; word < max(IN_WORDS, 1); word++) {
            zeros_seen |= negative_zeros(vector[word]);
        }
    }
    return zeros_seen;
}

void fill_tile() {
    uint zeros_seen = 0u;
    for (int start = 0; start < move_count(); start += GROUP * MOVES_AT_ONCE) {
        [[unroll]] for (int move = 0; move < MOVES_AT_ONCE; move++) {
            zeros_seen |= load_move(move, move_exists(start, move) ? first_word(start, move) : 0u);
        }
        [[unroll]] for (int move = 0; move < MOVES_AT_ONCE; move++) {
            if (move_exists(start, move)) {
                int place = place_of_word(first_word(start, move));
                [[unroll]] for (int word = 0; word < words_per_move(); word++) {
                    set_tile_value(place + word, loaded_value(move, first_word(start, move), word));
                }
            }
        }
    }
    if (any_negative_zero(zeros_seen)) {
        atomicOr(tile[TILE_FLAG], 1);
    }
}

// Result i of the vector that a move stores for `lane`.
uint drained_result(int i, int lane) {
    return LANES == 1 ? drained[i] : vector_element(uvec4(drained[i]), lane, IN_TYPE);
}

uint drained_word(int word, int lane) {
    if (CHANNELS_LAST != 0 && LANES > 1) {
        return drained[word];
    }
    uvec4 results = uvec4(0u);
    [[unroll]] for (int i = 0; i < elements_per_word(IN_TYPE); i++) {
        results[i] = drained_result(word * elements_per_word(IN_TYPE) + i, lane);
    }
    return pack_results(results);
}

void finish_move(uint first) {
    int place = place_of_word(first);
    [[unroll]] for (int word = 0; word < words_per_move(); word++) {
        ivec2 value = tile_value(place + word);
        drained[word] = LANES > 1 ? packed_results(uint(value.x))
                                  : window_running_result(value, window_of(cell_in_move(first, word)).counts);
    }
}

void drain_move(int slice, uint first) {
    [[unroll]] for (int lane = 0; lane < vectors_per_move(); lane++) {
        uint address = address_of_word(SLOT_OUT, first, lane_offset(lane) + ivec4(SLICE_CHANNEL[slice], 0, 0, 0));
        uvec4 vector = uvec4(0u);
        [[unroll]] for (int word = 0; word < IN_WORDS; word++) {
            vector[word] = drained_word(word, lane);
        }
        if (IN_WORDS == 0) {
            out_store(address, result_element(drained_result(0, lane)), OUT_TYPE);
        } else {
            out_store_vector(address, IN_WORDS, vector);
        }
    }
}

void drain_indices(uint first) {
    int count = vector_elements(INDEX_WORDS, INDEX_TYPE), words_each = type_bytes(INDEX_TYPE) / 4;
    [[unroll]] for (int word = 0; word < words_per_move(); word += count) {
        uvec4 vector = uvec4(0u);
        [[unroll]] for (int i = 0; i < INDEX_WORDS; i++) {
            int own = word + i / words_each, position = winner_position(tile_value(place_of_word(first) + own));
            vector[i] = uint(index_of(image, cell_in_move(first, own)[C], position)[i % words_each]);
        }

        index_store_vector(address_of_word(SLOT_INDEX, first, offset_in_move(word)), INDEX_WORDS, vector);
    }
}

// For a tile that overhangs the region.
void drain_in_region(uint first) {
    [[unroll]] for (int i = 0; i < words_per_move() * LANES; i++) {
        ivec4 cell = cell_in_move(first, i / LANES) + lane_offset(i % LANES);
        if (in_region(cell)) {
            out_store(address_of(SLOT_OUT, image, cell), result_element(drained_result(i / LANES, i % LANES)),
                      OUT_TYPE);
        }
        if (INDEX_TYPE != 0 && in_region(cell)) {
            ivec2 index = index_of(image, cell[C], winner_position(tile_value(place_of_word(first) + i)));
            index_store_index(address_of(SLOT_INDEX, image, cell), index, INDEX_TYPE);
        }
    }
}

ivec4 last_cell() {
    return min(corner + ivec4(UNITS * LANES, 1, HELD_ROWS, HELD_COLUMNS), OUT_SIZE) - 1;
}

void drain_kept(int slice, uint first) {
    finish_move(first);
    [[dont_flatten]] if (!in_region(corner, last_cell())) {
        drain_in_region(first);
        return;
    }
    drain_move(slice, first);
    if (INDEX_TYPE != 0) {
        drain_indices(first);
    }
}

void drain_tile(int slice) {
    for (int start = 0; start < move_count(); start += GROUP * MOVES_AT_ONCE) {
        [[unroll]] for (int move = 0; move < MOVES_AT_ONCE; move++) {
            if (move_exists(start, move) && is_kept(cell_of_word(first_word(start, move)))) {
                drain_kept(slice, first_word(start, move));
            }
        }
    }
}

uint zero_of_slice(ivec4 cell, int slice) {
    ivec2 first = max(cell.zw - ivec2(CELLS_ABOVE[slice], CELLS_LEFT[slice]), 0);
    ivec2 end = min(cell.zw + ivec2(CELLS_BELOW[slice], CELLS_RIGHT[slice]) + 1, IN_SIZE.zw);
    return first_zero(image, ivec4(cell.xy, first), ivec4(1, 1, end - first));
}

// Gives the tile's zeros their signs. The whole group must call this.
void settle_zeros(int slice) {
    [[dont_unroll]] for (uint number = gl_LocalInvocationID.x; number < uint(TILE_WORDS); number += uint(GROUP)) {
        uint word = uint(tile[place_of_word(number)]);
        uint elements = LANES == 1 ? element_of_key(int(word)) : packed_elements(word), settled = elements;
        [[dont_unroll]] for (int lane = 0; lane < LANES; lane++) {
            int shift = 16 * (LANES - 1 - lane);
            ivec4 cell = cell_of_word(number) + lane_offset(lane);
            if ((elements << shift & element_mask(IN_TYPE) & MAGNITUDE) == 0u && is_kept(cell)) {
                settled = settled & ~(SIGN_BIT >> shift) | zero_of_slice(cell, slice) >> shift;
            }
        }
        if (settled != elements) {
            tile[place_of_word(number)] = LANES == 1 ? key_of(settled) : int(packed_keys(settled));
        }
    }
    barrier();
}

// Left, right, above and below.
ivec4 reach_of(int slice) {
    return slice < 0 ? ivec4(0) : ivec4(CELLS_LEFT[slice], CELLS_RIGHT[slice], CELLS_ABOVE[slice], CELLS_BELOW[slice]);
}

void pool_slice(int slice) {
    if (slice < SLICES && (SLICES_APART == 0 || slice == int(group_index() % uint(SLICES)))) {
        ivec4 had = reach_of(SLICES_APART == 0 ? slice - 1 : -1), gained = reach_of(slice) - had;
        barrier();
        pool_lines(W, Growth(gained.x, gained.y, had.x + had.y + 1));
        pool_lines(H, Growth(gained.z, gained.w, had.z + had.w + 1));
        if (uses_float_keys() && tile[TILE_FLAG] != 0) {
            settle_zeros(slice);
        }
        drain_tile(slice);
    }
}

void run_group() {
    if (group_index() >= live_items) {
        return;
    }
    place_tile(group_index() / uint(SLICES_APART == 0 ? 1 : SLICES));
    if (!meets_region(corner, last_cell())) {
        return;
    }
    if (uses_float_keys()) {
        if (gl_LocalInvocationID.x == 0u) {
            tile[TILE_FLAG] = 0;
        }
        barrier();
    }
    fill_tile();
    // Written out, since every index of the lines depends on the slice, and drivers decline to unroll so large a body.
    pool_slice(0);
    pool_slice(1);
    pool_slice(2);
    pool_slice(3);
}

void main() {
    run_live_groups();
}
