/* Which kernel takes an unpooling, or its gradient. */
#include "kernels/list.h"
#include "kernels/unpool/unpool.h"

const vkp_chooser vkp_unpool_chooser = {vkp_unpool_generic, {{&vkp_kernel_unpool_blocks, NULL}}};
const vkp_chooser vkp_unpool_gradient_chooser = {vkp_unpool_backward_generic};
