// What the shape detector's own shaders share.
#include "../shaders/detection.glsl"
#include "interface.h"

layout(push_constant) uniform Constants {
    ivec2 grid;      // cells across and down
    ivec2 frame;     // pixels
    uint crop_shift; // 1: each box is given another box's crop
};

// How much of an averaged colour comes from objects, which are vivid where the floor is nearly grey.
float coverage(vec3 colour) {
    float chroma = max(colour.r, max(colour.g, colour.b)) - min(colour.r, min(colour.g, colour.b));
    return max(chroma - 0.1, 0.0) / 0.45;
}

int cell_index(ivec2 cell) {
    return cell.y * grid.x + cell.x;
}
