// Writes a row of the results for each key of each list.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/write_selected.h"
#include "selection/results.glsl"
#include "selection/runs.glsl"

OPTION(ROW_PARTS); // The groups of a list.
OPTION(SUMS_LISTS);
// Where the images go in several pieces, the bytes of scratch before two counts, which take turns; otherwise -1.
OPTION(CARRIES);

shared uint earlier_rows, overflows;

// The rows before a list's, and whether any of those lists had too many candidates.
uvec2 sum_earlier(uint list, uint turn) {
    uvec2 sums = uvec2(0u);
    if (CARRIES >= 0 && push.begin[0] > 0) {
        sums = scratch_pairs[scratch_index(CARRIES, 8u) + turn];
    }
    if (SUMS_LISTS == 0) {
        return sums;
    }
    if (gl_LocalInvocationID.x == 0u) {
        earlier_rows = overflows = 0u;
    }
    barrier();
    [[dont_unroll]] for (uint other = gl_LocalInvocationID.x; other < list; other += uint(GROUP)) {
        uvec2 header = load_header(FROM, other);
        atomicAdd(earlier_rows, header.x);
        atomicOr(overflows, overflowed(header.y));
    }
    barrier();
    return uvec2(sums.x + earlier_rows, sums.y | overflows);
}

void main() {
    if (group_index() >= push.items) {
        return;
    }
    uint list = group_number / uint(ROW_PARTS), lists = uint(push.extent[0] * IMAGE_LISTS),
         turn = uint(push.other_begin[0]);
    uint place = group_number % uint(ROW_PARTS) * uint(GROUP) + gl_LocalInvocationID.x;
    uvec2 header = uvec2(0u);
    uvec3 key = uvec3(0u);
    if (list < lists) {
        header = load_header(FROM, list);
        key = load_key(FROM, list, min(place, uint(max(FROM[ROOM], 1) - 1)));
    }
    if (place - gl_LocalInvocationID.x > header.x) {
        return;
    }
    uvec2 earlier = sum_earlier(list, turn);
    if (place < header.x) {
        store_row(image_of(list), key, place, earlier.x + place);
    }
    if (COUNT_RESULT.x != 0 && place == 0u && list + 1u >= lists) {
        uvec2 count = uvec2(earlier.x + header.x, earlier.y | overflowed(header.y));
        store_count(count);
        if (CARRIES >= 0) {
            scratch_pairs[scratch_index(CARRIES, 8u) + 1u - turn] = count;
        }
    }
}
