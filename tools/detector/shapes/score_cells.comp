#version 450
// Turns each cell's mean colour into a score.
#extension GL_GOOGLE_include_directive : require
#include "grid.glsl"

layout(local_size_x = TILE_SIZE, local_size_y = TILE_SIZE) in;
layout(binding = 0) readonly buffer Cells {
    vec4 cells[];
};
layout(binding = 1) writeonly buffer Objectness {
    float objectness[];
};

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(cell, grid)))
        objectness[cell_index(cell)] = coverage(cells[cell_index(cell)].rgb);
}
