// The gradient of small windows. An item is a block of input cells, a whole number of strides each way, so the outputs
// that reach it form the same pattern for every block, and each is loaded once.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "gradient_pieces.glsl"

#include "blocks.glsl"

#define WRITTEN_SLOT SLOT_IN
#define WRITTEN_TYPE IN_TYPE
#define WRITTEN_SIZE IN_SIZE
#include "block_tile.glsl"

float block[BLOCK_ROWS * BLOCK_WIDTH];
float shares[LANES]; // One output's gradient, divided already if it is an average's.
int winners[LANES];  // Its winners, relative to the block's corner.

// Which tap of an output's window a cell is. Both are counted from the block's first.
int tap_of(int axis, int output_offset, int cell_offset) {
    return cell_offset + PAD_BEFORE[axis] - output_offset * STEP[axis];
}

void load_winners(int image, ivec4 output_cell, ivec4 corner) {
    int words_each = type_bytes(INDEX_TYPE) / 4, count = INDEX_WORDS / words_each;
    [[unroll]] for (int first = 0; first < LANES; first += count) {
        uvec4 piece = saved_piece(address_of(SLOT_INDEX, image, output_cell + ivec4(first, 0, 0, 0)), INDEX_WORDS);
        [[unroll]] for (int i = 0; i < count; i++) {
            int own = index_of(image, corner[C] + first + i, position_in_plane(corner, IN_SIZE)).x;
            bool too_large = words_each == 2 && piece[i * words_each + words_each - 1] != 0u;
            winners[first + i] = too_large ? -1 : int(piece[i * words_each]) - own;
        }
    }
}

void load_output(int image, ivec4 output_cell, ivec4 corner) {
    bool exists = uint(output_cell[H]) < uint(OUT_SIZE[H]) && uint(output_cell[W]) < uint(OUT_SIZE[W]);
    output_cell.zw = clamp(output_cell.zw, ivec2(0), OUT_SIZE.zw - 1);
    uint address = address_of(SLOT_OUT, image, output_cell);
    uvec4 piece = OUT_WORDS == 0 ? element_as_piece(grad_out_word(address), address, OUT_TYPE)
                                 : grad_out_piece(address, OUT_WORDS);
    piece = exists ? piece : uvec4(0u);
    float scale = 1.0;
    if (INDEX_TYPE != 0) {
        load_winners(image, output_cell, corner);
    } else {
        scale /= backward_divisor(output_cell);
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        shares[lane] = piece_float(piece, lane, OUT_TYPE) * scale;
    }
}

void add_output(int down, int across) {
    [[unroll]] for (int y = 0; y < BLOCK_ROWS; y++) {
        [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
            int x = i / LANES, lane = i % LANES;
            int row_tap = tap_of(H, down, y), column_tap = tap_of(W, across, x);
            if (uint(row_tap) < uint(TAPS[H]) && uint(column_tap) < uint(TAPS[W])) {
                bool gains = INDEX_TYPE == 0 || winners[lane] == y * IN_SIZE[W] + x;
                block[y * BLOCK_WIDTH + i] += gains ? weighted(weighted(shares[lane], column_tap), row_tap) : 0.0;
            }
        }
    }
}

void store_one(uint address, uint sum) {
    store_gradient_at(address, uintBitsToFloat(sum));
}

void store_four(uint address, uvec4 four) {
    [[unroll]] for (int i = 0; i < 4; i++) {
        sums[i] = uintBitsToFloat(four[i]);
    }
    store_sums(address, 0);
}

// Call it for each element of the block's row in turn; it stores the piece that starts there.
void store_from(int image, ivec4 corner, int row, int i) {
    int count = piece_elements(IN_WORDS, IN_TYPE), first = row * BLOCK_WIDTH + i;
    if (uses_tile()) {
        put_in_tile(row, i, floatBitsToUint(block[first]));
    } else if (i % count == 0) {
        [[unroll]] for (int j = 0; j < count; j++) {
            sums[j] = block[first + j];
        }
        store_sums(address_of(SLOT_IN, image, block_cell(corner, row, i)), 0);
    }
}

void gather_block(uint item) {
    int image;
    ivec4 corner = block_corner(item, IN_SIZE, image), first_output = ivec4(uvec4(corner) / uvec4(STEP));
    [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        block[i] = 0.0;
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
    [[unroll]] for (int row = 0; row < BLOCK_ROWS; row++) {
        [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i++) {
            if (block_holds(block_cell(corner, row, i), IN_SIZE)) {
                store_from(image, corner, row, i);
            }
        }
    }
}

void main() {
    uint item = own_item();
    if (item < push.items) {
        gather_block(item);
    }
    if (uses_tile()) {
        drain_tile();
    }
}
