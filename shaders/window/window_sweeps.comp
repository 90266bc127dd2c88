// Overlapping windows on any region, without scratch. A group takes a tile of outputs, and reduces the cells under it
// an axis at a time in shared memory. A window's terms are added in the same order wherever its tile starts.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_sweeps.h"
#include "memory_order.glsl"
#include "window/window_store.glsl"
#include "window/window_walk.glsl"

OPTION4(SWEPT_OUTPUTS); // Of a tile, along each axis.
OPTION(SWEPT_ROWS);     // The most rows of cells under a tile; 0 unless layers have a sweep of their own.
OPTION(SWEPT_COLUMNS);

// What the sweep down the rows leaves, and then what any sweep through the layers does.
const int COLUMN_PARTIALS = SWEPT_OUTPUTS_0 * SWEPT_OUTPUTS_2 * SWEPT_COLUMNS;
shared ivec2 partials[COLUMN_PARTIALS + SWEPT_OUTPUTS_0 * SWEPT_ROWS * SWEPT_COLUMNS];

// The tile's outputs within the piece, and the cells under them.
int image;
ivec4 first_output, end_output, first_cell, end_cell;

// Once `axis` is swept, it and those before it count outputs, and those after it cells.
ivec4 after_sweep(int axis, ivec4 outputs, ivec4 cells) {
    return ivec4(outputs[C], outputs[D], axis >= H ? outputs[H] : cells[H], axis >= W ? outputs[W] : cells[W]);
}

ivec4 extents_after(int axis) {
    return after_sweep(axis, SWEPT_OUTPUTS, ivec4(0, 0, SWEPT_ROWS, SWEPT_COLUMNS));
}

int place_after(int axis, ivec4 offset) {
    ivec4 extents = extents_after(axis);
    int in_plane = offset[H] * extents[W] + offset[W];
    return (axis == D ? COLUMN_PARTIALS : 0) +
           (CHANNELS_LAST != 0 ? in_plane * extents[C] + offset[C] : offset[C] * extents[H] * extents[W] + in_plane);
}

ivec2 walk_partials(int axis, ivec4 offset, Window window) {
    ivec2 partial = empty_partial();
    for (int tap = 0; tap < window.counts.cells[axis]; tap++) {
        offset[axis] = window.first[axis] + tap * DILATION[axis] - first_cell[axis];
        partial = combine(partial, partials[place_after(axis - 1, offset)]);
    }
    return partial;
}

// The first sweep reads the input, along the WALKED axes.
void sweep(int axis, bool is_first) {
    ivec4 first = after_sweep(axis, first_output, first_cell), end = after_sweep(axis, end_output, end_cell);
    for (uint item = gl_LocalInvocationID.x; item < uint(int_product(extents_after(axis))); item += uint(GROUP)) {
        uint rest = item;
        ivec4 offset = take_cell(rest, extents_after(axis)), cell = first + offset;
        if (all(lessThan(cell, end))) {
            Window window = window_of(cell);
            ivec2 partial = is_first ? walk_window(image, cell, window, 0, 1) : walk_partials(axis, offset, window);
            if (axis == W) {
                store_window(image, cell, window, partial);
            } else {
                partials[place_after(axis, offset)] = partial;
            }
        }
    }
}

void find_tile(uint number) {
    ivec4 begin = piece_begin(), extent = piece_extent();
    first_output = begin + take_cell(number, (extent + SWEPT_OUTPUTS - 1) / SWEPT_OUTPUTS) * SWEPT_OUTPUTS;
    end_output = min(first_output + SWEPT_OUTPUTS, begin + extent);
    image = push.begin[0] + int(number);
    first_cell = clamp(first_output * STEP - PAD_BEFORE, ivec4(0), IN_SIZE);
    ivec4 last_start = min((end_output - 1) * STEP - PAD_BEFORE, IN_SIZE);
    end_cell = min(last_start + (TAPS - 1) * DILATION + 1, IN_SIZE);
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    find_tile(group_index());
    if (SWEPT_ROWS != 0) {
        sweep(D, true);
        barrier();
    }
    sweep(H, SWEPT_ROWS == 0);
    barrier();
    sweep(W, false);
}
