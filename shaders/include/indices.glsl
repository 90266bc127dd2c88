// From cells to the indices that name them.
#ifndef INDICES_GLSL
#define INDICES_GLSL
#include "numbers.glsl"
#include "pass.glsl"

int position_in_plane(ivec4 cell, ivec4 size) {
    return (cell[D] * size[H] + cell[H]) * size[W] + cell[W];
}

ivec4 cell_at_position(int channel, int position, ivec4 size) {
    uint rest = uint(position);
    int x = take_digit(rest, size[W]), y = take_digit(rest, size[H]);
    return ivec4(channel, rest, y, x);
}

// The index of an input cell at `position`, or -1 if that is -1.
ivec2 index_of(int image, int channel, int position) {
    if (INDEX_RULE == INDEX_IN_PLANE || position < 0) {
        return widen(position);
    }
    if (INDEX_RULE == INDEX_IN_TENSOR_COLUMN_MAJOR) {
        ivec4 cell = cell_at_position(channel, position, IN_SIZE);
        position = (cell[W] * IN_SIZE[H] + cell[H]) * IN_SIZE[D] + cell[D];
    }
    uvec2 planes_before;
    umulExtended(uint(image * IN_SIZE[C] + channel), uint(volume(IN_SIZE)), planes_before.y, planes_before.x);
    return wide_add(ivec2(planes_before), ivec2(position, 0));
}

#endif
