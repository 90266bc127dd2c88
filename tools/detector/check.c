#include "check.h"

#include <stdlib.h>

void stop_because(int status, const char *cause) {
    (void)fflush(stdout);
    print_line(stderr, "vkpool-detector: %s", cause);
    _Exit(status); /* Frames may be in flight, and a driver's exit handlers do not expect that. */
}

void stop(const failure *why) {
    stop_because(why->status, why->message);
}

void check(vkp_status status, const vkp_error *error) {
    if (status == VKP_OK) {
        return;
    }
    failure why;
    failure_from_error(&why, error);
    stop(&why);
}

void *allocate_zeros(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        stop_because(STATUS_FAILED, "out of memory");
    }
    return memory;
}

void check_vulkan(VkResult result, const char *function) {
    if (result >= VK_SUCCESS) {
        return;
    }
    bool no_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
    failure why;
    failure_set(&why, STATUS_FAILED, "%s failed with VkResult %d%s", function, (int)result,
                no_memory ? ": out of memory; try a smaller --size, or a larger --min-size" : "");
    stop(&why);
}
