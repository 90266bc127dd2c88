/* Finding a device, and describing the host's own. vulkan.h has the rules that all these calls share. */
#ifndef VKPOOL_VULKAN_DEVICE_H
#define VKPOOL_VULKAN_DEVICE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "error.h"

VKP_BEGIN_DECLARATIONS

/* The optional features that make some kernels faster. None is ever required. */
typedef enum vkp_feature {
    VKP_FEATURE_STORAGE_8BIT = 1,  /* storageBuffer8BitAccess, with VK_KHR_8bit_storage before Vulkan 1.2. */
    VKP_FEATURE_STORAGE_16BIT = 2, /* storageBuffer16BitAccess. */
    VKP_FEATURE_MAX_ENUM = 0x7fffffff
} vkp_feature;

typedef struct vkp_device_info {
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    char driver[256]; /* Its name and version, for people. */
    VkPhysicalDeviceType type;
    uint32_t api_version, vendor_id, device_id;
    uint32_t features;      /* The vkp_feature bits that it supports. */
    uint32_t subgroup_size; /* 0 without subgroup arithmetic and shuffles in compute shaders. */
    uint64_t memory_bytes;  /* Of its largest device-local heap. */
    bool is_default;        /* In a list: a context that names no device takes this one. */
    uint64_t reserved[16];
} vkp_device_info;

/* Writes the first `capacity` devices that can run the library, and sets `count` to the number of all of them. A
 * device's position is its index. An installed SwiftShader is listed even if the loader does not know it, unless
 * VK_DRIVER_FILES or VK_ICD_FILENAMES chooses the drivers. Any thread.
 * Errors: VKP_ERROR_NO_LOADER, VKP_ERROR_NO_DRIVER, VKP_ERROR_OPEN_FILES. */
VKP_API vkp_status vkp_list_devices(vkp_device_info *devices, uint32_t capacity, uint32_t *count, vkp_error *error);

/* Makes an installed SwiftShader known to the Vulkan loader, by adding it to VK_ADD_DRIVER_FILES, and returns whether
 * there is one. Contexts find SwiftShader without this; a host's own instance and layers such as RenderDoc's do not. It
 * changes the environment, which other threads may read meanwhile, but not change. Later calls change nothing. */
VKP_API bool vkp_expose_swiftshader(void);

/* Picks among the devices of the host's instance, of Vulkan 1.1 or later, by the rule of vkp_context_desc::device.
 * `get_instance_proc_addr` may be null, for the system's loader. Any thread.
 * Errors: VKP_ERROR_NO_LOADER, VKP_ERROR_NO_DRIVER, VKP_ERROR_NO_MATCHING_DEVICE. */
VKP_API vkp_status vkp_choose_device(VkInstance instance, PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                     const char *device, VkPhysicalDevice *chosen, vkp_error *error);

/* A device that the host made, and keeps alive for as long as the context. */
typedef struct vkp_host_device {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    /* Optional. Without it the library opens the system's loader. */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    /* The instance's VkApplicationInfo::apiVersion, at least 1.1; 0 means 1.1. */
    uint32_t api_version;
    /* The vkp_feature bits that the host enabled. No other feature is used. */
    uint32_t features;
    /* The family, with compute, that command buffers are recorded for. */
    uint32_t queue_family;
    /* The instance has VK_EXT_debug_utils enabled: objects get names, and runs get labels. */
    bool debug_utils;
    /* Optional: a queue of that family. Only vkp_run, vkp_plan_run, vkp_submit and the transfers of a vkp_buffer use
     * it, and the host must keep off it during those calls. */
    VkQueue queue;
    uint64_t reserved[16];
} vkp_host_device;

/* What is worth enabling on a device. It points into itself, so do not copy it. */
typedef struct vkp_recommendation {
    uint32_t features; /* For vkp_host_device::features, once they are enabled. */
    uint32_t extension_count;
    const char *extensions[8]; /* Device extensions; static strings. */
    /* The features as a chain for VkDeviceCreateInfo::pNext; null if there are none. A host that chains
     * VkPhysicalDeviceVulkan11Features or VkPhysicalDeviceVulkan12Features sets them there instead. */
    void *chain;
    VkPhysicalDevice8BitStorageFeatures storage_8bit;
    VkPhysicalDevice16BitStorageFeatures storage_16bit;
    uint64_t reserved[64];
} vkp_recommendation;

/* Tells a host what to enable, before it creates its device. It reads `instance`, `physical_device`,
 * `get_instance_proc_addr` and `api_version`. Any thread.
 * Errors: VKP_ERROR_NO_LOADER, VKP_ERROR_DEVICE_LIMIT for a version below 1.1. */
VKP_API vkp_status vkp_recommend_features(const vkp_host_device *host, vkp_recommendation *recommendation,
                                          vkp_error *error);

VKP_END_DECLARATIONS

#endif
