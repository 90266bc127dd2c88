/* Mapped slots for the uniform blocks of passes. They are cut from a few shared buffers, since allocating device memory
 * would take longer than the rest of creating a plan from a cache. */
#ifndef VKP_VULKAN_UNIFORMS_H
#define VKP_VULKAN_UNIFORMS_H

#include "vulkan/context.h"

typedef struct vkp_uniforms {
    struct vkp_uniform_chunk *chunk; /* Null if there are no slots. */
    uint32_t first, count;
} vkp_uniforms;

/* These two take the context's lock. */
vkp_status vkp_uniforms_acquire(vkp_context *context, uint32_t count, vkp_uniforms *uniforms, vkp_error *error);
void vkp_uniforms_release(vkp_context *context, vkp_uniforms *uniforms);

/* Copies the block of passes[i] to slot i. */
void vkp_uniforms_write(const vkp_uniforms *uniforms, const vkp_pass *passes, uint32_t count);

/* The slot serves as a uniform buffer, and as a storage buffer that is not accessed. */
VkDescriptorBufferInfo vkp_uniforms_descriptor(const vkp_uniforms *uniforms, uint32_t slot);

void vkp_uniforms_destroy_chunks(vkp_context *context);

#endif
