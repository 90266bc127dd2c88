// One window's reduction, cell by cell, for any description.
#ifndef WINDOW_WALK_GLSL
#define WINDOW_WALK_GLSL
#include "source.glsl"
#include "window_geometry.glsl"

ivec2 tap_partial(int image, ivec4 output_cell, ivec4 cell) {
#ifndef FROM_IMAGE
    if (FROM_PARTIALS != 0) {
        return ivec2(in_vector(address_of(SLOT_IN, image, cell), 2));
    }
#endif
    uint element = source_element(image, cell);
    if (REDUCTION == REDUCE_WEIGHTED) {
        return float_partial(tap_weight(output_cell, cell) * blurred_value(element_to_float(element, IN_TYPE)));
    }
    return cell_partial(element, winner_label(cell), false);
}

ivec2 add_dequantized(ivec2 sum, int byte) {
    return float_partial(
        exact_add(float_total(sum), exact_multiply(intBitsToFloat(IN_SCALE_BITS), float(byte - PAD_VALUE))));
}

// Reduces every `members`-th tap along the WALKED axes. On the others, source and output have the same coordinate.
ivec2 walk_window(int image, ivec4 output_cell, Window window, int member, int members) {
    ivec4 first = output_cell + WALKED * (window.first - output_cell);
    ivec4 counts = 1 + WALKED * (window.counts.cells - 1), offset = ivec4(0);
    ivec2 partial = empty_partial();
    for (uint tap = uint(member); tap < uint(int_product(counts)); tap += uint(members)) {
        ivec4 cell = first + (members > 1 ? tap_offset(tap, counts) : offset) * DILATION;
        ivec2 tap_value = tap_partial(image, output_cell, cell);
        partial = sums_in_order() ? add_dequantized(partial, tap_value.x) : combine(partial, tap_value);
        offset = next_tap(offset, counts);
    }
    return partial;
}

#endif
