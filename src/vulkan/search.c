#include "vulkan/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vulkan/physical.h"

#define MAX_DEVICES 32
#define GOOGLE_VENDOR 0x1ae0

typedef struct candidate {
    vkp_instance *instance;
    VkPhysicalDevice handle;
    VkPhysicalDeviceType type;
    bool swiftshader;
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
} candidate;

typedef struct device_search {
    vkp_instance loader, swiftshader;
    candidate devices[MAX_DEVICES + 1];
    uint32_t count;
    vkp_error why_empty; /* Why the loader gave no device. */
} device_search;

/* SwiftShader goes last, so that indices do not depend on whether the loader knows it. */
static void add_candidate(device_search *search, const candidate *device) {
    uint32_t at = search->count++;
    for (; at > 0 && search->devices[at - 1].swiftshader && !device->swiftshader; at--) {
        search->devices[at] = search->devices[at - 1];
    }
    search->devices[at] = *device;
}

static vkp_status add_devices(device_search *search, vkp_instance *instance, vkp_error *error) {
    VkPhysicalDevice handles[MAX_DEVICES + 1];
    uint32_t count = search->count == 0 ? MAX_DEVICES : 1;
    const VkResult result = instance->vk.vkEnumeratePhysicalDevices(instance->handle, &count, handles);
    /* This is how the loader says that no driver found a device. */
    if (result == VK_ERROR_INITIALIZATION_FAILED) {
        return vkp_fail_no_driver(error);
    }
    VKP_TRY(vkp_check_result(result, "vkEnumeratePhysicalDevices", error));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        instance->vk.vkGetPhysicalDeviceProperties(handles[i], &properties);
        if (properties.apiVersion >= VK_API_VERSION_1_1) {
            candidate device = {instance, handles[i], properties.deviceType,
                                properties.vendorID == GOOGLE_VENDOR && strstr(properties.deviceName, "SwiftShader")};
            memcpy(device.name, properties.deviceName, sizeof device.name);
            add_candidate(search, &device);
        }
    }
    return search->count ? VKP_OK : vkp_fail_no_driver(error);
}

static vkp_status pass_on(const vkp_error *cause, vkp_error *error) {
    if (error) {
        *error = *cause;
    }
    return cause->status;
}

/* A missing loader or driver is no failure yet: SwiftShader may serve. */
static vkp_status add_loader_devices(device_search *search, const vkp_instance_options *options, vkp_error *error) {
    vkp_error *cause = &search->why_empty;
    if (vkp_instance_create(&search->loader, options, cause) == VKP_OK &&
        add_devices(search, &search->loader, cause) == VKP_OK) {
        return VKP_OK;
    }
    return cause->id == VKP_ERROR_NO_LOADER || cause->id == VKP_ERROR_NO_DRIVER ? VKP_OK : pass_on(cause, error);
}

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool contains(const char *text, const char *part) {
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && lower_case(text[i]) == lower_case(part[i])) {
            i++;
        }
        if (!part[i]) {
            return true;
        }
    }
    return false;
}

/* Adds an installed SwiftShader that the loader does not list. Where the user chose the drivers, or there is no loader,
 * it is added only if `wanted` names it. */
static vkp_status add_swiftshader(device_search *search, const vkp_instance_options *options, const char *wanted,
                                  vkp_error *error) {
    const bool listed = search->count > 0 && search->devices[search->count - 1].swiftshader;
    const bool welcome = !vkp_drivers_are_chosen() && search->why_empty.id != VKP_ERROR_NO_LOADER;
    const bool named = *wanted && contains("swiftshader", wanted);
    if (listed || options->validation || options->get_instance_proc_addr || !(welcome || named)) {
        return VKP_OK;
    }
    vkp_error cause;
    if (vkp_instance_create_swiftshader(&search->swiftshader, options, &cause) == VKP_OK &&
        add_devices(search, &search->swiftshader, &cause) == VKP_OK) {
        return VKP_OK;
    }
    return cause.id == VKP_ERROR_NO_DRIVER ? VKP_OK : pass_on(&cause, error);
}

static int preference(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 0;
    default:
        return 1;
    }
}

static bool has_name(const candidate *device, const char *wanted) {
    /* lavapipe's device is named after its rasteriser. */
    return !*wanted || contains(device->name, wanted) ||
           (contains(device->name, "llvmpipe") && contains("lavapipe", wanted));
}

static const candidate *choose(const device_search *search, const char *wanted) {
    /* A longer number, such as 4090, is part of a name. */
    const size_t length = strlen(wanted);
    if (length >= 1 && length <= 2 && strspn(wanted, "0123456789") == length) {
        const unsigned long index = strtoul(wanted, NULL, 10);
        return index < search->count ? &search->devices[index] : NULL;
    }
    const candidate *best = NULL;
    for (uint32_t i = 0; i < search->count; i++) {
        const candidate *device = &search->devices[i];
        if (has_name(device, wanted) && (!best || preference(device->type) > preference(best->type))) {
            best = device;
        }
    }
    return best;
}

