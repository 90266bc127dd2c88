#include "core/tensor.h"

#include <inttypes.h>

#include "core/numbers.h"
#include "core/text.h"

static const struct {
    const char *name;
    size_t size;
} type_facts[] = {
    [VKP_TYPE_NONE] = {"unknown", 0}, [VKP_F32] = {"f32", 4}, [VKP_F16] = {"f16", 2},
    [VKP_BF16] = {"bf16", 2},         [VKP_U8] = {"u8", 1},   [VKP_I8] = {"i8", 1},
    [VKP_I16] = {"i16", 2},           [VKP_U16] = {"u16", 2}, [VKP_I32] = {"i32", 4},
    [VKP_I64] = {"i64", 8},           [VKP_U32] = {"u32", 4},
};

size_t vkp_type_size(vkp_type type) {
    return (uint32_t)type < VKP_COUNT(type_facts) ? type_facts[type].size : 0;
}

const char *vkp_type_name(vkp_type type) {
    return (uint32_t)type < VKP_COUNT(type_facts) ? type_facts[type].name : "unknown";
}

int32_t vkp_type_least(vkp_type type) {
    if (type == VKP_I8) {
        return INT8_MIN;
    }
    return type == VKP_I16 ? INT16_MIN : 0;
}

int32_t vkp_type_greatest(vkp_type type) {
    return vkp_type_least(type) + (vkp_type_size(type) == 1 ? UINT8_MAX : UINT16_MAX);
}

vkp_tensor vkp_tensor_2d(vkp_type type, vkp_layout layout, int64_t n, int64_t c, int64_t h, int64_t w) {
    return (vkp_tensor){.type = type, .layout = layout, .rank = 4, .shape = {n, c, h, w}};
}

vkp_tensor vkp_tensor_boxes(vkp_type type, int64_t count, int64_t columns) {
    return (vkp_tensor){.type = type, .rank = 2, .shape = {count, columns}};
}

vkp_tensor vkp_tensor_like(const vkp_tensor *model, vkp_type type) {
    vkp_tensor tensor = {.type = type, .layout = model->layout, .rank = model->rank};
    memcpy(tensor.shape, model->shape, sizeof tensor.shape);
    return tensor;
}

vkp_map vkp_tensor_map(const vkp_tensor *tensor) {
    vkp_map map = {.type = tensor->type, .size = {1, 1, 1, 1, 1}};
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        map.size[vkp_map_axis(tensor->rank, axis)] = tensor->shape[axis];
        map.stride[vkp_map_axis(tensor->rank, axis)] = tensor->strides[axis];
    }
    /* A missing axis gets the stride that it would have if it were packed around the next one. */
    for (int32_t axis = AXIS_H; axis >= AXIS_D; --axis) {
        if (map.stride[axis] == 0) {
            map.stride[axis] = map.stride[axis + 1] * map.size[axis + 1];
        }
    }
    return map;
}

static vkp_status check_enums(const char *name, const vkp_tensor *tensor, vkp_error *error) {
    if ((uint32_t)tensor->type >= VKP_COUNT(type_facts)) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "%s: type %d is no vkp_type", name, (int)tensor->type);
    }
    if (tensor->layout != VKP_NCHW && tensor->layout != VKP_NHWC) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "%s: layout %d is no vkp_layout", name, (int)tensor->layout);
    }
    return vkp_require_zeroed(name, tensor->reserved, sizeof tensor->reserved, error);
}

static vkp_status check_type(const char *name, vkp_type type, uint32_t types, vkp_error *error) {
    if (vkp_type_in(type, types)) {
        return VKP_OK;
    }
    vkp_phrase allowed;
    vkp_text text = vkp_text_start(allowed.text, sizeof allowed.text);
    for (uint32_t other = VKP_F32; other < VKP_COUNT(type_facts); ++other) {
        if (vkp_type_in((vkp_type)other, types)) {
            vkp_text_add(&text, "%s%s", text.length > 0 ? " or " : "", type_facts[other].name);
        }
    }
    return vkp_fail(error, VKP_ERROR_TENSOR_TYPE, "%s: the type is %s, but must be %s", name, vkp_type_name(type),
                    allowed.text);
}

static vkp_status check_rank(const char *name, int32_t rank, vkp_tensor_rule rule, vkp_error *error) {
    if (rank == 0) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISSING, "%s: the operator needs this tensor, but it has rank 0", name);
    }
    if (rank >= rule.least_rank && rank <= rule.most_rank) {
        return VKP_OK;
    }
    if (rule.least_rank == rule.most_rank) {
        return vkp_fail(error, VKP_ERROR_TENSOR_RANK, "%s: the rank is %d, but must be %d", name, rank, rule.most_rank);
    }
    return vkp_fail(error, VKP_ERROR_TENSOR_RANK, "%s: the rank is %d, but must be %d to %d", name, rank,
                    rule.least_rank, rule.most_rank);
}

