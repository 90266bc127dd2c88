/* A Vulkan instance, the library's own or the host's, with its functions. */
#ifndef VKP_VULKAN_INSTANCE_H
#define VKP_VULKAN_INSTANCE_H

#include "vulkan/platform.h"
#include "vulkan/support.h"

#define INSTANCE_FUNCTIONS(X)                                                                                          \
    X(vkDestroyInstance)                                                                                               \
    X(vkEnumeratePhysicalDevices)                                                                                      \
    X(vkEnumerateDeviceExtensionProperties)                                                                            \
    X(vkGetPhysicalDeviceProperties)                                                                                   \
    X(vkGetPhysicalDeviceProperties2)                                                                                  \
    X(vkGetPhysicalDeviceFeatures2)                                                                                    \
    X(vkGetPhysicalDeviceFormatProperties)                                                                             \
    X(vkGetPhysicalDeviceMemoryProperties)                                                                             \
    X(vkGetPhysicalDeviceQueueFamilyProperties)                                                                        \
    X(vkCreateDevice)                                                                                                  \
    X(vkGetDeviceProcAddr)

/* Null unless the instance has VK_EXT_debug_utils. */
#define DEBUG_FUNCTIONS(X)                                                                                             \
    X(vkCreateDebugUtilsMessengerEXT)                                                                                  \
    X(vkDestroyDebugUtilsMessengerEXT)                                                                                 \
    X(vkSetDebugUtilsObjectNameEXT)                                                                                    \
    X(vkCmdBeginDebugUtilsLabelEXT)                                                                                    \
    X(vkCmdEndDebugUtilsLabelEXT)

#define DECLARE_FUNCTION(name) PFN_##name name;

typedef struct vkp_instance {
    vkp_loader loader;
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    const VkAllocationCallbacks *callbacks;
    uint32_t api_version;
    bool owned, debug_utils;
    struct {
        INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
        DEBUG_FUNCTIONS(DECLARE_FUNCTION)
    } vk;
} vkp_instance;

/* It and its callbacks outlive the instances that are made with it. */
typedef struct vkp_instance_options {
    const VkAllocationCallbacks *callbacks;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* Null for the system's loader. */
    uint32_t validation;
    vkp_message_callback on_message;
    void *message_user;
} vkp_instance_options;

/* Each starts from a zeroed instance, which is closed afterwards whatever the status. */
vkp_status vkp_instance_create(vkp_instance *instance, const vkp_instance_options *options, vkp_error *error);
vkp_status vkp_instance_borrow(vkp_instance *instance, const vkp_host_device *host,
                               const VkAllocationCallbacks *callbacks, vkp_error *error);
/* On SwiftShader itself, without a loader and so without layers. Errors: VKP_ERROR_NO_DRIVER if it is not there. */
vkp_status vkp_instance_create_swiftshader(vkp_instance *instance, const vkp_instance_options *options,
                                           vkp_error *error);
void vkp_instance_close(vkp_instance *instance);

/* Finds which of `names` are extensions of a device, or of the instance if that is null: bit i of `found` is for
 * names[i]. */
vkp_status vkp_find_extensions(const vkp_instance *instance, VkPhysicalDevice device, const char *const *names,
                               uint32_t count, uint32_t *found, vkp_error *error);

/* Reports that no driver has a device for the library. */
vkp_status vkp_fail_no_driver(vkp_error *error);

#endif
