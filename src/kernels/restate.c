#include "kernels/restate.h"

#include "kernels/window.h"

/* Adaptive windows are evenly spaced and of one length if they leave at most one cell over. */
static void space_evenly(const vkp_job *job, int axis, vkp_window_axis *window) {
    const int64_t cells = job->in[0].map.size[axis], outputs = job->out.map.size[axis];
    const int64_t step = cells / outputs, over = cells % outputs;
    if (window->adaptive && step > 0 && over <= 1) {
        *window = (vkp_window_axis){.size = (int32_t)(step + over), .stride = (int32_t)step, .dilation = 1};
    }
}

vkp_job vkp_restate(const vkp_scheduler *scheduler, const vkp_job *job, vkp_stage *stage) {
    if ((job->kind != JOB_WINDOW && job->kind != JOB_WINDOW_BACKWARD) || scheduler->resizable) {
        return *job;
    }
    vkp_job plain = *job;
    *stage = *job->stage;
    plain.stage = stage;
    const bool global = vkp_windows_are_global(job) && job->stage->reduction.kind != REDUCE_WEIGHTED;
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        if (global && job->in[0].map.size[axis] > 1) {
            stage->window.axis[axis] = (vkp_window_axis){.size = 1, .stride = 1, .dilation = 1, .adaptive = true};
        } else {
            space_evenly(job, axis, &stage->window.axis[axis]);
        }
    }
    return plain;
}
