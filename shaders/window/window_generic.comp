// Any forward window. An item is one output element, or one texel of an output image. A large window takes a pass per
// axis, which hand partial results on through the scratch.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_generic.h"
#include "convert.glsl"
#include "team.glsl"
#include "window/live_images.glsl"
#include "window/window_walk.glsl"

OPTION(CLEARS); // The pass writes UNUSED_BITS to the images past the count, and pools nothing.
OPTION(UNUSED_BITS);

uint finish_window(ivec2 partial, Window window) {
    return CLEARS != 0 ? constant_element(UNUSED_BITS, OUT_TYPE) : finish_partial(partial, window.counts);
}

// The whole group must call this; member 0 of each team gets the result.
ivec2 reduce_output(bool live, int image, ivec4 cell, Window window) {
    return team_combine(CLEARS == 0 && live && !in_border(cell) ? walk_window(image, cell, window, team_member(), TEAM)
                                                                : empty_partial());
}

#ifdef TO_IMAGE
void pool_item(bool live, int image, ivec4 cell) {
    vec4 texel = vec4(0.0, 0.0, 0.0, 1.0);
    for (cell[C] = 0; cell[C] < OUT_SIZE[C]; cell[C]++) {
        ivec4 result = result_cell(cell);
        Window window = window_of(result);
        uint element = finish_window(reduce_output(live, image, result, window), window);
        texel[cell[C]] = uintBitsToFloat(converted_element(element, result));
    }
    if (live && team_member() == 0) {
        store_texel(image, cell, texel);
    }
}
#else
WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)

void store_window(int image, ivec4 cell, Window window, ivec2 partial) {
    uint address = address_of(SLOT_OUT, image, cell);
    if (TO_PARTIALS != 0) {
        out_store_vector(address, 2, uvec4(partial, 0u, 0u));
    } else {
        out_store(address, converted_element(finish_window(partial, window), result_cell(cell)), STORED_TYPE);
    }
    if (INDEX_TYPE != 0) {
        ivec2 index = winner_index(image, cell, CLEARS != 0 ? -1 : winner_position(partial));
        index_store_index(address_of(SLOT_INDEX, image, cell), index, INDEX_TYPE);
    }
}

void pool_item(bool live, int image, ivec4 cell) {
    Window window = window_of(result_cell(cell));
    ivec2 partial = reduce_output(live, image, result_cell(cell), window);
    if (live && team_member() == 0) {
        store_window(image, cell, window, partial);
    }
}
#endif

void run_group() {
    uint item = team_item();
    int image;
    ivec4 cell = piece_cell(item, OUT_SIZE, image);
    pool_item(item < live_items && (CLEARS == 0 || image >= live_images()), image, cell);
}

void main() {
    if (CLEARS != 0) {
        run_group();
    } else {
        run_live_groups();
    }
}
