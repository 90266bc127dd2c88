#include "plan/restate.h"

#include "kernels/window/window.h"
#include "passes/fast.h"

/* Adaptive windows are evenly spaced and of one length if they leave at most one cell over. */
static void space_evenly(const vkp_job *job, int axis, vkp_window_axis *window) {
    const int64_t cells = job->in[0].map.size[axis], outputs = job->out.map.size[axis];
    const int64_t step = cells / outputs, over = cells % outputs;
    if (window->adaptive && step > 0 && over <= 1) {
        *window = (vkp_window_axis){.size = (int32_t)(step + over), .stride = (int32_t)step, .dilation = 1};
    }
}

static void simplify_windows(const vkp_job *job, vkp_window *window) {
    const bool is_global = vkp_windows_are_global(job) && job->stage->reduction.kind != REDUCE_WEIGHTED;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        if (is_global && job->in[0].map.size[axis] > 1) {
            window->axis[axis] = GLOBAL_AXIS;
        } else {
            space_evenly(job, axis, &window->axis[axis]);
        }
    }
}

/* The gradient of an average with stride 1 and one divisor is itself such an average, over the mirrored window. */
static void mirror_average(const vkp_scheduler *scheduler, vkp_job *job, vkp_stage *stage) {
    if (!job->backward || stage->reduction.kind != REDUCE_SUM || job->accumulates) {
        return;
    }
    vkp_window mirrored = stage->window;
    for (int axis = AXIS_C; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        /* With few outputs, most taps of the mirrored window would be off them. */
        const bool sparse = 2 * job->out.map.size[axis] < job->in[0].map.size[axis];
        if (window->adaptive || window->stride != 1 || window->dilation != 1 || vkp_cells_after(window) < 0 || sparse) {
            return;
        }
        mirrored.axis[axis].pad_before = (int32_t)vkp_cells_after(window);
    }
    const int64_t stated = stage->window.backward_divisor;
    const int64_t divisor = stated != 0 ? stated : vkp_window_divisor(scheduler, job);
    if (divisor != 0) {
        stage->window = mirrored;
        stage->finish = (vkp_finish){.multiplier = 1.0F, .divisor = DIVIDE_BY_FIXED, .fixed_divisor = (int32_t)divisor};
        *job = (vkp_job){stage, .in = {job->out}, .out = job->in[0]};
    }
}

/* Whole columns, with channels first, are pooled as whole rows are with channels last. */
static void turn_columns(vkp_job *job, vkp_window *window) {
    if (vkp_view_channels_last(job->in) || !vkp_window_pools(job, AXIS_H) || !vkp_window_is_global(job, AXIS_H) ||
        vkp_window_pools(job, AXIS_C) || vkp_window_pools(job, AXIS_D) || vkp_window_pools(job, AXIS_W) ||
        job->in[0].map.size[AXIS_W] == 1 || vkp_view_present(&job->indices) ||
        (job->stage->reduction.kind != REDUCE_SUM && job->backward)) {
        return;
    }
    static const int from[AXIS_COUNT] = {AXIS_N, AXIS_W, AXIS_C, AXIS_D, AXIS_H};
    vkp_view *const views[] = {job->in, &job->out};
    for (int i = 0; i < 2; i++) {
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            views[i]->map.size[axis] = views[i]->largest.size[from[axis]];
            views[i]->map.stride[axis] = views[i]->largest.stride[from[axis]];
        }
        views[i]->largest = views[i]->map;
    }
    window->axis[AXIS_C] = window->axis[AXIS_D] = window->axis[AXIS_H] = UNPOOLED_AXIS;
    window->axis[AXIS_W] = GLOBAL_AXIS;
    window->channels = (int32_t)job->out.map.size[AXIS_C];
}

static int64_t longest_window(const vkp_scheduler *scheduler, const vkp_job *job, int axis) {
    const int64_t cells = job->in[0].largest.size[axis], usual = vkp_usual_part(job, axis);
    const int64_t now = vkp_longest_part(job->in[0].map.size[axis], job->out.map.size[axis]);
    return !scheduler->resizable ? now : vkp_may_assume(scheduler, TIER_PLAIN, now <= usual) ? usual : cells;
}

vkp_job vkp_restate(const vkp_scheduler *scheduler, const vkp_job *job, vkp_stage *stage) {
    if (job->stage->kind != STAGE_WINDOW || job->fused || vkp_axis_of(job, AXIS_W)->resampling != RESAMPLE_NONE) {
        return *job;
    }
    vkp_job plain = *job;
    *stage = *job->stage;
    plain.stage = stage;
    if (!scheduler->resizable) {
        simplify_windows(job, &stage->window);
        stage->finish.rounding = stage->finish.whole_input ? ROUND_F32_BEFORE_ZERO : stage->finish.rounding;
    }
    /* Resized tensors, regions and images are addressed by the caller's axes, and weights follow them. */
    if (!scheduler->resizable && !scheduler->request->regions && !vkp_job_is_image_work(job) &&
        stage->reduction.kind != REDUCE_WEIGHTED && vkp_job_fits_buffers(scheduler, job, 1)) {
        turn_columns(&plain, &stage->window);
        mirror_average(scheduler, &plain, stage);
    }
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        plain.longest_windows[axis] = stage->window.axis[axis].adaptive ? longest_window(scheduler, &plain, axis) : 0;
    }
    return plain;
}
