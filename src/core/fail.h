/* Reporting errors. */
#ifndef VKP_CORE_FAIL_H
#define VKP_CORE_FAIL_H

#include <stddef.h>

#include <vkpool/error.h>

#define VKP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__GNUC__) && !defined(_WIN32)
#define VKP_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))
#else
#define VKP_PRINTF(format_index)
#endif

/* Fills `error`, if there is one, and returns the status that belongs to `id`. */
vkp_status vkp_fail(vkp_error *error, vkp_error_id id, const char *format, ...) VKP_PRINTF(3);

/* Errors: VKP_ERROR_RESERVED_NOT_ZERO. */
vkp_status vkp_require_zeroed(const char *owner, const void *reserved, size_t size, vkp_error *error);

/* Returns from the calling function if `call` fails. */
#define VKP_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const vkp_status tried = (call);                                                                               \
        if (tried != VKP_OK) {                                                                                         \
            return tried;                                                                                              \
        }                                                                                                              \
    } while (0)

/* Returns from the calling function if `pointer` is null. */
#define VKP_REQUIRE(pointer, error)                                                                                    \
    do {                                                                                                               \
        if (!(pointer)) {                                                                                              \
            (void)vkp_fail(error, VKP_ERROR_NULL_ARGUMENT, "%s is null", #pointer);                                    \
            return VKP_INVALID;                                                                                        \
        }                                                                                                              \
    } while (0)

#endif
