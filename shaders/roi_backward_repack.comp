// Copies the live rows of the output's gradient so that its channels come last, padded to whole 16-byte pieces. An item
// is a piece. A group's items lie close together in both tensors, so the cache does the turning.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "pieces.glsl"

READS(SLOT_IN, in)
WRITES(SLOT_OUT, out)

void main() {
    uint item = invocation_index();
    int pieces = divide_up(OUT_SIZE[C], LANES), piece_number = take_digit(item, TEAM);
    int x = take_digit(item, OUT_SIZE[W]), y = take_digit(item, OUT_SIZE[H]);
    piece_number += take_digit(item, divide_up(pieces, TEAM)) * TEAM;
    // The rows that are read first are written last, and are still in the cache.
    int row = live_boxes() - 1 - int(item), per_word = elements_per_word(OUT_TYPE);
    if (row < 0 || piece_number >= pieces) {
        return;
    }
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec4 cell = ivec4(min(piece_number * LANES + lane, IN_SIZE[C] - 1), 0, y, x);
        uint element = in_element(address_of(SLOT_IN, row, cell), OUT_TYPE);
        piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, element, OUT_TYPE);
    }
    out_store_piece(address_of(SLOT_OUT, row, ivec4(piece_number * LANES, 0, y, x)), 4, piece);
}
