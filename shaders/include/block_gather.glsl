// Small windows in reverse. An item is a block of cells, a whole number of strides each way, so the outputs that reach
// it form the same pattern for every block, and each is loaded once.
//
// Hooks:
//   void load_shares(int image, ivec4 output_cell, uvec4 vector, bool exists) {} // Fills `shares`.
//   uint with_share(uint held, uint share, ivec2 taps) { return share; }
//   void store_cells(uint address, int first) {}  // Stores the vector that starts at block[first].
//   void store_one(uint address, uint element) {} // These two are block_tile.glsl's.
//   void store_four(uint address, uvec4 words) {}
#ifndef BLOCK_GATHER_GLSL
#define BLOCK_GATHER_GLSL
#include "blocks.glsl"
#include "gradient_vectors.glsl"

#define WRITTEN_SLOT SLOT_IN
#define WRITTEN_TYPE IN_TYPE
#define WRITTEN_SIZE IN_SIZE
#define TILE_TYPE TYPE_F32
#include "block_tile.glsl"

uint block[BLOCK_ROWS * BLOCK_WIDTH];
uint shares[LANES]; // What one output gives to its cells.
int winners[LANES]; // Its winners, relative to the block's corner.

void load_shares(int image, ivec4 output_cell, uvec4 vector, bool exists);
uint with_share(uint held, uint share, ivec2 taps);
void store_cells(uint address, int first);

// Which tap of an output's window a cell is, or -1. Both are counted from the block's first.
int tap_of(int axis, int output_offset, int cell_offset) {
    int offset = cell_offset + PAD_BEFORE[axis] - output_offset * STEP[axis];
    return offset >= 0 && offset % DILATION[axis] == 0 ? offset / DILATION[axis] : -1;
}

void load_output(int image, ivec4 output_cell, ivec4 corner) {
    bool exists = uint(output_cell[H]) < uint(OUT_SIZE[H]) && uint(output_cell[W]) < uint(OUT_SIZE[W]);
    output_cell.zw = clamp(output_cell.zw, ivec2(0), OUT_SIZE.zw - 1);
    uint address = address_of(SLOT_OUT, image, output_cell);
    uvec4 vector = grad_out_vector(address, OUT_WORDS, OUT_TYPE);
    [[unroll]] for (int lane = 0; lane < (INDEX_TYPE != 0 ? LANES : 0); lane++) {
        ivec2 index = lane_winner(image, output_cell, lane);
        int own = index_of(image, corner[C] + lane, position_in_plane(corner, IN_SIZE)).x;
        winners[lane] = INDEX_TYPE == TYPE_I64 && index.y != 0 ? -1 : index.x - own;
    }
    load_shares(image, output_cell, vector, exists);
}

void add_output(int down, int across) {
    [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        int y = i / BLOCK_WIDTH, x = i % BLOCK_WIDTH / LANES, lane = i % LANES;
        ivec2 taps = ivec2(tap_of(H, down, y), tap_of(W, across, x));
        if (uint(taps.x) < uint(TAPS[H]) && uint(taps.y) < uint(TAPS[W])) {
            bool gains = INDEX_TYPE == 0 || winners[lane] == y * IN_SIZE[W] + x;
            block[i] = gains ? with_share(block[i], shares[lane], taps) : block[i];
        }
    }
}

// Outputs come in row-major order.
void gather_block(int image, ivec4 corner) {
    ivec4 first_output = ivec4(uvec4(corner) / uvec4(STEP));
    [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        block[i] = 0u;
    }
    ivec2 layers = WALKED[D] != 0 ? outputs_spanning(D, corner[D]) : corner[D] + ivec2(0, 1);
    for (int layer = 0; layer < (WALKED[D] != 0 ? layers.y - layers.x : 1); layer++) {
        first_output[D] = layers.x + layer;
        [[unroll]] for (int down = PATCH_TOP; down < PATCH_TOP + PATCH_ROWS; down++) {
            [[unroll]] for (int across = PATCH_LEFT; across < PATCH_LEFT + PATCH_COLUMNS; across++) {
                load_output(image, first_output + ivec4(0, 0, down, across), corner);
                add_output(down, across);
            }
        }
    }
    place_block(image, corner);
}

void store_block(int image, ivec4 corner) {
    [[unroll]] for (int first = 0; first < BLOCK_ROWS * BLOCK_WIDTH; first++) {
        int row = first / BLOCK_WIDTH, i = first % BLOCK_WIDTH;
        if (block_holds(block_cell(corner, row, i), IN_SIZE)) {
            if (uses_tile()) {
                put_in_tile(row, i, block[first]);
            } else if (i % vector_elements(IN_WORDS, IN_TYPE) == 0) {
                store_cells(address_of(SLOT_IN, image, block_cell(corner, row, i)), first);
            }
        }
    }
}

#endif
