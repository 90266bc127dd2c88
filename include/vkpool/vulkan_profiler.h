/* Device time for each run, from timestamp queries. vulkan.h has the rules that all these calls share.
 *
 * Keep one profiler for each frame in flight. Once a frame's fence has signalled, read its profiler; then record a
 * reset, and give it to that frame's runs. Nothing here waits for the device. */
#ifndef VKPOOL_VULKAN_PROFILER_H
#define VKPOOL_VULKAN_PROFILER_H

#include "vulkan_plan.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_profiler vkp_profiler;

/* Creates a profiler for up to `capacity` runs between resets, 1 to 65536, which the caller destroys. Any thread.
 * Errors: VKP_ERROR_PARAMETER, VKP_ERROR_DEVICE_LIMIT if the queue family has no timestamps. */
VKP_API vkp_status vkp_profiler_create(vkp_context *context, uint32_t capacity, vkp_profiler **profiler,
                                       vkp_error *error);
VKP_API void vkp_profiler_destroy(vkp_profiler *profiler);

/* Forgets the runs so far, and records the reset of the queries, outside a render pass. It must execute before the runs
 * that follow, which several threads may then record at a time. It allocates nothing. No other thread may be using the
 * profiler. */
VKP_API vkp_status vkp_cmd_reset_profiler(VkCommandBuffer commands, vkp_profiler *profiler, vkp_error *error);

/* Time the caller's own commands, which then count as one run without a kernel or bytes, and put them under a debug
 * label. Each scope that is begun is ended once, with the number that it was given, the innermost first; one that is
 * begun in a secondary command buffer ends in that. They allocate nothing, and are as thread-safe as vkp_cmd_run.
 * Errors: VKP_ERROR_LIMIT if the profiler is full, VKP_ERROR_PARAMETER if it was never reset or `scope` is not open. */
VKP_API vkp_status vkp_cmd_begin_scope(VkCommandBuffer commands, vkp_profiler *profiler, const char *name,
                                       uint32_t *scope, vkp_error *error);
VKP_API vkp_status vkp_cmd_end_scope(VkCommandBuffer commands, vkp_profiler *profiler, uint32_t scope,
                                     vkp_error *error);

typedef struct vkp_timing {
    char name[VKP_NAME_SIZE]; /* The run's label, or the plan's name, or else the start of the operator's label. */
    const char *kernel;       /* Static; "" for a scope. */
    /* As in vkp_plan_info, at the size that ran. Once `ready`, it follows the run's `live_count`, if that was given. A
     * region does not lower it. */
    uint64_t bytes_moved;
    double microseconds;         /* 0 unless `ready`. */
    bool ready;                  /* The device has finished the run. */
    double gigabytes_per_second; /* Those bytes over that time; 0 if there is no time. */
    uint64_t reserved[3];
} vkp_timing;

/* Writes the first `capacity` runs since the reset, in the order of their recording, and sets `count` to the number of
 * all of them. Call it after the reset has executed. It allocates nothing. No other thread may be using the profiler.
 * Errors: VKP_ERROR_DEVICE_LOST. */
VKP_API vkp_status vkp_profiler_read(const vkp_profiler *profiler, vkp_timing *timings, uint32_t capacity,
                                     uint32_t *count, vkp_error *error);

VKP_END_DECLARATIONS

#endif
