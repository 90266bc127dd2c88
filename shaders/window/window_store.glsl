// One window's result and index, from its partial result to their buffers.
#ifndef WINDOW_STORE_GLSL
#define WINDOW_STORE_GLSL
#include "buffers.glsl"
#include "convert.glsl"
#include "window_geometry.glsl"

WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)

void store_window(int image, ivec4 cell, Window window, ivec2 partial) {
    uint address = address_of(SLOT_OUT, image, cell);
    if (TO_PARTIALS != 0) {
        out_store_piece(address, 2, uvec4(partial, 0u, 0u));
    } else {
        out_store(address, converted_element(finish_partial(partial, window.counts), result_cell(cell)), STORED_TYPE);
    }
    if (INDEX_TYPE != 0) {
        ivec2 index = winner_index(image, cell, winner_position(partial));
        index_store_index(address_of(SLOT_INDEX, image, cell), index, INDEX_TYPE);
    }
}

#endif
