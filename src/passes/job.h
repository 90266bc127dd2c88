/* A job is one stage in one direction, over views. A kernel turns a job into passes, and a chooser picks the kernel. */
#ifndef VKP_PASSES_JOB_H
#define VKP_PASSES_JOB_H

#include "passes/scheduler.h"

typedef struct vkp_job {
    const vkp_stage *stage;
    bool backward;
    bool fused; /* It is all the operator's stages from `stage` on, which are slices of one output. */
    /* Backward, these two are the gradients. */
    vkp_view in[VKP_MAX_LEVELS], out;
    /* Present if the results are converted: the view that is written. `out` then gives only their sizes and type. */
    vkp_view converted;
    vkp_view indices;
    vkp_view means, forward_input; /* The backward pass of a power sum reads these. */
    vkp_view maxima;               /* Of the window round each cell, for a selection of peaks. */
    vkp_view boxes, batch_indices, box_count, offsets;
    /* Two jobs may share a count, and each runs only if that lies in its range. A `most_live` of 0 is no bound. */
    int64_t least_live, most_live;
    int64_t longest_windows[AXIS_COUNT]; /* Of adaptive axes, at any size that the passes serve. */
    bool accumulates;
    bool keeps_means; /* A forward power sum stops before its root. */
} vkp_job;

static inline const vkp_view *vkp_stored_view(const vkp_job *job) {
    return vkp_view_present(&job->converted) ? &job->converted : &job->out;
}

static inline const vkp_view *vkp_written_view(const vkp_job *job) {
    return job->backward ? job->in : vkp_stored_view(job);
}

/* Whether the job has an image, or one of the steps from a picture to a network's input. */
static inline bool vkp_job_is_image_work(const vkp_job *job) {
    const bool widens = job->in[0].map.type > VKP_BF16 && job->out.map.type <= VKP_BF16;
    return job->in[0].memory == VIEW_IMAGE || job->out.memory == VIEW_IMAGE || vkp_view_present(&job->converted) ||
           job->stage->window.axis[AXIS_W].resampling != RESAMPLE_NONE || job->stage->reduction.minimum || widens;
}

/* A fast kernel says what it can do, and nothing of how fast. It meets only jobs of its own family. */
typedef struct vkp_kernel {
    const char *name;
    /* What the job lacks, as static words that follow "it needs"; null if the kernel can do it. */
    const char *(*lack)(const vkp_scheduler *scheduler, const vkp_job *job);
    void (*emit)(vkp_scheduler *scheduler, const vkp_job *job);
    bool takes_fused;
    bool takes_regions; /* Its passes may be given to vkp_pass_clip. */
} vkp_kernel;

/* For `lack`: each returns from it unless the need is met. */
#define NEED(condition, words)                                                                                         \
    if (!(condition)) {                                                                                                \
        return words;                                                                                                  \
    }
#define NEED_ALL(lack)                                                                                                 \
    for (const char *lacked = (lack); lacked;) {                                                                       \
        return lacked;                                                                                                 \
    }

typedef struct vkp_choice {
    const vkp_kernel *kernel;
    bool (*suits)(const vkp_scheduler *scheduler, const vkp_job *job); /* Null for any job. */
} vkp_choice;

/* A job gets the first choice that suits it and can do it, or else the generic kernel, which can do any that is not
 * fused. */
typedef struct vkp_chooser {
    void (*generic)(vkp_scheduler *scheduler, const vkp_job *job);
    vkp_choice choices[12]; /* They end in a null kernel. */
} vkp_chooser;

/* One invocation must add a whole window, cell after cell, at this size or another. */
static inline bool vkp_job_sums_in_order(const vkp_job *job) {
    return job->stage->finish.rounding == ROUND_F32_IN_ORDER;
}

#endif
