/* Running an operator on host memory. */
#include <string.h>
#include <vkpool/vulkan.h>

#include "vulkan/kept_plans.h"
#include "vulkan/plan.h"
#include "vulkan/storage.h"

/* Tensors of up to this many bytes in all are copied in the run's own submission, since one for each would cost more
 * than the copies do. Larger ones take turns in a transfer's staging memory. */
#define SMALL_RUN_BYTES ((uint64_t)1 << 20U)

typedef struct host_run {
    const vkp_plan *plan;
    vkp_arrays arrays;
    vkp_buffer *buffers[VKP_ROLE_COUNT];
    vkp_buffer *scratch;
    vkp_binding *binding;
    vkp_storage staging; /* Only of a small run. */
    uint64_t staged_at[VKP_ROLE_COUNT];
} host_run;

static bool moves(const host_run *run, vkp_role role, vkp_access access) {
    return run->buffers[role] && (run->plan->request.op->access[role] & access);
}

static size_t bytes_of(const host_run *run, vkp_role role) {
    return (size_t)vkp_tensor_bytes(&run->plan->request.op->tensors[role]);
}

static uint8_t *staged(const host_run *run, vkp_role role) {
    return (uint8_t *)run->staging.memory.mapped + run->staged_at[role];
}

static vkp_status create_buffers(host_run *run, vkp_binding_desc *memory, vkp_error *error) {
    const vkp_plan *plan = run->plan;
    uint64_t total = 0;
    for (vkp_role role = 0; role < VKP_ROLE_COUNT; role++) {
        if (vkp_plan_needs_buffer(plan, plan->request.op, role)) {
            const vkp_buffer_desc desc = {.size = bytes_of(run, role), .name = vkp_role_name(role)};
            VKP_TRY(vkp_buffer_create(plan->context, &desc, &run->buffers[role], error));
            *vkp_binding_desc_at(memory, role) = vkp_buffer_view_from(run->buffers[role], 0);
            run->staged_at[role] = total;
            total += vkp_round_up(desc.size, 16);
        }
    }
    if (plan->host_scratch) {
        const vkp_buffer_desc desc = {.size = plan->info.scratch_size, .name = "scratch"};
        VKP_TRY(vkp_buffer_create(plan->context, &desc, &run->scratch, error));
        memory->scratch = vkp_buffer_view_from(run->scratch, 0);
    }
    return total <= SMALL_RUN_BYTES ? vkp_staging_create(plan->context, total, true, &run->staging, error) : VKP_OK;
}

static vkp_status upload(const host_run *run, vkp_role role, vkp_error *error) {
    const void *data = vkp_array_of(&run->arrays, (int32_t)role).data;
    if (!run->staging.buffer) {
        return vkp_buffer_upload(run->buffers[role], 0, data, bytes_of(run, role), error);
    }
    memcpy(staged(run, role), data, bytes_of(run, role));
    return VKP_OK;
}

static bool is_packed(const vkp_tensor *tensor) {
    return vkp_tensor_elements(tensor) * vkp_type_size(tensor->type) == vkp_tensor_bytes(tensor);
}

/* Copies a tensor's elements between two arrays with its strides, and nothing that lies between them. */
static void copy_elements(const vkp_tensor *tensor, uint8_t *to, const uint8_t *from) {
    if (is_packed(tensor)) {
        memcpy(to, from, (size_t)vkp_tensor_bytes(tensor));
        return;
    }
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

static vkp_status download(const host_run *run, vkp_role role, vkp_error *error) {
    const vkp_tensor *tensor = &run->plan->request.op->tensors[role];
    const size_t bytes = bytes_of(run, role);
    void *data = vkp_array_of(&run->arrays, (int32_t)role).data;
    if (run->staging.buffer) {
        copy_elements(tensor, data, staged(run, role));
        return VKP_OK;
    }
    if (is_packed(tensor)) {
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

/* Copies what the run reads from the staging memory, or what it writes to there. */
static void record_copies(VkCommandBuffer commands, const host_run *run, vkp_access access) {
    const struct VolkDeviceTable *vk = &run->plan->context->vk;
    for (vkp_role role = 0; role < VKP_ROLE_COUNT; role++) {
        if (!run->staging.buffer || !moves(run, role, access)) {
            continue;
        }
        VkBuffer tensor = vkp_buffer_handle(run->buffers[role]);
        const VkDeviceSize at = run->staged_at[role], size = bytes_of(run, role);
        if (access == VKP_ACCESS_READ) {
            vk->vkCmdCopyBuffer(commands, run->staging.buffer, tensor, 1, &(VkBufferCopy){at, 0, size});
        } else {
            vk->vkCmdCopyBuffer(commands, tensor, run->staging.buffer, 1, &(VkBufferCopy){0, at, size});
        }
    }
}

static vkp_status record_run(VkCommandBuffer commands, void *user, vkp_error *error) {
    const host_run *run = user;
    record_copies(commands, run, VKP_ACCESS_READ);
    vkp_cmd_full_barrier(run->plan->context, commands);
    VKP_TRY(vkp_cmd_run(commands, run->binding, NULL, error));
    vkp_cmd_full_barrier(run->plan->context, commands);
    record_copies(commands, run, VKP_ACCESS_WRITE);
    return VKP_OK;
}

static vkp_status execute(host_run *run, vkp_error *error) {
    vkp_binding_desc memory = {0};
    VKP_TRY(create_buffers(run, &memory, error));
    for (vkp_role role = 0; role < VKP_ROLE_COUNT; role++) {
        if (moves(run, role, VKP_ACCESS_READ)) {
            VKP_TRY(upload(run, role, error));
        }
    }
    VKP_TRY(vkp_binding_create(run->plan, &run->binding, error));
    VKP_TRY(vkp_binding_update(run->binding, &memory, error));
    VKP_TRY(vkp_submit(run->plan->context, record_run, run, error));
    for (vkp_role role = 0; role < VKP_ROLE_COUNT; role++) {
        if (moves(run, role, VKP_ACCESS_WRITE)) {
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
    vkp_storage_destroy(plan->context, &run.staging);
    vkp_buffer_destroy(run.scratch);
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        vkp_buffer_destroy(run.buffers[role]);
    }
    return status;
}

vkp_status vkp_run(vkp_context *context, const vkp_op *op, const vkp_arrays *arrays, vkp_error *error) {
    VKP_REQUIRE(context, error);
    VKP_REQUIRE(op, error);
    vkp_plan *plan = NULL;
    VKP_TRY(vkp_kept_plans_borrow(context, op, &plan, error));
    const vkp_status status = vkp_plan_run(plan, arrays, error);
    vkp_kept_plans_give_back(context, plan);
    return status;
}
