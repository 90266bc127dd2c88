/* The gradient of large overlapping windows in two passes: down the columns of outputs, and then along the rows. */
#include "kernels/fast.h"
#include "kernels/window.h"

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int kind = job->stage->reduction.kind;
    const bool by_columns = kind == REDUCE_MAX && scheduler->op->index_rule == INDEX_IN_TENSOR_COLUMN_MAJOR;
    if (job->kind != JOB_WINDOW_BACKWARD || kind == REDUCE_WEIGHTED || by_columns || vkp_window_pools(job, AXIS_C)) {
        return FIT_NONE;
    }
    const vkp_view shape = vkp_window_pooled_along(job, AXIS_W);
    const int64_t along = vkp_window_overlap(scheduler, job, AXIS_W);
    const int64_t layers = vkp_window_overlap(scheduler, job, AXIS_D),
                  rows = vkp_window_overlap(scheduler, job, AXIS_H);
    /* The worst case: indices that make the second pass walk every strip again. */
    const int64_t passes = (along + 1) * (kind == REDUCE_MAX ? layers * (rows + 2) + 2 : 1) + layers * (rows + 2);
    const uint64_t range = vkp_scheduler_range(scheduler);
    if (!vkp_job_fits_buffers(scheduler, job, 1) || (uint64_t)vkp_map_elements(&shape.largest) > range / 8 ||
        !vkp_powers_fit_buffers(scheduler, job) || passes > vkp_scheduler_loop_budget(scheduler)) {
        return FIT_NONE;
    }
    const int64_t least_strip_overlap = 49;
    return along > 2 && layers * rows > 2 && along * layers * rows >= least_strip_overlap ? FIT_GOOD : FIT_POOR;
}

static void emit_pass(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *strips, bool writes_strips) {
    const vkp_view *saved = job->stage->reduction.kind != REDUCE_POWER ? &job->indices
                            : writes_strips                            ? &job->means
                                                                       : &job->forward_input;
    vkp_draft draft = vkp_window_draft(scheduler, job, vkp_shader_window_backward_strips, !writes_strips);
    vkp_window_fix_divisor(scheduler, job, &draft);
    vkp_draft_set(&draft, K_TO_PARTIALS, writes_strips);
    vkp_draft_bind(&draft, SLOT_EXTRA, strips, NULL, writes_strips);
    /* The slot of the indices holds whatever was saved. */
    vkp_job pass = *job;
    pass.indices = *saved;
    const int64_t *size = writes_strips ? strips->map.size : job->in[0].map.size;
    vkp_emit_by_images(scheduler, &pass, &draft, size[AXIS_C] * size[AXIS_D] * size[AXIS_H] * size[AXIS_W],
                       draft.pass.constants[K_GROUP], 1);
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    /* A strip for each row of cells and column of outputs. */
    const vkp_view shape = vkp_window_pooled_along(job, AXIS_W);
    const vkp_view strips = vkp_scratch_like(scheduler, &shape, VKP_I64, vkp_view_channels_last(job->in));
    emit_pass(scheduler, job, &strips, true);
    emit_pass(scheduler, job, &strips, false);
}

const vkp_kernel vkp_kernel_window_backward_strips = {"window_backward_strips", fit, emit};
