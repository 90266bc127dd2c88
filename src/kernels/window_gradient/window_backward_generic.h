/* The kernel that takes any backward window. */
#ifndef VKP_KERNELS_WINDOW_GRADIENT_WINDOW_BACKWARD_GENERIC_H
#define VKP_KERNELS_WINDOW_GRADIENT_WINDOW_BACKWARD_GENERIC_H

#include "passes/job.h"

void vkp_window_backward_generic(vkp_scheduler *scheduler, const vkp_job *job);

/* Rounds an f32 gradient that several passes summed in the scratch into the real one. */
void vkp_round_gradient(vkp_scheduler *scheduler, const vkp_view *sum, const vkp_view *gradient, bool accumulates);

#endif
