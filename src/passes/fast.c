#include "passes/fast.h"

static int64_t words_dividing(int64_t bits) {
    return (bits & -bits) / 4;
}

int64_t vkp_vector_words(const vkp_scheduler *scheduler, const vkp_view *view, int axis, int64_t most_bytes) {
    if (view->largest.stride[axis] != 1 || view->map.stride[axis] != 1) {
        return 0;
    }
    const int64_t element = vkp_view_element_bytes(view), run_bytes = view->map.size[axis] * element;
    /* Resizing changes every size but the channels. */
    if (!scheduler->resizable || axis == AXIS_C) {
        return words_dividing(vkp_view_alignment(view, axis, axis) | run_bytes | most_bytes);
    }
    const vkp_view now = vkp_view_now(view);
    const int64_t words = words_dividing(vkp_assumed_row_alignment(scheduler, view) | most_bytes);
    const bool holds = words_dividing(vkp_view_alignment(&now, axis, axis) | run_bytes) >= words;
    return vkp_may_assume(scheduler, TIER_ROWS_OF_8, holds) ? words : 0;
}

int64_t vkp_run_words(const vkp_view *view, int64_t lengths) {
    return words_dividing(vkp_view_alignment(view, AXIS_C, AXIS_W) | lengths);
}

int64_t vkp_index_words(const vkp_scheduler *scheduler, const vkp_view *indices, int axis, int64_t run) {
    const int64_t bytes = vkp_max(vkp_view_element_bytes(indices), 4);
    return vkp_max(vkp_vector_words(scheduler, indices, axis, run * bytes), bytes / 4);
}

int64_t vkp_channel_lanes(const vkp_scheduler *scheduler, const vkp_view *view) {
    const int64_t words = vkp_view_channels_last(view) ? vkp_vector_words(scheduler, view, AXIS_C, 16) : 0;
    return vkp_max(words * 4 / vkp_view_element_bytes(view), 1);
}

bool vkp_job_fits_buffers(const vkp_scheduler *scheduler, const vkp_job *job, int64_t images) {
    const vkp_view *views[VKP_MAX_LEVELS + 2] = {&job->out, &job->indices};
    for (int level = 0; level < VKP_MAX_LEVELS; level++) {
        views[2 + level] = &job->in[level];
    }
    for (int i = 0; i < VKP_MAX_LEVELS + 2; i++) {
        uint32_t grid[3];
        const uint64_t span = vkp_view_span(views[i], images);
        if (views[i]->memory == VIEW_IMAGE || span > vkp_scheduler_range(scheduler) ||
            !vkp_fold_grid(scheduler->device, (int64_t)span, grid)) {
            return false;
        }
    }
    return true;
}

int64_t vkp_shared_room(const vkp_scheduler *scheduler) {
    /* The margin holds a kernel's flags, the arrays that its constants shrink to one element, and padding. */
    return (int64_t)scheduler->device->max_shared_bytes - 128;
}

int64_t vkp_divisor_up_to(int64_t number, int64_t limit) {
    int64_t divisor = vkp_max(vkp_min(number, limit), 1);
    while (number % divisor != 0) {
        divisor--;
    }
    return divisor;
}

static vkp_region images_of(const vkp_view *view, const vkp_region *piece) {
    vkp_region region = vkp_map_whole(&view->map);
    region.begin[AXIS_N] = piece->begin[AXIS_N];
    region.end[AXIS_N] = piece->end[AXIS_N];
    return region;
}

void vkp_emit_by_images(vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                        int64_t items_per_image, int64_t items_per_group, int64_t repeats) {
    vkp_pass *pass = &builder->pass;
    vkp_pass_set(builder, K_WHOLE, !scheduler->request->regions);
    vkp_pass_count_images(scheduler, builder, job);
    pass->items_each = pass->item_extent[AXIS_W] == 0 ? (uint32_t)items_per_image : 1;
    pass->item_extent[AXIS_N] = 1;
    pass->repeats = (uint32_t)repeats;
    vkp_pieces pieces;
    for (vkp_pieces_start(&pieces, vkp_map_whole(&job->in[0].map), AXIS_N); vkp_pieces_next(scheduler, &pieces);) {
        const vkp_region outputs = images_of(&job->out, &pieces.piece),
                         indices = images_of(&job->indices, &pieces.piece);
        vkp_pass_bind(builder, SLOT_IN, job->in, &pieces.piece, job->backward);
        vkp_pass_bind(builder, SLOT_OUT, &job->out, &outputs, !job->backward);
        vkp_pass_bind(builder, SLOT_INDEX, &job->indices, &indices, !job->backward);
        vkp_pass_set_piece(builder, &outputs);
        vkp_pass_set_items(builder, (outputs.end[AXIS_N] - outputs.begin[AXIS_N]) * items_per_image, items_per_group);
        builder->groups = vkp_min(builder->groups, INT64_C(1) << 32) * repeats;
        vkp_emit(scheduler, builder, &pieces);
    }
}
