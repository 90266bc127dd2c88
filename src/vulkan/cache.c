#include "vulkan/cache.h"

#include <string.h>

/* It comes before the driver's bytes, because drivers do not all survive damaged or foreign ones. */
typedef struct cache_header {
    char magic[8];
    uint32_t format, vendor_id, device_id, driver_version;
    uint8_t uuid[VK_UUID_SIZE];
    uint64_t size, checksum; /* Of the driver's bytes. */
} cache_header;

/* FNV-1a. */
static uint64_t checksum(const uint8_t *bytes, size_t size) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

static cache_header header_for(const vkp_context *context, const uint8_t *bytes, size_t size) {
    const VkPhysicalDeviceProperties *device = &context->physical.properties;
    cache_header header = {.magic = "vkpool",
                           .format = 1,
                           .vendor_id = device->vendorID,
                           .device_id = device->deviceID,
                           .driver_version = device->driverVersion,
                           .size = size,
                           .checksum = checksum(bytes, size)};
    memcpy(header.uuid, device->pipelineCacheUUID, sizeof header.uuid);
    return header;
}

static bool is_sound(const vkp_context *context, const uint8_t *saved, size_t size) {
    if (size < sizeof(cache_header)) {
        return false;
    }
    const cache_header expected = header_for(context, saved + sizeof expected, size - sizeof expected);
    return memcmp(saved, &expected, sizeof expected) == 0;
}

vkp_status vkp_cache_open(vkp_context *context, const vkp_context_desc *desc, vkp_error *error) {
    context->cache = desc->pipeline_cache;
    if (context->cache) {
        return VKP_OK;
    }
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    context->info.cache_loaded = is_sound(context, desc->saved_cache, desc->saved_cache_size);
    if (context->info.cache_loaded) {
        info.pInitialData = (const uint8_t *)desc->saved_cache + sizeof(cache_header);
        info.initialDataSize = desc->saved_cache_size - sizeof(cache_header);
    }
    context->owns_cache = true;
    VKP_CREATE(context, vkCreatePipelineCache, &info, &context->cache);
    return VKP_OK;
}

vkp_status vkp_context_save_cache(const vkp_context *context, void *data, size_t *size, vkp_error *error) {
    VKP_REQUIRE(context, error);
    VKP_REQUIRE(size, error);
    size_t bytes = 0;
    VKP_CALL(context, vkGetPipelineCacheData, context->device, context->cache, &bytes, NULL);
    if (data) {
        if (*size < sizeof(cache_header) + bytes) {
            return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL, "size is %llu, but the cache needs %llu bytes",
                            (unsigned long long)*size, (unsigned long long)sizeof(cache_header) + bytes);
        }
        /* If another thread adds a pipeline meanwhile, the driver writes a sound cache without it. */
        uint8_t *payload = (uint8_t *)data + sizeof(cache_header);
        VKP_CALL(context, vkGetPipelineCacheData, context->device, context->cache, &bytes, payload);
        const cache_header header = header_for(context, payload, bytes);
        memcpy(data, &header, sizeof header);
    }
    *size = sizeof(cache_header) + bytes;
    return VKP_OK;
}
