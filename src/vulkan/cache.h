/* The pipeline cache with its modules, and the bytes that they are saved as. */
#ifndef VKP_VULKAN_CACHE_H
#define VKP_VULKAN_CACHE_H

#include "vulkan/context.h"

/* Takes the host's cache, or creates one from the saved bytes if they are sound. */
vkp_status vkp_cache_open(vkp_context *context, const vkp_context_desc *desc, vkp_error *error);

/* Also after a failure to open it. */
void vkp_cache_close(const vkp_context *context);

#endif
