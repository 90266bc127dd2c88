/* Device-local buffers, for callers without their own. vulkan.h has the rules that all these calls share. */
#ifndef VKPOOL_VULKAN_BUFFER_H
#define VKPOOL_VULKAN_BUFFER_H

#include "vulkan_binding.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_buffer vkp_buffer;

typedef struct vkp_buffer_desc {
    VkDeviceSize size;        /* The VkBuffer has this, rounded up to a multiple of 4, and at least 4. */
    const char *name;         /* Optional; for debuggers. */
    VkBufferUsageFlags usage; /* On top of storage, indirect arguments and transfers both ways. */
    uint64_t reserved[8];
} vkp_buffer_desc;

/* Creates a buffer with undefined contents, which the caller destroys. Any thread. */
VKP_API vkp_status vkp_buffer_create(vkp_context *context, const vkp_buffer_desc *desc, vkp_buffer **buffer,
                                     vkp_error *error);
VKP_API void vkp_buffer_destroy(vkp_buffer *buffer);

/* It belongs to `buffer`; VK_NULL_HANDLE for null. Any thread. */
VKP_API VkBuffer vkp_buffer_handle(const vkp_buffer *buffer);

/* A view from `offset` to the end of the buffer; of size 0 past the end, and zeroed for null. Any thread. */
VKP_API vkp_buffer_view vkp_buffer_view_from(const vkp_buffer *buffer, VkDeviceSize offset);

/* Copy `size` bytes at any `offset`, through at most 4 MiB of staging memory, and wait. They are ordered with the
 * queue's other work as vkp_submit is. Any thread. Errors: VKP_ERROR_NO_QUEUE, VKP_ERROR_MEMORY_TOO_SMALL. */
VKP_API vkp_status vkp_buffer_upload(vkp_buffer *buffer, VkDeviceSize offset, const void *data, size_t size,
                                     vkp_error *error);
VKP_API vkp_status vkp_buffer_download(const vkp_buffer *buffer, VkDeviceSize offset, void *data, size_t size,
                                       vkp_error *error);

VKP_END_DECLARATIONS

#endif
