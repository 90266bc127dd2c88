// Unpooling, where each index lies in its element's own window. It is shaped as that window's gradient, so SLOT_OUT is
// read and SLOT_IN is written; but the last element stays, and its bits are moved unchanged.
//
// An index outside its window is left to the generic passes, whose empty grid is then replaced with the whole one.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "blocks.glsl"
#include "gradient_vectors.glsl"
#include "unpool/grid_constants.glsl"

#include "block_gather.glsl"

WRITES(SLOT_EXTRA, grid)

bool met_stray = false;

bool is_stray(ivec2 index, int image, ivec4 element) {
    int position = position_from(index, index_of(image, element[C], 0), volume(IN_SIZE));
    uvec4 taps = uvec4(cell_at_position(0, position, IN_SIZE) + PAD_BEFORE - element * STEP);
    return position < 0 || any(greaterThanEqual(taps.yzw, uvec3(TAPS.yzw)));
}

void load_shares(int image, ivec4 element, uvec4 vector, bool exists) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        shares[lane] = vector_element(vector, lane, OUT_TYPE);
        winners[lane] = exists ? winners[lane] : -1;
        met_stray = is_stray(lane_winner(image, element, lane), image, element + ivec4(lane, 0, 0, 0)) || met_stray;
    }
}

uint with_share(uint held, uint share, ivec2 taps) {
    return share;
}

void store_one(uint address, uint element) {
    grad_in_store(address, element, IN_TYPE);
}

void store_four(uint address, uvec4 four) {
    uvec4 halves = uvec4(pack_elements(four, IN_TYPE), pack_elements(four.zwzw, IN_TYPE), 0u, 0u);
    grad_in_store_vector(address, IN_WORDS, IN_WORDS == 4 ? four : halves);
}

void store_cells(uint address, int first) {
    if (IN_WORDS == 0) {
        store_one(address, block[first]);
        return;
    }
    uvec4 vector = uvec4(0u);
    [[unroll]] for (int i = 0; i < vector_elements(IN_WORDS, IN_TYPE); i++) {
        int word = i / elements_per_word(IN_TYPE);
        vector[word] = with_element(vector[word], i % elements_per_word(IN_TYPE), block[first + i], IN_TYPE);
    }
    grad_in_store_vector(address, IN_WORDS, vector);
}

void main() {
    uint item = own_item();
    if (item < push.items) {
        int image;
        ivec4 corner = block_corner(item, IN_SIZE, image);
        gather_block(image, corner);
        store_block(image, corner);
    }
    if (met_stray) {
        atomicMax(grid_words[slot_origin(SLOT_EXTRA) >> 2], uint(WHOLE_GRID[0]));
    }
    if (uses_tile()) {
        drain_tile();
    }
}
