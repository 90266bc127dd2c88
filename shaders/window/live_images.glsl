// The groups of a window kernel, whose items are numbered image by image. With a count on the device, the grid may be
// smaller than the work, and its groups go round the items of the live images.
//
// Hooks:
//   void run_group() {} // It may be called again, after a barrier.
#ifndef LIVE_IMAGES_GLSL
#define LIVE_IMAGES_GLSL
#include "buffers.glsl"

READS(SLOT_EXTRA, count)

void run_group();

int live_images() {
    return live_rows(count_word(slot_origin(SLOT_EXTRA)));
}

void run_live_groups() {
    if (COUNTED == 0) {
        run_group();
        return;
    }
    live_items = push.items / uint(push.extent[0]) * uint(clamp(live_images() - push.begin[0], 0, push.extent[0]));
    for (; group_index() < (live_items + push.items_per_group - 1u) / push.items_per_group;
         earlier_groups += grid_groups()) {
        run_group();
        barrier();
    }
}

#endif
