#include "vulkan/plan.h"

#include "core/traffic.h"
#include "plan/choose.h"
#include "vulkan/images.h"

/* The kernels gain nothing from more, and it is the least that a descriptor is aligned to. */
#define VECTOR_ALIGNMENT 16

bool vkp_plan_needs_buffer(const vkp_plan *plan, const vkp_description *op, vkp_role role) {
    const bool in_image = (role == VKP_INPUT && plan->request.input_image.format != TEXELS_NONE) ||
                          (role == VKP_OUTPUT && plan->request.output_image.format != TEXELS_NONE);
    return op->access[role] != VKP_ACCESS_NONE && !in_image && vkp_tensor_elements(&op->tensors[role]) > 0;
}

static vkp_status make_request(vkp_plan *plan, const vkp_plan_desc *desc, vkp_error *error) {
    plan->offset_alignment = desc->offset_alignment ? desc->offset_alignment : VECTOR_ALIGNMENT;
    if (plan->offset_alignment & (plan->offset_alignment - 1)) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "offset_alignment is %u, but must be a power of two",
                        desc->offset_alignment);
    }
    const vkp_description *op = NULL;
    VKP_TRY(vkp_op_open(&plan->op, &op, error));
    vkp_schedule_request *request = &plan->request;
    *request = (vkp_schedule_request){
        .op = op,
        .largest = desc->resizable ? op : NULL,
        .device = &plan->context->traits,
        .alignment = plan->offset_alignment < VECTOR_ALIGNMENT ? plan->offset_alignment : VECTOR_ALIGNMENT,
        .regions = desc->regions,
        .kernel = desc->kernel,
    };
    VKP_TRY(vkp_image_describe(plan->context, op, VKP_INPUT, &desc->input_image, &request->input_image, error));
    return vkp_image_describe(plan->context, op, VKP_OUTPUT, &desc->output_image, &request->output_image, error);
}

static void fill_info(vkp_plan *plan) {
    const vkp_schedule_summary *summary = &plan->summary;
    const uint32_t alignment = plan->context->traits.offset_alignment;
    const vkp_traffic traffic = vkp_traffic_of(plan->request.op);
    plan->info = (vkp_plan_info){
        .kernel = summary->kernel,
        .stage_count = summary->job_count,
        .stage_kernels = summary->job_kernels,
        .generic_reason = summary->generic_reason[0] ? summary->generic_reason : NULL,
        .pass_count = summary->pass_count,
        /* Indirect arguments are read in an earlier stage, and only after a pass of the same run has written them. */
        .stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
        .accesses = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
        .scratch_usage =
            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | (plan->tiers.indirect ? VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT : 0U),
        .scratch_size = vkp_round_up(plan->tiers.scratch_bytes, 4),
        .scratch_alignment = PASS_SCRATCH_ALIGNMENT,
        .descriptor_alignment = alignment > VECTOR_ALIGNMENT ? alignment : VECTOR_ALIGNMENT,
        .bytes_moved = vkp_traffic_bytes(&traffic, VKP_ALL_ROWS),
    };
}

static vkp_status build(vkp_plan *plan, const vkp_plan_desc *desc, vkp_error *error) {
    vkp_context *context = plan->context;
    plan->op = *desc->op;
    plan->host_scratch = desc->host_scratch;
    plan->input_format = desc->input_image.format;
    plan->output_format = desc->output_image.format;
    VKP_TRY(make_request(plan, desc, error));
    const bool named = vkp_copy_name(plan->name, desc->name) > 0;
    vkp_copy_name(plan->title, named ? plan->name : plan->request.op->label);

    VKP_TRY(vkp_schedule(&plan->request, NULL, 0, &plan->summary, error));
    VKP_TRY(vkp_schedule_tiers(&plan->request, NULL, 0, &plan->tiers, error));
    fill_info(plan);
    /* The caller's string does not outlive this call. */
    plan->request.kernel = desc->kernel ? plan->summary.kernel : NULL;
    /* An empty operator may need no pass as it is, and yet one in a later tier. */
    if (plan->tiers.pass_count == 0) {
        return VKP_OK;
    }
    const uint32_t count = plan->summary.pass_count;
    VKP_NEW(context->callbacks, plan->passes, count);
    VKP_TRY(vkp_schedule(&plan->request, plan->passes, count, &plan->summary, error));
    if (desc->resizable) {
        const uint32_t all = plan->tiers.pass_count;
        VKP_NEW(context->callbacks, plan->tier_passes, all);
        VKP_TRY(vkp_schedule_tiers(&plan->request, plan->tier_passes, all, &plan->tiers, error));
        return vkp_pipelines_create(context, plan->tier_passes, all, plan->title, &plan->pipelines, error);
    }
    VKP_TRY(vkp_pipelines_create(context, plan->passes, count, plan->title, &plan->pipelines, error));
    VKP_TRY(vkp_uniforms_take(context, count, &plan->uniforms, error));
    vkp_uniforms_write(plan->uniforms, plan->passes, count);
    return VKP_OK;
}

vkp_status vkp_plan_create(vkp_context *context, const vkp_plan_desc *desc, vkp_plan **plan, vkp_error *error) {
    VKP_REQUIRE(plan, error);
    *plan = NULL;
    VKP_REQUIRE(context, error);
    VKP_REQUIRE(desc, error);
    VKP_REQUIRE(desc->op, error);
    VKP_REQUIRE_ZERO(desc->reserved);

    vkp_plan *made = NULL;
    VKP_NEW(context->callbacks, made, 1);
    made->context = context;
    const vkp_status status = build(made, desc, error);
    if (status != VKP_OK) {
        vkp_plan_destroy(made);
        return status;
    }
    *plan = made;
    return VKP_OK;
}

void vkp_plan_destroy(vkp_plan *plan) {
    if (plan) {
        vkp_pool_give_back(plan->context->uniform_pool, plan->uniforms);
        vkp_pipelines_destroy(plan->context, &plan->pipelines);
        vkp_release(plan->context->callbacks, plan->passes);
        vkp_release(plan->context->callbacks, plan->tier_passes);
        vkp_release(plan->context->callbacks, plan);
    }
}

const vkp_plan_info *vkp_plan_get_info(const vkp_plan *plan) {
    return plan ? &plan->info : NULL;
}

const char *vkp_kernel_name(uint32_t index) {
    return vkp_kernel_list_name(index);
}
