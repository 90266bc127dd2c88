/* A command buffer with a pool and a fence of its own. */
#ifndef DETECTOR_COMMANDS_H
#define DETECTOR_COMMANDS_H

#include "gpu.h"

typedef struct gpu_commands {
    VkCommandPool pool;
    VkCommandBuffer buffer;
    VkFence fence;
} gpu_commands;

gpu_commands commands_create(const gpu *host);
void commands_destroy(const gpu *host, const gpu_commands *commands);

/* Call these in turn, any number of times. */
void commands_begin(const gpu *host, const gpu_commands *commands);
void commands_submit(const gpu *host, const gpu_commands *commands);
void commands_wait(const gpu *host, const gpu_commands *commands);

#endif
