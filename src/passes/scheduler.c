#include "passes/scheduler.h"

#include <string.h>

#include "core/fail.h"

/* Descriptors are rounded out to at most this, so allocations this far apart never share one. */
#define SCRATCH_SPACING 256

void vkp_scheduler_refuse(vkp_scheduler *scheduler, vkp_error_id id, const char *reason) {
    if (scheduler->status == VKP_OK) {
        scheduler->status = vkp_fail(scheduler->error, id, "%s: %s", scheduler->op->label, reason);
    }
}

bool vkp_may_assume(const vkp_scheduler *scheduler, vkp_tier tier, bool holds) {
    if (!scheduler->resizable) {
        return holds;
    }
    *scheduler->misses_tier |= scheduler->tier <= tier && !holds;
    return scheduler->tier <= tier;
}

static uint64_t descriptor_alignment(const vkp_device_traits *device) {
    return (uint64_t)vkp_max(device->offset_alignment, 16);
}

uint64_t vkp_scheduler_range(const vkp_scheduler *scheduler) {
    const int64_t rounding = (int64_t)descriptor_alignment(scheduler->device) + 4;
    return (uint64_t)vkp_max(vkp_min(scheduler->device->max_range, INT64_C(1) << 31) - rounding, 0);
}

int64_t vkp_scheduler_loop_budget(const vkp_scheduler *scheduler) {
    /* The rest is for the small loops around and inside the main ones. */
    return scheduler->device->loop_budget == 0 ? INT32_MAX : vkp_max(scheduler->device->loop_budget / 2, 1);
}

static vkp_view allocate(vkp_scheduler *scheduler, vkp_map map, vkp_map largest) {
    const int64_t used = (int64_t)scheduler->summary.scratch_bytes;
    const int64_t offset = used == 0 ? 0 : (vkp_ceil_divide(used, SCRATCH_SPACING) + 2) * SCRATCH_SPACING;
    const int64_t bytes = vkp_map_elements(&largest) * (int64_t)vkp_type_size(map.type);
    scheduler->summary.scratch_bytes = (uint64_t)(offset + vkp_ceil_divide(bytes, 16) * 16);
    return (vkp_view){PASS_SCRATCH, PASS_SCRATCH_ALIGNMENT, (uint64_t)offset, map, largest};
}

vkp_view vkp_scratch_like(vkp_scheduler *scheduler, const vkp_view *like, vkp_type type, bool channels_last) {
    vkp_map map = like->map, largest = like->largest;
    map.type = largest.type = type;
    vkp_map_pack(&map, channels_last);
    vkp_map_pack(&largest, channels_last);
    return allocate(scheduler, map, largest);
}

vkp_view vkp_scratch_bytes(vkp_scheduler *scheduler, int64_t bytes, int64_t largest_bytes) {
    return allocate(scheduler, (vkp_map){VKP_U8, {bytes, 1, 1, 1, 1}, {1}},
                    (vkp_map){VKP_U8, {largest_bytes, 1, 1, 1, 1}, {1}});
}

void vkp_pieces_start(vkp_pieces *pieces, vkp_region whole, int last_axis) {
    pieces->last_axis = last_axis;
    pieces->waiting[0] = whole;
    pieces->waiting_count = vkp_region_elements(&whole) > 0;
}

bool vkp_pieces_next(const vkp_scheduler *scheduler, vkp_pieces *pieces) {
    if (scheduler->status != VKP_OK || pieces->waiting_count == 0) {
        return false;
    }
    pieces->piece = pieces->waiting[--pieces->waiting_count];
    return true;
}

/* The axis whose halving shortens the view's bytes most, or without a view the outermost; -1 if none can be cut. */
static int axis_to_cut(const vkp_pieces *pieces, const vkp_view *view) {
    int best = -1;
    for (int axis = 0; pieces && axis <= pieces->last_axis; axis++) {
        const bool outer = best < 0 || (view && view->map.stride[axis] > view->map.stride[best]);
        if (pieces->piece.end[axis] - pieces->piece.begin[axis] > 1 && outer) {
            best = axis;
        }
    }
    return best;
}

static void halve(vkp_scheduler *scheduler, vkp_pieces *pieces, const vkp_view *view) {
    const int axis = axis_to_cut(pieces, view);
    if (axis < 0) {
        scheduler->status =
            vkp_fail(scheduler->error, VKP_ERROR_DEVICE_LIMIT,
                     "a piece that cannot be split further exceeds the device's %s of %u: %s",
                     view ? "maxStorageBufferRange" : "maxComputeWorkGroupCount",
                     view ? scheduler->device->max_range : scheduler->device->max_groups, scheduler->op->label);
        return;
    }
    vkp_region first = pieces->piece, second = pieces->piece;
    first.end[axis] = second.begin[axis] = first.begin[axis] + vkp_ceil_divide(first.end[axis] - first.begin[axis], 2);
    pieces->waiting[pieces->waiting_count++] = second;
    pieces->waiting[pieces->waiting_count++] = first;
}

