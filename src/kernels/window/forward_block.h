/* Choosing the block of outputs that an invocation of window_blocks holds. */
#ifndef VKP_KERNELS_WINDOW_FORWARD_BLOCK_H
#define VKP_KERNELS_WINDOW_FORWARD_BLOCK_H

#include "kernels/window/blocks.h"

vkp_block_shape vkp_forward_block(const vkp_scheduler *scheduler, const vkp_job *job);

/* Along H or W. A patch under a single window holds only its taps, unless it is read in runs. */
int64_t vkp_patch_size(const vkp_job *job, const vkp_block_shape *shape, int axis);

#endif
