/* Creating and destroying a context, with the parts that depend on it. */
#include "vulkan/cache.h"
#include "vulkan/device_memory.h"
#include "vulkan/kept_plans.h"
#include "vulkan/search.h"
#include "vulkan/uniforms.h"

#define ALL_VALIDATION (VKP_VALIDATE_USAGE | VKP_VALIDATE_SYNCHRONIZATION | VKP_VALIDATE_GPU_ASSISTED)

static vkp_status check_host(const vkp_context_desc *desc, vkp_error *error) {
    const vkp_host_device *host = desc->host;
    VKP_REQUIRE(host->physical_device, error);
    VKP_REQUIRE(host->device, error);
    if (desc->device || desc->get_instance_proc_addr || desc->validation || desc->on_message || desc->message_user) {
        return vkp_fail(error, VKP_ERROR_PARAMETER,
                        "host is given, so device, get_instance_proc_addr, validation, on_message and message_user "
                        "must be 0: they describe a device of the context's own");
    }
    if (host->features & ~ALL_FEATURES) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "host->features is 0x%x, but must hold only vkp_feature bits",
                        host->features);
    }
    return VKP_OK;
}

static vkp_status check_desc(const vkp_context_desc *desc, vkp_error *error) {
    VKP_REQUIRE_ZERO(desc->reserved);
    VKP_TRY(vkp_caps_check(&desc->caps, error));
    if (desc->validation & ~(uint32_t)ALL_VALIDATION) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "validation is 0x%x, but must hold only vkp_validation bits",
                        desc->validation);
    }
    if (desc->allocation_callbacks) {
        VKP_REQUIRE(desc->allocation_callbacks->pfnAllocation, error);
        VKP_REQUIRE(desc->allocation_callbacks->pfnReallocation, error);
        VKP_REQUIRE(desc->allocation_callbacks->pfnFree, error);
    }
    if (desc->memory_allocator.allocate || desc->memory_allocator.release) {
        VKP_REQUIRE(desc->memory_allocator.allocate, error);
        VKP_REQUIRE(desc->memory_allocator.release, error);
    }
    if (desc->saved_cache_size > 0) {
        VKP_REQUIRE(desc->saved_cache, error);
    }
    if (desc->pipeline_cache && (desc->saved_cache || !desc->host)) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "pipeline_cache is given, which needs host and no saved_cache");
    }
    return desc->host ? check_host(desc, error) : VKP_OK;
}

static bool family_has(const vkp_physical *physical, uint32_t family, VkQueueFlags flags) {
    return family < physical->family_count && (physical->families[family].queueFlags & flags) == flags;
}

static vkp_status adopt_device(vkp_context *context, const vkp_host_device *host, vkp_error *error) {
    VKP_TRY(vkp_instance_borrow(&context->instance, host, context->callbacks, error));
    VKP_TRY(vkp_physical_describe(&context->instance, host->physical_device, &context->physical, error));
    if (!family_has(&context->physical, host->queue_family, VK_QUEUE_COMPUTE_BIT)) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "host->queue_family is %u, but must be a family with compute",
                        host->queue_family);
    }
    if (host->features & ~context->physical.info.features) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "host->features is 0x%x, but the device supports only 0x%x",
                        host->features, context->physical.info.features);
    }
    context->info.handles = *host;
    context->device = host->device;
    vkp_load_device_functions(context);
    return VKP_OK;
}

static vkp_status create_device(vkp_context *context, const vkp_context_desc *desc, vkp_error *error) {
    const vkp_physical *physical = &context->physical;
    vkp_host_device *handles = &context->info.handles;
    while (!family_has(physical, handles->queue_family, VK_QUEUE_COMPUTE_BIT)) {
        if (++handles->queue_family >= physical->family_count) {
            return vkp_fail(error, VKP_ERROR_NO_MATCHING_DEVICE, "%s has no compute queue", physical->info.name);
        }
    }
    vkp_recommendation enabled;
    vkp_physical_recommend(physical, desc->caps.no_optional_features ? 0 : physical->info.features, &enabled);
    if (physical->portability_subset) {
        enabled.extensions[enabled.extension_count++] = PORTABILITY_SUBSET_EXTENSION;
    }

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = handles->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = enabled.chain,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = enabled.extension_count,
                                     .ppEnabledExtensionNames = enabled.extensions};
    VkDevice device = NULL;
    VKP_TRY(vkp_check_result(context->instance.vk.vkCreateDevice(physical->handle, &info, context->callbacks, &device),
                             "vkCreateDevice", error));
    context->device = device;
    vkp_load_device_functions(context);
    context->vk.vkGetDeviceQueue(device, handles->queue_family, 0, &handles->queue);
    handles->features = enabled.features;
    return VKP_OK;
}

