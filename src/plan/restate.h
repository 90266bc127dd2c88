/* One problem can be stated in several ways. Kernels meet only one of them. */
#ifndef VKP_PLAN_RESTATE_H
#define VKP_PLAN_RESTATE_H

#include "passes/job.h"

/* The same job, in its plainest form. Its stage may be a copy, in `stage`. */
vkp_job vkp_restate(const vkp_scheduler *scheduler, const vkp_job *job, vkp_stage *stage);

#endif
