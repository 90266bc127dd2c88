// Lists the boxes so that neighbours in the list are neighbours on their map, and share cells in a cache. The order
// follows the boxes' centres along bands, to and fro. It changes no result.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#define BOX_SLOT SLOT_IN
#include "box_reading.glsl"

WRITES(SLOT_OUT, order)

const int BANDS = 8, MAPS = 8, SORT_RUNS = BANDS * MAPS, SORTED_BOXES = ORDERED_BOXES;

int first_box;

int sort_key(int i) {
    vec4 corners = box_corners(first_box + i);
    int level = max(level_by_area(corners.xy, corners.zw), 0);
    vec2 centre = GEOMETRY == BOX_SAMPLES_ROTATED ? corners.xy : 0.5 * (corners.xy + corners.zw);
    centre *= scale_of(level) * vec2(BANDS, RUN_KEYS) / vec2(level_size(level));
    int band = clamp(to_int(centre[Y]), 0, BANDS - 1), along = clamp(to_int(centre[X]), 0, RUN_KEYS - 1);
    int map = (image_of(first_box + i) * LEVELS + level) & (MAPS - 1);
    return (map * BANDS + band) * RUN_KEYS + (band % 2 == 0 ? along : RUN_KEYS - 1 - along);
}

#include "box_sorting.glsl"

void main() {
    if (group_index() >= push.items) {
        return;
    }
    first_box = int(group_index()) * SORTED_BOXES;
    int count = min(BATCH - first_box, SORTED_BOXES);
    sort_boxes(count);
    for (int i = int(gl_LocalInvocationID.x); i < count; i += GROUP) {
        order_store(slot_origin(SLOT_OUT) + 4u * uint(first_box + i), uint(first_box + sorted[i]), TYPE_I32);
    }
}
