/* Listing devices, and choosing one by index or name. */
#ifndef VKP_VULKAN_SEARCH_H
#define VKP_VULKAN_SEARCH_H

#include "vulkan/instance.h"

/* Finds the device that `wanted` names, and hands over the instance that has it. On failure there is none to close. */
vkp_status vkp_search_device(const vkp_instance_options *options, const char *wanted, vkp_instance *instance,
                             VkPhysicalDevice *device, vkp_error *error);

/* A loader that cannot open files reports only that nothing is installed. Gives VKP_ERROR_OPEN_FILES if that explains
 * `status`, and otherwise `status`. */
vkp_status vkp_blame_file_limit(vkp_status status, vkp_error *error);

#endif
