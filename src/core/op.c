#include <string.h>

#include "core/fail.h"
#include "core/tensor.h"

#define OP_MAGIC 0x766b706fU

_Static_assert(sizeof(vkp_description) <= sizeof(vkp_op), "a description must fit in a vkp_op");

static const vkp_description *peek(const vkp_op *op) {
    const vkp_description *description = (const vkp_description *)op;
    return op && description->magic == OP_MAGIC ? description : NULL;
}

vkp_status vkp_op_open(const vkp_op *op, const vkp_description **description, vkp_error *error) {
    *description = (const vkp_description *)op;
    VKP_REQUIRE(op, error);
    if (!peek(op)) {
        return vkp_fail(error, VKP_ERROR_NOT_AN_OPERATOR, "op was not made by a front end or by vkp_op_backward");
    }
    return VKP_OK;
}

void vkp_op_seal(const vkp_description *description, vkp_op *op) {
    memset(op, 0, sizeof *op);
    memcpy(op, description, sizeof *description);
    ((vkp_description *)op)->magic = OP_MAGIC;
}

const vkp_family *vkp_family_of(const vkp_description *op) {
#define FAMILY_FACTS(kind, forward, backward, chooser, gradient_chooser, image_chooser, ...) [kind] = {__VA_ARGS__},
    static const vkp_family families[] = {VKP_FAMILIES(FAMILY_FACTS)};
    return &families[op->stages[0].kind];
}

static bool is_role(vkp_role role) {
    return (uint32_t)role < VKP_ROLE_COUNT;
}

const char *vkp_role_name(vkp_role role) {
#define ROLE_NAME(role, name, member) [role] = (name),
    static const char *const names[VKP_ROLE_COUNT] = {VKP_ROLES(ROLE_NAME)};
    return is_role(role) ? names[role] : "unknown";
}

vkp_tensor *vkp_tensors_at(vkp_tensors *tensors, vkp_role role) {
    if (!tensors) {
        return NULL;
    }
    switch (role) {
    case VKP_INPUT:
        return &tensors->input;
    case VKP_BOXES:
        return &tensors->boxes;
    case VKP_BATCH_INDICES:
        return &tensors->batch_indices;
    case VKP_OFFSETS:
        return &tensors->offsets;
    case VKP_INDICES:
        return &tensors->indices;
    case VKP_SCORES:
        return &tensors->scores;
    case VKP_CLASSES:
        return &tensors->classes;
    default:
        return (uint32_t)role < VKP_MAX_LEVELS ? &tensors->coarser[role - 1] : NULL;
    }
}

vkp_access vkp_op_access(const vkp_op *op, vkp_role role) {
    const vkp_description *description = peek(op);
    return description && is_role(role) ? description->access[role] : VKP_ACCESS_NONE;
}

vkp_tensor vkp_op_tensor(const vkp_op *op, vkp_role role) {
    const vkp_description *description = peek(op);
    return description && is_role(role) ? description->tensors[role] : (vkp_tensor){0};
}

const char *vkp_op_label(const vkp_op *op) {
    const vkp_description *description = peek(op);
    return description ? description->label : "";
}

static vkp_status check_counted_selection(const vkp_description *op, vkp_unused_rows unused_rows, vkp_error *error) {
    if (op->tensors[VKP_BOXES].rank == 0) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISSING, "there are no boxes to count in %s", op->label);
    }
    if (unused_rows != VKP_UNUSED_ROWS_KEEP) {
        return vkp_fail(error, VKP_ERROR_PARAMETER_UNSUPPORTED,
                        "unused_rows must be VKP_UNUSED_ROWS_KEEP, since only the kept rows are written by %s",
                        op->label);
    }
    return VKP_OK;
}

vkp_status vkp_op_count_boxes(vkp_op *op, vkp_unused_rows unused_rows, vkp_error *error) {
    const vkp_description *opened = NULL;
    VKP_TRY(vkp_op_open(op, &opened, error));
    if (unused_rows != VKP_UNUSED_ROWS_KEEP && unused_rows != VKP_UNUSED_ROWS_ZERO) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "unused_rows is %d, which is no vkp_unused_rows",
                        (int)unused_rows);
    }
    const bool has_boxes = opened->tensors[VKP_BOXES].rank != 0;
    if (!(vkp_family_of(opened)->inputs & ROLE_BIT(VKP_BOX_COUNT)) || (opened->backward && !has_boxes)) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISSING,
                        "a count serves ROI operators and forward window operators, not %s", opened->label);
    }
    VKP_TRY(opened->stages[0].kind == STAGE_SELECTION ? check_counted_selection(opened, unused_rows, error) : VKP_OK);
    vkp_description *description = (vkp_description *)op;
    description->tensors[VKP_BOX_COUNT] = (vkp_tensor){.type = VKP_U32, .rank = 1, .shape = {1}, .strides = {1}};
    description->access[VKP_BOX_COUNT] = VKP_ACCESS_READ;
    description->has_backward = description->has_backward && has_boxes;
    description->zero_unused_rows = unused_rows == VKP_UNUSED_ROWS_ZERO;
    for (int32_t role = 0; role < VKP_ROLE_COUNT; ++role) {
        if ((vkp_family_of(opened)->results & ROLE_BIT(role)) && (description->access[role] & VKP_ACCESS_WRITE)) {
            description->access[role] = unused_rows == VKP_UNUSED_ROWS_ZERO ? VKP_ACCESS_WRITE : VKP_ACCESS_READ_WRITE;
        }
    }
    return VKP_OK;
}