/* Products are taken in double: they cannot overflow, and are exact up to the limits. */
static vkp_status check_shape(const char *name, const vkp_tensor *tensor, int32_t empty_axis, vkp_error *error) {
    double plane = 1;
    double bytes = (double)vkp_type_size(tensor->type);
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        const int64_t size = tensor->shape[axis];
        if (size < (axis == 0 || axis == empty_axis ? 0 : 1)) {
            return vkp_fail(error, VKP_ERROR_TENSOR_SHAPE,
                            "%s: the shape is %s, but sizes must be positive; only the first may be 0", name,
                            vkp_shape_phrase(tensor).text);
        }
        if (size > VKP_MAX_AXIS_SIZE) {
            return vkp_fail(error, VKP_ERROR_LIMIT, "%s: the shape is %s, but the limit of an axis is 2^30", name,
                            vkp_shape_phrase(tensor).text);
        }
        plane *= axis >= AXIS_D ? (double)size : 1;
        bytes *= (double)vkp_max(size, 1);
    }
    if (plane > (double)VKP_MAX_PLANE_SIZE || bytes > (double)VKP_MAX_TENSOR_BYTES) {
        return vkp_fail(error, VKP_ERROR_LIMIT,
                        "%s: the shape is %s, but the limits are 2^31 - 1 cells in a plane and 2^40 bytes in all", name,
                        vkp_shape_phrase(tensor).text);
    }
    return VKP_OK;
}

static vkp_status check_quantization(const char *name, const vkp_tensor *tensor, vkp_error *error) {
    const vkp_error_id id = VKP_ERROR_TENSOR_QUANTIZATION;
    const char *type = vkp_type_name(tensor->type);
    if (tensor->fraction_bits != 0) {
        if (!vkp_type_in(tensor->type, TYPE_BIT(VKP_I8) | TYPE_BIT(VKP_I16)) || tensor->scale != 0) {
            return vkp_fail(error, id, "%s: %s has a fixed point at %d, which only i8 and i16 without a scale may",
                            name, type, tensor->fraction_bits);
        }
        const int32_t most = (int32_t)vkp_type_size(tensor->type) * 8 - 2;
        if (tensor->fraction_bits < 1 || tensor->fraction_bits > most) {
            return vkp_fail(error, id, "%s: the fixed point position is %d, but must be 1 to %d for %s", name,
                            tensor->fraction_bits, most, type);
        }
    }
    if (tensor->scale == 0) {
        return tensor->zero_point == 0
                   ? VKP_OK
                   : vkp_fail(error, id, "%s: the zero point is %d, but there is no scale", name, tensor->zero_point);
    }
    if (!vkp_type_in(tensor->type, TYPES_BYTE | TYPE_BIT(VKP_U16))) {
        return vkp_fail(error, id, "%s: the scale is %g, but %s is not a quantised type", name, tensor->scale, type);
    }
    if (!isfinite(tensor->scale) || tensor->scale < 0) {
        return vkp_fail(error, id, "%s: the scale is %g, but must be positive and finite", name, tensor->scale);
    }
    if (tensor->zero_point < vkp_type_least(tensor->type) || tensor->zero_point > vkp_type_greatest(tensor->type)) {
        return vkp_fail(error, id, "%s: the zero point is %d, but must be in the range of %s", name, tensor->zero_point,
                        type);
    }
    return VKP_OK;
}

static void pack_strides(vkp_tensor *tensor) {
    const bool channels_last = tensor->layout == VKP_NHWC && tensor->rank > AXIS_D;
    int64_t stride = channels_last ? tensor->shape[AXIS_C] : 1;
    for (int32_t axis = tensor->rank - 1; axis >= 0; --axis) {
        if (channels_last && axis == AXIS_C) {
            tensor->strides[axis] = 1;
        } else {
            tensor->strides[axis] = stride;
            stride *= vkp_max(tensor->shape[axis], 1);
        }
    }
}

/* Elements from the first to the end of the last, counting only axes whose stride is at most `stride`. */
static double reach(const vkp_tensor *tensor, int64_t stride) {
    double elements = 1;
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        if (tensor->strides[axis] <= stride && tensor->shape[axis] > 1) {
            elements += (double)(tensor->shape[axis] - 1) * (double)tensor->strides[axis];
        }
    }
    return elements;
}

/* Each axis must step over all the others that are no coarser. */
static vkp_status check_nesting(const char *name, const vkp_tensor *tensor, vkp_error *error) {
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        const int64_t stride = tensor->strides[axis];
        const double others = reach(tensor, stride) - (double)(tensor->shape[axis] - 1) * (double)stride;
        if (tensor->shape[axis] > 1 && others > (double)stride) {
            return vkp_fail(error, VKP_ERROR_TENSOR_STRIDES,
                            "%s: strides[%d] is %" PRId64 ", but must be at least %.0f, so that written elements do "
                            "not share memory",
                            name, axis, stride, others);
        }
    }
    return VKP_OK;
}

