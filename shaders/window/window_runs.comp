// Small windows of stride 1 that keep a packed image's size. The image is one run, in which each tap is a constant
// distance from its output. So an item is an aligned piece of outputs, wherever the rows end, and loads aligned pieces.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "blocks.glsl"
#include "window/interface.h"
#include "window/window_means.glsl"
#include "window/window_walk.glsl"

#include "window/window_blocks/block_reduction.glsl"

uint results[BLOCK_WIDTH];
ivec2 result_indices[1];
#include "result_runs.glsl"

ivec2 columns[PATCH_COLUMNS];
int image;
uint first; // The item's first output in its image.
uvec4 tail = uvec4(0u);

int row_elements() {
    return IN_SIZE[W] * cell_elements();
}

// Whether a cell, `offset` past the item's first, stays in its row or plane of `period` cells when moved by `shift`.
// Those that do not are `abs(shift)` cells in every period, and the planner sees that an item meets one such stretch.
bool stays(int offset, int shift, int period) {
    int place = int(first % uint(period)) + max(shift, 0);
    place -= place >= period - PATCH_COLUMNS ? period : 0;
    if (PATCH_COLUMNS >= 32) {
        return uint(place + offset) >= uint(abs(shift));
    }
    // A bit is cheaper to test than a range.
    int lead = PAD_BEFORE[W] * cell_elements();
    uvec2 ends = uvec2(1u) << clamp(lead - place + ivec2(0, abs(shift)), 0, 31);
    return (ends.y - ends.x & 1u << offset + lead) == 0u;
}

bool row_lands(int offset, int tap) {
    return stays(offset, (tap - PAD_BEFORE[H]) * row_elements(), IN_SIZE[H] * row_elements());
}

bool column_lands(int offset, int tap) {
    return stays(offset, (tap - PAD_BEFORE[W]) * cell_elements(), row_elements());
}

int image_elements() {
    return IN_SIZE[C] * volume(IN_SIZE);
}

// The elements after the image's last whole piece.
int tail_elements() {
    return image_elements() % BLOCK_WIDTH;
}

uint address_in_run(int slot, int element) {
    return address_of(slot, image, ivec4(0)) + uint(element * type_bytes(IN_TYPE));
}

void load_tail() {
    int whole = image_elements() - tail_elements(), reach = TAPS[H] * row_elements() + BLOCK_WIDTH;
    [[dont_flatten]] if (tail_elements() != 0 && int(first) > whole - reach) {
        [[unroll]] for (int word = 0; word * elements_per_word(IN_TYPE) < tail_elements(); word++) {
            tail[word] = in_word(address_in_run(SLOT_IN, whole) + uint(4 * word));
        }
    }
}

// Of the piece that is `offset` elements past the item's own, only elements [wanted.x, wanted.y) are used. A piece off
// the image may lie outside the buffer, and the image's last whole one is read for it.
uvec4 load_piece(int offset, ivec2 wanted) {
    uint last = address_in_run(SLOT_IN, image_elements() - tail_elements() - BLOCK_WIDTH);
    uint own = address_in_run(SLOT_IN, int(first) + offset);
    uint address = offset == 0 && tail_elements() == 0 ? own : min(own, last);
    ivec2 words = (wanted - ivec2(0, 1)) / elements_per_word(IN_TYPE);
    uvec4 piece = words.x == words.y           ? uvec4(in_word(address + uint(4 * words.x)))
                  : words.x / 2 == words.y / 2 ? in_piece(address + uint(4 * words.x), 2).xyxy
                                               : in_piece(address, 4);
    return tail_elements() != 0 && offset >= 0 && own > last ? tail : piece;
}

