/* Large overlapping windows on planes of any size, as two small ones: along the rows, and then across them. The cost
 * grows with the window's side. Rows come first, so that of equal maxima the first in row-major order still wins. */
#include "core/tensor.h"
#include "kernels/fast.h"
#include "kernels/window.h"

typedef struct halves {
    vkp_stage along_stage, across_stage;
    vkp_job along, across;
} halves;

/* The map between the halves: sums stay in f32, so that they are rounded once. */
static vkp_view between(const vkp_job *job) {
    vkp_view view = vkp_window_pooled_rows(job);
    view.map.type = view.largest.type = job->stage->reduction.kind == REDUCE_SUM ? VKP_F32 : view.map.type;
    vkp_map_pack(&view.map, vkp_view_channels_last(job->in));
    vkp_map_pack(&view.largest, vkp_view_channels_last(job->in));
    return view;
}

/* A divisor that counts taps is a product over the axes, so each half divides by its own share. */
static void split(const vkp_job *job, const vkp_view *middle, halves *parts) {
    const vkp_window_axis unpooled = {.size = 1, .stride = 1, .dilation = 1};
    *parts = (halves){*job->stage, *job->stage, *job, *job};
    parts->along_stage.window.axis[AXIS_D] = parts->along_stage.window.axis[AXIS_H] = unpooled;
    parts->along_stage.window.backward_divisor = job->stage->window.backward_divisor != 0;
    parts->along_stage.finish = (vkp_finish){.multiplier = 1.0F,
                                             .divisor = job->stage->finish.divisor,
                                             .fixed_divisor = 1,
                                             .empty_value = job->stage->finish.empty_value};
    parts->along.stage = &parts->along_stage;
    parts->along.out = *middle;
    parts->across_stage.window.axis[AXIS_W] = unpooled;
    parts->across.stage = &parts->across_stage;
    parts->across.in[0] = *middle;
    parts->across.accumulates = false;
}

static const vkp_kernel *half_kernel(const vkp_job *job) {
    return vkp_job_is_backward(job) ? &vkp_kernel_window_backward_blocks : &vkp_kernel_window_blocks;
}

static vkp_fit fit(const vkp_scheduler *scheduler, const vkp_job *job) {
    const int kind = job->stage->reduction.kind;
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_BACKWARD) || vkp_view_present(&job->indices) ||
        !(kind == REDUCE_MAX || (kind == REDUCE_SUM && vkp_type_in(job->in[0].map.type, TYPES_FLOAT)))) {
        return FIT_NONE;
    }
    const vkp_view middle = between(job);
    halves parts;
    split(job, &middle, &parts);
    if (half_kernel(job)->fit(scheduler, &parts.along) == FIT_NONE ||
        half_kernel(job)->fit(scheduler, &parts.across) == FIT_NONE) {
        return FIT_NONE;
    }
    const int64_t along = vkp_window_overlap(scheduler, job, AXIS_W);
    const int64_t across = vkp_window_overlap(scheduler, job, AXIS_H) * vkp_window_overlap(scheduler, job, AXIS_D);
    const int64_t least_overlap = 36;
    return along > 2 && across > 2 && along * across >= least_overlap ? FIT_GOOD : FIT_POOR;
}

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    const vkp_view shape = between(job);
    const vkp_view middle = vkp_scratch_like(scheduler, &shape, shape.map.type, vkp_view_channels_last(job->in));
    halves parts;
    split(job, &middle, &parts);
    half_kernel(job)->emit(scheduler, vkp_job_is_backward(job) ? &parts.across : &parts.along);
    half_kernel(job)->emit(scheduler, vkp_job_is_backward(job) ? &parts.along : &parts.across);
}

const vkp_kernel vkp_kernel_window_axes = {"window_axes", fit, emit};
