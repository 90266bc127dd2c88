/* Statuses and errors. The library never prints, aborts or exits: every failure comes back through these types. */
#ifndef VKPOOL_ERROR_H
#define VKPOOL_ERROR_H

#include <stdint.h>

#include "export.h"

VKP_BEGIN_DECLARATIONS

/* What kind of failure a call met. */
typedef enum vkp_status {
    VKP_OK = 0,
    VKP_INVALID = 1,       /* The request breaks a rule; no other device would accept it. */
    VKP_UNSUPPORTED = 2,   /* The request makes sense, but is beyond the library or this device. */
    VKP_OUT_OF_MEMORY = 3, /* Host or device memory ran out. The call changed nothing. */
    VKP_DEVICE_LOST = 4,   /* Destroy the context and everything made from it. */
    VKP_NO_DEVICE = 5,     /* No loader, no driver, or no device that matches. */
    VKP_DRIVER_FAILED = 6, /* A Vulkan call failed in another way. */
    VKP_STATUS_MAX_ENUM = 0x7fffffff
} vkp_status;

/* Which rule was broken. Values and names never change; later releases may add more. */
typedef enum vkp_error_id {
    VKP_ERROR_NONE = 0,

    /* Any description. */
    VKP_ERROR_NULL_ARGUMENT = 1,
    VKP_ERROR_RESERVED_NOT_ZERO = 2,
    VKP_ERROR_UNKNOWN_ENUM = 3,
    VKP_ERROR_LIMIT = 4, /* Past one of the library's stated limits. */

    /* Tensors. */
    VKP_ERROR_TENSOR_MISSING = 100,
    VKP_ERROR_TENSOR_RANK = 101,
    VKP_ERROR_TENSOR_SHAPE = 102,
    VKP_ERROR_TENSOR_STRIDES = 103,
    VKP_ERROR_TENSOR_TYPE = 104,
    VKP_ERROR_TENSOR_QUANTIZATION = 105,
    VKP_ERROR_TENSOR_MISMATCH = 106, /* Two tensors, or a given output and the inferred one, disagree. */

    /* Operators. */
    VKP_ERROR_PARAMETER = 200,
    VKP_ERROR_PARAMETER_UNSUPPORTED = 201,
    VKP_ERROR_NO_OUTPUT = 202, /* The window does not fit: an output size would be below 1. */
    VKP_ERROR_NOT_AN_OPERATOR = 203,
    VKP_ERROR_NO_BACKWARD = 204,
    VKP_ERROR_REGION = 205,

    /* Problem strings. */
    VKP_ERROR_UNKNOWN_OPERATOR = 300,
    VKP_ERROR_UNKNOWN_KEY = 301,
    VKP_ERROR_KEY_MISSING = 302,
    VKP_ERROR_KEY_VALUE = 303,
    VKP_ERROR_AMBIGUOUS_RANK = 304, /* The first axis of an array may be its images or its channels. */

    /* Host arrays, buffers and images. */
    VKP_ERROR_MEMORY_MISSING = 400,
    VKP_ERROR_MEMORY_TOO_SMALL = 401,
    VKP_ERROR_MEMORY_MISALIGNED = 402,
    VKP_ERROR_MEMORY_OVERLAP = 403,
    VKP_ERROR_IMAGE = 404,
    VKP_ERROR_RESIZE = 405, /* The operator given to an update is not one that the plan can run. */

    /* Devices. */
    VKP_ERROR_NO_LOADER = 500,
    VKP_ERROR_NO_DRIVER = 501,
    VKP_ERROR_NO_MATCHING_DEVICE = 502,
    VKP_ERROR_NO_QUEUE = 503,
    VKP_ERROR_DEVICE_LIMIT = 504,
    VKP_ERROR_HOST_MEMORY = 505,
    VKP_ERROR_DEVICE_MEMORY = 506,
    VKP_ERROR_DEVICE_LOST = 507,
    VKP_ERROR_VULKAN_CALL = 508,
    VKP_ERROR_NO_VALIDATION = 509,
    VKP_ERROR_OPEN_FILES = 510, /* The process has too many open files to load a driver. */

    VKP_ERROR_ID_MAX_ENUM = 0x7fffffff
} vkp_error_id;

#define VKP_MESSAGE_SIZE 488

/* The last argument of every call that can fail. It may be null, and is written only on failure. */
typedef struct vkp_error {
    vkp_status status;
    vkp_error_id id;
    char message[VKP_MESSAGE_SIZE]; /* The field, its value and the rule. For people: the wording may change. */
    uint64_t reserved[2];
} vkp_error;

/* Stable names, such as "invalid" and "tensor_rank"; "unknown" for other values. Static strings. Any thread. */
VKP_API const char *vkp_status_name(vkp_status status);
VKP_API const char *vkp_error_id_name(vkp_error_id id);

VKP_END_DECLARATIONS

#endif
