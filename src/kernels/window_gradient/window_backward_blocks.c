/* The gradients of small windows, in blocks of input cells. */
#include "kernels/list.h"
#include "kernels/window_gradient/gathering.h"

static void emit(vkp_scheduler *scheduler, const vkp_job *job) {
    vkp_block_shape shape;
    vkp_pass_builder builder = vkp_start_gathering_pass(scheduler, job, vkp_shader_window_backward_blocks, &shape);
    vkp_emit_blocks(scheduler, job, &shape, &builder);
}

const vkp_kernel vkp_kernel_window_backward_blocks = {"window_backward_blocks", vkp_gathering_lack, emit};
