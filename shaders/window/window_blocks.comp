// Small windows. An item is a block of outputs, whose windows share their loads and their rows' reductions.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_blocks.h"
#include "window/first_zero.glsl"
#include "window/live_images.glsl"
#include "window/window_blocks/block_reduction.glsl"
#include "window/window_blocks/patch_rows.glsl"

uint results[BLOCK_WIDTH];
ivec2 result_indices[BLOCK_WIDTH];
#include "window/window_blocks/tiled_results.glsl"

ivec2 line[PATCH_COLUMNS], pooled[BLOCK_COLUMNS];
#define LINE_VALUE ivec2
#define add_values add_taps
#include "line_windows.glsl"

ivec2 across[BLOCK_WIDTH]; // A row of the patch, reduced for each column of outputs.

// Whether the windows along an axis overlap so much that they should share their partial results.
bool shares_parts(int axis) {
    return REDUCTION != REDUCE_WEIGHTED && DILATION[axis] == 1 && TAPS[axis] >= STEP[axis] + LEAST_SHARED_TAPS;
}

// The layers that are added cell by cell, before anything else. Untagged winners must be met in row-major order.
int layers_at_once() {
    return INDEX_TYPE == 0 || TAGGED != 0 ? TAPS[D] : 1;
}

void pool_patch_row(int image, ivec4 start, int layer, int row) {
    [[unroll]] for (int i = 0; i < layers_at_once(); i++) {
        load_patch_row(image, start, layer + i, row, i > 0);
    }
    if (shares_parts(W) && BLOCK_COLUMNS > 1) {
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            [[unroll]] for (int x = 0; x < PATCH_COLUMNS; x++) {
                line[x] = patch_row[x * LANES + lane];
            }
            pool_line(BLOCK_COLUMNS, TAPS[W], STEP[W]);
            [[unroll]] for (int x = 0; x < BLOCK_COLUMNS; x++) {
                across[x * LANES + lane] = pooled[x];
            }
        }
        return;
    }
    [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
        int first = i / LANES * STEP[W] * LANES + i % LANES;
        ivec2 taps = weighted_taps(patch_row[first], 0);
        [[unroll]] for (int tap = 1; tap < TAPS[W]; tap++) {
            taps = add_taps(taps, weighted_taps(patch_row[first + tap * tap_spacing(W) * LANES], tap));
        }
        across[i] = taps;
    }
}

// Adds each row to the outputs whose windows hold it.
void add_rows(int image, ivec4 start, int layer) {
    [[unroll]] for (int row = 0; row < PATCH_ROWS; row++) {
        if (is_tap(H, BLOCK_ROWS, row)) {
            pool_patch_row(image, start, layer, row);
        }
        [[unroll]] for (int y = 0; y < BLOCK_ROWS; y++) {
            int tap = tap_at(H, y, row);
            [[unroll]] for (int i = 0; i < (tap >= 0 ? BLOCK_WIDTH : 0); i++) {
                ivec2 term = weighted_taps(across[i], tap);
                block[y * BLOCK_WIDTH + i] = tap == 0 && layer == 0 ? term : add_taps(block[y * BLOCK_WIDTH + i], term);
            }
        }
    }
}

// If every window holds the first one's last row, each is a part from that row upwards and a part from there down.
void add_parts(int image, ivec4 start, int layer) {
    ivec2 parts[BLOCK_WIDTH];
    [[unroll]] for (int turn = 0; turn < PATCH_ROWS; turn++) {
        bool rises = turn < TAPS[H], begins = turn == 0 || turn == TAPS[H];
        int row = rises ? TAPS[H] - 1 - turn : turn, top = rises ? row : row - TAPS[H] + 1, y = top / STEP[H];
        pool_patch_row(image, start, layer, row);
        [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
            parts[i] = begins ? across[i] : rises ? add_taps(across[i], parts[i]) : add_taps(parts[i], across[i]);
        }
        [[unroll]] for (int i = 0; i < (top % STEP[H] == 0 && y < BLOCK_ROWS ? BLOCK_WIDTH : 0); i++) {
            block[y * BLOCK_WIDTH + i] =
                rises && layer == 0 ? parts[i] : add_taps(block[y * BLOCK_WIDTH + i], parts[i]);
        }
    }
}

