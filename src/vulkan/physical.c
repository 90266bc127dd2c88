#include "vulkan/physical.h"

#include <stdio.h>
#include <string.h>

enum { STORAGE_8BIT, DRIVER_PROPERTIES, PORTABILITY_SUBSET, NVIDIA_CORES, AMD_CORES, ARM_CORES, EXTENSION_COUNT };

static void read_properties(const vkp_instance *instance, bool has_driver_properties, vkp_physical *physical) {
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceMaintenance3Properties allocation = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
        .pNext = has_driver_properties ? &driver : NULL,
    };
    VkPhysicalDeviceSubgroupProperties subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                                    .pNext = &allocation};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
    instance->vk.vkGetPhysicalDeviceProperties2(physical->handle, &all);
    physical->driver_id = driver.driverID;
    physical->max_allocation = allocation.maxMemoryAllocationSize;

    vkp_device_info *info = &physical->info;
    memcpy(info->name, all.properties.deviceName, sizeof info->name);
    snprintf(info->driver, sizeof info->driver, "%.64s%s%.188s", driver.driverName, driver.driverInfo[0] ? " " : "",
             driver.driverInfo);
    info->type = all.properties.deviceType;
    info->api_version = all.properties.apiVersion;
    info->vendor_id = all.properties.vendorID;
    info->device_id = all.properties.deviceID;

    const VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    if ((subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
        (subgroups.supportedOperations & needed) == needed) {
        info->subgroup_size = subgroups.subgroupSize;
    }
}

/* An extension's properties may be read without enabling it. */
static uint32_t read_cores(const vkp_instance *instance, VkPhysicalDevice handle, uint32_t extensions) {
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCorePropertiesAMD amd = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
    VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM arm = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_BUILTINS_PROPERTIES_ARM};
    void *const vendors[] = {&nvidia, &amd, &arm};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    for (uint32_t i = 0; i < sizeof vendors / sizeof *vendors; i++) {
        all.pNext = extensions & 1U << (NVIDIA_CORES + i) ? vendors[i] : all.pNext;
    }
    instance->vk.vkGetPhysicalDeviceProperties2(handle, &all);
    return nvidia.shaderSMCount + arm.shaderCoreCount +
           amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
}

static void read_features(const vkp_instance *instance, bool knows_8bit, vkp_physical *physical) {
    VkPhysicalDevice8BitStorageFeatures bits8 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
    VkPhysicalDevice16BitStorageFeatures bits16 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
                                                   .pNext = knows_8bit ? &bits8 : NULL};
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &bits16};
    instance->vk.vkGetPhysicalDeviceFeatures2(physical->handle, &all);
    physical->info.features = (bits8.storageBuffer8BitAccess ? VKP_FEATURE_STORAGE_8BIT : 0U) |
                              (bits16.storageBuffer16BitAccess ? VKP_FEATURE_STORAGE_16BIT : 0U);
}

static void read_memory(const vkp_instance *instance, vkp_physical *physical) {
    instance->vk.vkGetPhysicalDeviceMemoryProperties(physical->handle, &physical->memory);
    for (uint32_t i = 0; i < physical->memory.memoryHeapCount; i++) {
        const VkMemoryHeap heap = physical->memory.memoryHeaps[i];
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap.size > physical->info.memory_bytes) {
            physical->info.memory_bytes = heap.size;
        }
    }
}

vkp_status vkp_physical_describe(const vkp_instance *instance, VkPhysicalDevice handle, vkp_physical *physical,
                                 vkp_error *error) {
    *physical = (vkp_physical){.handle = handle, .family_count = MAX_QUEUE_FAMILIES};
    instance->vk.vkGetPhysicalDeviceProperties(handle, &physical->properties);
    const uint32_t version = physical->properties.apiVersion;
    if (version < VK_API_VERSION_1_1) {
        return vkp_fail(error, VKP_ERROR_DEVICE_LIMIT, "%s has Vulkan %u.%u, but 1.1 is needed",
                        physical->properties.deviceName, VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
    }

    const char *const names[EXTENSION_COUNT] = {VK_KHR_8BIT_STORAGE_EXTENSION_NAME,
                                                VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME,
                                                PORTABILITY_SUBSET_EXTENSION,
                                                VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME,
                                                VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME,
                                                VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME};
    uint32_t found = 0;
    VKP_TRY(vkp_find_extensions(instance, handle, names, EXTENSION_COUNT, &found, error));
    const bool has_1_2 = version >= VK_API_VERSION_1_2 && instance->api_version >= VK_API_VERSION_1_2;
    physical->storage_8bit_is_core = has_1_2;
    physical->portability_subset = found & 1U << PORTABILITY_SUBSET;

    read_properties(instance, has_1_2 || (found & 1U << DRIVER_PROPERTIES), physical);
    read_features(instance, has_1_2 || (found & 1U << STORAGE_8BIT), physical);
    read_memory(instance, physical);
    physical->cores = read_cores(instance, handle, found);
    instance->vk.vkGetPhysicalDeviceQueueFamilyProperties(handle, &physical->family_count, physical->families);
    return VKP_OK;
}

void vkp_physical_recommend(const vkp_physical *physical, uint32_t features, vkp_recommendation *recommendation) {
    *recommendation = (vkp_recommendation){
        .features = features,
        .storage_8bit = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES},
        .storage_16bit = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES},
    };
    if (features & VKP_FEATURE_STORAGE_8BIT) {
        recommendation->storage_8bit.storageBuffer8BitAccess = VK_TRUE;
        recommendation->chain = &recommendation->storage_8bit;
        if (!physical->storage_8bit_is_core) {
            recommendation->extensions[recommendation->extension_count++] = VK_KHR_8BIT_STORAGE_EXTENSION_NAME;
        }
    }
    if (features & VKP_FEATURE_STORAGE_16BIT) {
        recommendation->storage_16bit.storageBuffer16BitAccess = VK_TRUE;
        recommendation->storage_16bit.pNext = recommendation->chain;
        recommendation->chain = &recommendation->storage_16bit;
    }
}

vkp_status vkp_recommend_features(const vkp_host_device *host, vkp_recommendation *recommendation, vkp_error *error) {
    VKP_REQUIRE(host, error);
    VKP_REQUIRE(host->physical_device, error);
    VKP_REQUIRE(recommendation, error);
    vkp_instance instance = {0};
    vkp_physical physical;
    vkp_status status = vkp_instance_borrow(&instance, host, NULL, error);
    if (status == VKP_OK) {
        status = vkp_physical_describe(&instance, host->physical_device, &physical, error);
    }
    if (status == VKP_OK) {
        vkp_physical_recommend(&physical, physical.info.features, recommendation);
    }
    vkp_instance_close(&instance);
    return status;
}
