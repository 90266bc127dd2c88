/* Blocks of cells that gather from the outputs of small windows, as block_gather.glsl does. A block is a whole number
 * of strides each way. */
#ifndef VKP_KERNELS_WINDOW_GRADIENT_GATHERING_H
#define VKP_KERNELS_WINDOW_GRADIENT_GATHERING_H

#include "kernels/window/blocks.h"

const char *vkp_gathering_lack(const vkp_scheduler *scheduler, const vkp_job *job);

/* It chooses the shape, which vkp_emit_blocks then takes. */
vkp_pass_builder vkp_start_gathering_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                          const vkp_shader_variants shader, vkp_block_shape *shape);

#endif
