// The gradient of small windows.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "block_gather.glsl"

void load_shares(int image, ivec4 output_cell, uvec4 vector, bool exists) {
    vector = exists ? vector : uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        float share = vector_float(vector, lane, OUT_TYPE);
        shares[lane] = floatBitsToUint(INDEX_TYPE == 0 ? share * inverse_divisor(output_cell) : share);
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
    [[unroll]] for (int i = 0; i < vector_elements(IN_WORDS, IN_TYPE); i++) {
        sums[i] = uintBitsToFloat(block[first + i]);
    }
    store_sums(address, 0);
}

void main() {
    uint item = own_item();
    if (item < push.items) {
        int image;
        ivec4 corner = block_corner(item, IN_SIZE, image);
        gather_block(image, corner);
        store_block(image, corner);
    }
    if (uses_tile()) {
        drain_tile();
    }
}
