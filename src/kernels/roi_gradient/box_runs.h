/* A gradient takes its boxes in runs, a pass for each, where they exceed a buffer or the driver's limit on loops. */
#ifndef VKP_KERNELS_ROI_GRADIENT_BOX_RUNS_H
#define VKP_KERNELS_ROI_GRADIENT_BOX_RUNS_H

#include "passes/builder.h"

/* The most iterations of an invocation: in any pass, for each box, and for each of a box's rows of bins. A kernel that
 * cannot take part of a box has 0 for the last. */
typedef struct vkp_loop_cost {
    int64_t fixed, box, bin_row;
} vkp_loop_cost;

typedef struct vkp_box_runs {
    /* For the kernel's builder. Several runs add up in f32, so that the result is rounded once. */
    vkp_job job;
    bool is_whole;
    const vkp_job *given;
    int level;
    int64_t boxes, bin_rows; /* Of a run. */
    vkp_region rows;         /* Of the output's gradient, in the present one. */
    bool started;
} vkp_box_runs;

/* Whether one pass can take the least part of a box. */
bool vkp_has_box_runs(const vkp_scheduler *scheduler, vkp_loop_cost cost);

/* Whether it can take them all. */
bool vkp_is_one_run(const vkp_scheduler *scheduler, const vkp_job *job, vkp_loop_cost cost);

vkp_box_runs vkp_box_runs_start(vkp_scheduler *scheduler, const vkp_job *job, int level, vkp_loop_cost cost);

/* Points a pass at the next run. After the last, it emits any rounding, and returns false. */
bool vkp_box_runs_next(vkp_scheduler *scheduler, vkp_box_runs *runs, vkp_pass_builder *builder);

#endif
