// The gradient of small windows.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "blocks.glsl"
#include "gradient_pieces.glsl"

#include "block_gather.glsl"

READS(SLOT_EXTRA, input)

void load_shares(int image, ivec4 output_cell, uvec4 piece, bool exists) {
    piece = exists ? piece : uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        float share = piece_float(piece, lane, OUT_TYPE), factor;
        if (REDUCTION == REDUCE_POWER) {
            ivec4 first = output_cell + ivec4(piece_start(lane, INDEX_WORDS, TYPE_F32), 0, 0, 0);
            uvec4 means = saved_piece(address_of(SLOT_INDEX, image, first), INDEX_WORDS);
            bool gives = output_factor(uintBitsToFloat(means[lane % INDEX_WORDS]), output_cell, factor);
            share = gives && exists ? share * factor : 0.0;
        } else if (INDEX_TYPE == 0) {
            share *= inverse_divisor(output_cell);
        }
        shares[lane] = floatBitsToUint(share);
    }
}

uint with_share(uint held, uint share, ivec2 taps) {
    return floatBitsToUint(uintBitsToFloat(held) + weighted(weighted(uintBitsToFloat(share), taps.y), taps.x));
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

void store_cells(uint address, int first) {
    [[unroll]] for (int i = 0; i < piece_elements(IN_WORDS, IN_TYPE); i++) {
        sums[i] = uintBitsToFloat(block[first + i]);
    }
    store_sums(address, 0);
}

// Multiplies each cell's sum by the cell's own factor. False if one is not finite, and must meet each term by itself.
bool scale_by_cells(int image, ivec4 corner) {
    bool finite = true;
    [[unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        int first = piece_start(i % BLOCK_WIDTH, SAVED_WORDS, IN_TYPE);
        ivec4 cell = block_cell(corner, i / BLOCK_WIDTH, first);
        uint address = address_of(SLOT_EXTRA, image, block_holds(cell, IN_SIZE) ? cell : corner);
        float factor =
            cell_factor(piece_float(input_piece(address, SAVED_WORDS, IN_TYPE), i % BLOCK_WIDTH - first, IN_TYPE));
        finite = finite && is_finite(factor);
        block[i] = floatBitsToUint(uintBitsToFloat(block[i]) * factor);
    }
    return finite;
}

float sum_of_powers(int image, ivec4 cell) {
    ivec4 first, counts = outputs_spanning(cell, first), offset = ivec4(0);
    float value = input_float(address_of(SLOT_EXTRA, image, cell), IN_TYPE), sum = 0.0;
    for (int left = int_product(counts); left > 0; left--) {
        sum += steps_over(first + offset, cell) ? 0.0 : share_of_power(image, first + offset, value);
        offset = next_tap(offset, counts);
    }
    return sum;
}

void redo_block(int image, ivec4 corner) {
    [[dont_unroll]] for (int i = 0; i < BLOCK_ROWS * BLOCK_WIDTH; i++) {
        ivec4 cell = block_cell(corner, i / BLOCK_WIDTH, i % BLOCK_WIDTH);
        if (block_holds(cell, IN_SIZE)) {
            float sum = sum_of_powers(image, cell);
            if (uses_tile()) {
                put_in_tile(i / BLOCK_WIDTH, i % BLOCK_WIDTH, floatBitsToUint(sum));
            } else {
                store_gradient(image, cell, sum);
            }
        }
    }
}

void main() {
    uint item = own_item();
    if (item < push.items) {
        int image;
        ivec4 corner = block_corner(item, IN_SIZE, image);
        gather_block(image, corner);
        if (REDUCTION != REDUCE_POWER || scale_by_cells(image, corner)) {
            store_block(image, corner);
        } else {
            redo_block(image, corner);
        }
    }
    if (uses_tile()) {
        drain_tile();
    }
}
