// Lists the boxes so that neighbours in the list are neighbours on their map, and share cells in a cache. The order
// follows the boxes' centres along bands, to and fro. With ORDER_BY_SIZE larger boxes come first, so that none starts
// when the rest are nearly done. It changes no result.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "box_geometry.glsl"
#include "buffers.glsl"
#include "roi/interface.h"

#define BOX_SLOT SLOT_IN
#include "box_reading.glsl"

WRITES(SLOT_OUT, order)

// A counting sort. A key is a step along one band of one map. With ORDER_BY_SIZE, sizes take the place of maps. The odd
// pitch spreads steps and bands over the banks.
const int STEPS = 32, BANDS = 8, MAPS = 8, RUNS = BANDS * MAPS, PITCH = STEPS + 1;
const int BOXES_EACH = (ORDERED_BOXES + GROUP - 1) / GROUP;

shared int key_counts[RUNS * PITCH], run_counts[RUNS], run_begins[RUNS];
shared int sorted[ORDERED_BOXES];

// Each size has half the area of the one before.
int size_of_box(vec2 sides, int level) {
    vec2 shares = abs(sides) * scale_of(level) / vec2(level_size(level));
    return clamp(124 - (floatBitsToInt(shares[Y] * shares[X]) >> 23), 0, MAPS - 1);
}

int key_of_box(int row) {
    vec4 corners = box_corners(row);
    int level = max(level_by_area(corners.xy, corners.zw), 0);
    vec2 centre = GEOMETRY == BOX_SAMPLES_ROTATED ? corners.xy : 0.5 * (corners.xy + corners.zw);
    centre *= scale_of(level) * vec2(BANDS, STEPS) / vec2(level_size(level));
    int band = clamp(to_int(centre[Y]), 0, BANDS - 1), along = clamp(to_int(centre[X]), 0, STEPS - 1);
    vec2 sides = GEOMETRY == BOX_SAMPLES_ROTATED ? corners.zw : corners.zw - corners.xy;
    int map = BOX_ORDER == ORDER_BY_SIZE ? size_of_box(sides, level) : (image_of(row) * LEVELS + level) & (MAPS - 1);
    return (map * BANDS + band) * PITCH + (band % 2 == 0 ? along : STEPS - 1 - along);
}

// Leaves in `key_counts` how many boxes of its run come before each key. The group has at least RUNS invocations.
void count_before(int run) {
    if (run < RUNS) {
        int before = 0;
        for (int key = run * PITCH; key < run * PITCH + STEPS; key++) {
            int count = key_counts[key];
            key_counts[key] = before;
            before += count;
        }
        run_counts[run] = before;
    }
    barrier();
    if (run < RUNS) {
        int before = 0;
        for (int other = 0; other < RUNS; other++) {
            before += other < run ? run_counts[other] : 0;
        }
        run_begins[run] = before;
    }
    barrier();
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    int first = int(group_index()) * ORDERED_BOXES, count = min(BATCH - first, ORDERED_BOXES);
    int local = int(gl_LocalInvocationID.x), keys[BOXES_EACH], places[BOXES_EACH];
    for (int i = 0; i < BOXES_EACH; i++) {
        keys[i] = key_of_box(first + min(local + i * GROUP, count - 1));
    }
    for (int key = local; key < RUNS * PITCH; key += GROUP) {
        key_counts[key] = 0;
    }
    barrier();
    for (int i = 0; i < BOXES_EACH && local + i * GROUP < count; i++) {
        places[i] = atomicAdd(key_counts[keys[i]], 1);
    }
    barrier();
    count_before(local);
    for (int i = 0; i < BOXES_EACH && local + i * GROUP < count; i++) {
        sorted[run_begins[keys[i] / PITCH] + key_counts[keys[i]] + places[i]] = first + local + i * GROUP;
    }
    barrier();
    for (int i = local; i < count; i += GROUP) {
        order_store(slot_origin(SLOT_OUT) + 4u * uint(first + i), uint(sorted[i]), TYPE_I32);
    }
}
