/* Contexts: a device, of the library's own or the host's. vulkan.h has the rules that all these calls share. */
#ifndef VKPOOL_VULKAN_CONTEXT_H
#define VKPOOL_VULKAN_CONTEXT_H

#include "vulkan_device.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_context vkp_context;

/* Memory for one buffer. The library binds it. */
typedef struct vkp_memory_request {
    VkBuffer buffer;
    VkMemoryRequirements requirements;
    VkMemoryPropertyFlags required;  /* With VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, the memory must come mapped. */
    VkMemoryPropertyFlags preferred; /* On top of those. */
    uint64_t reserved[4];
} vkp_memory_request;

typedef struct vkp_memory {
    VkDeviceMemory memory;
    VkDeviceSize offset;
    void *mapped; /* The address of `offset`, until the memory is released. */
    void *handle; /* The allocator's own, such as a VmaAllocation. */
    uint64_t reserved[4];
} vkp_memory;

/* The host's device-memory allocator. It is called by whichever threads create and destroy, several at a time, and
 * never by an update or a recording. It must not call the library. */
typedef struct vkp_memory_allocator {
    VkResult (*allocate)(void *user, const vkp_memory_request *request, vkp_memory *memory);
    void (*release)(void *user, const vkp_memory *memory);
    void *user;
} vkp_memory_allocator;

/* What the library believes of a device. As caps, to test the paths that a lesser device takes, a field of 0 leaves the
 * device's own value, and no limit can make the device seem better than it is. */
typedef struct vkp_limits {
    uint32_t max_invocations;  /* In one group; at least 128. */
    uint32_t max_shared_bytes; /* At least 16384. */
    uint32_t max_groups;       /* Along any axis. */
    uint32_t max_buffers;      /* Storage buffers in one pass; at least 4. */
    uint32_t max_range;        /* Bytes of one storage buffer descriptor; at least 1024. */
    uint32_t offset_alignment; /* Of descriptors: a power of two up to 256. */
    bool no_subgroups;         /* Groups are not sized to the device's subgroups. */
    bool no_optional_features;
    /* That run groups side by side. As a cap, any number: kernels are then chosen as for a large GPU with so many,
     * whatever the device is. With few, a small problem is planned as a large one would be. */
    uint32_t cores;
    uint64_t reserved[8];
} vkp_limits;

/* The least that Vulkan 1.1 promises, without subgroup operations or optional features. Any thread. */
VKP_API vkp_limits vkp_minimum_limits(void);

/* Checks by VK_LAYER_KHRONOS_validation. Each includes VKP_VALIDATE_USAGE. */
typedef enum vkp_validation {
    VKP_VALIDATE_USAGE = 1,
    VKP_VALIDATE_SYNCHRONIZATION = 2,
    VKP_VALIDATE_GPU_ASSISTED = 4,
    VKP_VALIDATION_MAX_ENUM = 0x7fffffff
} vkp_validation;

/* Receives a warning or error of the layer, on the thread that caused it. `id` is such as "SYNC-HAZARD-...". The
 * strings last for the call. */
typedef void (*vkp_message_callback)(void *user, const char *id, const char *text);

typedef struct vkp_context_desc {
    /* The host's device. Without it the context makes its own, by the next five fields, which must otherwise be 0. */
    const vkp_host_device *host;

    /* An index of vkp_list_devices in decimal, or a part of a name in any letter case; "lavapipe" matches too. Null or
     * "" takes a discrete GPU if there is one, then an integrated one, then any other. */
    const char *device;
    /* Optional: stands in for the system's loader. */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    /* vkp_validation bits. With any of them, creation calls vkp_expose_swiftshader. */
    uint32_t validation;
    vkp_message_callback on_message; /* Optional. Without it the layer reports as it is configured to. */
    void *message_user;

    vkp_limits caps;
    /* Optional, and copied. They serve the library's own host memory and every Vulkan object that it creates. */
    const VkAllocationCallbacks *allocation_callbacks;
    vkp_memory_allocator memory_allocator; /* Optional. */

    /* At most one of the next two. The host's cache stays the host's, and must not be externally synchronised. */
    VkPipelineCache pipeline_cache;
    /* Bytes from vkp_context_save_cache. They are ignored if damaged, or from another device, driver or version. */
    const void *saved_cache;
    size_t saved_cache_size;
    uint64_t reserved[32];
} vkp_context_desc;

/* Creates a context, which the caller destroys. `desc` may be null. Any thread, and contexts share nothing.
 *
 * It changes the process's environment if it takes a SwiftShader that the loader does not know, or has `validation`:
 * see vkp_expose_swiftshader. Only so are the handles the loader's own. Where VK_DRIVER_FILES or VK_ICD_FILENAMES is
 * set, a SwiftShader that `device` names is added to that variable instead. No other thread may change the environment
 * meanwhile. A SwiftShader that has had a context stays loaded until the process ends.
 * Errors: VKP_ERROR_NO_LOADER, VKP_ERROR_NO_DRIVER, VKP_ERROR_NO_MATCHING_DEVICE, VKP_ERROR_NO_VALIDATION,
 * VKP_ERROR_OPEN_FILES, VKP_ERROR_DEVICE_LIMIT for a version below 1.1, VKP_ERROR_PARAMETER, VKP_ERROR_UNKNOWN_ENUM. */
VKP_API vkp_status vkp_context_create(const vkp_context_desc *desc, vkp_context **context, vkp_error *error);
VKP_API void vkp_context_destroy(vkp_context *context);

typedef struct vkp_context_info {
    /* With every field filled in, so that a caller can use a device that the context made. Without a loader that can
     * take SwiftShader, that driver stands in for it: take its functions from `handles.get_instance_proc_addr`. */
    vkp_host_device handles;
    PFN_vkGetDeviceProcAddr get_device_proc_addr;
    vkp_device_info device;
    vkp_limits limits;       /* After the caps. */
    uint32_t timestamp_bits; /* Of the queue family; 0 if it has no timestamps. */
    float timestamp_period;  /* Nanoseconds in a tick. */
    bool cache_loaded;       /* `saved_cache` was accepted. */
    uint64_t reserved[16];
} vkp_context_info;

/* It belongs to the context and never changes; null for null. Any thread. */
VKP_API const vkp_context_info *vkp_context_get_info(const vkp_context *context);

/* Writes the pipelines built so far, up to 32 MiB of their shaders, to `data`, which has `*size` bytes, and sets
 * `*size` to the bytes written. With null `data` it only sets `*size` to the bytes needed. Any thread. Errors:
 * VKP_ERROR_MEMORY_TOO_SMALL. */
VKP_API vkp_status vkp_context_save_cache(const vkp_context *context, void *data, size_t *size, vkp_error *error);

VKP_END_DECLARATIONS

#endif
