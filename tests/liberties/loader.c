/* A libvulkan.so.1 that stands before the real one, and makes its devices take liberties. VKP_LIBERTIES holds any of
 * high-division, low-division and flushed-halves. A device's name ends with those that it takes, so a test that asks
 * for that name cannot pass without them. The driver's id stays, and with it what the library knows of its limits. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "liberties/rewrite.h"

/* The loader's exported functions serve every instance and device. */
static void *real_loader;

__attribute__((constructor)) static void open_real_loader(void) {
    real_loader = dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL);
}

__attribute__((destructor)) static void close_real_loader(void) {
    dlclose(real_loader);
}

static PFN_vkVoidFunction real_function(const char *name) {
    void *symbol = dlsym(real_loader, name);
    PFN_vkVoidFunction function = NULL;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

#define REAL(name) ((PFN_##name)real_function(#name))

static bool is_asked(const char *liberty) {
    const char *asked = getenv("VKP_LIBERTIES");
    return asked && strstr(asked, liberty);
}

static vkp_liberties liberties(void) {
    return (vkp_liberties){2 * (is_asked("high-division") - is_asked("low-division")), is_asked("flushed-halves")};
}

static VkResult create_shader_module(VkDevice device, const VkShaderModuleCreateInfo *given,
                                     const VkAllocationCallbacks *callbacks, VkShaderModule *module) {
    const vkp_words code = vkp_take_liberties(given->pCode, given->codeSize / sizeof(uint32_t), liberties());
    VkShaderModuleCreateInfo info = *given;
    info.pCode = code.at;
    info.codeSize = code.count * sizeof(uint32_t);
    const VkResult result = REAL(vkCreateShaderModule)(device, &info, callbacks, module);
    free(code.at);
    return result;
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
    static const char *const divisions[] = {"low", "exact", "high"};
    REAL(vkGetPhysicalDeviceProperties)(device, properties);
    const vkp_liberties taken = liberties();
    const size_t length = strlen(properties->deviceName);
    (void)snprintf(properties->deviceName + length, sizeof properties->deviceName - length,
                   " with %s-division,%s-halves", divisions[1 + taken.division_error / 2],
                   taken.flushes_halves ? "flushed" : "exact");
}

/* A device that flushes does not promise otherwise. */
static void get_properties_2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *all) {
    REAL(vkGetPhysicalDeviceProperties2)(device, all);
    get_properties(device, &all->properties);
    for (VkBaseOutStructure *part = all->pNext; part && liberties().flushes_halves; part = part->pNext) {
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES) {
            ((VkPhysicalDeviceFloatControlsProperties *)part)->shaderDenormPreserveFloat16 = VK_FALSE;
        } else if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) {
            ((VkPhysicalDeviceVulkan12Properties *)part)->shaderDenormPreserveFloat16 = VK_FALSE;
        }
    }
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name);

static PFN_vkVoidFunction stand_in_for(const char *name, PFN_vkVoidFunction real) {
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } stand_ins[] = {{"vkCreateShaderModule", (PFN_vkVoidFunction)create_shader_module},
                     {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties},
                     {"vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_properties_2},
                     {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_function}};
    for (size_t i = 0; real && i < sizeof stand_ins / sizeof *stand_ins; i++) {
        if (strcmp(name, stand_ins[i].name) == 0) {
            return stand_ins[i].function;
        }
    }
    return real;
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name) {
    return stand_in_for(name, REAL(vkGetDeviceProcAddr)(device, name));
}

__attribute__((visibility("default"))) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                                const char *pName) {
    return stand_in_for(pName, REAL(vkGetInstanceProcAddr)(instance, pName));
}
