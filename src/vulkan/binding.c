/* Creating and destroying bindings: every allocation that updates and runs will need. */
#include "vulkan/binding.h"

#include "vulkan/labels.h"

static vkp_status create_sets(vkp_binding *binding, vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    const vkp_context *context = plan->context;
    const vkp_pipelines *pipelines = &plan->pipelines;
    const uint32_t count = plan->tiers.most_passes;

    VkDescriptorPoolSize sizes[MAX_SET_BINDINGS];
    for (uint32_t i = 0; i < pipelines->binding_count; i++) {
        sizes[i] = (VkDescriptorPoolSize){pipelines->bindings[i].descriptorType, count};
    }
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                             .maxSets = count,
                                             .poolSizeCount = pipelines->binding_count,
                                             .pPoolSizes = sizes};
    VKP_CREATE(context, vkCreateDescriptorPool, &pool, &binding->pool);

    const VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = binding->pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &pipelines->set_layout};
    for (uint32_t i = 0; i < count; i++) {
        VKP_CALL(context, vkAllocateDescriptorSets, context->device, &set, &binding->steps[i].set);
        VKP_TRY(vkp_name_object(context, VK_OBJECT_TYPE_DESCRIPTOR_SET, (uint64_t)binding->steps[i].set, error,
                                "%s: pass %u", plan->title, i));
    }
    return VKP_OK;
}

static vkp_status build(vkp_binding *binding, vkp_error *error) {
    const vkp_plan *plan = binding->plan;
    vkp_context *context = plan->context;
    const uint32_t count = plan->tiers.most_passes;
    if (plan->request.largest) {
        VKP_NEW(context->callbacks, binding->resized_op, 1);
    }
    if (context->instance.debug_utils) {
        VKP_NEW(context->callbacks, binding->tensors_label, VKP_TENSORS_LABEL_SIZE);
    }
    if (count == 0) {
        return VKP_OK;
    }
    if (plan->request.largest) {
        VKP_NEW(context->callbacks, binding->resized_passes, count);
        VKP_TRY(vkp_uniforms_take(context, count, &binding->resized_uniforms, error));
    }
    if (plan->info.scratch_size > 0 && !plan->host_scratch) {
        const vkp_storage_desc scratch = {.size = plan->info.scratch_size,
                                          .usage = plan->info.scratch_usage,
                                          .required = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                          .name = plan->title,
                                          .name_suffix = ": scratch"};
        VKP_TRY(vkp_storage_create(context, &scratch, &binding->own_scratch, error));
    }
    VKP_NEW(context->callbacks, binding->steps, count);
    return create_sets(binding, error);
}

vkp_status vkp_binding_create(const vkp_plan *plan, vkp_binding **binding, vkp_error *error) {
    VKP_REQUIRE(binding, error);
    *binding = NULL;
    VKP_REQUIRE(plan, error);

    vkp_binding *made = NULL;
    VKP_NEW(plan->context->callbacks, made, 1);
    made->plan = plan;
    const vkp_status status = build(made, error);
    if (status != VKP_OK) {
        vkp_binding_destroy(made);
        return status;
    }
    *binding = made;
    return VKP_OK;
}

void vkp_binding_destroy(vkp_binding *binding) {
    if (!binding) {
        return;
    }
    vkp_context *context = binding->plan->context;
    /* lavapipe leaks the name of a set that goes with its pool. */
    for (uint32_t i = 0; binding->pool && i < binding->plan->tiers.most_passes; i++) {
        context->vk.vkFreeDescriptorSets(context->device, binding->pool, 1, &binding->steps[i].set);
    }
    VKP_DESTROY(context, vkDestroyDescriptorPool, binding->pool);
    vkp_storage_destroy(context, &binding->own_scratch);
    vkp_pool_give_back(context->uniform_pool, binding->resized_uniforms);
    vkp_release(context->callbacks, binding->resized_op);
    vkp_release(context->callbacks, binding->resized_passes);
    vkp_release(context->callbacks, binding->steps);
    vkp_release(context->callbacks, binding->tensors_label);
    vkp_release(context->callbacks, binding);
}
