// Finds each output cell's owner: its number plus 1, or 0 for none. An integer maximum does not depend on the order.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
#include "unpool/unpool.glsl"

READS(SLOT_INDEX, indices)
WRITES(SLOT_EXTRA, owners)

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image;
    ivec4 cell = piece_cell(item, CLEARS != 0 ? OUT_SIZE : IN_SIZE, image);
    if (CLEARS != 0) {
        owners_store(address_of(SLOT_EXTRA, image, cell), 0u, TYPE_I32);
        return;
    }
    uint claim = element_number(image, cell, IN_SIZE) + 1u;
    if (follow_index(indices_index(address_of(SLOT_INDEX, image, cell), INDEX_TYPE), image, cell) &&
        in_other_piece(image, cell[C])) {
        atomicMax(owners_words[address_of(SLOT_EXTRA, image, cell) >> 2], claim);
    }
}
