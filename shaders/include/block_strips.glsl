// A strip is the blocks that share their rows. Where blocks pass through shared memory, a group takes STRIPS of them,
// which are one run of a packed tensor; or one of a long strip's STRIP_PARTS. The includer defines WRITTEN_SIZE.
#ifndef BLOCK_STRIPS_GLSL
#define BLOCK_STRIPS_GLSL
#include "blocks.glsl"

int items_across(int blocks) {
    return blocks * (CHANNELS_LAST != 0 ? block_counts(WRITTEN_SIZE)[C] : 1);
}

uint strip_items() {
    return uint(items_across(block_counts(WRITTEN_SIZE)[W]));
}

int part_blocks() {
    return divide_up(block_counts(WRITTEN_SIZE)[W], STRIP_PARTS);
}

uint first_strip() {
    return group_index() / uint(STRIP_PARTS) * uint(STRIPS);
}

// Not after the first if the group has none.
uint end_strip() {
    return min(first_strip() + uint(STRIPS), push.items / strip_items());
}

int own_part() {
    return int(group_index() % uint(STRIP_PARTS));
}

// Not below push.items if the invocation has no block.
uint own_item() {
    if (STRIPS == 0) {
        return invocation_index();
    }
    uint local = gl_LocalInvocationID.x;
    uint part_items = uint(items_across(part_blocks())), number = uint(own_part()) * part_items + local;
    bool exists = local < uint(STRIPS) * part_items && (STRIP_PARTS == 1 || number < strip_items());
    return exists ? first_strip() * strip_items() + number : ~0u;
}

#endif