// Adds one tap of the window's height to each column under the item's windows.
void add_row(int tap) {
    int lead = PAD_BEFORE[W] * cell_elements(), start = (tap - PAD_BEFORE[H]) * row_elements() - lead;
    [[unroll]] for (int base = -(start & (BLOCK_WIDTH - 1)); base < PATCH_COLUMNS; base += BLOCK_WIDTH) {
        ivec2 wanted = clamp(ivec2(0, PATCH_COLUMNS) - base, 0, BLOCK_WIDTH);
        uvec4 piece = load_piece(start + base, wanted);
        [[unroll]] for (int i = wanted.x; i < wanted.y; i++) {
            bool lands = row_lands(base + i - lead, tap);
            ivec2 value = tap_value(lands ? piece : uvec4(neutral_word()), i, 0, lands);
            columns[base + i] = tap == 0 ? value : add_taps(columns[base + i], value);
        }
    }
}

Counts counts_of(int i) {
    Counts counts = Counts(ivec4(1, 1, 0, 0), TAPS);
    [[unroll]] for (int tap = 0; tap < max(TAPS[H], TAPS[W]); tap++) {
        counts.cells.zw += ivec2(tap < TAPS[H] && row_lands(i, tap), tap < TAPS[W] && column_lands(i, tap));
    }
    return counts;
}

// Whether at least `count` of output i's taps along an axis are off the input. They are all at one end.
bool misses(int axis, int i, int count) {
    int front = count - 1, back = TAPS[axis] - count;
    bool front_lands = front >= PAD_BEFORE[axis] || (axis == H ? row_lands(i, front) : column_lands(i, front));
    bool back_lands = back <= PAD_BEFORE[axis] || (axis == H ? row_lands(i, back) : column_lands(i, back));
    return !front_lands || !back_lands;
}

// There are few counts, and their scales are constants.
uint result_of(int i) {
    if (!has_scale() || DIVISOR_RULE != DIVIDE_BY_CELLS) {
        return window_result(block[i], counts_of(i));
    }
    ivec4 most_missed = max(PAD_BEFORE, TAPS - 1 - PAD_BEFORE);
    uint scale = 0u;
    [[unroll]] for (int rows = 0; rows <= most_missed[H]; rows++) {
        uint for_rows = 0u;
        [[unroll]] for (int columns = 0; columns <= most_missed[W]; columns++) {
            Counts counts = Counts(TAPS - ivec4(0, 0, rows, columns), TAPS);
            for_rows = columns == 0 || misses(W, i, columns) ? scale_of(counts) : for_rows;
        }
        scale = rows == 0 || misses(H, i, rows) ? for_rows : scale;
    }
    return scaled_result(block[i].x, scale, counts_of(i));
}

void redo_piece() {
    [[dont_unroll]] for (int i = int(first); i < min(int(first) + BLOCK_WIDTH, image_elements()); i++) {
        uint number = uint(i);
        ivec4 cell = take_cell(number, IN_SIZE);
        Window window = window_of(cell);
        uint element = finish_partial(walk_window(image, cell, window, 0, 1), window.counts);
        out_store(address_of(SLOT_OUT, image, cell), element, OUT_TYPE);
    }
}

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    first = uint(take_digit(item, divide_up(image_elements(), BLOCK_WIDTH)) * BLOCK_WIDTH);
    image = push.begin[0] + int(item);
    load_tail();
    [[unroll]] for (int tap = 0; tap < TAPS[H]; tap++) {
        add_row(tap);
    }
    ivec2 nothing = tap_value(uvec4(neutral_word()), 0, 0, false);
    [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
        ivec2 taps = column_lands(i, 0) ? columns[i] : nothing;
        [[unroll]] for (int tap = 1; tap < TAPS[W]; tap++) {
            taps = add_taps(taps, column_lands(i, tap) ? columns[i + tap * cell_elements()] : nothing);
        }
        block[i] = close_window(taps, true);
        results[i] = result_of(i);
    }
    if (compares_bits() && is_in_doubt()) {
        redo_piece();
    } else if (tail_elements() != 0 && int(first) == image_elements() - tail_elements()) {
        [[unroll]] for (int i = 0; i < tail_elements(); i++) {
            out_store(address_in_run(SLOT_OUT, int(first) + i), result_element(results[i]), OUT_TYPE);
        }
    } else {
        store_results(image, along_memory(int(first)), 0);
    }
}
