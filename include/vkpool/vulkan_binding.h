/* Bindings, which tie a plan to memory, and recording them. vulkan.h has the rules that all these calls share. */
#ifndef VKPOOL_VULKAN_BINDING_H
#define VKPOOL_VULKAN_BINDING_H

#include "vulkan_plan.h"
#include "vulkan_profiler.h"

VKP_BEGIN_DECLARATIONS

typedef struct vkp_binding vkp_binding;

/* A tensor in a buffer with VK_BUFFER_USAGE_STORAGE_BUFFER_BIT.
 *
 * Descriptors cover a little more than the tensor: from its offset rounded down to the plan's `descriptor_alignment`,
 * which is at most 256, to its end rounded up to a multiple of 4. The buffer must reach that far, and a buffer barrier
 * should cover as much. Bytes outside the tensor's elements never change. */
typedef struct vkp_buffer_view {
    VkBuffer buffer;
    VkDeviceSize offset;
    /* Required: the bytes from `offset` on that the tensor may take. Vulkan cannot tell how large a buffer is, so
     * VK_WHOLE_SIZE is refused. */
    VkDeviceSize size;
} vkp_buffer_view;

/* A tensor in an image: a single-sampled view of one aspect, with sampled usage for an input and storage usage for an
 * output. Its first mip level is used. */
typedef struct vkp_image_view {
    VkImageView view;
    /* When the run executes. VK_IMAGE_LAYOUT_UNDEFINED means VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL for an input, and
     * for an output VK_IMAGE_LAYOUT_GENERAL, the only one that it may have. */
    VkImageLayout layout;
    /* The texels that are the tensor. The extent is the tensor's width and height, and may be left at zero. */
    VkRect2D active;
    VkExtent2D size; /* Required: of the whole view, which must hold those texels. */
    uint32_t layers; /* Of an array view, which must hold the tensor's batch. 0: 1. */
    uint64_t reserved[2];
} vkp_image_view;

/* Memory for a run, by role. Roles that the operator does not use are not read. What is written must share no byte with
 * anything else, but views may interleave, as the channel slices of one concatenation do. */
typedef struct vkp_binding_desc {
    vkp_buffer_view input;
    vkp_buffer_view coarser[VKP_MAX_LEVELS - 1];
    vkp_buffer_view boxes;
    vkp_buffer_view batch_indices;
    vkp_buffer_view box_count;
    vkp_buffer_view offsets;
    vkp_buffer_view indices;
    vkp_buffer_view output;
    vkp_buffer_view grad_output;
    vkp_buffer_view grad_input;
    vkp_buffer_view grad_coarser[VKP_MAX_LEVELS - 1];
    vkp_buffer_view scores, classes;
    vkp_buffer_view kept_boxes, kept_batch_indices, kept_scores, kept_classes, kept_count;
    /* As vkp_plan_info describes it. Needed with `host_scratch`; otherwise it replaces the binding's own, if given. */
    vkp_buffer_view scratch;
    /* In place of `input` and `output`, where the plan has images. */
    vkp_image_view input_image;
    vkp_image_view output_image;
    /* For a resizable plan: the operator at its present size, which is copied. Null means the plan's own. */
    const vkp_op *op;
    uint64_t reserved[32];
} vkp_binding_desc;

/* The member for a role, for code that loops over roles; null for another value. Any thread. */
VKP_API vkp_buffer_view *vkp_binding_desc_at(vkp_binding_desc *desc, vkp_role role);

/* Creates descriptor sets and any scratch, which the caller destroys. Make one binding for each set of memory that is
 * in use at a time, such as one for each frame in flight. Any thread. */
VKP_API vkp_status vkp_binding_create(const vkp_plan *plan, vkp_binding **binding, vkp_error *error);
VKP_API void vkp_binding_destroy(vkp_binding *binding);

/* Points a binding at memory, which stays the caller's. It allocates nothing, creates nothing and takes no lock.
 *
 * The binding must be idle: no other thread is using it, and no command buffer that holds a run of it is pending or
 * will be submitted again. After a failure it cannot run until an update succeeds.
 * Errors: VKP_ERROR_MEMORY_MISSING, VKP_ERROR_MEMORY_TOO_SMALL, VKP_ERROR_MEMORY_MISALIGNED, VKP_ERROR_MEMORY_OVERLAP,
 * VKP_ERROR_IMAGE, VKP_ERROR_RESIZE, VKP_ERROR_NOT_AN_OPERATOR. */
VKP_API vkp_status vkp_binding_update(vkp_binding *binding, const vkp_binding_desc *desc, vkp_error *error);

typedef struct vkp_run_options {
    const char *label;        /* In place of the plan's name. */
    vkp_profiler *profiler;   /* Times the run. */
    const vkp_region *region; /* Writes only this part of the output. The plan must have `regions`. */
    /* For the profiler's bytes of a counted operator: host memory with the value of `box_count`, such as a mapped copy.
     * It is read by vkp_profiler_read, once the run has finished, and must last until the profiler's next reset. */
    const uint32_t *live_count;
    uint64_t reserved[7];
} vkp_run_options;

/* Records a run into a primary or secondary command buffer, outside a render pass. `options` may be null. It allocates
 * nothing, creates nothing, submits nothing and takes no lock, and on failure it records nothing. Several threads may
 * record one binding at a time, each into its own command buffer, and a recording may be submitted many times.
 *
 * It adds barriers only between its own passes. Those before and after are the caller's: see vkp_plan_info. Two runs
 * that use the same scratch, as two runs of one binding do, need a memory barrier between them. It disturbs the bound
 * compute pipeline, the compute descriptor sets and the push constants.
 * Errors: VKP_ERROR_MEMORY_MISSING without a successful update, VKP_ERROR_REGION, VKP_ERROR_PARAMETER if the profiler
 * is another context's or was never reset or if there is no count for `live_count`, VKP_ERROR_LIMIT if it is full. */
VKP_API vkp_status vkp_cmd_run(VkCommandBuffer commands, const vkp_binding *binding, const vkp_run_options *options,
                               vkp_error *error);

VKP_END_DECLARATIONS

#endif
