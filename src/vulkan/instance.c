#include "vulkan/instance.h"

#include <string.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define GLOBAL_FUNCTION(instance, name) ((PFN_##name)(instance)->loader.get_instance_proc_addr(NULL, #name))

vkp_status vkp_fail_no_driver(vkp_error *error) {
    if (vkp_drivers_are_chosen()) {
        return vkp_fail(error, VKP_ERROR_NO_DRIVER,
                        "no Vulkan 1.1 driver with a device is among those that VK_DRIVER_FILES or VK_ICD_FILENAMES "
                        "names: correct or unset it, or install a driver (on Debian: mesa-vulkan-drivers)");
    }
    return vkp_fail(error, VKP_ERROR_NO_DRIVER,
                    "no Vulkan 1.1 driver with a device was found: install the GPU's driver, or a software one (on "
                    "Debian: mesa-vulkan-drivers for lavapipe, chromium-common for SwiftShader)");
}

static vkp_status open_loader(vkp_instance *instance, PFN_vkGetInstanceProcAddr given, vkp_error *error) {
    instance->loader.get_instance_proc_addr = given;
    if (!given && !vkp_loader_open_system(&instance->loader)) {
        return vkp_fail(error, VKP_ERROR_NO_LOADER,
                        "no Vulkan loader was found: install the GPU's driver (on Debian: libvulkan1, with "
                        "mesa-vulkan-drivers for a software device)");
    }
    return VKP_OK;
}

static vkp_status load_functions(vkp_instance *instance, vkp_error *error) {
#define LOAD(name) instance->vk.name = (PFN_##name)instance->loader.get_instance_proc_addr(instance->handle, #name);
#define REQUIRE(name)                                                                                                  \
    if (!instance->vk.name) {                                                                                          \
        return vkp_fail(error, VKP_ERROR_DEVICE_LIMIT, "the instance has no " #name ": it must be of Vulkan 1.1");     \
    }
    INSTANCE_FUNCTIONS(LOAD)
    INSTANCE_FUNCTIONS(REQUIRE)
    if (instance->debug_utils) {
        DEBUG_FUNCTIONS(LOAD)
        if (!instance->vk.vkCmdBeginDebugUtilsLabelEXT || !instance->vk.vkSetDebugUtilsObjectNameEXT) {
            return vkp_fail(error, VKP_ERROR_PARAMETER, "debug_utils is set, but the instance lacks %s",
                            VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
        }
    }
    return VKP_OK;
}

/* Those of the instance if `device` is null. */
static vkp_status list_extensions(const vkp_instance *instance, VkPhysicalDevice device, uint32_t *count,
                                  VkExtensionProperties *extensions, vkp_error *error) {
    if (device) {
        return vkp_check_result(instance->vk.vkEnumerateDeviceExtensionProperties(device, NULL, count, extensions),
                                "vkEnumerateDeviceExtensionProperties", error);
    }
    return vkp_check_result(GLOBAL_FUNCTION(instance, vkEnumerateInstanceExtensionProperties)(NULL, count, extensions),
                            "vkEnumerateInstanceExtensionProperties", error);
}

vkp_status vkp_find_extensions(const vkp_instance *instance, VkPhysicalDevice device, const char *const *names,
                               uint32_t count, uint32_t *found, vkp_error *error) {
    uint32_t listed = 0;
    VKP_TRY(list_extensions(instance, device, &listed, NULL, error));
    VkExtensionProperties *extensions = NULL;
    VKP_NEW(instance->callbacks, extensions, listed);
    const vkp_status status = list_extensions(instance, device, &listed, extensions, error);
    *found = 0;
    for (uint32_t i = 0; status == VKP_OK && i < listed; i++) {
        for (uint32_t name = 0; name < count; name++) {
            *found |= (uint32_t)(strcmp(extensions[i].extensionName, names[name]) == 0) << name;
        }
    }
    vkp_release(instance->callbacks, extensions);
    return status;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                      VkDebugUtilsMessageTypeFlagsEXT types,
                                                      const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity;
    (void)types;
    const vkp_instance_options *options = user;
    options->on_message(options->message_user, data->pMessageIdName ? data->pMessageIdName : "",
                        data->pMessage ? data->pMessage : "");
    return VK_FALSE;
}

static VkDebugUtilsMessengerCreateInfoEXT messenger_info(const vkp_instance_options *options) {
    return (VkDebugUtilsMessengerCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = forward_message,
        .pUserData = (void *)options,
    };
}

/* Creates the handle from `info`, with the validation that the options ask for. */
static vkp_status create_handle(vkp_instance *instance, const vkp_instance_options *options, VkInstanceCreateInfo info,
                                vkp_error *error) {
    const char *const layer = VALIDATION_LAYER;
    const VkDebugUtilsMessengerCreateInfoEXT messenger = messenger_info(options);
    VkValidationFeatureEnableEXT checks[2];
    VkValidationFeaturesEXT validation = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .pNext = options->on_message ? &messenger : NULL,
        .pEnabledValidationFeatures = checks,
    };
    if (options->validation & VKP_VALIDATE_SYNCHRONIZATION) {
        checks[validation.enabledValidationFeatureCount++] =
            VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    }
    if (options->validation & VKP_VALIDATE_GPU_ASSISTED) {
        checks[validation.enabledValidationFeatureCount++] = VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT;
    }
    if (options->validation) {
        info.pNext = &validation;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
    }

    VkInstance handle = NULL;
    const VkResult result = GLOBAL_FUNCTION(instance, vkCreateInstance)(&info, instance->callbacks, &handle);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        return vkp_fail_no_driver(error);
    }
    if (result == VK_ERROR_LAYER_NOT_PRESENT && options->validation) {
        return vkp_fail(error, VKP_ERROR_NO_VALIDATION,
                        "validation needs " VALIDATION_LAYER ": install the Vulkan SDK (on Debian: "
                        "vulkan-validationlayers)");
    }
    VKP_TRY(vkp_check_result(result, "vkCreateInstance", error));
    instance->handle = handle;
    return load_functions(instance, error);
}

