/* Listing devices, and choosing one by index or name. */
#ifndef VKP_VULKAN_SEARCH_H
#define VKP_VULKAN_SEARCH_H

#include "vulkan/instance.h"

/* Finds the device that `wanted` names, and hands over the instance that has it. On failure there is none to close. */
vkp_status vkp_search_device(const vkp_instance_options *options, const char *wanted, vkp_instance *instance,
                             VkPhysicalDevice *device, vkp_error *error);

#endif
