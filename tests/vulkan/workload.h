/* The operators of a frame: some of one pass, and some of several passes that need scratch. */
#ifndef VKP_TESTS_VULKAN_WORKLOAD_H
#define VKP_TESTS_VULKAN_WORKLOAD_H

#include "vulkan/host.h"

enum { WORK_PLAIN, WORK_TWO_STAGES, WORK_BYTES, WORK_COUNTED_BOXES, WORK_PYRAMID, WORK_BACKWARD, WORK_COUNT };

/* The largest `size`. Any smaller one gives the same operator on a smaller map with fewer boxes. */
#define WORK_FULL_SIZE 12

/* A filled trial. The seed changes its values, but not where its blocks start. */
vkp_trial vkp_workload_trial(int which, int size, uint64_t seed);

/* Its plan at the full size. `desc` gives the options. */
vkp_plan *vkp_workload_plan(vkp_context *context, int which, vkp_plan_desc desc);

#endif
