/* What recording needs of a profiler. */
#ifndef VKP_VULKAN_PROFILER_H
#define VKP_VULKAN_PROFILER_H

#include <vkpool/vulkan_profiler.h>

#include "vulkan/context.h"

/* Begins a scope for a run on `context`, which vkp_cmd_end_scope ends. On failure it records nothing. */
vkp_status vkp_profiler_begin(vkp_profiler *profiler, const vkp_context *context, VkCommandBuffer commands,
                              const char *name, const char *kernel, uint64_t bytes_moved, uint32_t *scope,
                              vkp_error *error);

#endif
