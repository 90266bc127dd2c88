// Starts the grid of the generic unpooling passes with no groups along x.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
#include "unpool/grid_constants.glsl"

WRITES(SLOT_EXTRA, grid)

void main() {
    if (invocation_index() == 0u) {
        grid_store_vector(slot_origin(SLOT_EXTRA), 4, uvec4(0, WHOLE_GRID.yzw));
    }
}
