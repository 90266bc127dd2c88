#version 450
// Grows a box round each peak of the heat map. A large object has several peaks, which all grow the same box.
#extension GL_GOOGLE_include_directive : require
#include "grid.glsl"

const float LEAST_OBJECTNESS = 0.2;
const int MOST_GROWTH = 32; // cells each way: more than any object spans
const float MARGIN = 0.75;  // cells: thin tips cover too little of a cell to be seen here

layout(local_size_x = PEAK_GROUP) in;
layout(binding = 0) readonly buffer Objectness {
    float objectness[];
};
layout(binding = 1) readonly buffer PeakHeats {
    float peak_heats[];
};
layout(binding = 2) readonly buffer PeakCells {
    int peak_cells[];
};
layout(binding = 3) writeonly buffer Candidates {
    vec4 candidates[];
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

void main() {
    uint peak = gl_GlobalInvocationID.x;
    if (peak_heats[peak] <= LEAST_HEAT)
        return; // Suppression passes over these too.
    ivec4 box = grow(ivec2(peak_cells[peak] % grid.x, peak_cells[peak] / grid.x));
    candidates[peak] =
        (vec4(box) + vec4(-MARGIN, -MARGIN, 1.0 + MARGIN, 1.0 + MARGIN)) * (vec2(frame) / vec2(grid)).xyxy;
}
