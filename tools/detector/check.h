/* The example cannot go on after a failure, so these print the cause and end the process. */
#ifndef DETECTOR_CHECK_H
#define DETECTOR_CHECK_H

#include <volk.h>

#include "common/failure.h"

_Noreturn void stop(const failure *why);
_Noreturn void stop_because(int status, const char *cause);

/* For the status of a vkpool call that was given `error`. */
void check(vkp_status status, const vkp_error *error);

/* The caller frees them. */
void *allocate_zeros(size_t bytes);

void check_vulkan(VkResult result, const char *function);
#define CHECKED(function, ...) check_vulkan(function(__VA_ARGS__), #function)

#endif
