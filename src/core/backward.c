/* From a forward operator to its backward pass. */
#include <string.h>

#include "core/tensor.h"
#include "core/text.h"

static vkp_status require_backward(const vkp_description *op, vkp_error *error) {
    if (op->backward) {
        return vkp_fail(error, VKP_ERROR_NO_BACKWARD, "the operator is a backward pass already: %s", op->label);
    }
    if (!op->has_backward) {
        return vkp_fail(error, VKP_ERROR_NO_BACKWARD,
                        "there is no backward pass, which needs a float type and an operator that trains, without a "
                        "conversion or a counted batch, for %s",
                        op->label);
    }
    return VKP_OK;
}

static bool has_winners(const vkp_description *op) {
    return (vkp_family_of(op)->results & ROLE_BIT(VKP_INDICES)) && op->stages[0].reduction.kind == REDUCE_MAX;
}

vkp_status vkp_op_save_winners(vkp_op *op, vkp_error *error) {
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(op, &opened, error));
    VKP_TRY(require_backward(opened, error));
    if (!has_winners(opened) || opened->tensors[VKP_INDICES].rank != 0) {
        return VKP_OK;
    }
    const vkp_tensor packed = vkp_tensor_like(&opened->tensors[opened->stages[0].destination], VKP_I32);
    vkp_tensor winners;
    VKP_TRY(vkp_tensor_infer("indices", &packed, &packed, true, &winners, error));

    vkp_description *description = (vkp_description *)op;
    description->tensors[VKP_INDICES] = winners;
    description->access[VKP_INDICES] = description->access[VKP_OUTPUT];
    description->index_rule = INDEX_IN_PLANE;
    return VKP_OK;
}

static vkp_status check_desc(const vkp_backward_desc *desc, vkp_error *error) {
    if ((uint32_t)desc->mode > VKP_GRADIENT_ACCUMULATE) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "mode is %d, which is no vkp_gradient_mode", (int)desc->mode);
    }
    VKP_TRY(vkp_require_zeroed("vkp_backward_desc", &desc->reserved_word, sizeof desc->reserved_word, error));
    return vkp_require_zeroed("vkp_backward_desc", desc->reserved, sizeof desc->reserved, error);
}

static vkp_status add_gradient(vkp_description *op, int32_t role, int32_t of, const vkp_tensor *given,
                               vkp_access access, vkp_error *error) {
    const vkp_tensor packed = vkp_tensor_like(&op->tensors[of], op->tensors[of].type);
    op->access[role] = access;
    return vkp_tensor_infer(vkp_role_name((vkp_role)role), given, &packed, access != VKP_ACCESS_READ,
                            &op->tensors[role], error);
}

static vkp_status add_gradients(vkp_description *op, const vkp_backward_desc *desc, vkp_error *error) {
    const bool saved = op->tensors[VKP_INDICES].rank != 0;
    const bool reads_input = (has_winners(op) && !saved) || op->stages[0].reduction.kind == REDUCE_POWER;
    op->access[VKP_OUTPUT] = VKP_ACCESS_NONE;
    op->access[VKP_INDICES] = saved ? VKP_ACCESS_READ : VKP_ACCESS_NONE;
    VKP_TRY(add_gradient(op, VKP_GRAD_OUTPUT, VKP_OUTPUT, &desc->grad_output, VKP_ACCESS_READ, error));
    for (int32_t level = 0; level < VKP_MAX_LEVELS && op->tensors[VKP_INPUT + level].rank != 0; ++level) {
        op->access[VKP_INPUT + level] = reads_input ? VKP_ACCESS_READ : VKP_ACCESS_NONE;
        VKP_TRY(add_gradient(op, VKP_GRAD_INPUT + level, VKP_INPUT + level,
                             level == 0 ? &desc->grad_input : &desc->grad_coarser[level - 1],
                             op->accumulates ? VKP_ACCESS_READ_WRITE : VKP_ACCESS_WRITE, error));
    }
    return VKP_OK;
}

vkp_status vkp_op_backward(const vkp_op *forward, const vkp_backward_desc *desc, vkp_op *backward, vkp_error *error) {
    static const vkp_backward_desc defaults = {0};
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(forward, &opened, error));
    VKP_REQUIRE(backward, error);
    desc = desc ? desc : &defaults;
    VKP_TRY(check_desc(desc, error));
    VKP_TRY(require_backward(opened, error));

    vkp_description op = *opened;
    op.backward = true;
    if (desc->mode != VKP_GRADIENT_DEFAULT) {
        op.accumulates = desc->mode == VKP_GRADIENT_ACCUMULATE;
    }
    VKP_TRY(add_gradients(&op, desc, error));
    vkp_text label = vkp_text_start(op.label, sizeof op.label);
    vkp_text_add(&label, "backward of %s", opened->label);
    vkp_op_seal(&op, backward);
    return VKP_OK;
}
