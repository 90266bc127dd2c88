#version 450
// Gives each candidate the score and the better box that R-Net or O-Net found in its crop.
#extension GL_GOOGLE_include_directive : require
#include "boxes.glsl"

// The vec4s of a crop's result: logits, offsets, and from O-Net the landmarks' five x and then their five y.
layout(constant_id = 0) const int HEADS = 2;

layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) readonly buffer Heads {
    vec4 heads[];
};
layout(binding = 1) readonly buffer Rois {
    Roi rois[];
};
layout(binding = 2) buffer Candidates {
    ListHeader list;
    Detection candidates[];
};

float landmark_share(uint row, int index) {
    return heads[row * HEADS + 2 + index / 4][index % 4];
}

void main() {
    uint row = gl_GlobalInvocationID.x;
    if (row >= list.count)
        return;
    vec4 box = candidates[row].box;
    precise vec2 sides = box.zw - box.xy + 1.0;
    vec4 better = regressed(box, heads[row * HEADS + 1], sides);
    candidates[row].confidence = rois[row].image < 0.0 ? 0.0 : face_probability(heads[row * HEADS].xy);

    // R-Net's boxes are suppressed before they move, and O-Net's after.
    if (HEADS == 2) {
        candidates[row].next = squared(better);
        return;
    }
    candidates[row].box = better;
    for (int i = 0; i < LANDMARKS; i++)
        candidates[row].landmarks[i] =
            sides * vec2(landmark_share(row, i), landmark_share(row, LANDMARKS + i)) + box.xy - 1.0;
}
