// The gradient of maxima, at a cost that hardly grows with the window. A group holds a tile of cells in shared memory,
// and each output whose window meets the tile adds its gradient to its winner there. The slices of an SPP all add to
// one tile.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_backward_tiles.h"
#include "exponent_ranges.glsl"
#include "gradient_vectors.glsl"
#include "memory_order.glsl"
#include "slice_constants.glsl"

OPTION4(TILE);       // Its cells along each axis.
OPTION4(TILE_ITEMS); // The items that cover the outputs whose windows may meet a tile.
OPTION(TILE_PITCH);  // From one channel to the next.
OPTION(MOST_TERMS);  // Of one cell's sum.
OPTION(ITEM_ROWS);
OPTION(ITEMS_AT_ONCE);

const int SUMS = (TILE_0 * TILE_PITCH + 3) / 4 * 4;
#include "window_gradient/window_backward_tiles/fixed_sums.glsl"

// An item is ITEM_ROWS rows of LANES outputs that are neighbours in memory.
const int ROUND_TERMS = ITEMS_AT_ONCE * ITEM_ROWS * LANES;
const int SLICE_ITEMS = TILE_ITEMS_0 * TILE_ITEMS_1 * TILE_ITEMS_2 * TILE_ITEMS_3;
const int ROUNDS = (SLICES * SLICE_ITEMS + GROUP * ITEMS_AT_ONCE - 1) / (GROUP * ITEMS_AT_ONCE);
const int NOWHERE = -1;

int image;
ivec4 corner, first_output;

int places[ROUND_TERMS];
float terms[ROUND_TERMS];

void place_tile(uint group) {
    corner = take_cell(group, (IN_SIZE + TILE - 1) / TILE) * TILE;
    image = push.begin[0] + int(group);
    first_output = ivec4(corner[C], 0, 0, 0);
    [[unroll]] for (int axis = D; axis <= W; axis++) {
        first_output[axis] = TILE[axis] >= IN_SIZE[axis] ? 0 : outputs_spanning(axis, corner[axis]).x;
    }
    first_output[W] &= CHANNELS_LAST != 0 ? -1 : -LANES;
}

int place_of(ivec4 offset) {
    return offset[C] * TILE_PITCH + position_in_plane(offset, TILE);
}

// Whether a cell is in the tile, and a tap of an output's window, along one axis.
bool may_win(int axis, int cell, int output_index, int slice) {
    ivec2 taps = first_tap(axis, output_index) + ivec2(0, (TAPS[axis] - 1) * DILATION[axis] + 1);
    if (ADAPTIVE[axis] != 0) {
        taps = even_part(output_index, IN_SIZE[axis], OUT_SIZE[axis]);
    } else if (SLICES > 1 && axis >= H) {
        taps = output_index + (axis == H ? ivec2(-CELLS_ABOVE[slice], CELLS_BELOW[slice] + 1)
                                         : ivec2(-CELLS_LEFT[slice], CELLS_RIGHT[slice] + 1));
    }
    int begin = max(taps.x, corner[axis]), end = min(taps.y, corner[axis] + TILE[axis]);
    return uint(cell - begin) < uint(max(end - begin, 0)) && uint(cell - taps.x) % uint(DILATION[axis]) == 0u;
}

int place_of_winner(ivec2 index, ivec4 output_cell, int slice) {
    ivec2 first = index_of(image, output_cell[C], 0);
    uint rest = uint(index.x - first.x);
    bool wins = INDEX_TYPE != TYPE_I64 || wide_add(first, ivec2(rest, 0)).y == index.y;
    ivec4 cell = ivec4(output_cell[C], 0, 0, 0);
    cell[W] = take_digit(rest, IN_SIZE[W]);
    cell[H] = IN_SIZE[D] == 1 ? int(rest) : take_digit(rest, IN_SIZE[H]);
    cell[D] = IN_SIZE[D] == 1 ? 0 : int(rest);
    [[unroll]] for (int axis = D; axis <= W; axis++) {
        wins = wins && may_win(axis, cell[axis], output_cell[axis], slice);
    }
    return wins ? place_of(cell - corner) : NOWHERE;
}