bool vkp_pieces_next_within(vkp_scheduler *scheduler, vkp_pieces *pieces, const vkp_view *view) {
    while (vkp_pieces_next(scheduler, pieces)) {
        if (vkp_view_bytes(view, &pieces->piece).size <= vkp_scheduler_range(scheduler)) {
            return true;
        }
        halve(scheduler, pieces, view);
    }
    return false;
}

static size_t memory_index(const vkp_pass_buffer *buffer) {
    return buffer->memory == PASS_SCRATCH ? VKP_ROLE_COUNT : (size_t)buffer->memory;
}

/* Validation layers see whole descriptors, so ranges that would share one count as overlapping. */
static bool touches(const vkp_scheduler *scheduler, const vkp_pass_buffer *buffer, vkp_byte_range range) {
    const uint64_t margin = descriptor_alignment(scheduler->device) + 4;
    return range.end > 0 && buffer->offset < range.end + margin && range.begin < buffer->offset + buffer->size + margin;
}

static void place_barrier(vkp_scheduler *scheduler, vkp_pass *pass) {
    for (uint32_t slot = 0; slot < pass->buffer_count; slot++) {
        const vkp_pass_buffer *buffer = &pass->buffers[slot];
        pass->waits |= touches(scheduler, buffer, scheduler->written[memory_index(buffer)]) ||
                       (buffer->written && touches(scheduler, buffer, scheduler->read[memory_index(buffer)]));
    }
    pass->waits |= pass->output_image.format != TEXELS_NONE && scheduler->summary.pass_count > 0;
    if (pass->waits) {
        memset(scheduler->read, 0, sizeof scheduler->read);
        memset(scheduler->written, 0, sizeof scheduler->written);
    }
    for (uint32_t slot = 0; slot < pass->buffer_count; slot++) {
        const vkp_pass_buffer *buffer = &pass->buffers[slot];
        vkp_byte_range *range = &(buffer->written ? scheduler->written : scheduler->read)[memory_index(buffer)];
        range->begin = range->end > 0 && range->begin < buffer->offset ? range->begin : buffer->offset;
        range->end = range->end > buffer->offset + buffer->size ? range->end : buffer->offset + buffer->size;
    }
}

/* A slot that the constants leave unused still needs a descriptor. One of the pass's own outputs adds no hazard. */
static void fill_unused_slots(vkp_pass *pass) {
    vkp_pass_buffer stand_in = {.size = 0};
    for (uint32_t slot = 0; slot < pass->buffer_count; slot++) {
        if (pass->buffers[slot].size > 0 && !stand_in.written) {
            stand_in = pass->buffers[slot];
        }
    }
    for (uint32_t slot = 0; slot < pass->buffer_count; slot++) {
        if (pass->buffers[slot].size == 0) {
            pass->buffers[slot] = stand_in;
        }
    }
    pass->buffer_count = stand_in.size > 0 ? pass->buffer_count : 0;
}

void vkp_emit(vkp_scheduler *scheduler, const vkp_pass_builder *builder, vkp_pieces *pieces) {
    if (scheduler->status != VKP_OK) {
        return;
    }
    vkp_pass pass = builder->pass;
    for (uint32_t slot = 0; slot < pass.buffer_count; slot++) {
        if (pass.buffers[slot].size > vkp_scheduler_range(scheduler)) {
            halve(scheduler, pieces, builder->views[slot]);
            return;
        }
    }
    if (pass.groups[0] == 0 &&
        !vkp_fold_grid(scheduler->device, vkp_pass_groups(&pass, builder->groups), pass.groups)) {
        halve(scheduler, pieces, NULL);
        return;
    }
    if (scheduler->summary.pass_count == SCHEDULE_MAX_PASSES) {
        vkp_scheduler_refuse(scheduler, VKP_ERROR_DEVICE_LIMIT,
                             "the device's limits would need more than 65536 passes");
        return;
    }
    fill_unused_slots(&pass);
    place_barrier(scheduler, &pass);
    scheduler->summary.indirect |= pass.indirect;
    if (scheduler->summary.pass_count < scheduler->capacity) {
        scheduler->passes[scheduler->summary.pass_count] = pass;
    }
    scheduler->summary.pass_count++;
}
