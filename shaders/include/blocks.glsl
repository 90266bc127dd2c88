// Items that are blocks of BLOCK_ROWS x BLOCK_COLUMNS cells and LANES channels, held in registers. Every loop over a
// block has a constant count and is unrolled, so its conditions cost nothing.
#ifndef BLOCKS_GLSL
#define BLOCKS_GLSL
#include "memory_order.glsl"
#include "pieces.glsl"
#include "window_geometry.glsl"

OPTION(BLOCK_ROWS);
OPTION(BLOCK_COLUMNS);
OPTION(PATCH_ROWS);
OPTION(PATCH_COLUMNS);
OPTION(PATCH_TOP); // Backward: where the patch starts, relative to the block's first output.
OPTION(PATCH_LEFT);
OPTION(ALONG_ROWS); // A row of the patch is one run of memory.
OPTION(TAGGED);     // Taps carry their places; see block_reduction.glsl.
OPTION(STRIPS);     // Of a group; see block_strips.glsl.
OPTION(STRIP_PARTS);
OPTION(RUN_WORDS);    // Not 0: stores pass through a tile; see block_tile.glsl.
OPTION(STAGED_WORDS); // Not 0: loads do; see staged_rows.glsl.
OPTION(STRIP_REACH);  // The bytes from a strip's first tap to the last word that it loads.
OPTION(SAVED_WORDS);  // Backward: of a piece of the forward input.

const int BLOCK_WIDTH = BLOCK_COLUMNS * LANES;

// From one column to the next, in a packed tensor. Blocks pool no channels.
int cell_elements() {
    return CHANNELS_LAST != 0 ? IN_SIZE[C] : 1;
}

ivec4 block_counts(ivec4 size) {
    return ivec4(divide_up(size[C], LANES), size[D], divide_up(size[H], BLOCK_ROWS), divide_up(size[W], BLOCK_COLUMNS));
}

ivec4 block_corner(uint item, ivec4 size, out int image) {
    return piece_cell(item, block_counts(size), image) * ivec4(LANES, 1, BLOCK_ROWS, BLOCK_COLUMNS);
}

// A block's row is numbered by column, then by channel.
ivec4 block_cell(ivec4 corner, int row, int i) {
    return corner + ivec4(i % LANES, 0, row, i / LANES);
}

bool block_holds(ivec4 cell, ivec4 size) {
    return tiles_hold(cell, ivec4(LANES, 1, BLOCK_ROWS, BLOCK_COLUMNS), size);
}

// The value times its tap's weight along one axis, if windows have weights.
float weighted(float value, int tap) {
    return REDUCTION == REDUCE_WEIGHTED ? value * intBitsToFloat(WEIGHT_BITS[tap]) : value;
}

#endif