void redo_output(int image, ivec4 corner, int row, int i) {
    ivec4 cell = block_cell(corner, row, i);
    Window window = window_of(cell);
    ivec2 partial = walk_window(image, cell, window, 0, 1);
    uint element = finish_partial(partial, window.counts);
    if (uses_tile()) {
        put_in_tile(row, i, element);
    } else {
        store_one(address_of(SLOT_OUT, image, cell), element);
    }
    if (INDEX_TYPE != 0) {
        ivec2 index = index_of(image, cell[C], winner_position(partial));
        index_store_index(address_of(SLOT_INDEX, image, cell), index, INDEX_TYPE);
    }
}

void redo_block(int image, ivec4 corner) {
    [[dont_unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        ivec4 cell = block_cell(corner, i / BLOCK_WIDTH, i % BLOCK_WIDTH);
        if (block_holds(cell, OUT_SIZE) && in_region(cell)) {
            redo_output(image, corner, i / BLOCK_WIDTH, i % BLOCK_WIDTH);
        }
    }
}

// Gives the maxima that came out as +0 their signs, 32 at a time.
void settle_zeros(int image, ivec4 corner, int first) {
    int count = min(BLOCK_ROWS * BLOCK_WIDTH - first, 32);
    uint zeros = 0u, negative = 0u;
    [[unroll]] for (int i = 0; i < count; i++) {
        zeros |= uint((uint(block[first + i].x) & element_mask(IN_TYPE)) == 0u) << i;
    }
    for (; zeros != 0u; zeros &= zeros - 1u) {
        int i = first + findLSB(zeros);
        ivec4 cell = block_cell(corner, i / BLOCK_WIDTH, i % BLOCK_WIDTH);
        if (block_holds(cell, OUT_SIZE)) {
            negative |= first_zero(image, cell) >> 31 << findLSB(zeros);
        }
    }
    [[unroll]] for (int i = 0; i < count; i++) {
        block[first + i].x |= int(negative >> i << 31);
    }
}

void store_block_row(int image, ivec4 corner, int row) {
    [[unroll]] for (int x = 0; x < BLOCK_COLUMNS; x++) {
        Counts counts = window_of(corner + ivec4(0, 0, row, x)).counts;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            int i = x * LANES + lane;
            results[i] = window_result(block[row * BLOCK_WIDTH + i], counts);
            if (INDEX_TYPE != 0) {
                result_indices[i] = index_of(image, corner[C] + lane, block[row * BLOCK_WIDTH + i].y);
            }
        }
    }
    if (uses_tile()) {
        put_results(corner, row);
        return;
    }
    [[dont_flatten]] if (!in_region(corner, min(corner + BLOCK_SIZE, OUT_SIZE) - 1)) {
        [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
            store_in_region(image, block_cell(corner, row, i), i);
        }
        return;
    }
    [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
        if (block_holds(block_cell(corner, row, i), OUT_SIZE)) {
            store_from(image, block_cell(corner, row, i), i);
        }
    }
}

void pool_block(int image, ivec4 corner) {
    ivec4 start = start_patch(corner);
    patch_origin = position_in_plane(start - PAD_BEFORE, IN_SIZE);
    [[unroll]] for (int layer = 0; layer < TAPS[D]; layer += layers_at_once()) {
        if (shares_parts(H) && PATCH_ROWS < 2 * TAPS[H]) {
            add_parts(image, start, layer);
        } else {
            add_rows(image, start, layer);
        }
    }
    part_paired_sums();
    [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        block[i] = close_window(block[i], block_holds(block_cell(corner, i / BLOCK_WIDTH, i % BLOCK_WIDTH), OUT_SIZE));
    }
}

void store_block(int image, ivec4 corner) {
    place_block(image, corner);
    if (compares_bits() && is_in_doubt()) {
        redo_block(image, corner);
        return;
    }
    [[dont_flatten]] if (uses_float_keys() && met_negative_zero()) {
        [[unroll]] for (int first = 0; first < BLOCK_ROWS * BLOCK_WIDTH; first += 32) {
            settle_zeros(image, corner, first);
        }
    }
    [[unroll]] for (int row = 0; row < BLOCK_ROWS; row++) {
        store_block_row(image, corner, row);
    }
}

void run_group() {
    uint item = own_item();
    int image;
    ivec4 corner = block_corner(item, OUT_SIZE, image);
    if (uses_tile() && tile_is_packed()) {
        clear_tile();
    }
    if (item < live_items) {
        pool_block(image, corner);
        store_block(image, corner);
    }
    if (uses_tile()) {
        drain_tile();
    }
}

void main() {
    run_live_groups();
}
