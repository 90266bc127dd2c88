/* Device time for each stage of a frame, whether it is vkpool's or the host's, from vkpool's profiler. */
#ifndef DETECTOR_STAGES_H
#define DETECTOR_STAGES_H

#include "gpu.h"

#include <vkpool/vulkan.h>

enum { MAX_STAGES = 12, KEPT_FRAMES = 1024 };

/* A frame's command buffer while it is recorded. */
typedef struct recording {
    const gpu *host;
    VkCommandBuffer commands;
    vkp_profiler *profiler; /* Null if the queue has no timestamps. */
} recording;

/* Label and time the host's own commands, as vkp_cmd_run does an operator's. */
uint32_t stage_begin(const recording *frame, const char *name);
void stage_end(const recording *frame, uint32_t stage);

/* The times of the last KEPT_FRAMES frames, which all have the same stages. Start from zeros. */
typedef struct stage_times {
    uint32_t frames;
    uint32_t count;
    vkp_timing stages[MAX_STAGES];
    double microseconds[MAX_STAGES][KEPT_FRAMES];
} stage_times;

/* Call it once the frame's fence has signalled. */
void stage_times_add(stage_times *times, const vkp_profiler *profiler);

/* Prints each stage's median, sorting the times to find it. */
void stage_times_print(stage_times *times);

#endif
