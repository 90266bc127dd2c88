#include "core/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct error_entry {
    vkp_error_id id;
    vkp_status status;
    const char *name;
} error_entry;

static const error_entry errors[] = {
    {VKP_ERROR_NONE, VKP_OK, "none"},
    {VKP_ERROR_NULL_ARGUMENT, VKP_INVALID, "null_argument"},
    {VKP_ERROR_RESERVED_NOT_ZERO, VKP_INVALID, "reserved_not_zero"},
    {VKP_ERROR_UNKNOWN_ENUM, VKP_INVALID, "unknown_enum"},
    {VKP_ERROR_LIMIT, VKP_UNSUPPORTED, "limit"},
    {VKP_ERROR_TENSOR_MISSING, VKP_INVALID, "tensor_missing"},
    {VKP_ERROR_TENSOR_RANK, VKP_INVALID, "tensor_rank"},
    {VKP_ERROR_TENSOR_SHAPE, VKP_INVALID, "tensor_shape"},
    {VKP_ERROR_TENSOR_STRIDES, VKP_INVALID, "tensor_strides"},
    {VKP_ERROR_TENSOR_TYPE, VKP_INVALID, "tensor_type"},
    {VKP_ERROR_TENSOR_QUANTIZATION, VKP_INVALID, "tensor_quantization"},
    {VKP_ERROR_TENSOR_MISMATCH, VKP_INVALID, "tensor_mismatch"},
    {VKP_ERROR_PARAMETER, VKP_INVALID, "parameter"},
    {VKP_ERROR_PARAMETER_UNSUPPORTED, VKP_UNSUPPORTED, "parameter_unsupported"},
    {VKP_ERROR_NO_OUTPUT, VKP_INVALID, "no_output"},
    {VKP_ERROR_NOT_AN_OPERATOR, VKP_INVALID, "not_an_operator"},
    {VKP_ERROR_NO_BACKWARD, VKP_UNSUPPORTED, "no_backward"},
    {VKP_ERROR_REGION, VKP_INVALID, "region"},
    {VKP_ERROR_UNKNOWN_OPERATOR, VKP_INVALID, "unknown_operator"},
    {VKP_ERROR_UNKNOWN_KEY, VKP_INVALID, "unknown_key"},
    {VKP_ERROR_KEY_MISSING, VKP_INVALID, "key_missing"},
    {VKP_ERROR_KEY_VALUE, VKP_INVALID, "key_value"},
    {VKP_ERROR_AMBIGUOUS_RANK, VKP_INVALID, "ambiguous_rank"},
    {VKP_ERROR_MEMORY_MISSING, VKP_INVALID, "memory_missing"},
    {VKP_ERROR_MEMORY_TOO_SMALL, VKP_INVALID, "memory_too_small"},
    {VKP_ERROR_MEMORY_MISALIGNED, VKP_INVALID, "memory_misaligned"},
    {VKP_ERROR_MEMORY_OVERLAP, VKP_INVALID, "memory_overlap"},
    {VKP_ERROR_IMAGE, VKP_INVALID, "image"},
    {VKP_ERROR_RESIZE, VKP_INVALID, "resize"},
    {VKP_ERROR_NO_LOADER, VKP_NO_DEVICE, "no_loader"},
    {VKP_ERROR_NO_DRIVER, VKP_NO_DEVICE, "no_driver"},
    {VKP_ERROR_NO_MATCHING_DEVICE, VKP_NO_DEVICE, "no_matching_device"},
    {VKP_ERROR_NO_QUEUE, VKP_INVALID, "no_queue"},
    {VKP_ERROR_DEVICE_LIMIT, VKP_UNSUPPORTED, "device_limit"},
    {VKP_ERROR_HOST_MEMORY, VKP_OUT_OF_MEMORY, "host_memory"},
    {VKP_ERROR_DEVICE_MEMORY, VKP_OUT_OF_MEMORY, "device_memory"},
    {VKP_ERROR_DEVICE_LOST, VKP_DEVICE_LOST, "device_lost"},
    {VKP_ERROR_VULKAN_CALL, VKP_DRIVER_FAILED, "vulkan_call"},
    {VKP_ERROR_NO_VALIDATION, VKP_NO_DEVICE, "no_validation"},
    {VKP_ERROR_OPEN_FILES, VKP_NO_DEVICE, "open_files"},
};

static error_entry find_error(vkp_error_id id) {
    for (size_t i = 0; i < VKP_COUNT(errors); ++i) {
        if (errors[i].id == id) {
            return errors[i];
        }
    }
    return (error_entry){id, VKP_INVALID, "unknown"};
}

const char *vkp_status_name(vkp_status status) {
    static const char *const names[] = {"ok",          "invalid",   "unsupported",  "out_of_memory",
                                        "device_lost", "no_device", "driver_failed"};
    return (uint32_t)status < VKP_COUNT(names) ? names[status] : "unknown";
}

const char *vkp_error_id_name(vkp_error_id id) {
    return find_error(id).name;
}

vkp_status vkp_fail(vkp_error *error, vkp_error_id id, const char *format, ...) {
    /* The arguments may point into `error`, to add to an earlier message. */
    vkp_error failure = {.status = find_error(id).status, .id = id};
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(failure.message, sizeof failure.message, format, arguments);
        va_end(arguments);
        *error = failure;
    }
    return failure.status;
}

vkp_status vkp_require_zeroed(const char *owner, const void *reserved, size_t size, vkp_error *error) {
    const unsigned char *bytes = reserved;
    for (size_t i = 0; i < size; ++i) {
        if (bytes[i] != 0) {
            return vkp_fail(error, VKP_ERROR_RESERVED_NOT_ZERO,
                            "the reserved space of %s is not zero; start from a zeroed struct", owner);
        }
    }
    return VKP_OK;
}
