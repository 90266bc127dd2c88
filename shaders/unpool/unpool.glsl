// What every unpooling kernel starts with. An output cell is owned by the last input element that names it.
#ifndef UNPOOL_GLSL
#define UNPOOL_GLSL
#include "constants/unpool.h"
#include "indices.glsl"

OPTION(CLEARS);
OPTION(ELEMENTS_EACH); // Of an invocation.

// An element's number, in its plane or its tensor as the indices count.
uint element_number(int image, ivec4 cell, ivec4 size) {
    int planes_before = INDEX_RULE == INDEX_IN_PLANE ? 0 : image * size[C] + cell[C];
    return uint(planes_before * volume(size) + position_in_plane(cell, size));
}

// The inverse. For numbers within a plane, `image` and `cell` bring the plane in.
void find_element(uint number, ivec4 size, inout int image, inout ivec4 cell) {
    int position = take_digit(number, volume(size));
    if (INDEX_RULE != INDEX_IN_PLANE) {
        cell[C] = take_digit(number, size[C]);
        image = int(number);
    }
    cell = cell_at_position(cell[C], position, size);
}

// Moves from an input element to the output cell that `index` names; false if there is none.
bool follow_index(ivec2 index, inout int image, inout ivec4 cell) {
    int planes = INDEX_RULE == INDEX_IN_PLANE ? 1 : BATCH * OUT_SIZE[C];
    find_element(uint(index.x), OUT_SIZE, image, cell);
    return index.y == 0 && uint(index.x) < uint(planes * volume(OUT_SIZE));
}

#endif
