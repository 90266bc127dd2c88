/* The plans of the operators that vkp_run was last given. Any thread may use them. */
#ifndef VKP_VULKAN_KEPT_PLANS_H
#define VKP_VULKAN_KEPT_PLANS_H

#include "vulkan/context.h"

/* More than the pooling layers of a network, at up to a megabyte each on a software driver. */
#define KEPT_PLANS 32

/* These two act on the context's own. Destroying may follow a failure to create. */
vkp_status vkp_kept_plans_create(vkp_context *context, vkp_error *error);
void vkp_kept_plans_destroy(vkp_context *context);

/* Finds or creates the operator's plan, which lives at least until it is given back. Errors: vkp_plan_create's. */
vkp_status vkp_kept_plans_borrow(vkp_context *context, const vkp_op *op, vkp_plan **plan, vkp_error *error);
void vkp_kept_plans_give_back(vkp_context *context, vkp_plan *plan);

#endif
