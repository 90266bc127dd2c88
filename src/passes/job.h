/* A job is one stage in one direction, over views. A kernel turns a job into passes. */
#ifndef VKP_PASSES_JOB_H
#define VKP_PASSES_JOB_H

#include "passes/scheduler.h"

typedef enum vkp_job_kind {
    JOB_WINDOW,
    JOB_WINDOW_BACKWARD,
    JOB_WINDOW_SLICES, /* All the operator's stages, which read one input. No generic kernel takes these two. */
    JOB_WINDOW_SLICES_BACKWARD,
    JOB_ROI,
    JOB_ROI_BACKWARD,
    JOB_UNPOOL,
    JOB_UNPOOL_BACKWARD
} vkp_job_kind;

typedef struct vkp_job {
    vkp_job_kind kind;
    const vkp_stage *stage;
    /* Backward, these two are the gradients. */
    vkp_view in[VKP_MAX_LEVELS], out;
    /* Present if the results are converted: the view that is written. `out` then gives only their sizes and type. */
    vkp_view converted;
    vkp_view indices;
    vkp_view means, forward_input; /* The backward pass of a power sum reads these. */
    vkp_view boxes, batch_indices, box_count, offsets;
    bool accumulates;
    bool keeps_means;  /* A forward power sum stops before its root. */
    bool reads_powers; /* Its input is such means. */
} vkp_job;

static inline const vkp_view *vkp_stored_view(const vkp_job *job) {
    return vkp_view_present(&job->converted) ? &job->converted : &job->out;
}

/* Whether the job has an image, or one of the steps from a picture to a network's input. */
static inline bool vkp_job_is_image_work(const vkp_job *job) {
    const bool widens = job->in[0].map.type > VKP_BF16 && job->out.map.type <= VKP_BF16;
    return job->in[0].memory == VIEW_IMAGE || job->out.memory == VIEW_IMAGE || vkp_view_present(&job->converted) ||
           job->stage->window.axis[AXIS_W].resampling != RESAMPLE_NONE || job->stage->reduction.minimum || widens;
}

typedef enum vkp_fit {
    FIT_NONE, /* The kernel cannot do the job. */
    FIT_POOR, /* It can, but a later entry is faster. */
    FIT_GOOD
} vkp_fit;

typedef struct vkp_kernel {
    const char *name;
    vkp_fit (*fit)(const vkp_scheduler *scheduler, const vkp_job *job);
    void (*emit)(vkp_scheduler *scheduler, const vkp_job *job);
    bool takes_images;
    bool takes_regions; /* Its passes may be given to vkp_pass_clip. */
} vkp_kernel;

/* Gives a job to the kernel that the request names, or else to the first that fits it well. False if none does. */
bool vkp_run_job(vkp_scheduler *scheduler, const vkp_job *given);

/* The generic kernels, which take every job. */
void vkp_window_generic(vkp_scheduler *scheduler, const vkp_job *job);
void vkp_window_backward_generic(vkp_scheduler *scheduler, const vkp_job *job);
void vkp_roi_generic(vkp_scheduler *scheduler, const vkp_job *job);
void vkp_roi_backward_generic(vkp_scheduler *scheduler, const vkp_job *job);
void vkp_unpool_generic(vkp_scheduler *scheduler, const vkp_job *job);
void vkp_unpool_backward_generic(vkp_scheduler *scheduler, const vkp_job *job);

/* The generic unpooling's passes. Unless `grid` is null, they wait for it in the scratch and take their groups from it.
 */
void vkp_unpool_anywhere(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *grid);

/* Rounds an f32 gradient that several passes summed in the scratch into the real one. */
void vkp_round_gradient(vkp_scheduler *scheduler, const vkp_view *sum, const vkp_view *gradient, bool accumulates);

#endif
