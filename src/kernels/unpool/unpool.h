/* The kernels that take any unpooling, forward and backward. */
#ifndef VKP_KERNELS_UNPOOL_UNPOOL_H
#define VKP_KERNELS_UNPOOL_UNPOOL_H

#include "passes/job.h"

void vkp_unpool_generic(vkp_scheduler *scheduler, const vkp_job *job);
void vkp_unpool_backward_generic(vkp_scheduler *scheduler, const vkp_job *job);

/* The forward passes. Unless `grid` is null, they wait for it in the scratch and take their groups from it. */
void vkp_unpool_anywhere(vkp_scheduler *scheduler, const vkp_job *job, const vkp_view *grid);

#endif
