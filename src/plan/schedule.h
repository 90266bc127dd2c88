/* From an operator and a device's limits to a list of passes. It is a pure function, and allocates nothing. */
#ifndef VKP_PLAN_SCHEDULE_H
#define VKP_PLAN_SCHEDULE_H

#include "passes/scheduler.h"

/* Writes the first `capacity` passes, and counts all of them. Errors: VKP_ERROR_DEVICE_LIMIT, VKP_ERROR_RESIZE if `op`
 * is not a smaller `largest`, VKP_ERROR_IMAGE and VKP_ERROR_REGION if the operator cannot have them, and
 * VKP_ERROR_PARAMETER_UNSUPPORTED if the named kernel does not exist or does not serve. */
vkp_status vkp_schedule(const vkp_schedule_request *request, vkp_pass *passes, uint32_t capacity,
                        vkp_schedule_summary *summary, vkp_error *error);

typedef struct vkp_tiers_summary {
    uint32_t pass_count;  /* In all the tiers. */
    uint32_t most_passes; /* This and the scratch are the most that one tier needs. */
    uint64_t scratch_bytes;
    bool indirect;
} vkp_tiers_summary;

/* The same for the passes of every tier, one after another: they hold each pipeline that a resized operator can need.
 * They are not for running. `request` is one that vkp_schedule accepted, at its largest size. */
vkp_status vkp_schedule_tiers(const vkp_schedule_request *request, vkp_pass *passes, uint32_t capacity,
                              vkp_tiers_summary *all, vkp_error *error);

#endif
