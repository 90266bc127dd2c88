// Settling the sign of a maximum that is zero, for the fast ROI kernels.
#include "bin_walk.glsl"

// Recomputes the `results` whose bits are set in `lanes`. Lane i reads channel + i * spacing.
void redo_lanes(uint lanes, int image, int channel, int spacing, ivec2 rows, ivec2 columns) {
    for (; lanes != 0u; lanes &= lanes - 1u) {
        int doubted = findLSB(lanes);
        uint exact = finish_cells(walk_cells(image, channel + doubted * spacing, rows, columns, 0, 1), rows, columns);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = lane == doubted ? exact : results[lane];
        }
    }
}
