/* Recording a run. */
#include "vulkan/binding.h"
#include "vulkan/labels.h"
#include "vulkan/profiler.h"

static void wait_for_passes(const vkp_plan *plan, VkCommandBuffer commands) {
    const bool indirect = plan->info.scratch_usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    vkp_cmd_barrier(plan->context, commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                    plan->info.stages | (indirect ? VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT : 0U),
                    plan->info.accesses | (indirect ? VK_ACCESS_INDIRECT_COMMAND_READ_BIT : 0U));
}

/* `region` is null for the whole output. */
static void record_passes(const vkp_binding *binding, VkCommandBuffer commands, const vkp_region *region) {
    const vkp_plan *plan = binding->plan;
    const struct VolkDeviceTable *vk = &plan->context->vk;
    VkPipelineLayout layout = plan->pipelines.layout;
    VkPipeline bound = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < binding->pass_count; i++) {
        const vkp_pass *pass = &binding->passes[i];
        const vkp_step *step = &binding->steps[i];
        if (step->waits) {
            wait_for_passes(plan, commands);
        }
        vkp_pass_push push = step->push;
        uint32_t groups[3] = {pass->groups[0], pass->groups[1], pass->groups[2]};
        if (region && !vkp_pass_clip(pass, plan->request.device, region, &push, groups)) {
            continue;
        }
        vkp_cmd_begin_label(plan->context, commands, pass->shader->name);
        if (step->pipeline != bound) {
            bound = step->pipeline;
            vk->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bound);
        }
        vk->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &step->set, 0, NULL);
        vk->vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
        if (pass->indirect) {
            vk->vkCmdDispatchIndirect(commands, binding->scratch.buffer,
                                      binding->scratch.offset + pass->indirect_offset);
        } else {
            vk->vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
        }
        vkp_cmd_end_label(plan->context, commands);
    }
}

static vkp_status record(VkCommandBuffer commands, const vkp_binding *binding, const vkp_run_options *options,
                         vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    vkp_region region;
    if (options->region) {
        if (!plan->request.regions) {
            return vkp_fail(error, VKP_ERROR_REGION, "a region is given, but the plan was made without `regions`");
        }
        VKP_TRY(vkp_region_open(binding->op, options->region, &region, error));
    }
    uint32_t scope = 0;
    if (options->profiler) {
        const vkp_timed_work work = {plan->info.kernel, binding->traffic, options->live_count};
        VKP_TRY(vkp_profiler_begin(options->profiler, plan->context, commands,
                                   options->label ? options->label : plan->title, &work, &scope, error));
    }
    vkp_cmd_begin_run_label(plan->context, commands, options->label ? options->label : plan->name, binding->op,
                            binding->tensors_label);
    record_passes(binding, commands, options->region ? &region : NULL);
    vkp_cmd_end_label(plan->context, commands);
    if (options->profiler) {
        vkp_profiler_end(options->profiler, commands, scope);
    }
    return VKP_OK;
}

vkp_status vkp_cmd_run(VkCommandBuffer commands, const vkp_binding *binding, const vkp_run_options *options,
                       vkp_error *error) {
    VKP_REQUIRE(commands, error);
    VKP_REQUIRE(binding, error);
    const vkp_run_options defaults = {0};
    options = options ? options : &defaults;
    VKP_REQUIRE_ZERO(options->reserved);
    if (!binding->op) {
        return vkp_fail(error, VKP_ERROR_MEMORY_MISSING, "binding has no memory: its last update must have succeeded");
    }
    if (options->live_count && binding->op->access[VKP_BOX_COUNT] == VKP_ACCESS_NONE) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "live_count is given, but vkp_op_count_boxes was not called on %s",
                        binding->op->label);
    }
    return record(commands, binding, options, error);
}
