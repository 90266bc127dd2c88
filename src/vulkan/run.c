/* Running an operator on host memory. */
#include <string.h>
#include <vkpool/vulkan.h>

#include "vulkan/plan.h"

typedef struct host_run {
    const vkp_plan *plan;
    vkp_arrays arrays;
    vkp_buffer *buffers[VKP_ROLE_COUNT];
    vkp_buffer *scratch;
    vkp_binding *binding;
} host_run;

static vkp_status upload(host_run *run, vkp_role role, vkp_buffer_view *view, vkp_error *error) {
    const vkp_description *op = run->plan->request.op;
    const vkp_buffer_desc desc = {.size = vkp_tensor_bytes(&op->tensors[role]), .name = vkp_role_name(role)};
    VKP_TRY(vkp_buffer_create(run->plan->context, &desc, &run->buffers[role], error));
    view->buffer = vkp_buffer_handle(run->buffers[role]);
    if (op->access[role] & VKP_ACCESS_READ) {
        return vkp_buffer_upload(run->buffers[role], 0, vkp_arrays_at(&run->arrays, role)->data, (size_t)desc.size,
                                 error);
    }
    return VKP_OK;
}

/* Copies a tensor's elements between two arrays with its strides, and nothing that lies between them. */
static void copy_elements(const vkp_tensor *tensor, uint8_t *to, const uint8_t *from) {
    const size_t size = vkp_type_size(tensor->type);
    int64_t index[VKP_MAX_RANK] = {0};
    int64_t at = 0;
    for (uint64_t left = vkp_tensor_elements(tensor); left > 0; left--) {
        memcpy(to + (size_t)at * size, from + (size_t)at * size, size);
        for (int axis = tensor->rank - 1; axis >= 0; axis--) {
            if (++index[axis] < tensor->shape[axis]) {
                at += tensor->strides[axis];
                break;
            }
            at -= (tensor->shape[axis] - 1) * tensor->strides[axis];
            index[axis] = 0;
        }
    }
}

static vkp_status download(host_run *run, vkp_role role, vkp_error *error) {
    const vkp_tensor *tensor = &run->plan->request.op->tensors[role];
    const size_t bytes = (size_t)vkp_tensor_bytes(tensor);
    void *data = vkp_arrays_at(&run->arrays, role)->data;
    if (vkp_tensor_elements(tensor) * vkp_type_size(tensor->type) == bytes) {
        return vkp_buffer_download(run->buffers[role], 0, data, bytes, error);
    }
    const VkAllocationCallbacks *callbacks = run->plan->context->callbacks;
    uint8_t *span = NULL;
    VKP_NEW(callbacks, span, bytes);
    const vkp_status status = vkp_buffer_download(run->buffers[role], 0, span, bytes, error);
    if (status == VKP_OK) {
        copy_elements(tensor, data, span);
    }
    vkp_release(callbacks, span);
    return status;
}

static vkp_status record_run(VkCommandBuffer commands, void *binding, vkp_error *error) {
    return vkp_cmd_run(commands, binding, NULL, error);
}

static vkp_status execute(host_run *run, vkp_error *error) {
    const vkp_plan *plan = run->plan;
    const vkp_description *op = plan->request.op;
    vkp_binding_desc memory = {0};
    for (vkp_role role = 0; role < VKP_ROLE_COUNT; role++) {
        if (vkp_plan_needs_buffer(plan, op, role)) {
            VKP_TRY(upload(run, role, vkp_binding_desc_at(&memory, role), error));
        }
    }
    if (plan->host_scratch) {
        const vkp_buffer_desc desc = {.size = plan->info.scratch_size, .name = "scratch"};
        VKP_TRY(vkp_buffer_create(plan->context, &desc, &run->scratch, error));
        memory.scratch.buffer = vkp_buffer_handle(run->scratch);
    }
    VKP_TRY(vkp_binding_create(plan, &run->binding, error));
    VKP_TRY(vkp_binding_update(run->binding, &memory, error));
    VKP_TRY(vkp_submit(plan->context, record_run, run->binding, error));
    for (vkp_role role = 0; role < VKP_ROLE_COUNT; role++) {
        if (run->buffers[role] && (op->access[role] & VKP_ACCESS_WRITE)) {
            VKP_TRY(download(run, role, error));
        }
    }
    return VKP_OK;
}

vkp_status vkp_plan_run(const vkp_plan *plan, const vkp_arrays *arrays, vkp_error *error) {
    VKP_REQUIRE(plan, error);
    VKP_REQUIRE(arrays, error);
    if (plan->request.input_image.format != TEXELS_NONE || plan->request.output_image.format != TEXELS_NONE) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "the plan has images, but host arrays can stand only for buffers");
    }
    VKP_TRY(vkp_require_queue(plan->context, error));
    VKP_TRY(vkp_arrays_check(plan->request.op, arrays, error));

    host_run run = {.plan = plan, .arrays = *arrays};
    const vkp_status status = execute(&run, error);
    vkp_binding_destroy(run.binding);
    vkp_buffer_destroy(run.scratch);
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        vkp_buffer_destroy(run.buffers[role]);
    }
    return status;
}

vkp_status vkp_run(vkp_context *context, const vkp_op *op, const vkp_arrays *arrays, vkp_error *error) {
    VKP_REQUIRE(op, error);
    vkp_plan *plan = NULL;
    VKP_TRY(vkp_plan_create(context, &(vkp_plan_desc){.op = op}, &plan, error));
    const vkp_status status = vkp_plan_run(plan, arrays, error);
    vkp_plan_destroy(plan);
    return status;
}
