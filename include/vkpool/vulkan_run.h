/* Calls that submit to the context's queue and wait. They suit tools and tests, not a frame loop. Any thread may call
 * them. vulkan.h has the rules that they share. */
#ifndef VKPOOL_VULKAN_RUN_H
#define VKPOOL_VULKAN_RUN_H

#include "vulkan_plan.h"

VKP_BEGIN_DECLARATIONS

/* Runs an operator on host memory, which stays the caller's: plans, uploads, runs and downloads. Bytes outside the
 * written tensors' elements are not touched. The context keeps the plans of the last 32 operators, so a repeated call
 * costs what vkp_plan_run does.
 * Errors: VKP_ERROR_NO_QUEUE, those of vkp_plan_create, and
 * VKP_ERROR_MEMORY_MISSING, VKP_ERROR_MEMORY_TOO_SMALL, VKP_ERROR_MEMORY_MISALIGNED and VKP_ERROR_MEMORY_OVERLAP. */
VKP_API vkp_status vkp_run(vkp_context *context, const vkp_op *op, const vkp_arrays *arrays, vkp_error *error);

/* The same with a plan, to choose its options or how long it lives. Errors: those of vkp_run, and VKP_ERROR_IMAGE
 * if the plan has images. */
VKP_API vkp_status vkp_plan_run(const vkp_plan *plan, const vkp_arrays *arrays, vkp_error *error);

/* Records into `commands`, which is begun already. Any status but VKP_OK cancels the submission, and is returned.
 * `error` is the one given to vkp_submit, so it may be null. */
typedef vkp_status (*vkp_record_callback)(VkCommandBuffer commands, void *user, vkp_error *error);

/* Has `record` fill a command buffer, submits it and waits. Full memory barriers come before and after its commands, so
 * they see the queue's earlier work, and the host and later work see theirs. Errors: VKP_ERROR_NO_QUEUE. */
VKP_API vkp_status vkp_submit(vkp_context *context, vkp_record_callback record, void *user, vkp_error *error);

VKP_END_DECLARATIONS

#endif
