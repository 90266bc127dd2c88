#include "plan/restate.h"

#include "kernels/window/window.h"
#include "passes/fast.h"

#define JOB_VIEWS 5
#define MOST_JOINED (INT32_MAX / 2) /* Elements: kernels count those of an image in an int. */

/* Null past the last. */
static vkp_view *view_at(vkp_job *job, int number) {
    vkp_view *const views[JOB_VIEWS] = {job->in, &job->out, &job->indices, &job->means, &job->forward_input};
    for (int i = 0; i < JOB_VIEWS; i++) {
        if (vkp_view_present(views[i]) && number-- == 0) {
            return views[i];
        }
    }
    return NULL;
}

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
    if (job->kind != JOB_WINDOW_BACKWARD || stage->reduction.kind != REDUCE_SUM || job->accumulates) {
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
        *job = (vkp_job){JOB_WINDOW, stage, .in = {job->out}, .out = job->in[0]};
    }
}

/* Axis C + i of each view becomes what was axis `from[i]`. */
static void reorder_axes(vkp_job *job, const int from[4]) {
    vkp_view *view = NULL;
    for (int i = 0; (view = view_at(job, i)) != NULL; i++) {
        for (int axis = AXIS_C; axis < AXIS_COUNT; axis++) {
            view->map.size[axis] = view->largest.size[from[axis - AXIS_C]];
            view->map.stride[axis] = view->largest.stride[from[axis - AXIS_C]];
        }
        view->largest = view->map;
    }
}

static void pool_only_rows(vkp_window *window) {
    window->axis[AXIS_C] = window->axis[AXIS_D] = window->axis[AXIS_H] = UNPOOLED_AXIS;
    window->axis[AXIS_W] = GLOBAL_AXIS;
}

/* Whole columns, with channels first, are pooled as whole rows are with channels last. */
static void turn_columns(vkp_job *job, vkp_window *window) {
    if (!vkp_view_channels_last(job->in) && vkp_window_pools(job, AXIS_H) && vkp_window_is_global(job, AXIS_H) &&
        !vkp_window_pools(job, AXIS_C) && !vkp_window_pools(job, AXIS_D) && !vkp_window_pools(job, AXIS_W) &&
        job->in[0].map.size[AXIS_W] > 1) {
        reorder_axes(job, (const int[]){AXIS_W, AXIS_C, AXIS_D, AXIS_H});
        pool_only_rows(window);
    }
}

/* So are windows that take one in every few channels of a cell, if those divide evenly. */
static void turn_channels(vkp_job *job, vkp_window *window) {
    const vkp_window_axis across = window->axis[AXIS_C];
    const int64_t groups = job->out.map.size[AXIS_C];
    if (!vkp_window_pools(job, AXIS_C) || across.stride != 1 || across.pad_before != 0 || across.dilation != groups ||
        across.size * groups != job->in[0].map.size[AXIS_C] || job->in[0].map.size[AXIS_D] != 1 ||
        vkp_window_pools(job, AXIS_D) || vkp_window_pools(job, AXIS_H) || vkp_window_pools(job, AXIS_W)) {
        return;
    }
    const bool groups_last = vkp_view_channels_last(job->in) && groups > 1;
    vkp_view *view = NULL;
    for (int i = 0; (view = view_at(job, i)) != NULL; i++) {
        view->map.size[AXIS_D] = view->map.size[AXIS_C] / groups;
        view->map.stride[AXIS_D] = view->map.stride[AXIS_C] * groups;
        view->map.size[AXIS_C] = groups;
        view->largest = view->map;
    }
    reorder_axes(job, groups_last ? (const int[]){AXIS_C, AXIS_H, AXIS_W, AXIS_D}
                                  : (const int[]){AXIS_W, AXIS_C, AXIS_H, AXIS_D});
    pool_only_rows(window);
}

/* Whole rows, with channels first, are pooled as whole planes are. */
static void join_rows(vkp_job *job) {
    const int64_t *size = job->in[0].map.size, rows = size[AXIS_D] * size[AXIS_H];
    bool joins = !vkp_view_channels_last(job->in) && vkp_window_is_global(job, AXIS_W) && size[AXIS_W] > 1 &&
                 !vkp_window_pools(job, AXIS_C) && !vkp_window_pools(job, AXIS_D) && !vkp_window_pools(job, AXIS_H);
    vkp_view *view = NULL;
    for (int i = 0; (view = view_at(job, i)) != NULL; i++) {
        joins = joins && vkp_view_packed_from(view, AXIS_C, false) && vkp_map_elements(&view->map) <= MOST_JOINED;
    }
    for (int i = 0; joins && (view = view_at(job, i)) != NULL; i++) {
        view->map.size[AXIS_C] *= rows;
        view->map.stride[AXIS_C] = view->map.size[AXIS_W];
        view->map.size[AXIS_D] = view->map.size[AXIS_H] = 1;
        view->largest = view->map;
    }
}

/* With channels first, the planes of a whole batch share out more evenly than an odd few, and start more pieces. */
static void join_images(const vkp_scheduler *scheduler, vkp_job *job) {
    const int64_t *size = job->in[0].map.size, images = size[AXIS_N];
    bool joins = images > 1 && size[AXIS_C] % 16 != 0 && !vkp_view_channels_last(job->in) &&
                 !vkp_window_pools(job, AXIS_C) && vkp_job_fits_buffers(scheduler, job, images);
    vkp_view *view = NULL;
    for (int i = 0; (view = view_at(job, i)) != NULL; i++) {
        joins = joins && view->map.stride[AXIS_N] == size[AXIS_C] * view->map.stride[AXIS_C] &&
                vkp_map_elements(&view->map) <= MOST_JOINED;
    }
    for (int i = 0; joins && (view = view_at(job, i)) != NULL; i++) {
        view->map.size[AXIS_C] *= images;
        view->map.size[AXIS_N] = 1;
        view->map.stride[AXIS_N] = 0;
        view->largest = view->map;
    }
}

vkp_job vkp_restate(const vkp_scheduler *scheduler, const vkp_job *job, vkp_stage *stage) {
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_BACKWARD) || scheduler->resizable ||
        vkp_axis_of(job, AXIS_W)->resampling != RESAMPLE_NONE) {
        return *job;
    }
    vkp_job plain = *job;
    *stage = *job->stage;
    plain.stage = stage;
    simplify_windows(job, &stage->window);
    /* Regions and images are addressed by the caller's axes, and so are indices within an image. */
    if (scheduler->request->regions || vkp_job_is_image_work(job) || !vkp_job_fits_buffers(scheduler, job, 1)) {
        return plain;
    }
    if (!vkp_view_present(&job->indices) && stage->reduction.kind != REDUCE_WEIGHTED) {
        turn_columns(&plain, &stage->window);
        turn_channels(&plain, &stage->window);
        join_rows(&plain);
    }
    mirror_average(scheduler, &plain, stage);
    join_images(scheduler, &plain);
    stage->window.channels = (int32_t)plain.out.map.size[AXIS_C];
    return plain;
}
