/* A frame's command buffer while it is recorded, and the scopes that label and time its commands. */
#ifndef DETECTOR_RECORDING_H
#define DETECTOR_RECORDING_H

#include "resources.h"

enum { FRAMES_IN_FLIGHT = 3, MAX_SCOPES = 64 };

typedef struct recording {
    const gpu *host;
    uint32_t slot; /* Which of the frames in flight this is. */
    VkCommandBuffer commands;
    VkDescriptorPool sets;  /* For the example's own shaders. It is emptied with the command buffer. */
    vkp_profiler *profiler; /* Null if the queue has no timestamps. */
    uint32_t depth;         /* The scopes that are open. */
    uint32_t timed;         /* The profiler's scopes and runs so far, and the depth of each. */
    uint32_t depths[MAX_SCOPES];
} recording;

/* Call it first, once the command buffer has begun. */
void recording_reset(recording *into);

uint32_t scope_begin(recording *into, const char *name);
void scope_end(recording *into, uint32_t scope);

/* Notes the depth of the profiler's next scope or run. */
void note_timed(recording *into);

/* Between two steps of a detector, whether they are vkpool's runs or the example's dispatches. */
void compute_barrier(const recording *into);

#endif
