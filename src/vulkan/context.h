/* The inside of a context, and the ways in which the rest of this layer calls its device. */
#ifndef VKP_VULKAN_CONTEXT_H
#define VKP_VULKAN_CONTEXT_H

#include <volk.h>

#include "vulkan/modules.h"
#include "vulkan/traits.h"

struct vkp_context {
    vkp_context_info info;
    vkp_device_traits traits;
    vkp_instance_options options;
    vkp_instance instance;
    vkp_physical physical;

    VkDevice device;
    struct VolkDeviceTable vk;
    const VkAllocationCallbacks *callbacks; /* Null, or the copy below. */
    VkAllocationCallbacks callbacks_copy;
    vkp_memory_allocator allocator;
    VkPipelineCache cache;
    bool owns_cache;
    vkp_modules *modules;
    struct vkp_kept_plans *kept_plans;
    struct vkp_pool *memory_pool, *uniform_pool;

    vkp_mutex queue_lock;
    bool has_submitted; /* Under that lock. */
};

/* These call a device function, and return from the calling function, whose error is `error`, if it fails. */
#define VKP_CALL(context, function, ...)                                                                               \
    VKP_TRY(vkp_check_result((context)->vk.function(__VA_ARGS__), #function, error))

#define VKP_CREATE(context, function, info, handle)                                                                    \
    do {                                                                                                               \
        const VkResult created = (context)->vk.function((context)->device, info, (context)->callbacks, handle);        \
        if (created != VK_SUCCESS) {                                                                                   \
            *(handle) = VK_NULL_HANDLE;                                                                                \
            return vkp_check_result(created, #function, error);                                                        \
        }                                                                                                              \
    } while (0)

#define VKP_DESTROY(context, function, handle)                                                                         \
    do {                                                                                                               \
        if (handle) {                                                                                                  \
            (context)->vk.function((context)->device, handle, (context)->callbacks);                                   \
        }                                                                                                              \
    } while (0)

/* Names an object for debuggers, if the instance has debug utils. `format` is never the caller's text. */
vkp_status vkp_name_object(const vkp_context *context, VkObjectType type, uint64_t handle, vkp_error *error,
                           const char *format, ...) VKP_PRINTF(5);

/* Records a barrier for all memory. */
void vkp_cmd_barrier(const vkp_context *context, VkCommandBuffer commands, VkPipelineStageFlags from_stages,
                     VkAccessFlags from, VkPipelineStageFlags to_stages, VkAccessFlags to);

/* One between all earlier commands and all later ones, and the host's reads. */
void vkp_cmd_full_barrier(const vkp_context *context, VkCommandBuffer commands);

/* Errors: VKP_ERROR_NO_QUEUE. */
vkp_status vkp_require_queue(const vkp_context *context, vkp_error *error);

/* Fills the context's table for its device. */
void vkp_load_device_functions(vkp_context *context);

#endif
