/* The slices of a spatial pyramid, in an order in which each widens the one before it. One window is one slice. */
#ifndef VKP_KERNELS_WINDOW_SLICES_H
#define VKP_KERNELS_WINDOW_SLICES_H

#include "passes/builder.h"

#define MOST_SLICES 4

typedef struct vkp_slices {
    const vkp_stage *stages[MOST_SLICES];
    int count;
} vkp_slices;

/* False if there is no such order, or a window does not slide. */
bool vkp_order_slices(const vkp_scheduler *scheduler, const vkp_job *job, vkp_slices *slices);

/* The most cells under one output's windows, in all the slices. */
int64_t vkp_slices_taps(const vkp_job *job, const vkp_slices *slices);

void vkp_pass_set_slices(vkp_pass_builder *builder, const vkp_job *job, const vkp_slices *slices);

#endif
