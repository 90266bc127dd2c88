/* Where operators run: the CPU reference or a Vulkan device, as the options say. */
#ifndef VKP_COMMAND_RUNNER_H
#define VKP_COMMAND_RUNNER_H

#include <stdatomic.h>

#include <vkpool/vulkan.h>

#include "common/capture.h"
#include "options.h"

typedef struct runner {
    vkp_context *context; /* Null for the reference. */
    const char *name;
    const char *kernel; /* Null unless one is forced. */
    vkp_limits caps;
    vkp_capture capture;
    bool shows_progress;
    atomic_uint validation_messages;
} runner;

/* Refuses options that name an input as an output, so read the inputs first. Call it before any other thread starts,
 * if there is to be a capture. The runner must not move while it is open. */
bool runner_open(runner *device, const options *given, failure *why);

/* Closes a runner, also one that failed to open. Returns `done`, unless the validation layer reports something. */
bool runner_close(runner *device, bool done, failure *why);

/* Fails if the validation layer has reported anything since the last call. */
bool runner_check_validation(runner *device, failure *why);

/* These do nothing without --capture. */
bool runner_begin_capture(runner *device, failure *why);
bool runner_end_capture(runner *device, failure *why);

/* Sets `kernel` to the one that ran. Where the forced kernel does not serve, the usual one runs. */
bool runner_run(runner *device, const vkp_op *op, const vkp_arrays *arrays, const char **kernel, failure *why);

#endif
