/* Validating tensor descriptions. */
#ifndef VKP_CORE_TENSOR_H
#define VKP_CORE_TENSOR_H

#include "core/description.h"

/* Sets of types. */
#define TYPE_BIT(type) (1U << (uint32_t)(type))
#define TYPES_F32_F16 (TYPE_BIT(VKP_F32) | TYPE_BIT(VKP_F16))
#define TYPES_FLOAT (TYPES_F32_F16 | TYPE_BIT(VKP_BF16))
#define TYPES_BYTE (TYPE_BIT(VKP_U8) | TYPE_BIT(VKP_I8))
#define TYPES_INDEX (TYPE_BIT(VKP_I32) | TYPE_BIT(VKP_I64))

static inline bool vkp_type_in(vkp_type type, uint32_t types) {
    return (uint32_t)type <= VKP_U32 && (TYPE_BIT(type) & types) != 0;
}

/* The range of an integer type of 8 or 16 bits. */
int32_t vkp_type_least(vkp_type type);
int32_t vkp_type_greatest(vkp_type type);

/* What a role asks of its tensor. */
typedef struct vkp_tensor_rule {
    uint32_t types;
    int32_t least_rank, most_rank;
    bool written;
    int32_t empty_axis; /* It may have size 0, as the first may. */
} vkp_tensor_rule;

/* Checks `given` and fills in its strides. `name` starts each message. */
vkp_status vkp_tensor_resolve(const char *name, const vkp_tensor *given, vkp_tensor_rule rule, vkp_tensor *resolved,
                              vkp_error *error);

/* Resolves a tensor that the caller may leave out: it is `expected`, packed, or else `given`, which must have the same
 * type and shape. */
vkp_status vkp_tensor_infer(const char *name, const vkp_tensor *given, const vkp_tensor *expected, bool written,
                            vkp_tensor *resolved, vkp_error *error);

/* Errors: VKP_ERROR_TENSOR_MISMATCH. */
vkp_status vkp_tensor_require_shape(const char *name, const vkp_tensor *tensor, const vkp_tensor *expected,
                                    vkp_error *error);

/* A packed, unquantised tensor with the shape and layout of `model`. */
vkp_tensor vkp_tensor_like(const vkp_tensor *model, vkp_type type);

/* The axis of a vkp_map that holds axis `axis` of a feature map of this rank. */
static inline int32_t vkp_map_axis(int32_t rank, int32_t axis) {
    return axis < AXIS_D ? axis : axis + AXIS_COUNT - rank;
}

#endif
