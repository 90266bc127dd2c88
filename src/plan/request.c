#include "plan/request.h"

#include <inttypes.h>
#include <string.h>

#include "core/fail.h"
#include "core/tensor.h"
#include "plan/choose.h"

static vkp_status check_kernel(const char *name, vkp_error *error) {
    for (uint32_t i = 0; vkp_kernel_list_name(i); i++) {
        if (strcmp(name, vkp_kernel_list_name(i)) == 0) {
            return VKP_OK;
        }
    }
    return vkp_fail(error, VKP_ERROR_PARAMETER_UNSUPPORTED, "kernel is '%.40s', which is not in the kernel list", name);
}

static vkp_status check_image(const vkp_description *op, vkp_role role, int64_t most_channels, vkp_error *error) {
    const vkp_tensor *tensor = &op->tensors[role];
    const bool is_float = vkp_type_in(tensor->type, TYPES_FLOAT);
    if (op->backward || !vkp_family_of(op)->takes_images) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "%s is an image, but only forward window and ROI pooling take images",
                        vkp_role_name(role));
    }
    if (tensor->rank != 4 || !is_float || tensor->shape[1] > most_channels) {
        return vkp_fail(
            error, VKP_ERROR_IMAGE,
            "%s has rank %d, type %s and %" PRId64 " channels; this image needs rank 4, a float type and at most "
            "%" PRId64 " channels",
            vkp_role_name(role), tensor->rank, vkp_type_name(tensor->type), tensor->shape[1], most_channels);
    }
    return VKP_OK;
}

static vkp_status check_output_image(const vkp_schedule_request *request, vkp_error *error) {
    const vkp_description *op = request->op;
    VKP_TRY(check_image(op, VKP_OUTPUT, request->output_image.format >= TEXELS_R16F ? 1 : 4, error));
    const bool chain = op->stages[0].destination == VKP_INTERMEDIATE;
    if (!vkp_family_of(op)->writes_images || request->regions ||
        (!chain && (op->stage_count > 1 || op->access[VKP_INDICES] != VKP_ACCESS_NONE))) {
        return vkp_fail(error, VKP_ERROR_IMAGE,
                        "output is an image, which only window pooling without slices, indices or regions can write");
    }
    return VKP_OK;
}

/* In a letterbox, the result has a size of its own. */
static vkp_status check_result_size(const vkp_description *op, const vkp_description *largest, vkp_error *error) {
    const vkp_tensor *now = vkp_result_tensor(op), *planned = vkp_result_tensor(largest);
    for (int axis = 2; axis < now->rank; axis++) {
        if (now->shape[axis] > planned->shape[axis]) {
            return vkp_fail(error, VKP_ERROR_RESIZE,
                            "the result's shape[%d] is %" PRId64 ", above the %" PRId64 " that the plan was made with",
                            axis, now->shape[axis], planned->shape[axis]);
        }
    }
    return VKP_OK;
}

static vkp_status check_resize(const vkp_description *op, const vkp_description *largest, vkp_error *error) {
    if (op->backward != largest->backward || op->stage_count != largest->stage_count ||
        op->stages[0].kind != largest->stages[0].kind || vkp_is_converted(op) != vkp_is_converted(largest) ||
        memcmp(op->access, largest->access, sizeof op->access) != 0) {
        return vkp_fail(error, VKP_ERROR_RESIZE, "op is %s, but the plan was made for another kind of operator",
                        op->label);
    }
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_tensor *now = &op->tensors[role], *most = &largest->tensors[role];
        const bool has_channels = now->rank > 1 && vkp_ranked_role(op) != VKP_SCORES;
        if (now->rank != most->rank || now->type != most->type || (has_channels && now->shape[1] != most->shape[1])) {
            return vkp_fail(error, VKP_ERROR_RESIZE, "%s has another rank, type or number of channels than the plan's",
                            vkp_role_name((vkp_role)role));
        }
        for (int axis = 0; axis < now->rank; axis++) {
            if (now->shape[axis] > most->shape[axis]) {
                return vkp_fail(error, VKP_ERROR_RESIZE,
                                "%s.shape[%d] is %" PRId64 ", above the %" PRId64 " that the plan was made with",
                                vkp_role_name((vkp_role)role), axis, now->shape[axis], most->shape[axis]);
            }
        }
    }
    return check_result_size(op, largest, error);
}

vkp_status vkp_request_check(const vkp_schedule_request *request, vkp_error *error) {
    const vkp_description *op = request->op;
    if (request->kernel) {
        VKP_TRY(check_kernel(request->kernel, error));
    }
    if (request->input_image.format != TEXELS_NONE) {
        VKP_TRY(check_image(op, VKP_INPUT, 4, error));
    }
    if (request->output_image.format != TEXELS_NONE) {
        VKP_TRY(check_output_image(request, error));
    }
    if (request->regions) {
        VKP_TRY(vkp_require_regions(op, error));
    }
    return request->largest ? check_resize(op, request->largest, error) : VKP_OK;
}
