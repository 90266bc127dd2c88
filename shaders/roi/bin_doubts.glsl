// Settling the rare maxima that the fast ROI kernels leave in doubt: a zero, whose sign is that of the bin's first; and
// a NaN, which hides the cell that should have won.
//
// Hooks:
//   uint results[4]; // One for each lane.
#ifndef BIN_DOUBTS_GLSL
#define BIN_DOUBTS_GLSL
#include "roi/bin_constants.glsl"
#include "running.glsl"
#include "source.glsl"

uint map_element(int image, ivec4 cell) {
    uint element = source_element(image, cell);
    return WINDOW_SIDE > 1 ? swap_zeros(element_of_prepared_key(int(element))) & element_mask(IN_TYPE) : element;
}

// The rows and the columns are [x, y). Without a NaN, the maximum is the first zero.
uint exact_maximum(int image, int channel, ivec2 rows, ivec2 columns, bool met_nan) {
    ivec4 cell = ivec4(channel, 0, rows.x, columns.x);
    uint best = start_element();
    while (cell[H] < rows.y && (met_nan || (best & MAGNITUDE) != 0u)) {
        uint element = map_element(image, cell);
        best = !met_nan || candidate(element, 0, false).x > rank_of(best, IN_TYPE) ? element : best;
        cell.zw = cell[W] + 1 < columns.y ? cell.zw + ivec2(0, 1) : ivec2(cell[H] + 1, columns.x);
    }
    return best;
}

// For the `results` whose bits are set in `lanes`.
void settle_maxima(uint lanes, int image, int first_channel, ivec2 rows, ivec2 columns, bool met_nan) {
    for (; lanes != 0u; lanes &= lanes - 1u) {
        int doubted = findLSB(lanes);
        uint result = exact_maximum(image, first_channel + doubted, rows, columns, met_nan);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = lane == doubted ? result : results[lane];
        }
    }
}

#endif
