/* The memory behind tensors: presence, size, alignment and overlap. */
#include <inttypes.h>

#include "core/description.h"
#include "core/fail.h"
#include "core/numbers.h"

#define ARRAY_OFFSET(role, name, member) [role] = offsetof(vkp_arrays, member),
static const size_t array_offsets[VKP_ROLE_COUNT] = {VKP_ROLES(ARRAY_OFFSET)};

vkp_array *vkp_arrays_at(vkp_arrays *arrays, vkp_role role) {
    return arrays && (uint32_t)role < VKP_ROLE_COUNT ? (vkp_array *)((char *)arrays + array_offsets[role]) : NULL;
}

vkp_array vkp_array_of(const vkp_arrays *arrays, int32_t role) {
    return *(const vkp_array *)((const char *)arrays + array_offsets[role]);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Sees a tensor as runs of bytes that start at multiples of a pitch. Axes that step at least `coarse` bytes join
 * `pitch`, and the rest make up the run, whose length is returned. */
static int64_t run_bytes(const vkp_tensor *tensor, int64_t coarse, int64_t *pitch) {
    const int64_t element = (int64_t)vkp_type_size(tensor->type);
    int64_t run = element;
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        const int64_t step = tensor->strides[axis] * element;
        if (step < coarse) {
            run += (tensor->shape[axis] - 1) * step;
        } else if (tensor->shape[axis] > 1) {
            *pitch = common_divisor(*pitch, step);
        }
    }
    return run;
}

/* Whether the runs of `b`, which starts `distance` bytes after `a`, all fall between those of `a`. */
static bool interleaves(const vkp_tensor *a, const vkp_tensor *b, uint64_t distance, int64_t coarse) {
    int64_t pitch = 0;
    const uint64_t a_run = (uint64_t)run_bytes(a, coarse, &pitch);
    const uint64_t b_run = (uint64_t)run_bytes(b, coarse, &pitch);
    if (pitch == 0) {
        return distance >= a_run;
    }
    const uint64_t phase = distance % (uint64_t)pitch;
    return phase >= a_run && phase + b_run <= (uint64_t)pitch;
}

static bool is_empty(const vkp_tensor *tensor) {
    bool empty = false;
    for (int32_t axis = 0; axis < tensor->rank; ++axis) {
        empty = empty || tensor->shape[axis] == 0;
    }
    return empty;
}

bool vkp_views_overlap(const vkp_tensor *a, uint64_t a_start, const vkp_tensor *b, uint64_t b_start) {
    const vkp_tensor *pair[2] = {a_start <= b_start ? a : b, a_start <= b_start ? b : a};
    const uint64_t distance = a_start <= b_start ? b_start - a_start : a_start - b_start;
    if (is_empty(a) || is_empty(b) || interleaves(pair[0], pair[1], distance, INT64_MAX)) {
        return false;
    }
    for (int i = 0; i < 2; ++i) {
        for (int32_t axis = 0; axis < pair[i]->rank; ++axis) {
            const int64_t step = pair[i]->strides[axis] * (int64_t)vkp_type_size(pair[i]->type);
            if (interleaves(pair[0], pair[1], distance, step)) {
                return false;
            }
        }
    }
    return true;
}

vkp_status vkp_array_check(const vkp_description *op, const vkp_arrays *arrays, int32_t role, vkp_error *error) {
    VKP_REQUIRE(arrays, error);
    const vkp_tensor *tensor = &op->tensors[role];
    const uint64_t bytes = op->access[role] == VKP_ACCESS_NONE ? 0 : vkp_tensor_bytes(tensor);
    const vkp_array array = vkp_array_of(arrays, role);
    const char *name = vkp_role_name((vkp_role)role);
    if (bytes == 0) {
        return VKP_OK;
    }
    if (!array.data) {
        return vkp_fail(error, VKP_ERROR_MEMORY_MISSING, "%s: data is null, but the operator needs %" PRIu64 " bytes",
                        name, bytes);
    }
    if (array.size == 0) {
        return vkp_fail(
            error, VKP_ERROR_MEMORY_TOO_SMALL,
            "%s: size is 0, but is required: write VKP_ARRAY(array) or {pointer, bytes}; the tensor needs %" PRIu64
            " bytes",
            name, bytes);
    }
    if (array.size < bytes) {
        return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL,
                        "%s: the array has %" PRIu64 " bytes, but the tensor needs %" PRIu64, name,
                        (uint64_t)array.size, bytes);
    }
    if ((uintptr_t)array.data % vkp_type_size(tensor->type) != 0) {
        return vkp_fail(error, VKP_ERROR_MEMORY_MISALIGNED, "%s: data is at %p, but must be aligned for %s", name,
                        array.data, vkp_type_name(tensor->type));
    }
    return VKP_OK;
}

vkp_status vkp_arrays_check(const vkp_description *op, const vkp_arrays *arrays, vkp_error *error) {
    VKP_REQUIRE(arrays, error);
    VKP_TRY(vkp_require_zeroed("vkp_arrays", arrays->reserved, sizeof arrays->reserved, error));
    for (int32_t role = 0; role < VKP_ROLE_COUNT; ++role) {
        VKP_TRY(vkp_array_check(op, arrays, role, error));
    }
    for (int32_t role = 0; role < VKP_ROLE_COUNT; ++role) {
        for (int32_t other = 0; other < VKP_ROLE_COUNT && (op->access[role] & VKP_ACCESS_WRITE); ++other) {
            if (other != role && op->access[other] != VKP_ACCESS_NONE &&
                vkp_views_overlap(&op->tensors[role], (uintptr_t)vkp_array_of(arrays, role).data, &op->tensors[other],
                                  (uintptr_t)vkp_array_of(arrays, other).data)) {
                return vkp_fail(error, VKP_ERROR_MEMORY_OVERLAP, "%s is written, so it must not overlap %s",
                                vkp_role_name((vkp_role)role), vkp_role_name((vkp_role)other));
            }
        }
    }
    return VKP_OK;
}
