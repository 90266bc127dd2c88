/* Recording a run. */
#include <string.h>

#include "vulkan/binding.h"
#include "vulkan/profiler.h"

/* "name: problem and shapes", or the second part alone. */
static void begin_label(const vkp_binding *binding, VkCommandBuffer commands, const char *name) {
    char text[VKP_NAME_SIZE + sizeof ": " + VKP_LABEL_SIZE];
    size_t length = vkp_copy_name(text, name);
    if (length > 0) {
        text[length++] = ':';
        text[length++] = ' ';
    }
    memcpy(text + length, binding->op->label, VKP_LABEL_SIZE);
    const VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = text};
    binding->plan->context->instance.vk.vkCmdBeginDebugUtilsLabelEXT(commands, &label);
}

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
    }
}

static vkp_status record(VkCommandBuffer commands, const vkp_binding *binding, const vkp_run_options *options,
                         vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    const vkp_instance *instance = &plan->context->instance;
    vkp_region region;
    if (options->region) {
        if (!plan->request.regions) {
            return vkp_fail(error, VKP_ERROR_REGION, "a region is given, but the plan was made without `regions`");
        }
        VKP_TRY(vkp_region_open(binding->op, options->region, &region, error));
    }
    uint32_t scope = 0;
    if (options->profiler) {
        VKP_TRY(vkp_profiler_begin(options->profiler, plan->context, commands,
                                   options->label ? options->label : plan->title, plan->info.kernel,
                                   binding->bytes_moved, &scope, error));
    }
    if (instance->debug_utils) {
        begin_label(binding, commands, options->label ? options->label : plan->name);
    }
    record_passes(binding, commands, options->region ? &region : NULL);
    if (instance->debug_utils) {
        instance->vk.vkCmdEndDebugUtilsLabelEXT(commands);
    }
    return options->profiler ? vkp_cmd_end_scope(commands, options->profiler, scope, error) : VKP_OK;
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
    return record(commands, binding, options, error);
}
