/* What a physical device offers. */
#ifndef VKP_VULKAN_PHYSICAL_H
#define VKP_VULKAN_PHYSICAL_H

#include "vulkan/instance.h"

#define ALL_FEATURES ((uint32_t)VKP_FEATURE_STORAGE_8BIT | (uint32_t)VKP_FEATURE_STORAGE_16BIT)
#define MAX_QUEUE_FAMILIES 16
/* Its header is among the beta extensions. */
#define PORTABILITY_SUBSET_EXTENSION "VK_KHR_portability_subset"

typedef struct vkp_physical {
    VkPhysicalDevice handle;
    vkp_device_info info;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t family_count;
    VkDriverId driver_id; /* 0 if the driver does not say. */
    uint32_t cores;       /* The same. */
    VkDeviceSize max_allocation;
    bool storage_8bit_is_core;
    bool portability_subset; /* A device that has this extension must enable it. */
} vkp_physical;

/* Errors: VKP_ERROR_DEVICE_LIMIT for a device older than Vulkan 1.1. */
vkp_status vkp_physical_describe(const vkp_instance *instance, VkPhysicalDevice handle, vkp_physical *physical,
                                 vkp_error *error);

/* Fills a recommendation with `features`, which the device supports. */
void vkp_physical_recommend(const vkp_physical *physical, uint32_t features, vkp_recommendation *recommendation);

static inline bool vkp_is_swiftshader(const vkp_physical *physical) {
    return physical->driver_id == VK_DRIVER_ID_GOOGLE_SWIFTSHADER;
}

#endif