void load_item(uint number, int first_term) {
    ivec4 steps = max(along_memory(LANES), ivec4(1, 1, ITEM_ROWS, 1));
    ivec4 first = first_output + take_cell(number, TILE_ITEMS) * steps;
    ivec4 last = ivec4(IN_SIZE[C], OUT_SIZE.yzw) - run_of(LANES);
    int slice = SLICES == 1 ? 0 : min(int(number), SLICES - 1);
    bool exists = number < uint(SLICES) && all(lessThanEqual(first.xyw, last.xyw));
    [[unroll]] for (int i = 0; i < ITEM_ROWS * LANES; i++) {
        int row = i / LANES, lane = i % LANES;
        ivec4 cell = min(first + ivec4(0, 0, row, 0), last), held = cell + ivec4(SLICE_CHANNEL[slice], 0, 0, 0);
        ivec4 winner_vector = held + along_memory(vector_start(lane, INDEX_WORDS, INDEX_TYPE));
        ivec2 index = winner_in_vector(address_of(SLOT_INDEX, image, winner_vector), lane);
        int place = place_of_winner(index, cell + along_memory(lane), slice);
        places[first_term + i] = exists && first[H] + row <= last[H] ? place : NOWHERE;
        terms[first_term + i] = gradient_in_vector(address_of(SLOT_OUT, image, held), lane);
    }
    // Rows often have the same winner, and atomics on one word are slow.
    [[unroll]] for (int i = first_term + LANES; i < first_term + ITEM_ROWS * LANES; i++) {
        bool same = places[i] == places[i - LANES];
        terms[i] += same ? terms[i - LANES] : 0.0;
        places[i - LANES] = same ? NOWHERE : places[i - LANES];
    }
}

void load_round(int round) {
    [[unroll]] for (int i = 0; i < ITEMS_AT_ONCE; i++) {
        load_item(uint((round * ITEMS_AT_ONCE + i) * GROUP) + gl_LocalInvocationID.x, i * ITEM_ROWS * LANES);
    }
}

void add_round() {
    bool missed = false;
    [[unroll]] for (int i = 0; i < ROUND_TERMS; i++) {
        bool fits = in_range(terms[i]);
        if (places[i] != NOWHERE && fits) {
            add_term(places[i], terms[i]);
        }
        missed = missed || (!fits && magnitude_bits(terms[i]) != 0u) || top == NOT_FINITE;
    }
    [[dont_flatten]] if (missed) {
        [[unroll]] for (int i = 0; i < ROUND_TERMS; i++) {
            if (places[i] != NOWHERE && !in_range(terms[i])) {
                pass_over(places[i], terms[i]);
            }
        }
    }
}

// The tile is drained in vectors of the input's gradient. An invocation may lack its last.
const int VECTOR_CELLS = IN_WORDS == 0 ? 1 : IN_TYPE == TYPE_F32 ? IN_WORDS : 2 * IN_WORDS;
const int VECTORS = TILE_0 * TILE_1 * TILE_2 * TILE_3 / VECTOR_CELLS, VECTORS_EACH = (VECTORS + GROUP - 1) / GROUP;
float totals[VECTORS_EACH * VECTOR_CELLS];

bool has_vector(int i) {
    return (i + 1) * GROUP <= VECTORS || i * GROUP + int(gl_LocalInvocationID.x) < VECTORS;
}

ivec4 own_vector(int i) {
    uint number = has_vector(i) ? uint(i * GROUP) + gl_LocalInvocationID.x : 0u;
    return take_cell(number, TILE / run_of(VECTOR_CELLS)) * run_of(VECTOR_CELLS);
}

void add_to_totals(bool finite, bool starts) {
    [[unroll]] for (int i = 0; i < VECTORS_EACH * VECTOR_CELLS; i++) {
        int place = place_of(own_vector(i / VECTOR_CELLS) + along_memory(i % VECTOR_CELLS));
        float sum = finite ? finite_sum(place) : non_finite_sum(place);
        totals[i] = starts ? sum : totals[i] + sum;
    }
}

void add_rounds(int first) {
    [[dont_unroll]] for (int round = first; round < ROUNDS; round++) {
        load_round(round);
        add_round();
    }
}

// Windows descend. One that was guessed too low is dropped, and its terms are taken again.
void sum_windows() {
    load_round(0);
    float largest = 0.0;
    [[unroll]] for (int i = 0; i < ROUND_TERMS; i++) {
        largest = max(largest, abs(terms[i]));
    }
    guess_range(exponent_of(largest));
    add_round();
    add_rounds(1);
    int next_top = end_traversal();
    add_to_totals(true, true);
    while (next_top > 0) {
        bool starts = next_top > top;
        next_traversal(next_top);
        add_rounds(0);
        next_top = end_traversal();
        add_to_totals(top != NOT_FINITE, starts);
    }
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    place_tile(group_index());
    clear_sums();
    start_sums();
    sum_windows();
    [[unroll]] for (int i = 0; i < VECTORS_EACH; i++) {
        ivec4 cell = corner + own_vector(i);
        [[unroll]] for (int j = 0; j < VECTOR_CELLS; j++) {
            sums[j] = totals[i * VECTOR_CELLS + j];
        }
        if (has_vector(i) && tiles_hold(cell, TILE, IN_SIZE)) {
            store_sums(address_of(SLOT_IN, image, cell), 0);
        }
    }
}
