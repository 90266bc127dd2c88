// Reading what the box pass left in the scratch.
#ifndef BOX_RECORDS_GLSL
#define BOX_RECORDS_GLSL
#include "box_geometry.glsl"
#include "buffers.glsl"
#include "finish.glsl"

READS(SLOT_EXTRA, records)
READS(SLOT_INDEX, box_count) // Only in a pass that has no other use for the slot.

int counted_boxes() {
    return live_rows(box_count_word(slot_origin(SLOT_INDEX)));
}

// The rows to write.
int live_boxes() {
    if (COUNTED == 0 || CLEARS_UNUSED_ROWS != 0) {
        return BATCH;
    }
    return READS_BOXES != 0 ? counted_boxes() : int(records_word(slot_origin(SLOT_EXTRA) + BOX_LIVE_COUNT_OFFSET));
}

// The first of those that lie in the pass's piece, and how many do.
ivec2 own_rows() {
    if (WHOLE != 0) {
        return ivec2(0, live_boxes());
    }
    return ivec2(push.begin[0], clamp(live_boxes() - push.begin[0], 0, push.extent[0]));
}

Box load_box(int index) {
    uint address = record_address(index);
    ivec4 head = ivec4(records_vector(address, 4));
    vec4 bins = uintBitsToFloat(records_vector(address + 16u, 4)),
         frame = uintBitsToFloat(records_vector(address + 32u, 4));
    return Box(head.x, head.y, head.zw, bins.xy, bins.zw, frame.xy, frame.zw, ivec4(records_vector(address + 48u, 4)));
}

ivec2 load_edges(int box_index, int axis, int j) {
    uint word = records_word(edges_address(box_index, axis, j));
    return ivec2(word & 0xffffu, word >> 16);
}

ivec2 map_size() {
    return ivec2(IN_SIZE[H], IN_SIZE[W]);
}

Counts bin_counts(ivec2 cells, ivec2 samples) {
    return Counts(ivec4(1, 1, cells), ivec4(1, 1, samples));
}

// A sampled bin has no samples if one of its counts is below 1.
uint sampleless_element(ivec2 samples) {
    return samples[Y] == 0 || samples[X] == 0 ? empty_element() : 0u;
}

uint bad_element() {
    return constant_element(BAD_BITS, OUT_TYPE);
}

bool reaches(Box box, ivec2 first, ivec2 last) {
    return last[Y] >= box.reach.x && first[Y] < box.reach.y && last[X] >= box.reach.z && first[X] < box.reach.w;
}

#endif