static vkp_status create_messenger(vkp_instance *instance, const vkp_instance_options *options, vkp_error *error) {
    const VkDebugUtilsMessengerCreateInfoEXT info = messenger_info(options);
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    VKP_TRY(vkp_check_result(
        instance->vk.vkCreateDebugUtilsMessengerEXT(instance->handle, &info, instance->callbacks, &messenger),
        "vkCreateDebugUtilsMessengerEXT", error));
    instance->messenger = messenger;
    return VKP_OK;
}

static vkp_status create_on_loader(vkp_instance *instance, const vkp_instance_options *options, vkp_error *error) {
    instance->owned = true;
    instance->callbacks = options->callbacks;
    instance->api_version = VK_API_VERSION_1_1;
    if (!GLOBAL_FUNCTION(instance, vkEnumerateInstanceVersion)) {
        return vkp_fail(error, VKP_ERROR_NO_LOADER, "the Vulkan loader is older than 1.1: install a newer one");
    }

    enum { DEBUG_UTILS, PORTABILITY, WANTED };
    const char *const wanted[WANTED] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, "VK_KHR_portability_enumeration"};
    uint32_t found = 0;
    VKP_TRY(vkp_find_extensions(instance, NULL, wanted, WANTED, &found, error));

    const char *extensions[WANTED + 1];
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "vkpool", .apiVersion = instance->api_version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .ppEnabledExtensionNames = extensions};
    instance->debug_utils = options->validation || (found & 1U << DEBUG_UTILS);
    if (instance->debug_utils) {
        extensions[info.enabledExtensionCount++] = wanted[DEBUG_UTILS];
    }
    /* Without this, the loader hides MoltenVK. */
    if (found & 1U << PORTABILITY) {
        extensions[info.enabledExtensionCount++] = wanted[PORTABILITY];
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    if (options->validation) {
        extensions[info.enabledExtensionCount++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    }
    VKP_TRY(create_handle(instance, options, info, error));
    return options->validation && options->on_message ? create_messenger(instance, options, error) : VKP_OK;
}

vkp_status vkp_instance_create(vkp_instance *instance, const vkp_instance_options *options, vkp_error *error) {
    VKP_TRY(open_loader(instance, options->get_instance_proc_addr, error));
    return create_on_loader(instance, options, error);
}

vkp_status vkp_instance_create_swiftshader(vkp_instance *instance, const vkp_instance_options *options,
                                           vkp_error *error) {
    if (!vkp_loader_open_swiftshader(&instance->loader)) {
        return vkp_fail_no_driver(error);
    }
    return create_on_loader(instance, options, error);
}

vkp_status vkp_instance_borrow(vkp_instance *instance, const vkp_host_device *host,
                               const VkAllocationCallbacks *callbacks, vkp_error *error) {
    VKP_REQUIRE(host->instance, error);
    VKP_REQUIRE_ZERO(host->reserved);
    instance->handle = host->instance;
    instance->callbacks = callbacks;
    instance->debug_utils = host->debug_utils;
    instance->api_version = host->api_version ? host->api_version : VK_API_VERSION_1_1;
    if (instance->api_version < VK_API_VERSION_1_1) {
        return vkp_fail(error, VKP_ERROR_DEVICE_LIMIT, "api_version is %u.%u, but must be at least 1.1",
                        VK_API_VERSION_MAJOR(instance->api_version), VK_API_VERSION_MINOR(instance->api_version));
    }
    VKP_TRY(open_loader(instance, host->get_instance_proc_addr, error));
    return load_functions(instance, error);
}

void vkp_instance_close(vkp_instance *instance) {
    if (instance->messenger) {
        instance->vk.vkDestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, instance->callbacks);
    }
    if (instance->owned && instance->vk.vkDestroyInstance) {
        instance->vk.vkDestroyInstance(instance->handle, instance->callbacks);
    }
    vkp_loader_close(&instance->loader);
    *instance = (vkp_instance){0};
}
