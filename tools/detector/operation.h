/* One of vkpool's operators in the frame: a plan that is made once, and bindings for each frame in flight. */
#ifndef DETECTOR_OPERATION_H
#define DETECTOR_OPERATION_H

#include "recording.h"

enum { MOST_RUNS = 32 }; /* Of one operation in a frame. */

typedef struct operation {
    vkp_plan *plan;
    vkp_binding *bindings[FRAMES_IN_FLIGHT][MOST_RUNS];
} operation;

/* A frame may run it up to `runs` times, each on memory of its own. */
operation operation_create(const gpu *host, const vkp_plan_desc *desc, uint32_t runs);
void operation_destroy(const operation *step);

/* Records a run that is a step by itself: it is timed, and a barrier follows it. `live_count` may be null, or where the
 * CPU finds the run's count after the frame. */
void operation_record(recording *into, const operation *step, const vkp_binding_desc *memory,
                      const uint32_t *live_count);

/* Records one of several runs that may overlap, so with no timestamp and no barrier. */
void operation_record_part(const recording *into, const operation *step, uint32_t run, const vkp_binding_desc *memory);

#endif
