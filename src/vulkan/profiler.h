/* What recording needs of a profiler. */
#ifndef VKP_VULKAN_PROFILER_H
#define VKP_VULKAN_PROFILER_H

#include <vkpool/vulkan_profiler.h>

#include "core/traffic.h"
#include "vulkan/context.h"

typedef struct vkp_timed_work {
    const char *kernel;
    vkp_traffic traffic;
    const uint32_t *live_count; /* Optional. It is read when the profiler is. */
} vkp_timed_work;

/* A scope without a label, for a run on `context`. On failure it records nothing. */
vkp_status vkp_profiler_begin(vkp_profiler *profiler, const vkp_context *context, VkCommandBuffer commands,
                              const char *name, const vkp_timed_work *work, uint32_t *scope, vkp_error *error);
void vkp_profiler_end(const vkp_profiler *profiler, VkCommandBuffer commands, uint32_t scope);

#endif
