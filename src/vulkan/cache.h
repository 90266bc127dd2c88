/* The pipeline cache, and the bytes that it is saved as. */
#ifndef VKP_VULKAN_CACHE_H
#define VKP_VULKAN_CACHE_H

#include "vulkan/context.h"

/* Takes the host's cache, or creates one from the saved bytes if they are sound. */
vkp_status vkp_cache_open(vkp_context *context, const vkp_context_desc *desc, vkp_error *error);

#endif
