// Settling the signs of an item's zero maxima, for the fast ROI kernels.
#include "first_zero.glsl"

// For the `results` whose bits are set in `lanes`. Lane i reads channel + i * spacing.
void settle_zeros(uint lanes, int image, int channel, int spacing, ivec2 rows, ivec2 columns) {
    for (; lanes != 0u; lanes &= lanes - 1u) {
        int doubted = findLSB(lanes);
        uint zero = first_zero(image, channel + doubted * spacing, rows, columns);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = lane == doubted ? zero : results[lane];
        }
    }
}
