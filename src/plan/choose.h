/* Each job to its family's chooser, and from there to a kernel. */
#ifndef VKP_PLAN_CHOOSE_H
#define VKP_PLAN_CHOOSE_H

#include "passes/job.h"

#define GENERIC_KERNEL "generic"

/* False if the job is fused, and no kernel takes it so. A kernel that the request names takes every job that it can do,
 * and leaves the others to the generic one. */
bool vkp_run_job(vkp_scheduler *scheduler, const vkp_job *given);

/* The names in the kernel list, and then the generic kernel's; null past that. */
const char *vkp_kernel_list_name(uint32_t index);

#endif
