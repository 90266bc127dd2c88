#version 450
// Turns P-Net's result for each cell of one level into a candidate. Its kind is the level.
#extension GL_GOOGLE_include_directive : require
#include "boxes.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Constants {
    int width; // in cells
    int level;
    int first_candidate;
    int first_edge;
};
layout(binding = 0) readonly buffer Heads {
    vec4 heads[][2]; // logits, offsets
};
layout(binding = 1) readonly buffer Edges {
    float edges[]; // in the frame, of each of a level's pixels
};
layout(binding = 2) writeonly buffer Candidates {
    ListHeader unused;
    Detection candidates[];
};

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (cell.x >= width)
        return;
    int index = cell.y * width + cell.x;
    ivec4 at = first_edge + CELL_STRIDE * cell.xyxy + ivec4(1, 1, CELL_SIDE, CELL_SIDE);
    vec4 box = vec4(edges[at.x], edges[at.y], edges[at.z], edges[at.w]);

    int row = first_candidate + index;
    candidates[row].box = box;
    candidates[row].kind = level;
    candidates[row].confidence = face_probability(heads[index][0].xy);
    candidates[row].next = squared(regressed(box, heads[index][1], box.zw - box.xy));
}