static vkp_status open_own_device(vkp_context *context, const vkp_context_desc *desc, vkp_error *error) {
    context->options = (vkp_instance_options){context->callbacks, desc->get_instance_proc_addr, desc->validation,
                                              desc->on_message, desc->message_user};
    if (desc->validation) {
        vkp_expose_swiftshader();
    }
    VkPhysicalDevice handle = NULL;
    VKP_TRY(vkp_search_device(&context->options, desc->device, &context->instance, &handle, error));
    VKP_TRY(vkp_physical_describe(&context->instance, handle, &context->physical, error));
    return create_device(context, desc, error);
}

static void fill_info(vkp_context *context) {
    vkp_context_info *info = &context->info;
    info->handles.instance = context->instance.handle;
    info->handles.physical_device = context->physical.handle;
    info->handles.device = context->device;
    info->handles.get_instance_proc_addr = context->instance.loader.get_instance_proc_addr;
    info->handles.api_version = context->instance.api_version;
    info->handles.debug_utils = context->instance.debug_utils;
    info->get_device_proc_addr = context->instance.vk.vkGetDeviceProcAddr;
    info->device = context->physical.info;
    info->limits = vkp_traits_as_limits(&context->traits);
    info->timestamp_bits = context->physical.families[info->handles.queue_family].timestampValidBits;
    info->timestamp_period = context->physical.properties.limits.timestampPeriod;
}

static vkp_status build(vkp_context *context, const vkp_context_desc *desc, vkp_error *error) {
    vkp_mutex_init(&context->queue_lock);
    context->allocator = desc->memory_allocator;
    if (desc->allocation_callbacks) {
        context->callbacks_copy = *desc->allocation_callbacks;
        context->callbacks = &context->callbacks_copy;
    }
    VKP_TRY(desc->host ? adopt_device(context, desc->host, error) : open_own_device(context, desc, error));
    if (vkp_is_swiftshader(&context->physical)) {
        vkp_pin_swiftshader();
    }
    context->traits = vkp_traits_of(&context->physical, context->info.handles.features, &desc->caps);
    fill_info(context);
    VKP_TRY(vkp_cache_open(context, desc, error));
    VKP_TRY(vkp_pool_create(context, &vkp_device_memory_source, &context->memory_pool, error));
    VKP_TRY(vkp_pool_create(context, &vkp_uniforms_source, &context->uniform_pool, error));
    return vkp_kept_plans_create(context, error);
}

vkp_status vkp_context_create(const vkp_context_desc *desc, vkp_context **context, vkp_error *error) {
    VKP_REQUIRE(context, error);
    *context = NULL;
    const vkp_context_desc defaults = {0};
    desc = desc ? desc : &defaults;
    VKP_TRY(check_desc(desc, error));

    vkp_context *made = NULL;
    VKP_NEW(desc->allocation_callbacks, made, 1);
    const vkp_status status = build(made, desc, error);
    if (status != VKP_OK) {
        vkp_context_destroy(made);
        return vkp_blame_file_limit(status, error);
    }
    *context = made;
    return VKP_OK;
}

void vkp_context_destroy(vkp_context *context) {
    if (!context) {
        return;
    }
    vkp_kept_plans_destroy(context);
    vkp_pool_destroy(context->uniform_pool);
    vkp_pool_destroy(context->memory_pool);
    vkp_cache_close(context);
    if (context->instance.owned && context->device) {
        /* A fence is signalled before lavapipe is done with the validation layer's semaphore, which goes here. */
        if (context->has_submitted) {
            context->vk.vkQueueWaitIdle(context->info.handles.queue);
        }
        context->vk.vkDestroyDevice(context->device, context->callbacks);
    }
    vkp_instance_close(&context->instance);
    vkp_mutex_destroy(&context->queue_lock);
    vkp_release(context->callbacks, context);
}
