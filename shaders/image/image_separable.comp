// Overlapping windows on pixels, an axis at a time: along the rows under a tile into shared memory, and then down its
// columns. An invocation takes a line of neighbouring windows, which share their partial results.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/image_separable.h"
#include "image/live_tiles.glsl"
#include "image/pixel_reduction.glsl"
#include "image/pixel_stores.glsl"
#include "window_geometry.glsl"

OPTION(ROW_WINDOWS); // Of a line along a row, and of one down a column.
OPTION(COLUMN_WINDOWS);

const int HELD_ROWS = (TILE_ROWS - 1) * STEP_2 + TAPS_2, PITCH = TILE_COLUMNS + 1;
const int ROW_CELLS = (ROW_WINDOWS - 1) * STEP_3 + TAPS_3, COLUMN_CELLS = (COLUMN_WINDOWS - 1) * STEP_2 + TAPS_2;

shared uint rows[LANES * HELD_ROWS * PITCH];

#define LINE_VALUE uvec4
#define add_values add_pixels
uvec4 line[ROW_CELLS > COLUMN_CELLS ? ROW_CELLS : COLUMN_CELLS];
uvec4 pooled[ROW_WINDOWS > COLUMN_WINDOWS ? ROW_WINDOWS : COLUMN_WINDOWS];
#include "line_windows.glsl"

// `held` counts rows of cells, and `column` outputs.
void pool_row(int held, int column) {
    ivec4 result = result_cell(tile_corner);
    ivec2 first = ivec2(first_tap(H, result[H]) + held, first_tap(W, result[W] + column));
    [[unroll]] for (int i = 0; i < ROW_CELLS; i++) {
        ivec2 at = first + ivec2(0, i), nearest = clamp(at, ivec2(0), IN_SIZE.zw - 1);
        int position = held * (TILE_COLUMNS * STEP[W] + TAPS[W]) + column * STEP[W] + i;
        line[i] =
            mix(no_pixels(), pixel_partial(load_pixel(tile_image, result[C], nearest), position), bvec4(at == nearest));
    }
    pool_line(ROW_WINDOWS, TAPS[W], STEP[W]);
    [[unroll]] for (int i = 0; i < ROW_WINDOWS * LANES; i++) {
        rows[(i % LANES * HELD_ROWS + held) * PITCH + column + i / LANES] = pooled[i / LANES][i % LANES];
    }
}

void pool_column(int row, int column) {
    [[unroll]] for (int i = 0; i < COLUMN_CELLS; i++) {
        uvec4 partial = uvec4(0u);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            partial[lane] = rows[(lane * HELD_ROWS + row * STEP[H] + i) * PITCH + column];
        }
        line[i] = partial;
    }
    pool_line(COLUMN_WINDOWS, TAPS[H], STEP[H]);
    [[unroll]] for (int i = 0; i < COLUMN_WINDOWS; i++) {
        Counts counts = window_of(result_cell(tile_corner + ivec4(0, 0, row + i, column))).counts;
        uvec4 partial = REDUCTION == REDUCE_MAX ? add_pixels(pooled[i], no_pixels()) : divided(pooled[i], counts, true);
        put_pixel((row + i) * TILE_COLUMNS + column, pixel_result(partial));
    }
}

void run_tile(uvec3 place) {
    start_tile(place);
    // Neighbouring invocations take neighbouring rows, which a tiled image keeps together.
    for (uint item = gl_LocalInvocationID.x; item < uint(HELD_ROWS * TILE_COLUMNS / ROW_WINDOWS); item += uint(GROUP)) {
        pool_row(int(item % uint(HELD_ROWS)), int(item / uint(HELD_ROWS)) * ROW_WINDOWS);
    }
    barrier();
    for (uint item = gl_LocalInvocationID.x; item < uint(TILE_PIXELS / COLUMN_WINDOWS); item += uint(GROUP)) {
        pool_column(int(item / uint(TILE_COLUMNS)) * COLUMN_WINDOWS, int(item % uint(TILE_COLUMNS)));
    }
    finish_tile();
}

void main() {
    run_live_tiles();
}