static vkp_status resolve_strides(const char *name, vkp_tensor *tensor, vkp_error *error) {
    bool stated = false;
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        stated = stated || tensor->strides[axis] != 0;
    }
    if (!stated) {
        pack_strides(tensor);
        return VKP_OK;
    }
    int64_t greatest = 0;
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        if (tensor->strides[axis] < 1) {
            return vkp_fail(error, VKP_ERROR_TENSOR_STRIDES,
                            "%s: strides[%d] is %" PRId64 ", but strides must be all positive or all 0", name, axis,
                            tensor->strides[axis]);
        }
        greatest = vkp_max(greatest, tensor->strides[axis]);
    }
    const double bytes = fmax(reach(tensor, greatest), (double)greatest) * (double)vkp_type_size(tensor->type);
    if (bytes > (double)VKP_MAX_TENSOR_BYTES) {
        return vkp_fail(error, VKP_ERROR_LIMIT, "%s: the strides span %g bytes, but the limit is 2^40", name, bytes);
    }
    return VKP_OK;
}

static vkp_status resolve_extent(const char *name, const vkp_tensor *given, vkp_tensor_rule rule, vkp_tensor *resolved,
                                 vkp_error *error) {
    VKP_TRY(check_enums(name, given, error));
    VKP_TRY(check_rank(name, given->rank, rule, error));
    VKP_TRY(check_type(name, given->type, rule.types, error));
    VKP_TRY(check_shape(name, given, rule.empty_axis, error));
    *resolved = *given;
    for (int32_t axis = given->rank; axis < VKP_MAX_RANK; ++axis) {
        resolved->shape[axis] = 0;
        resolved->strides[axis] = 0;
    }
    return resolve_strides(name, resolved, error);
}

vkp_status vkp_tensor_resolve(const char *name, const vkp_tensor *given, vkp_tensor_rule rule, vkp_tensor *resolved,
                              vkp_error *error) {
    VKP_TRY(resolve_extent(name, given, rule, resolved, error));
    VKP_TRY(check_quantization(name, resolved, error));
    return rule.written ? check_nesting(name, resolved, error) : VKP_OK;
}

vkp_status vkp_tensor_require_shape(const char *name, const vkp_tensor *tensor, const vkp_tensor *expected,
                                    vkp_error *error) {
    const size_t bytes = (size_t)tensor->rank * sizeof tensor->shape[0];
    if (tensor->rank != expected->rank || memcmp(tensor->shape, expected->shape, bytes) != 0) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISMATCH, "%s: the shape is %s, but must be %s", name,
                        vkp_shape_phrase(tensor).text, vkp_shape_phrase(expected).text);
    }
    return VKP_OK;
}

vkp_status vkp_tensor_infer(const char *name, const vkp_tensor *given, const vkp_tensor *expected, bool written,
                            vkp_tensor *resolved, vkp_error *error) {
    VKP_TRY(check_enums(name, given, error));
    if (given->type != expected->type && (given->rank != 0 || given->type != VKP_TYPE_NONE)) {
        return vkp_fail(error, VKP_ERROR_TENSOR_MISMATCH, "%s: the type is %s, but must be %s", name,
                        vkp_type_name(given->type), vkp_type_name(expected->type));
    }
    const vkp_tensor_rule rule = {TYPE_BIT(expected->type), 1, VKP_MAX_RANK, written, expected->shape[1] == 0};
    VKP_TRY(vkp_tensor_resolve(name, given->rank == 0 ? expected : given, rule, resolved, error));
    return vkp_tensor_require_shape(name, resolved, expected, error);
}

static bool measurable(const vkp_tensor *tensor, vkp_tensor *resolved) {
    const vkp_tensor_rule any = {~TYPE_BIT(VKP_TYPE_NONE), 1, VKP_MAX_RANK, false};
    return tensor && resolve_extent("", tensor, any, resolved, NULL) == VKP_OK && tensor->shape[0] > 0;
}

uint64_t vkp_tensor_elements(const vkp_tensor *tensor) {
    vkp_tensor resolved = {0};
    uint64_t elements = measurable(tensor, &resolved) ? 1 : 0;
    for (int32_t axis = 0; axis < resolved.rank; ++axis) {
        elements *= (uint64_t)resolved.shape[axis];
    }
    return elements;
}

uint64_t vkp_tensor_bytes(const vkp_tensor *tensor) {
    vkp_tensor resolved = {0};
    return measurable(tensor, &resolved) ? (uint64_t)reach(&resolved, INT64_MAX) * vkp_type_size(resolved.type) : 0;
}
