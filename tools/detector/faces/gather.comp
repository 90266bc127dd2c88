#version 450
// Makes a new list of the candidates that a suppression kept, with the indirect dispatches that follow its count.
#extension GL_GOOGLE_include_directive : require
#include "boxes.glsl"

layout(constant_id = 0) const uint ROOM = 1;
layout(constant_id = 1) const uint OVERFLOW = 1; // the bit that says that it was too little
layout(constant_id = 2) const bool MAKES_ROIS = false;

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Constants {
    ivec2 frame;
};
layout(binding = 0) readonly buffer Candidates {
    ListHeader earlier;
    Detection candidates[];
};
layout(binding = 1) readonly buffer Choice {
    uint chosen;
    uint passed_over; // by max_candidates
    layout(offset = INDICES_OFFSET) int indices[];
};
layout(binding = 2) writeonly buffer Kept {
    ListHeader list;
    Detection kept[];
};
layout(binding = 3) writeonly buffer Rois {
    Roi rois[];
};

// MTCNN counts pixels from 1. A box that misses the frame names no image, so vkpool reads nothing for it.
Roi roi_of(vec4 box) {
    vec2 first = max(trunc(box.xy), 1.0) - 1.0, last = min(trunc(box.zw), vec2(frame)) - 1.0;
    return Roi(all(lessThanEqual(first, last)) ? 0.0 : -1.0, first.x, first.y, last.x, last.y);
}

void main() {
    uint row = gl_GlobalInvocationID.x, count = min(chosen, ROOM);
    if (row == 0) {
        list.count = count;
        list.earlier_counts = uint[](earlier.count, earlier.earlier_counts[0], earlier.earlier_counts[1]);
        list.crop_groups = uint[](CROP_GROUPS, count, 1);
        list.item_groups = uint[]((count + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1);
        list.overflows = earlier.overflows | (chosen > ROOM || passed_over != 0 ? OVERFLOW : 0);
    }
    if (row >= count)
        return;
    Detection item = candidates[indices[row]];
    item.kind = 0;
    if (MAKES_ROIS) {
        item.box = item.next;
        rois[row] = roi_of(item.box);
    }
    kept[row] = item;
}
