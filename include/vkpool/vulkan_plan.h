/* Plans: an operator's pipelines on one device. vulkan.h has the rules that all these calls share. */
#ifndef VKPOOL_VULKAN_PLAN_H
#define VKPOOL_VULKAN_PLAN_H

#include "op.h"
#include "vulkan_context.h"

VKP_BEGIN_DECLARATIONS

/* Room for the name of a plan or a run, with its terminator. A longer one is cut. */
#define VKP_NAME_SIZE 128

typedef struct vkp_plan vkp_plan;

/* Which values of an sRGB view an operator reads. Both work on the view as it is. */
typedef enum vkp_srgb {
    VKP_SRGB_UNSTATED = 0, /* Refused for an sRGB format. */
    VKP_SRGB_STORED = 1,   /* The bytes over 255, as in a picture file: what a network was trained on. */
    VKP_SRGB_LINEAR = 2,   /* Linear light, as the device decodes it. */
    VKP_SRGB_MAX_ENUM = 0x7fffffff
} vkp_srgb;

/* An image in place of a buffer. Its tensor is a float map of rank 4 with at most 4 channels: N counts array layers, C
 * the components from red on, and H and W are the active rectangle's. Its layout and strides do not matter. */
typedef struct vkp_image_desc {
    VkFormat format; /* Of the view. VK_FORMAT_UNDEFINED: the tensor is in a buffer. */
    bool array;      /* The view is VK_IMAGE_VIEW_TYPE_2D_ARRAY; otherwise VK_IMAGE_VIEW_TYPE_2D, and N is 1. */
    vkp_srgb srgb;   /* Other formats ignore it. */
    uint64_t reserved[2];
} vkp_image_desc;

typedef struct vkp_plan_desc {
    const vkp_op *op; /* Copied. */
    const char *name; /* Optional; for labels, object names and the profiler. */
    /* Every buffer offset will be a multiple of this power of two, and of its tensor's element size. 0 means 16, which
     * the fastest kernels need; 1 allows any element. */
    uint32_t offset_alignment;
    /* Updates may give the same operator with a smaller batch, smaller spatial sizes, fewer boxes, or a smaller stated
     * output or letterbox. A conversion's values may change too. Its other parameters, types, layouts and channels stay
     * as they were. No shader is compiled for them. Fewer bins in a box run on the generic kernel. */
    bool resizable;
    /* Runs may be confined to a region of the output. A plan without it may run the whole output faster. */
    bool regions;
    /* Updates will give the scratch memory, so bindings allocate none. */
    bool host_scratch;
    /* For forward window, resizing and ROI operators: any float, normalised or depth format that the device can sample.
     * A normalised format gives 0 to 1. */
    vkp_image_desc input_image;
    /* For forward window and resizing operators: VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT,
     * VK_FORMAT_R16_SFLOAT or VK_FORMAT_R32_SFLOAT. Results are rounded to it ties to even. */
    vkp_image_desc output_image;
    /* Optional, for tests and benchmarks: one of vkp_kernel_name. Otherwise the fastest that serves is taken. */
    const char *kernel;
    uint64_t reserved[32];
} vkp_plan_desc;

/* Builds a plan, which never changes and which the caller destroys. It submits nothing. Any thread.
 * Errors: VKP_ERROR_NOT_AN_OPERATOR, VKP_ERROR_PARAMETER, VKP_ERROR_DEVICE_LIMIT; VKP_ERROR_IMAGE and VKP_ERROR_REGION
 * if the operator or the device cannot have them; VKP_ERROR_PARAMETER_UNSUPPORTED if `kernel` does not serve. */
VKP_API vkp_status vkp_plan_create(vkp_context *context, const vkp_plan_desc *desc, vkp_plan **plan, vkp_error *error);
VKP_API void vkp_plan_destroy(vkp_plan *plan);

/* For a resizable plan, these are of its largest size. */
typedef struct vkp_plan_info {
    const char *kernel; /* Static. Of several stages: the last that is not "generic", if there is one. */
    uint32_t pass_count;
    /* What the caller's barriers name: as their destination before a run, and as their source after it. Take them
     * from here, since a later release may need more than compute shaders. */
    VkPipelineStageFlags stages;
    VkAccessFlags accesses;
    /* Scratch may be aliased with other work: it is undefined before and after a run. Its size may be 0. */
    VkBufferUsageFlags scratch_usage;
    VkDeviceSize scratch_size;
    VkDeviceSize scratch_alignment;
    /* A view's start is rounded down to a multiple of this: see vkp_buffer_view. */
    VkDeviceSize descriptor_alignment;
    /* The elements of every tensor that a run reads or writes, once each. */
    uint64_t bytes_moved;
    /* The kernel of each stage, in the order in which they run. Stages that one kernel fuses count once, a backward
     * pass may run a stage forward first, and counted boxes may have one kernel for a few and another for many. */
    uint32_t stage_count;
    const char *const *stage_kernels;
    /* Null unless a stage has the generic kernel. Then it tells people what each faster one would need. */
    const char *generic_reason;
    uint64_t reserved[13];
} vkp_plan_info;

/* It belongs to the plan and never changes; null for null. Any thread. */
VKP_API const vkp_plan_info *vkp_plan_get_info(const vkp_plan *plan);

/* The static names of the kernels, from index 0; null past the last. They may change between releases. Any thread. */
VKP_API const char *vkp_kernel_name(uint32_t index);

VKP_END_DECLARATIONS

#endif
