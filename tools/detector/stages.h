/* Device time for each stage of a frame, whether it is vkpool's or the host's, from vkpool's profiler. */
#ifndef DETECTOR_STAGES_H
#define DETECTOR_STAGES_H

#include "recording.h"

enum { KEPT_FRAMES = 1024 };

/* The times of the last KEPT_FRAMES frames, which all have the same stages. Start from zeros. */
typedef struct stage_times {
    uint32_t frames;
    uint32_t count;
    vkp_timing stages[MAX_SCOPES];
    uint32_t depths[MAX_SCOPES];
    double microseconds[MAX_SCOPES][KEPT_FRAMES];
} stage_times;

/* Call it once the frame's fence has signalled. */
void stage_times_add(stage_times *times, const recording *frame);

/* Prints each stage's median, sorting the times to find it. */
void stage_times_print(stage_times *times);

#endif
