// Where a window's maximum is zero, its first zero gives the sign. That is seldom far from the window's start.
#ifndef FIRST_ZERO_GLSL
#define FIRST_ZERO_GLSL
#include "source.glsl"
#include "window_geometry.glsl"

// As the sign bit of an element.
uint first_zero(int image, ivec4 first, ivec4 counts) {
    uint element = 1u;
    ivec4 offset = ivec4(0);
    [[dont_unroll]] for (int left = int_product(counts); left > 0 && (element & MAGNITUDE) != 0u; left--) {
        element = source_element(image, first + offset * DILATION);
        offset = next_tap(offset, counts);
    }
    return element & SIGN_BIT;
}

uint first_zero(int image, ivec4 output_cell) {
    Window window = window_of(output_cell);
    return first_zero(image, window.first, window.counts.cells);
}

#endif
