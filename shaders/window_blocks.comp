// Small windows. An item is a block of outputs, whose windows share their loads and their rows' reductions. Pieces run
// across the channels if LANES is above 1, and else along the rows.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "running.glsl"
#include "source.glsl"

#include "blocks.glsl"
#include "window_walk.glsl"

uint results[BLOCK_WIDTH];
ivec2 result_indices[BLOCK_WIDTH];
#include "result_runs.glsl"

ivec2 patch_row[PATCH_COLUMNS * LANES];
ivec2 block[BLOCK_ROWS * BLOCK_WIDTH];
uint zeros_seen = 0u;

// Whether tap `tap` of the patch is on the input. For most taps the answer is the same in every block, and constant.
bool lands(int axis, int start, int tap, int block_size) {
    int offset = tap * DILATION[axis] - PAD_BEFORE[axis];
    int last_start = (OUT_SIZE[axis] - 1) / block_size * block_size * STEP[axis];
    return (offset >= 0 && last_start + offset < IN_SIZE[axis]) || uint(start + offset) < uint(IN_SIZE[axis]);
}

// Loads elements [first, first + count) of the patch's row, of which those before 0 or past its end are not wanted.
uvec4 load_piece(uint address, int first, int count) {
    int per_word = elements_per_word(IN_TYPE);
    int first_word = max(-first, 0) / per_word, last_word = (min(count, PATCH_COLUMNS * LANES - first) - 1) / per_word;
    if (IN_WORDS == 0) {
        return element_as_piece(in_word(address), address, IN_TYPE);
    }
    return first_word == last_word ? uvec4(in_word(address + uint(4 * first_word))) : in_piece(address, IN_WORDS);
}

// A tap off the input loads `safe` instead, so that no branch stands between one load and the next.
void load_patch_row(int image, ivec4 start, bool row_lands, uint safe) {
    int count = piece_elements(IN_WORDS, IN_TYPE);
    int skew = LANES > 1 ? 0 : (count - PAD_BEFORE[W] % count) % count;
    [[unroll]] for (int p = 0; p < ROW_PIECES; p++) {
        int first = p * count - skew, tap = LANES > 1 ? p : first;
        ivec4 cell = start + ivec4(0, 0, 0, tap * DILATION[W] - PAD_BEFORE[W]);
        bool inside = row_lands && lands(W, start[W], tap, BLOCK_COLUMNS);
        uvec4 piece = load_piece(inside ? address_of(SLOT_IN, image, cell) : safe, first, count);
        piece = inside ? piece : uvec4(neutral_word());
        [[unroll]] for (int i = 0; i < count; i++) {
            if (first + i >= 0 && first + i < PATCH_COLUMNS * LANES) {
                int position = position_in_plane(cell, IN_SIZE) + (LANES > 1 ? 0 : i);
                patch_row[first + i] = running_cell(piece, i, inside ? position : -1);
                zeros_seen |= negative_zeros(piece[i / elements_per_word(IN_TYPE)]);
            }
        }
    }
}

// Reduces the patch's row for each column of outputs, and adds that to the outputs whose windows hold the row.
void add_patch_row(int row, bool first_layer) {
    [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
        int first = i / LANES * STEP[W] * LANES + i % LANES;
        ivec2 across = patch_row[first];
        [[unroll]] for (int tap = 1; tap < TAPS[W]; tap++) {
            across = running_add(across, patch_row[first + tap * LANES]);
        }
        [[unroll]] for (int y = 0; y < BLOCK_ROWS; y++) {
            int tap = row - y * STEP[H], at = y * BLOCK_WIDTH + i;
            if (tap >= 0 && tap < TAPS[H]) {
                block[at] = tap == 0 && first_layer ? across : running_add(block[at], across);
            }
        }
    }
}

bool zero_is_in_doubt() {
    if (!any_negative_zero(zeros_seen)) {
        return false;
    }
    bool found = false;
    [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        found = found || is_positive_zero(block[i]);
    }
    return found;
}

void redo_block(int image, ivec4 corner) {
    [[dont_unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        ivec4 cell = block_cell(corner, i / BLOCK_WIDTH, i % BLOCK_WIDTH);
        if (block_holds(cell, OUT_SIZE)) {
            Window window = window_of(cell);
            uint element = finish_partial(walk_window(image, cell, window, 0, 1), window.counts);
            out_store(address_of(SLOT_OUT, image, cell), element, OUT_TYPE);
        }
    }
}

void store_block_row(int image, ivec4 corner, int row) {
    [[unroll]] for (int x = 0; x < BLOCK_COLUMNS; x++) {
        Counts counts = window_of(corner + ivec4(0, 0, row, x)).counts;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            int i = x * LANES + lane;
            results[i] = running_result(block[row * BLOCK_WIDTH + i], counts);
            if (INDEX_TYPE != 0) {
                result_indices[i] = index_of(image, corner[C] + lane, winner_position(block[row * BLOCK_WIDTH + i]));
            }
        }
    }
    [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
        ivec4 cell = block_cell(corner, row, i);
        if (block_holds(cell, OUT_SIZE)) {
            store_from(image, cell, i);
        }
    }
}

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image;
    ivec4 corner = block_corner(item, OUT_SIZE, image), start = corner * STEP;
    uint safe = address_of(SLOT_IN, image, ivec4(corner[C], 0, 0, 0));
    [[unroll]] for (int layer = 0; layer < TAPS[D]; layer++) {
        [[unroll]] for (int row = 0; row < PATCH_ROWS; row++) {
            ivec4 offset = ivec4(0, layer, row, 0) * DILATION - ivec4(0, PAD_BEFORE[D], PAD_BEFORE[H], 0);
            load_patch_row(image, start + offset, lands(D, start[D], layer, 1) && lands(H, start[H], row, BLOCK_ROWS),
                           safe);
            add_patch_row(row, layer == 0);
        }
    }
    if (zero_is_in_doubt()) {
        redo_block(image, corner);
        return;
    }
    [[unroll]] for (int row = 0; row < BLOCK_ROWS; row++) {
        store_block_row(image, corner, row);
    }
}
