#version 450
// The first stage: grows a box round each peak of the heat map, and appends it to the proposals.
#extension GL_GOOGLE_include_directive : require
#include "glue.glsl"

const float LEAST_HEAT = 0.2;
const float LEAST_OBJECTNESS = 0.2;
const int MOST_GROWTH = 32; // cells each way: more than any object spans
const float MARGIN = 0.75;  // cells: thin tips cover too little of a cell to be seen here

layout(local_size_x = TILE_SIZE, local_size_y = TILE_SIZE) in;
layout(binding = 0) readonly buffer Objectness {
    float objectness[];
};
layout(binding = 1) readonly buffer Heat {
    float heat[];
};
layout(binding = 2) readonly buffer Maxima {
    float maxima[];
};
layout(binding = 3) buffer Proposals {
    uint count;
    layout(offset = BOXES_OFFSET) Proposal proposals[];
};

// Whether a row or column of cells, from `first` to `last`, touches an object.
bool touches(ivec2 first, ivec2 last) {
    if (any(lessThan(first, ivec2(0))) || any(greaterThanEqual(last, grid)))
        return false;
    int stride = first.y == last.y ? 1 : grid.x;
    float best = 0.0;
    for (int i = cell_index(first); i <= cell_index(last); i += stride)
        best = max(best, objectness[i]);
    return best > LEAST_OBJECTNESS;
}

// Boxes hold their first cell in xy and their last in zw. The start is three cells wide: a peak may lie in a hole.
ivec4 grow(ivec2 peak) {
    ivec4 box = ivec4(max(peak - 1, 0), min(peak + 1, grid - 1));
    for (int i = 0; i < MOST_GROWTH; i++) {
        ivec4 next = box + ivec4(-1, -1, 1, 1);
        bvec4 grows = bvec4(
            touches(ivec2(next.x, box.y), ivec2(next.x, box.w)), touches(ivec2(box.x, next.y), ivec2(box.z, next.y)),
            touches(ivec2(next.z, box.y), ivec2(next.z, box.w)), touches(ivec2(box.x, next.w), ivec2(box.z, next.w)));
        if (!any(grows))
            break;
        box = mix(box, next, grows);
    }
    return box;
}

// A large object has several peaks, which all grow the same box. Only the first of the hottest speaks for it.
int hottest(ivec4 box) {
    int winner = 0;
    float best = -1.0;
    for (int y = box.y; y <= box.w; y++)
        for (int i = cell_index(ivec2(box.x, y)); i <= cell_index(ivec2(box.z, y)); i++)
            if (heat[i] > best) {
                best = heat[i];
                winner = i;
            }
    return winner;
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    int index = cell_index(cell);
    if (any(greaterThanEqual(cell, grid)) || heat[index] < LEAST_HEAT || heat[index] != maxima[index])
        return;
    ivec4 box = grow(cell);
    if (hottest(box) != index)
        return;
    vec4 pixels = (vec4(box) + vec4(-MARGIN, -MARGIN, 1.0 + MARGIN, 1.0 + MARGIN)) * float(cell_size);
    uint row = atomicAdd(count, 1); // Readers clamp the count, so it may pass the capacity.
    if (row < MAX_BOXES)
        proposals[row] = Proposal(0.0, pixels.x, pixels.y, pixels.z, pixels.w);
}
