/* Mapped slots for the uniform blocks of passes. They are suballocations of a few shared buffers, so that not even the
 * host's allocator is called for each plan. */
#ifndef VKP_VULKAN_UNIFORMS_H
#define VKP_VULKAN_UNIFORMS_H

#include "vulkan/storage.h"

/* Of the context's `uniform_pool`, to which the slots are given back. */
extern const vkp_pool_source vkp_uniforms_source;

vkp_status vkp_uniforms_take(vkp_context *context, uint32_t count, vkp_suballocation **uniforms, vkp_error *error);

/* Copies the block of passes[i] to slot i. */
void vkp_uniforms_write(const vkp_suballocation *uniforms, const vkp_pass *passes, uint32_t count);

/* The slot serves as a uniform buffer, and as a storage buffer that is not accessed. */
VkDescriptorBufferInfo vkp_uniforms_descriptor(const vkp_suballocation *uniforms, uint32_t slot);

#endif
