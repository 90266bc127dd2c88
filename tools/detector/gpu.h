/* The host's own instance, device and queue, and vkpool's context on them. No optional feature is enabled. */
#ifndef DETECTOR_GPU_H
#define DETECTOR_GPU_H

#include "check.h"

#include <vkpool/vulkan.h>

#define API_VERSION VK_API_VERSION_1_1

typedef struct gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;
    vkp_context *context;
    bool timestamps, debug_utils;
    _Atomic unsigned validation_messages;
} gpu;

/* `device` is as in vkp_context_desc. `host` must stay where it is: the validation layer counts its messages there. */
void gpu_open(gpu *host, const char *device, bool validate);
void gpu_close(gpu *host);

/* For debuggers. Without VK_EXT_debug_utils they do nothing. */
void gpu_name(const gpu *host, VkObjectType type, uint64_t handle, const char *name);
void gpu_begin_label(const gpu *host, VkCommandBuffer commands, const char *name);
void gpu_end_label(const gpu *host, VkCommandBuffer commands);

#endif
