// Copies a map so that its channels come last, padded to whole 16-byte pieces. A tile is turned in shared memory, so
// that loads run along the rows and stores across the channels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "pieces.glsl"
#include "source.glsl"

WRITES(SLOT_OUT, out)

// The odd pitch spreads a column over the banks.
shared uvec4 tile[REPACK_CELLS][REPACK_PIECES + 1];

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    int cells = IN_SIZE[H] * IN_SIZE[W], pieces = divide_up(IN_SIZE[C], LANES), local = int(gl_LocalInvocationID.x);
    int first_piece = take_digit(group, divide_up(pieces, REPACK_PIECES)) * REPACK_PIECES;
    int first_cell = take_digit(group, divide_up(cells, REPACK_CELLS)) * REPACK_CELLS, image = int(group);
    uint position = uint(min(first_cell + local % REPACK_CELLS, cells - 1));
    int x = take_digit(position, IN_SIZE[W]), y = int(position);
    [[unroll]] for (int i = 0; i < REPACK_CELLS * REPACK_PIECES; i += GROUP) {
        int p = (i + local) / REPACK_CELLS, per_word = elements_per_word(IN_TYPE);
        uvec4 piece = uvec4(0u);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            uint element = source_element(image, ivec4(min((first_piece + p) * LANES + lane, IN_SIZE[C] - 1), 0, y, x));
            piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, element, IN_TYPE);
        }
        tile[local % REPACK_CELLS][p] = piece;
    }
    barrier();
    [[unroll]] for (int i = 0; i < REPACK_CELLS * REPACK_PIECES; i += GROUP) {
        int p = local % REPACK_PIECES, cell = (i + local) / REPACK_PIECES;
        if (first_piece + p < pieces && first_cell + cell < cells) {
            uint address = address_of(SLOT_OUT, image, ivec4((first_piece + p) * LANES, 0, 0, first_cell + cell));
            out_store_piece(address, 4, tile[cell][p]);
        }
    }
}
