/* The driver's memory, where the host has no allocator. Buffers share its allocations. */
#ifndef VKP_VULKAN_DEVICE_MEMORY_H
#define VKP_VULKAN_DEVICE_MEMORY_H

#include "vulkan/pool.h"

/* Of the context's `memory_pool`. */
extern const vkp_pool_source vkp_device_memory_source;

/* Sets the storage's memory and suballocation. */
vkp_status vkp_device_memory_take(vkp_context *context, const vkp_memory_request *request, vkp_storage *storage,
                                  vkp_error *error);

#endif
