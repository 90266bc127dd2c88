#include "kernels/window/blocks.h"

#include "kernels/window/block_groups.h"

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
    return vkp_ceil_divide(map->size[AXIS_C], shape->lanes) * map->size[AXIS_D] *
           vkp_ceil_divide(map->size[AXIS_H], shape->rows) * vkp_ceil_divide(map->size[AXIS_W], shape->columns);
}

int64_t vkp_patch_extent(const vkp_job *job, int axis, int64_t outputs) {
    const vkp_window_axis *window = vkp_axis_of(job, axis);
    return (outputs - 1) * window->stride + (vkp_block_taps(job, axis) - 1) * window->dilation + 1;
}

bool vkp_blocks_leave_idle(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                           int64_t busy_items) {
    const vkp_map *written = &vkp_written_view(job)->largest;
    /* A kernel is named in order to test it, and a small problem should then meet the blocks that a large one gets. */
    return written->size[AXIS_N] * vkp_block_count(written, shape) < busy_items && !scheduler->request->kernel;
}

vkp_pass_builder vkp_start_block_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                      const vkp_shader_variants shader, const vkp_block_shape *shape) {
    const bool backward = vkp_job_is_backward(job);
    const vkp_block_group group = vkp_group_of_blocks(scheduler, job, shape);
    const int64_t own_words = backward ? shape->in_words : shape->out_words;
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, shader, group.run_words > 0 || own_words == 0);
    vkp_pass_set_group(&builder, vkp_round_up(group.items, 32));
    vkp_window_fix_divisor(scheduler, job, &builder);
    vkp_pass_set(&builder, K_BLOCK_ROWS, shape->rows);
    vkp_pass_set(&builder, K_BLOCK_COLUMNS, shape->columns);
    vkp_pass_set(&builder, K_LANES, shape->lanes);
    vkp_pass_set(&builder, K_IN_WORDS, shape->in_words);
    vkp_pass_set(&builder, K_OUT_WORDS, shape->out_words);
    vkp_pass_set(&builder, K_INDEX_WORDS, shape->index_words);
    vkp_pass_set(&builder, K_ALONG_ROWS, shape->along_rows);
    vkp_pass_set(&builder, K_STRIPS, group.strips);
    vkp_pass_set(&builder, K_STRIP_PARTS, group.parts);
    vkp_pass_set(&builder, K_RUN_WORDS, group.run_words);
    vkp_pass_set(&builder, K_STAGED_WORDS, group.staged_words);
    vkp_pass_set(&builder, K_STRIP_REACH, group.strip_reach);
    if (group.run_words > 0 && backward) {
        vkp_pass_set(&builder, K_IN_WORDS, vkp_words_of(job->in, 4));
    }
    return builder;
}

void vkp_emit_blocks(vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                     vkp_pass_builder *builder) {
    const vkp_block_group group = vkp_group_of_blocks(scheduler, job, shape);
    vkp_emit_by_images(scheduler, job, builder, vkp_block_count(&vkp_written_view(job)->map, shape),
                       group.parts > 1 ? vkp_strip_items(job, shape) : group.items, group.parts);
}
