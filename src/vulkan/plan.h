/* The inside of a plan. */
#ifndef VKP_VULKAN_PLAN_H
#define VKP_VULKAN_PLAN_H

#include "plan/schedule.h"
#include "vulkan/pipelines.h"
#include "vulkan/uniforms.h"

struct vkp_plan {
    vkp_context *context;
    vkp_plan_info info;
    vkp_op op;
    char name[VKP_NAME_SIZE];  /* The caller's; may be empty. */
    char title[VKP_NAME_SIZE]; /* The name, or else the start of the operator's label. */
    uint32_t offset_alignment;
    bool host_scratch;
    VkFormat input_format, output_format; /* Of its images. */

    vkp_schedule_request request; /* Its `largest` is set if the plan is resizable. */
    vkp_schedule_summary summary;
    vkp_tiers_summary tiers;
    vkp_pass *passes, *tier_passes; /* The second are only for a resizable plan. */
    vkp_pipelines pipelines;
    vkp_suballocation *uniforms; /* Null if the plan is resizable: each binding has its own. */
};

/* Whether a run needs a buffer for a role. */
bool vkp_plan_needs_buffer(const vkp_plan *plan, const vkp_description *op, vkp_role role);

#endif
