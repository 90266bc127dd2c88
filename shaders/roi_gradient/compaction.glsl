// Finds the boxes that touch a group's tile, and numbers them in order. The order makes the gradient's bits repeatable.
#ifndef COMPACTION_GLSL
#define COMPACTION_GLSL
#include "box_outlines.glsl"
#include "box_records.glsl"
#include "constants/roi_gradient.h"
#include "roi_gradient/interface.h"

OPTION(TILE_ROWS);
OPTION(TILE_COLUMNS);
OPTION(TILE_BINS_Y);
OPTION(TILE_BINS_X);
OPTION(TILE_CHANNELS);
OPTION(LOADED_AT_ONCE); // Boxes or splats whose gradients are loaded before any is added.
OPTION(BATCHES);        // Of so many splats each, that are loaded ahead.
OPTION(WEIGHS_CELLS);   // A splat has a weight for each cell.
OPTION(SUMS_ONCE);      // A tile is summed carefully from the start, which is slower but less code.
OPTION(LISTED_BOXES);
OPTION(LISTED_SPLATS);

const int MASK_WORDS = COMPACTED_BOXES / 32, MOST_TESTED = LOADED_AT_ONCE == 1 ? 1 : 8;
const int TESTED_AT_ONCE = GROUP * MOST_TESTED < COMPACTED_BOXES ? MOST_TESTED : COMPACTED_BOXES / GROUP;

shared uint kept_mask[MASK_WORDS];
shared int kept_through[MASK_WORDS];

// The pass's run of boxes.
int first_box() {
    return WHOLE != 0 ? 0 : push.other_begin[0];
}

int end_box() {
    return WHOLE != 0 ? live_boxes() : min(push.other_begin[0] + push.other_extent[0], live_boxes());
}

// Which of the boxes `row`, `row` + GROUP and so on meet the bounds, as bits.
uint boxes_meeting(uvec2 bounds, int bin, int row, int end) {
    uint near = 0u;
    [[unroll]] for (int i = 0; i < TESTED_AT_ONCE; i++) {
        bool meets = meets_outline(bounds, records_vector(outline_address(min(row + i * GROUP, end - 1), bin), 2).xy);
        near |= row + i * GROUP < end && meets ? 1u << i : 0u;
    }
    return near;
}

// The whole group must call this, and has at least MASK_WORDS invocations. It looks at the `bin`-th outlines of
// COMPACTED_BOXES boxes from `start`, and returns how many it kept. Some of those may only come near the bounds.
int compact_boxes(int start, uvec2 bounds, int bin) {
    int local = int(gl_LocalInvocationID.x), end = min(end_box(), start + COMPACTED_BOXES);
    if (local < MASK_WORDS) {
        kept_mask[local] = 0u;
    }
    uint near = 0u;
    // Adreno's compiler would unroll it until it runs out of registers, and then end the process.
    [[dont_unroll]] for (int i = 0; start + local + i * GROUP < end; i += TESTED_AT_ONCE) {
        near |= boxes_meeting(bounds, bin, start + local + i * GROUP, end) << i;
    }
    barrier();
    for (; near != 0u; near &= near - 1u) {
        uint place = uint(local + findLSB(near) * GROUP);
        atomicOr(kept_mask[place / 32u], 1u << place % 32u);
    }
    barrier();
    if (local < MASK_WORDS) {
        int kept = 0;
        for (int word = 0; word <= min(local, (end - start - 1) / 32); word++) {
            kept += bitCount(kept_mask[word]);
        }
        kept_through[local] = kept;
    }
    barrier();
    return kept_through[MASK_WORDS - 1];
}

// How far after `start` the kept box of that rank lies. A barrier must come between this and the next compaction.
int kept_box(int rank) {
    int word = 0, bit = 0;
    [[unroll]] for (int step = MASK_WORDS / 2; step > 0; step /= 2) {
        word += kept_through[word + step - 1] <= rank ? step : 0;
    }
    uint mask = kept_mask[word];
    int from_top = kept_through[word] - rank;
    [[unroll]] for (int step = 16; step > 0; step /= 2) {
        bit += bitCount(mask >> bit + step) >= from_top ? step : 0;
    }
    return 32 * word + bit;
}

#endif
