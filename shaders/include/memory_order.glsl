// Numbering the cells of a box as memory orders them.
#ifndef MEMORY_ORDER_GLSL
#define MEMORY_ORDER_GLSL
#include "pass.glsl"

ivec4 along_memory(int elements) {
    return CHANNELS_LAST != 0 ? ivec4(elements, 0, 0, 0) : ivec4(0, 0, 0, elements);
}

// The extents of a run of elements.
ivec4 run_of(int elements) {
    return max(along_memory(elements), 1);
}

// Removes the digits of a cell in a box of `counts` from a number.
ivec4 take_cell(inout uint number, ivec4 counts) {
    ivec4 cell = ivec4(0);
    cell[C] = CHANNELS_LAST != 0 ? take_digit(number, counts[C]) : 0;
    [[unroll]] for (int axis = W; axis >= D; axis--) {
        cell[axis] = take_digit(number, counts[axis]);
    }
    cell[C] += CHANNELS_LAST != 0 ? 0 : take_digit(number, counts[C]);
    return cell;
}

// Whether a tile's cell lies in the tensor. The first test is a constant, and spares the second where tiles fit evenly.
bool tiles_hold(ivec4 cell, ivec4 tile, ivec4 size) {
    bool inside = true;
    [[unroll]] for (int axis = C; axis <= W; axis++) {
        inside = inside && (size[axis] % tile[axis] == 0 || cell[axis] < size[axis]);
    }
    return inside;
}

#endif
