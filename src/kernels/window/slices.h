/* The slices of an SPP, in an order in which each widens the one before it. One window of stride 1 is one slice. */
#ifndef VKP_KERNELS_WINDOW_SLICES_H
#define VKP_KERNELS_WINDOW_SLICES_H

#include "kernels/window/window.h"

#define MOST_SLICES 4

typedef struct vkp_slices {
    const vkp_stage *stages[MOST_SLICES];
    int count;
} vkp_slices;

/* What the job lacks to have such an order, with each output's own cell in its window. */
const char *vkp_slices_lack(const vkp_scheduler *scheduler, const vkp_job *job);

vkp_slices vkp_order_slices(const vkp_scheduler *scheduler, const vkp_job *job);

void vkp_pass_set_slices(vkp_pass_builder *builder, const vkp_job *job, const vkp_slices *slices);

#endif
