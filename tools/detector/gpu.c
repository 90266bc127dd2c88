#include "gpu.h"

#include <string.h>

enum { MOST_EXTENSIONS = 256, MOST_QUEUE_FAMILIES = 32 };

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity;
    (void)type;
    gpu *host = user;
    host->validation_messages++;
    print_line(stderr, "validation: %s", data->pMessage);
    return VK_FALSE;
}

static bool has_debug_utils(void) {
    static VkExtensionProperties extensions[MOST_EXTENSIONS];
    uint32_t count = MOST_EXTENSIONS;
    CHECKED(vkEnumerateInstanceExtensionProperties, NULL, &count, extensions);
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(extensions[i].extensionName, VK_EXT_DEBUG_UTILS_EXTENSION_NAME) == 0) {
            return true;
        }
    }
    return false;
}

static void check_instance(VkResult result) {
    if (result == VK_ERROR_LAYER_NOT_PRESENT) {
        stop_because(STATUS_FAILED, "--validate needs VK_LAYER_KHRONOS_validation (Debian: vulkan-validationlayers)");
    }
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        stop_because(STATUS_FAILED, "there is no Vulkan 1.1 driver. Install the GPU's, or a software one (Debian: "
                                    "mesa-vulkan-drivers for lavapipe, chromium-common for SwiftShader)");
    }
    check_vulkan(result, "vkCreateInstance");
}

static void create_instance(gpu *host, bool validate) {
    VkDebugUtilsMessengerCreateInfoEXT messenger = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                                                                   VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
                                                    .pfnUserCallback = on_message,
                                                    .pUserData = host};
    VkValidationFeatureEnableEXT synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                        .pNext = &messenger,
                                        .enabledValidationFeatureCount = 1,
                                        .pEnabledValidationFeatures = &synchronization};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "vkpool-detector", .apiVersion = API_VERSION};
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    host->debug_utils = validate || has_debug_utils();
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = validate ? &features : NULL,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = validate,
                                 .ppEnabledLayerNames = &layer,
                                 .enabledExtensionCount = validate ? 2 : host->debug_utils,
                                 .ppEnabledExtensionNames = extensions};
    check_instance(vkCreateInstance(&info, NULL, &host->instance));
    volkLoadInstance(host->instance);
    if (validate) {
        CHECKED(vkCreateDebugUtilsMessengerEXT, host->instance, &messenger, NULL, &host->messenger);
    }
}

static void choose_device(gpu *host, const char *device) {
    vkp_error error;
    check(vkp_choose_device(host->instance, vkGetInstanceProcAddr, device, &host->physical_device, &error), &error);
    vkGetPhysicalDeviceProperties(host->physical_device, &host->properties);
}

static void choose_queue_family(gpu *host) {
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(host->physical_device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & needed) == needed) {
            host->queue_family = i;
            host->timestamps = families[i].timestampValidBits > 0;
            return;
        }
    }
    stop_because(STATUS_FAILED, "the device has no graphics queue. Choose another with --device");
}

static void create_device(gpu *host) {
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = host->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    CHECKED(vkCreateDevice, host->physical_device, &info, NULL, &host->device);
    volkLoadDevice(host->device);
    vkGetDeviceQueue(host->device, host->queue_family, 0, &host->queue);
}

static void create_context(gpu *host) {
    vkp_host_device device = {.instance = host->instance,
                              .physical_device = host->physical_device,
                              .device = host->device,
                              .get_instance_proc_addr = vkGetInstanceProcAddr,
                              .api_version = API_VERSION,
                              .queue_family = host->queue_family, /* No queue is given: vkpool only records. */
                              .debug_utils = host->debug_utils};
    vkp_error error;
    check(vkp_context_create(&(vkp_context_desc){.host = &device}, &host->context, &error), &error);
}

void gpu_open(gpu *host, const char *device, bool validate) {
    *host = (gpu){0};
    vkp_expose_swiftshader();
    if (volkInitialize() != VK_SUCCESS) {
        stop_because(STATUS_FAILED, "there is no Vulkan loader. Install it (Debian: libvulkan1)");
    }
    create_instance(host, validate);
    choose_device(host, device);
    choose_queue_family(host);
    create_device(host);
    create_context(host);
}

void gpu_close(gpu *host) {
    vkp_context_destroy(host->context);
    vkDestroyDevice(host->device, NULL);
    if (host->messenger) {
        vkDestroyDebugUtilsMessengerEXT(host->instance, host->messenger, NULL);
    }
    vkDestroyInstance(host->instance, NULL);
}

void gpu_name(const gpu *host, VkObjectType type, uint64_t handle, const char *name) {
    VkDebugUtilsObjectNameInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                          .objectType = type,
                                          .objectHandle = handle,
                                          .pObjectName = name};
    if (host->debug_utils) {
        CHECKED(vkSetDebugUtilsObjectNameEXT, host->device, &info);
    }
}

void gpu_begin_label(const gpu *host, VkCommandBuffer commands, const char *name) {
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    if (host->debug_utils) {
        vkCmdBeginDebugUtilsLabelEXT(commands, &label);
    }
}

void gpu_end_label(const gpu *host, VkCommandBuffer commands) {
    if (host->debug_utils) {
        vkCmdEndDebugUtilsLabelEXT(commands);
    }
}
