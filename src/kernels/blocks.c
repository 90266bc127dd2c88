#include "kernels/blocks.h"

#define MOST_LINE_TAPS 1024

int64_t vkp_block_taps(const vkp_job *job, int axis) {
    return vkp_axis_of(job, axis)->adaptive
               ? vkp_longest_part(job->in[0].largest.size[axis], job->out.largest.size[axis])
               : vkp_axis_of(job, axis)->size;
}

int64_t vkp_small_window_taps(const vkp_job *job) {
    int64_t taps = 1;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        taps *= vkp_min(vkp_block_taps(job, axis), MOST_LINE_TAPS + 1);
    }
    return taps;
}

bool vkp_windows_have_patches(const vkp_scheduler *scheduler, const vkp_job *job) {
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        /* Pads may follow the size, so they cannot decide for a resizable plan. */
        if (vkp_block_taps(job, axis) > MOST_LINE_TAPS || window->stride > 16 || window->dilation > 1024 ||
            (scheduler->resizable ? window->adaptive : window->pad_before > 1024)) {
            return false;
        }
    }
    return !vkp_window_pools(job, AXIS_C) && vkp_job_fits_buffers(scheduler, job, 1);
}

int64_t vkp_block_count(const vkp_map *map, const vkp_block_shape *shape) {
    return map->size[AXIS_C] / shape->lanes * map->size[AXIS_D] * vkp_ceil_divide(map->size[AXIS_H], shape->rows) *
           vkp_ceil_divide(map->size[AXIS_W], shape->columns);
}

static const vkp_view *written_view(const vkp_job *job) {
    return vkp_job_is_backward(job) ? job->in : &job->out;
}

bool vkp_blocks_leave_idle(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                           int64_t busy_items) {
    const vkp_map *written = &written_view(job)->largest;
    /* A kernel is named in order to test it, and a small problem should then meet the blocks that a large one gets. */
    return written->size[AXIS_N] * vkp_block_count(written, shape) < busy_items && !scheduler->request->kernel;
}

/* The whole strips of blocks that a group takes. Without a tile there are none. */
typedef struct group_share {
    int64_t strips, items, elements;
} group_share;

static group_share share_of_group(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_view *written = written_view(job);
    if (shape->tiled && !scheduler->resizable &&
        vkp_view_packed_from(written, AXIS_N, vkp_view_channels_last(job->in))) {
        const int64_t items = vkp_ceil_divide(written->map.size[AXIS_W], shape->columns);
        const int64_t elements = shape->rows * written->map.size[AXIS_W] * shape->lanes;
        for (int64_t strips = vkp_group_size(scheduler, items > 256 ? 512 : 256) / items; strips > 0; strips--) {
            if (vkp_fits_shared(scheduler, 4 * strips * elements)) {
                return (group_share){strips, strips * items, strips * elements};
            }
        }
    }
    /* Larger groups measured faster only for single elements, and for the heavier items of 16-bit channels. */
    const bool light = shape->in_words * 4 > vkp_view_element_bytes(job->in) && shape->lanes != 8;
    return (group_share){.items = vkp_group_size(scheduler, light ? 128 : 256)};
}

vkp_draft vkp_block_draft(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_shader_variants shader,
                          const vkp_block_shape *shape) {
    const bool backward = vkp_job_is_backward(job);
    const group_share share = share_of_group(scheduler, job, shape);
    const int64_t own_words = backward ? shape->in_words : shape->out_words;
    vkp_draft draft = vkp_window_draft(scheduler, job, shader, share.strips > 0 || own_words == 0);
    vkp_draft_set_group(&draft, vkp_round_up(share.items, 32));
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set(&draft, K_BLOCK_ROWS, shape->rows);
    vkp_draft_set(&draft, K_BLOCK_COLUMNS, shape->columns);
    vkp_draft_set(&draft, K_LANES, shape->lanes);
    vkp_draft_set(&draft, K_IN_WORDS, shape->in_words);
    vkp_draft_set(&draft, K_OUT_WORDS, shape->out_words);
    vkp_draft_set(&draft, K_INDEX_WORDS, shape->index_words);
    vkp_draft_set(&draft, K_ALONG_ROWS, shape->along_rows);
    vkp_draft_set(&draft, K_STRIPS, share.strips);
    vkp_draft_set(&draft, K_TILE_ELEMENTS, share.elements);
    if (share.strips > 0) {
        vkp_draft_set(&draft, backward ? K_IN_WORDS : K_OUT_WORDS, vkp_words_of(written_view(job), 4));
    }
    return draft;
}

void vkp_emit_blocks(vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape, vkp_draft *draft) {
    vkp_emit_by_images(scheduler, job, draft, vkp_block_count(&written_view(job)->map, shape),
                       share_of_group(scheduler, job, shape).items, 1);
}