static vkp_status fail_to_choose(const device_search *search, const char *wanted, vkp_error *error) {
    if (search->count == 0) {
        return pass_on(&search->why_empty, error);
    }
    const char *advice = "";
    if (vkp_drivers_are_chosen()) {
        advice = " (VK_DRIVER_FILES or VK_ICD_FILENAMES chooses the drivers)";
    } else if (contains("swiftshader", wanted)) {
        advice = " (on Debian, install chromium-common)";
    } else if (contains("lavapipe llvmpipe", wanted)) {
        advice = " (on Debian, install mesa-vulkan-drivers)";
    }
    char list[VKP_MESSAGE_SIZE] = "";
    for (uint32_t i = 0; i < search->count; i++) {
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%u: %.64s", i ? "; " : "", i, search->devices[i].name);
    }
    char name[VKP_NAME_SIZE];
    vkp_copy_name(name, wanted);
    return vkp_fail(error, VKP_ERROR_NO_MATCHING_DEVICE,
                    "no device matches '%s'%s; choose an index or a part of a name from %s", name, advice, list);
}

static void close_search(device_search *search) {
    vkp_instance_close(&search->swiftshader);
    vkp_instance_close(&search->loader);
    *search = (device_search){0};
}

vkp_status vkp_blame_file_limit(vkp_status status, vkp_error *error) {
    if ((status == VKP_NO_DEVICE || status == VKP_DRIVER_FAILED) && vkp_files_are_used_up()) {
        return vkp_fail(error, VKP_ERROR_OPEN_FILES,
                        "the process has too many open files to load a Vulkan driver: close some, or raise the limit "
                        "(ulimit -n)");
    }
    return status;
}

static vkp_status gather(device_search *search, const vkp_instance_options *options, const char *wanted,
                         vkp_error *error) {
    VKP_TRY(add_loader_devices(search, options, error));
    return choose(search, wanted) ? VKP_OK : add_swiftshader(search, options, wanted, error);
}

static vkp_status find(device_search *search, const vkp_instance_options *options, const char *wanted,
                       vkp_instance *instance, VkPhysicalDevice *device, vkp_error *error) {
    VKP_TRY(gather(search, options, wanted, error));
    const candidate *chosen = choose(search, wanted);
    /* The loader's functions work only on handles that it made, so it must load SwiftShader itself. */
    if (chosen && chosen->instance == &search->swiftshader && search->why_empty.id != VKP_ERROR_NO_LOADER &&
        vkp_loader_add_swiftshader()) {
        close_search(search);
        VKP_TRY(gather(search, options, wanted, error));
        chosen = choose(search, wanted);
    }
    if (!chosen) {
        return fail_to_choose(search, wanted, error);
    }
    *device = chosen->handle;
    *instance = *chosen->instance;
    *chosen->instance = (vkp_instance){0};
    return VKP_OK;
}

vkp_status vkp_search_device(const vkp_instance_options *options, const char *wanted, vkp_instance *instance,
                             VkPhysicalDevice *device, vkp_error *error) {
    device_search search = {0};
    const vkp_status status = find(&search, options, wanted ? wanted : "", instance, device, error);
    close_search(&search);
    return status;
}

static vkp_status list(device_search *search, vkp_device_info *devices, uint32_t capacity, vkp_error *error) {
    const vkp_instance_options options = {0};
    VKP_TRY(add_loader_devices(search, &options, error));
    VKP_TRY(add_swiftshader(search, &options, "", error));
    const candidate *preferred = choose(search, "");
    if (!preferred) {
        return fail_to_choose(search, "", error);
    }
    for (uint32_t i = 0; i < search->count && i < capacity; i++) {
        const candidate *device = &search->devices[i];
        vkp_physical physical;
        VKP_TRY(vkp_physical_describe(device->instance, device->handle, &physical, error));
        devices[i] = physical.info;
        devices[i].is_default = device == preferred;
    }
    return VKP_OK;
}

vkp_status vkp_list_devices(vkp_device_info *devices, uint32_t capacity, uint32_t *count, vkp_error *error) {
    VKP_REQUIRE(count, error);
    if (capacity > 0) {
        VKP_REQUIRE(devices, error);
    }
    device_search search = {0};
    const vkp_status status = list(&search, devices, capacity, error);
    *count = status == VKP_OK ? search.count : 0;
    close_search(&search);
    return vkp_blame_file_limit(status, error);
}

static vkp_status choose_for_host(device_search *search, const vkp_host_device *host, const char *wanted,
                                  VkPhysicalDevice *device, vkp_error *error) {
    VKP_TRY(vkp_instance_borrow(&search->loader, host, NULL, error));
    VKP_TRY(add_devices(search, &search->loader, error));
    const candidate *chosen = choose(search, wanted);
    if (!chosen) {
        return fail_to_choose(search, wanted, error);
    }
    *device = chosen->handle;
    return VKP_OK;
}

vkp_status vkp_choose_device(VkInstance instance, PFN_vkGetInstanceProcAddr get_instance_proc_addr, const char *device,
                             VkPhysicalDevice *chosen, vkp_error *error) {
    VKP_REQUIRE(instance, error);
    VKP_REQUIRE(chosen, error);
    const vkp_host_device host = {.instance = instance, .get_instance_proc_addr = get_instance_proc_addr};
    device_search search = {0};
    const vkp_status status = choose_for_host(&search, &host, device ? device : "", chosen, error);
    close_search(&search);
    return status;
}
