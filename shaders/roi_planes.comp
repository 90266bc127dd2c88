// Bins of whole cells on small maps. A group holds LANES planes of one image in shared memory while its share of the
// boxes streams past, and an invocation keeps to one bin. The boxes come in order of their bins' least side. For a
// maximum, each cell grows along with that into the maximum of a window, so that four loads cover most bins.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "running.glsl"
#include "source.glsl"

ROI_FAST_CONSTANTS

#include "plane_cells.glsl"

const int SORTED_BOXES = GROUP_BOXES, SORT_RUNS = WINDOW_SIDE;

int first_box;
uint results[LANES];
ivec2 result_indices[LANES];

// Within a side, every group gets nearly the same order, and so writes the same part of the output at the same time.
int sort_key(int i) {
    Box box = load_box(first_box + i);
    int side = min(min(box.samples[Y], box.samples[X]), WINDOW_SIDE);
    return max(box.image, 0) == image ? (side - 1) * RUN_KEYS + i % RUN_KEYS : -1;
}

#include "box_sorting.glsl"

uvec4 window_keys(uint at) {
    return kept_cell(int(at));
}

#include "result_runs.glsl"
#include "window_keys.glsl"

// A window reads only later cells, so going forward is safe in place. It stops where the bins do.
void grow_windows() {
    for (int first = 0; first < SHARED_CELLS; first += GROUP) {
        uint position = uint(first) + gl_LocalInvocationID.x, y = position;
        int x = take_digit(y, IN_SIZE[W]);
        if (position < uint(SHARED_CELLS)) {
            cover_corners(position, ivec2(int(y) + 1 + EDGE_INSET < IN_SIZE[H] ? IN_SIZE[W] : 0,
                                          x + 1 + EDGE_INSET < IN_SIZE[W]));
        }
        barrier();
        if (position < uint(SHARED_CELLS)) {
            put_cell(int(position), pack_keys(best));
        }
    }
    barrier();
}

uint pool_windows(int first, ivec2 cells, int side) {
    ivec2 stride = ivec2(IN_SIZE[W], 1), last = max(cells - side, 0) * stride;
    cover_corners(uint(first), last);
    if (max(cells[Y], cells[X]) > 2 * side) {
        cover_rest(uint(first), last, side * stride);
    }
    return finish_keys();
}

ivec2 add_cell(ivec2 running, uvec4 piece, int lane, int position) {
    if (REDUCTION != REDUCE_MAX) {
        ivec2 term = running_cell(piece, lane, position);
        return 2 * IN_SIZE[H] > PLAIN_TERMS ? running_add_many(running, term) : running_add(running, term);
    }
    int rank = int(piece_element(piece, lane, IN_TYPE) & element_mask(IN_TYPE));
    return rank > running.x || (rank == running.x && position < running.y) ? ivec2(rank, position) : running;
}

uint result_of(ivec2 running, ivec2 cells) {
    if (REDUCTION != REDUCE_MAX) {
        return running_result(running, bin_counts(cells, cells));
    }
    int rank = running.x & int(element_mask(IN_TYPE));
    return finish_maximum(is_float(IN_TYPE) ? winner_element(ivec2(rank, uint(rank) >> 31)) : element_of_key(rank));
}

// Returns the lanes whose zero's sign is in doubt, like pool_windows.
uint pool_cells(int first, ivec2 cells) {
    ivec2 running[LANES];
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = running_start();
    }
    // Two cells a step. Where a row has only one left, a maximum sees it twice, and a sum gains nothing.
    int end = first + cells[Y] * IN_SIZE[W];
    for (int x = 0; x < cells[X]; x += 2) {
        bool pair = x + 1 < cells[X];
        // A sum takes each pair of columns on its own, which on most maps is few enough terms to add plainly.
        ivec2 strip[LANES];
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            strip[lane] = REDUCTION == REDUCE_MAX ? running[lane] : running_start();
        }
        for (int position = first + x; position < end; position += IN_SIZE[W]) {
            uvec4 left = kept_cell(position), right = uvec4(REDUCTION == REDUCE_MAX ? left : uvec4(0u));
            if (pair) {
                right = kept_cell(position + 1);
            }
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                strip[lane] = add_cell(add_cell(strip[lane], left, lane, position), right, lane, position + 1);
            }
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            running[lane] = REDUCTION == REDUCE_MAX ? strip[lane] : running_add_many(running[lane], strip[lane]);
        }
    }
    uint doubts = 0u;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = result_of(running[lane], cells);
        result_indices[lane] = widen(running[lane].y);
        doubts |= uint(running[lane].x == 0) << lane;
    }
    return REDUCTION == REDUCE_MAX && is_float(IN_TYPE) && holds_negative_zero ? doubts : 0u;
}

void pool_bin(int row, ivec2 rows, ivec2 columns, int side) {
    ivec2 cells = ivec2(rows.y - rows.x, columns.y - columns.x);
    if (min(cells[Y], cells[X]) == 0) {
        bool bad = BAD_BITS != EMPTY_BITS && load_box(row).image < 0;
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = as_result(bad ? bad_element() : empty_element());
            result_indices[lane] = ivec2(-1);
        }
        return;
    }
    int first = rows.x * IN_SIZE[W] + columns.x;
    uint doubts = uses_keys() ? pool_windows(first, cells, side) : pool_cells(first, cells);
    settle_zeros(doubts, image, first_channel, 1, rows, columns);
}

void pool_boxes(int begin, int end, int side) {
    uint slot = gl_LocalInvocationID.x;
    ivec4 cell = ivec4(first_channel, 0, 0, take_digit(slot, BINS_X));
    cell[H] = take_digit(slot, BINS_Y);
    for (int place = begin + int(slot); place < end && slot < uint(BOXES_ABREAST); place += BOXES_ABREAST) {
        int row = first_box + sorted[place];
        pool_bin(row, load_edges(row, Y, cell[H]), load_edges(row, X, cell[W]), side);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            store_from(row, cell + ivec4(lane, 0, 0, 0), lane);
        }
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    first_channel = take_digit(group, IN_SIZE[C] / LANES) * LANES;
    first_box = take_digit(group, divide_up(BATCH, GROUP_BOXES)) * GROUP_BOXES;
    image = int(group);
    if (gl_LocalInvocationID.x == 0u) {
        holds_negative_zero = false;
    }
    sort_boxes(min(live_boxes() - first_box, GROUP_BOXES));
    int total = run_begins[SORT_RUNS];
    if (total == 0) {
        return;
    }
    fill_planes();
    [[dont_unroll]] for (int side = 1; side <= WINDOW_SIDE && run_begins[side - 1] < total; side++) {
        barrier();
        if (uses_keys() && side > 1) {
            grow_windows();
        }
        pool_boxes(run_begins[side - 1], run_begins[side], side);
    }
}
