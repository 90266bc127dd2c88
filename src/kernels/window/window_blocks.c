/* Small windows, in blocks of outputs. */
#include "kernels/list.h"
#include "kernels/window/forward_block.h"
#include "shaders/window/interface.h"

/* Sums of narrow elements take so few instructions that more of them can be unrolled. */
static int64_t most_taps(const vkp_job *job) {
    const bool sums_halves = job->stage->reduction.kind == REDUCE_SUM && vkp_view_element_bytes(job->in) == 2 &&
                             !vkp_job_sums_integers(job) && !vkp_view_channels_last(job->in) &&
                             !vkp_window_pools(job, AXIS_D);
    return vkp_job_sums_bytes(job) ? MOST_PAIRED_TERMS : sums_halves ? 2 * MOST_BLOCK_TERMS : MOST_BLOCK_TERMS;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    if (job->kind != JOB_WINDOW || !vkp_windows_have_patches(scheduler, job) ||
        vkp_small_window_taps(job) > most_taps(job)) {
        return FIT_NONE;
    }
    const vkp_block_shape shape = vkp_forward_block(scheduler, job);
    const int64_t taps = vkp_small_window_taps(job);
    if (shape.rows * shape.columns * shape.lanes * (taps + 8) > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    /* A window that is a whole row leaves neighbouring items far apart in memory. */
    const bool scattered = !vkp_view_channels_last(job->in) && job->out.largest.size[AXIS_W] == 1;
    const bool adaptive = vkp_axis_of(job, AXIS_H)->adaptive || vkp_axis_of(job, AXIS_W)->adaptive;
    const int64_t most_adaptive_taps = vkp_view_channels_last(job->in) ? 36 : 81;
    if (taps > MOST_BLOCK_TERMS) {
        /* So many taps pay only where a block shares them along the rows of a plane. */
        const bool slides = shape.along_rows && shape.lanes == 1 && vkp_axis_of(job, AXIS_W)->stride == 1;
        return slides && !scattered && !adaptive && !vkp_window_pools(job, AXIS_D) ? FIT_GOOD : FIT_POOR;
    }
    return (taps >= 16 && scattered) || (adaptive && taps > most_adaptive_taps) ? FIT_POOR : FIT_GOOD;
}

/* Whether there are indices, and each tap's place in the patch fits beside its 16-bit float. */
static bool can_tag(const vkp_job *job, const vkp_block_shape *shape) {
    const int64_t outputs[AXIS_COUNT] = {[AXIS_D] = 1, [AXIS_H] = shape->rows, [AXIS_W] = shape->columns};
    const vkp_map *in = &job->in[0].largest;
    int64_t last_place = 0;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        last_place *= in->size[axis];
        last_place += vkp_patch_extent(job, axis, outputs[axis]) - 1;
    }
    return vkp_view_present(&job->indices) && (in->type == VKP_F16 || in->type == VKP_BF16) && last_place <= UINT16_MAX;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_block_shape shape = vkp_forward_block(scheduler, job);
    vkp_pass_builder builder = vkp_start_block_pass(scheduler, job, vkp_shader_window_blocks, &shape);
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        vkp_pass_set(&builder, K_TAPS + axis - AXIS_C, vkp_block_taps(job, axis));
    }
    vkp_pass_set(&builder, K_PATCH_ROWS, vkp_patch_size(job, &shape, AXIS_H));
    vkp_pass_set(&builder, K_PATCH_COLUMNS, vkp_patch_size(job, &shape, AXIS_W));
    vkp_pass_set(&builder, K_TAGGED, can_tag(job, &shape));
    vkp_emit_blocks(scheduler, job, &shape, &builder);
}

const vkp_kernel vkp_kernel_window_blocks = {"window_blocks", fit, emit};
