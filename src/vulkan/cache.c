#include "vulkan/cache.h"

#include <string.h>

/* The driver's bytes follow it, and then the modules. Drivers survive damaged or foreign bytes in neither. */
typedef struct cache_header {
    char magic[8];
    uint16_t format, library_version[3];
    uint32_t vendor_id, device_id, driver_id, driver_version;
    uint8_t uuid[VK_UUID_SIZE];
    uint64_t driver_bytes, driver_hash, module_bytes, module_hash;
} cache_header;

static cache_header header_for(const vkp_context *context, const uint8_t *payload, size_t driver_bytes,
                               size_t module_bytes) {
    const VkPhysicalDeviceProperties *device = &context->physical.properties;
    cache_header header = {.magic = "vkpool",
                           .format = 2,
                           .library_version = {VKP_VERSION_MAJOR, VKP_VERSION_MINOR, VKP_VERSION_PATCH},
                           .vendor_id = device->vendorID,
                           .device_id = device->deviceID,
                           .driver_id = (uint32_t)context->physical.driver_id,
                           .driver_version = device->driverVersion,
                           .driver_bytes = driver_bytes,
                           .driver_hash = vkp_hash(payload, driver_bytes),
                           .module_bytes = module_bytes,
                           .module_hash = vkp_hash(payload + driver_bytes, module_bytes)};
    memcpy(header.uuid, device->pipelineCacheUUID, sizeof header.uuid);
    return header;
}

static bool read_header(const vkp_context *context, const uint8_t *saved, size_t size, cache_header *header) {
    if (size < sizeof *header) {
        return false;
    }
    memcpy(header, saved, sizeof *header);
    const size_t payload_bytes = size - sizeof *header, driver_bytes = (size_t)header->driver_bytes;
    if (driver_bytes > payload_bytes) {
        return false;
    }
    const cache_header sound = header_for(context, saved + sizeof *header, driver_bytes, payload_bytes - driver_bytes);
    return memcmp(header, &sound, sizeof sound) == 0;
}

vkp_status vkp_cache_open(vkp_context *context, const vkp_context_desc *desc, vkp_error *error) {
    VKP_TRY(vkp_modules_create(context->callbacks, &context->modules, error));
    context->cache = desc->pipeline_cache;
    if (context->cache) {
        return VKP_OK;
    }
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    cache_header header;
    context->info.cache_loaded = read_header(context, desc->saved_cache, desc->saved_cache_size, &header);
    if (context->info.cache_loaded) {
        const uint8_t *payload = (const uint8_t *)desc->saved_cache + sizeof header;
        info.pInitialData = payload;
        info.initialDataSize = (size_t)header.driver_bytes;
        VKP_TRY(vkp_modules_load(context->modules, payload + header.driver_bytes, (size_t)header.module_bytes, error));
    }
    context->owns_cache = true;
    VKP_CREATE(context, vkCreatePipelineCache, &info, &context->cache);
    return VKP_OK;
}

void vkp_cache_close(const vkp_context *context) {
    if (context->owns_cache) {
        VKP_DESTROY(context, vkDestroyPipelineCache, context->cache);
    }
    vkp_modules_destroy(context->modules);
}

vkp_status vkp_context_save_cache(const vkp_context *context, void *data, size_t *size, vkp_error *error) {
    VKP_REQUIRE(context, error);
    VKP_REQUIRE(size, error);
    const vkp_module_list modules = vkp_modules_list(context->modules);
    const size_t own_bytes = sizeof(cache_header) + modules.bytes;
    size_t driver_bytes = 0;
    VKP_CALL(context, vkGetPipelineCacheData, context->device, context->cache, &driver_bytes, NULL);
    if (data) {
        if (*size < own_bytes + driver_bytes) {
            return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL, "size is %llu, but the cache needs %llu bytes",
                            (unsigned long long)*size, (unsigned long long)own_bytes + driver_bytes);
        }
        /* If another thread adds a pipeline meanwhile, the driver writes a sound cache without it. */
        uint8_t *payload = (uint8_t *)data + sizeof(cache_header);
        VKP_CALL(context, vkGetPipelineCacheData, context->device, context->cache, &driver_bytes, payload);
        vkp_modules_save(modules, payload + driver_bytes);
        const cache_header header = header_for(context, payload, driver_bytes, modules.bytes);
        memcpy(data, &header, sizeof header);
    }
    *size = own_bytes + driver_bytes;
    return VKP_OK;
}
