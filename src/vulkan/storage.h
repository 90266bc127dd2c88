/* A VkBuffer with its memory, from the host's allocator or from the driver. */
#ifndef VKP_VULKAN_STORAGE_H
#define VKP_VULKAN_STORAGE_H

#include "vulkan/pool.h"

#define MAPPED_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define TRANSFER_USAGE (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

typedef struct vkp_storage_desc {
    VkDeviceSize size;
    VkBufferUsageFlags usage;
    VkMemoryPropertyFlags required, preferred;
    const char *name, *name_suffix;
} vkp_storage_desc;

/* On failure there is nothing to destroy. */
vkp_status vkp_storage_create(vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage,
                              vkp_error *error);
/* The same, mapped, for copies to and from the device. */
vkp_status vkp_staging_create(vkp_context *context, VkDeviceSize size, bool host_reads, vkp_storage *storage,
                              vkp_error *error);
/* Zeroed storage may be destroyed too. */
void vkp_storage_destroy(vkp_context *context, vkp_storage *storage);

#endif
