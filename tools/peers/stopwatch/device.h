/* What the layer's dealings with the loader need of its timing. */
#ifndef VKP_PEERS_STOPWATCH_DEVICE_H
#define VKP_PEERS_STOPWATCH_DEVICE_H

#include <vulkan/vulkan_core.h>

/* Takes a new device, and the lookup of the next layer. */
VkResult stopwatch_attach(VkDevice device, const VkPhysicalDeviceProperties *properties,
                          PFN_vkGetDeviceProcAddr lookup);

/* Null unless the stopwatch stands in for that device function. */
PFN_vkVoidFunction stopwatch_hook(const char *name);

#endif
