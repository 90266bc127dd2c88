/* The kernels, fastest first. */
#include <string.h>

#include "kernels/list.h"
#include "passes/fast.h"
#include "plan/restate.h"

static vkp_fit fit_generic(const vkp_scheduler *scheduler, const vkp_job *job) {
    (void)scheduler;
    return vkp_job_is_sliced(job) ? FIT_NONE : FIT_GOOD;
}

static void emit_generic(vkp_scheduler *scheduler, const vkp_job *job) {
    static void (*const emitters[])(vkp_scheduler *, const vkp_job *) = {
        [JOB_WINDOW] = vkp_window_generic, [JOB_WINDOW_BACKWARD] = vkp_window_backward_generic,
        [JOB_ROI] = vkp_roi_generic,       [JOB_ROI_BACKWARD] = vkp_roi_backward_generic,
        [JOB_UNPOOL] = vkp_unpool_generic, [JOB_UNPOOL_BACKWARD] = vkp_unpool_backward_generic,
    };
    emitters[job->kind](scheduler, job);
}

static const vkp_kernel generic = {"generic", fit_generic, emit_generic, .takes_regions = true};

static const vkp_kernel *kernel_at(uint32_t index) {
    for (uint32_t i = 0; i < index; i++) {
        if (!vkp_kernels[i]) {
            return NULL;
        }
    }
    return vkp_kernels[index] ? vkp_kernels[index] : &generic;
}

const char *vkp_kernel_list_name(uint32_t index) {
    return kernel_at(index) ? kernel_at(index)->name : NULL;
}

/* A named kernel takes every job that it can, and leaves an operator's other jobs to the generic one. */
static bool takes(const vkp_scheduler *scheduler, const vkp_kernel *kernel, const vkp_job *job) {
    const char *named = scheduler->request->kernel;
    if (kernel == &generic) {
        return kernel->fit(scheduler, job) != FIT_NONE;
    }
    if ((vkp_job_is_image_work(job) && !kernel->takes_images) ||
        (scheduler->request->regions && !kernel->takes_regions) || (named && strcmp(named, kernel->name) != 0)) {
        return false;
    }
    return kernel->fit(scheduler, job) >= (named ? FIT_POOR : FIT_GOOD);
}

bool vkp_run_job(vkp_scheduler *scheduler, const vkp_job *given) {
    vkp_stage stage;
    const vkp_job job = vkp_restate(scheduler, given, &stage);
    for (uint32_t i = 0; kernel_at(i); i++) {
        if (takes(scheduler, kernel_at(i), &job)) {
            if (scheduler->summary.kernel[0] == '\0' || kernel_at(i) != &generic) {
                scheduler->summary.kernel = kernel_at(i)->name;
            }
            kernel_at(i)->emit(scheduler, &job);
            return true;
        }
    }
    return false;
}
