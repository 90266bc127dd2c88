// The windows of a pyramid's slices, or of one window of stride 1.
#include "window/window_planes/first_zero.glsl"

WRITES(SLOT_OUT, out)

// Left, right, above and below.
ivec4 reach_of(int slice) {
    return slice < 0 ? ivec4(0) : ivec4(CELLS_LEFT[slice], CELLS_RIGHT[slice], CELLS_ABOVE[slice], CELLS_BELOW[slice]);
}

// Stores again a maximum that came out as +0, with the sign of its window's first zero.
void settle_zero(int image, ivec4 cell, int slice) {
    ivec2 first = max(cell.zw - ivec2(CELLS_ABOVE[slice], CELLS_LEFT[slice]), 0);
    ivec2 end = min(cell.zw + ivec2(CELLS_BELOW[slice], CELLS_RIGHT[slice]) + 1, IN_SIZE.zw);
    int front = cell[D] - PAD_BEFORE[D], layer = max(front, 0);
    uint element = first_zero(image, cell[C], layer, ivec2(first.x, end.x), ivec2(first.y, end.y));
    while (TAPS[D] > 1 && (element & MAGNITUDE) != 0u && ++layer < min(front + TAPS[D], IN_SIZE[D])) {
        element = first_zero(image, cell[C], layer, ivec2(first.x, end.x), ivec2(first.y, end.y));
    }
    out_store(address_of(SLOT_OUT, image, cell + ivec4(SLICE_CHANNEL[slice], 0, 0, 0)), finish_maximum(element),
              OUT_TYPE);
}
