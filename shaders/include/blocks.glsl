// Items that are blocks of BLOCK_ROWS x BLOCK_COLUMNS cells and LANES channels, held in registers. Every loop over a
// block has a constant count and is unrolled, so its conditions cost nothing.
#ifndef BLOCKS_GLSL
#define BLOCKS_GLSL
#include "memory_order.glsl"
#include "vectors.glsl"
#include "window_geometry.glsl"

OPTION(BLOCK_ROWS);
OPTION(BLOCK_COLUMNS);
OPTION(PATCH_ROWS);
OPTION(PATCH_COLUMNS);
OPTION(PATCH_TOP); // Backward: where the patch starts, relative to the block's first output.
OPTION(PATCH_LEFT);

const int BLOCK_WIDTH = BLOCK_COLUMNS * LANES;
const ivec4 BLOCK_SIZE = ivec4(LANES, 1, BLOCK_ROWS, BLOCK_COLUMNS);

ivec4 block_counts(ivec4 size) {
    return ivec4(divide_up(size[C], LANES), size[D], divide_up(size[H], BLOCK_ROWS), divide_up(size[W], BLOCK_COLUMNS));
}

ivec4 block_corner(uint item, ivec4 size, out int image) {
    return piece_block(item, size, BLOCK_SIZE, image);
}

// A block's row is numbered by column, then by channel.
ivec4 block_cell(ivec4 corner, int row, int i) {
    return corner + ivec4(i % LANES, 0, row, i / LANES);
}

bool block_holds(ivec4 cell, ivec4 size) {
    return tiles_hold(cell, BLOCK_SIZE, size);
}

// The value times its tap's weight along one axis, if windows have weights.
float weighted(float value, int tap) {
    return REDUCTION == REDUCE_WEIGHTED ? value * intBitsToFloat(WEIGHT_BITS[tap]) : value;
}

#endif
