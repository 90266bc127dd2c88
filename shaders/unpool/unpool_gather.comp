// Gives each output cell its owner's value, or zero.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
#include "unpool/unpool.glsl"

READS(SLOT_IN, in)
WRITES(SLOT_OUT, out)
READS(SLOT_EXTRA, owners)

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image;
    ivec4 cell = piece_cell(item, OUT_SIZE, image);
    uint address = address_of(SLOT_OUT, image, cell), claim = owners_word(address_of(SLOT_EXTRA, image, cell));
    if (claim != 0u) {
        find_element(claim - 1u, IN_SIZE, image, cell);
    }
    if (in_other_piece(image, cell[C])) {
        out_store(address, claim != 0u ? in_element(address_of(SLOT_IN, image, cell), IN_TYPE) : 0u, OUT_TYPE);
    }
}
