/* Writing a pass's constants into its SPIR-V. SwiftShader does not fold specialization constants: without this it
 * compiles every branch that they rule out, and is many times slower both to compile and to run. */
#ifndef VKP_VULKAN_BAKE_H
#define VKP_VULKAN_BAKE_H

#include "kernels/schedule.h"

/* The words of memory that vkp_bake_constants needs for this shader. */
size_t vkp_bake_room(const vkp_shader *shader);

/* Writes the pass's shader, with plain constants in place of specialization constants, to the start of `room`, which is
 * zeroed. Returns its size in bytes. Each specialization constant must be of 32 bits. */
size_t vkp_bake_constants(const vkp_pass *pass, uint32_t *room);

#endif
