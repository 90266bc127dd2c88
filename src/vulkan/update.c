/* Pointing a binding at memory. */
#include <string.h>

#include "vulkan/binding.h"
#include "vulkan/labels.h"
#include "vulkan/views.h"

static vkp_status resize(vkp_binding *binding, const vkp_op *given, const vkp_description **op, vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    vkp_schedule_request request = plan->request;
    *binding->resized_op = *given;
    VKP_TRY(vkp_op_open(binding->resized_op, &request.op, error));
    vkp_schedule_summary summary;
    VKP_TRY(vkp_schedule(&request, binding->resized_passes, plan->tiers.most_passes, &summary, error));
    if (summary.pass_count > plan->tiers.most_passes || summary.scratch_bytes > plan->info.scratch_size) {
        return vkp_fail(error, VKP_ERROR_RESIZE, "op needs more passes or scratch than the plan has: %s",
                        request.op->label);
    }
    binding->passes = binding->resized_passes;
    binding->pass_count = summary.pass_count;
    *op = request.op;
    return VKP_OK;
}

/* Takes the plan's own operator and passes, or those of a resized one. */
static vkp_status choose_passes(vkp_binding *binding, const vkp_op *given, const vkp_description **op,
                                vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    if (given && memcmp(given, &plan->op, sizeof *given) != 0) {
        VKP_TRY(vkp_op_open(given, op, error));
        if (!plan->request.largest) {
            return vkp_fail(error, VKP_ERROR_RESIZE, "op differs from the plan's, but the plan is not resizable");
        }
        return resize(binding, given, op, error);
    }
    binding->passes = plan->passes;
    binding->pass_count = plan->info.pass_count;
    *op = plan->request.op;
    return VKP_OK;
}

/* Every descriptor is written every time: a new buffer may have a destroyed one's handle, and one that the pass does
 * not use must not keep naming a buffer that the caller may destroy. */
static void write_set(const vkp_plan *plan, const vkp_pass *pass, const vkp_views *views,
                      const VkDescriptorBufferInfo *uniforms, vkp_step *step) {
    VkDescriptorBufferInfo buffers[PASS_MAX_BUFFERS];
    for (uint32_t i = 0; i < pass->buffer_count; i++) {
        const vkp_pass_buffer *buffer = &pass->buffers[i];
        const vkp_buffer_view *view = &views->buffers[buffer->memory == PASS_SCRATCH ? SCRATCH_VIEW : buffer->memory];
        /* A tensor without elements has no buffer, and the pass touches none of it. */
        buffers[i] = view->buffer ? vkp_view_descriptor(plan, view, buffer->offset, buffer->size) : *uniforms;
        step->push.base[i] = view->buffer ? (uint32_t)(view->offset - buffers[i].offset) : 0;
    }

    const vkp_pipelines *pipelines = &plan->pipelines;
    VkWriteDescriptorSet writes[MAX_SET_BINDINGS];
    for (uint32_t i = 0; i < pipelines->binding_count; i++) {
        const uint32_t slot = pipelines->bindings[i].binding;
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = step->set,
                                           .dstBinding = slot,
                                           .descriptorCount = 1,
                                           .descriptorType = pipelines->bindings[i].descriptorType};
        if (slot == PASS_BINDING_SAMPLED_IMAGE) {
            writes[i].pImageInfo = &views->input_image;
        } else if (slot == PASS_BINDING_STORAGE_IMAGE) {
            writes[i].pImageInfo = &views->output_image;
        } else {
            writes[i].pBufferInfo = slot < pass->buffer_count ? &buffers[slot] : uniforms;
        }
    }
    plan->context->vk.vkUpdateDescriptorSets(plan->context->device, pipelines->binding_count, writes, 0, NULL);
}

static vkp_status bind_passes(vkp_binding *binding, const vkp_binding_desc *desc, const vkp_views *views,
                              vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    const vkp_suballocation *uniforms = plan->uniforms;
    if (plan->request.largest) {
        uniforms = binding->resized_uniforms;
        vkp_uniforms_write(uniforms, binding->passes, binding->pass_count);
    }
    const VkOffset2D from = desc->input_image.active.offset, to = desc->output_image.active.offset;
    const int32_t origins[] = {from.x, from.y, to.x, to.y};

    for (uint32_t i = 0; i < binding->pass_count; i++) {
        const vkp_pass *pass = &binding->passes[i];
        vkp_step *step = &binding->steps[i];
        step->pipeline = vkp_pipelines_find(&plan->pipelines, pass);
        if (!step->pipeline) {
            return vkp_fail(error, VKP_ERROR_RESIZE,
                            "op differs from the plan's in more than its sizes: in a parameter, a layout or the "
                            "alignment of a stride (%s)",
                            pass->shader->name);
        }
        /* Synchronisation validation sees only descriptors, and would report a hazard where they meet. */
        step->waits = pass->waits || (i > 0 && views->descriptors_meet);
        step->push = pass->push;
        memcpy(step->push.image_origin, origins, sizeof origins);
        const VkDescriptorBufferInfo block = vkp_uniforms_descriptor(uniforms, i);
        write_set(plan, pass, views, &block, step);
    }
    return VKP_OK;
}

vkp_status vkp_binding_update(vkp_binding *binding, const vkp_binding_desc *desc, vkp_error *error) {
    VKP_REQUIRE(binding, error);
    binding->op = NULL;
    VKP_REQUIRE(desc, error);
    VKP_REQUIRE_ZERO(desc->reserved);

    const vkp_description *op = NULL;
    VKP_TRY(choose_passes(binding, desc->op, &op, error));
    vkp_views views;
    VKP_TRY(vkp_views_open(binding->plan, op, desc, binding->own_scratch.buffer, &views, error));
    VKP_TRY(bind_passes(binding, desc, &views, error));
    binding->scratch = views.buffers[SCRATCH_VIEW];
    binding->traffic = vkp_traffic_of(op);
    vkp_label_tensors(binding->tensors_label, binding->plan, op, desc);
    binding->op = op;
    return VKP_OK;
}
