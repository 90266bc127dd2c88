/* The memory that an update gives, checked against an operator. */
#ifndef VKP_VULKAN_VIEWS_H
#define VKP_VULKAN_VIEWS_H

#include <vkpool/vulkan_binding.h>

#include "vulkan/plan.h"

typedef struct vkp_views {
    /* By role, and then the scratch. Those that the run does not use are zero; each size is the bytes that it spans. */
    vkp_buffer_view buffers[VKP_ROLE_COUNT + 1];
    VkDescriptorImageInfo input_image, output_image;
    /* Descriptors of different tensors overlap, though no elements do, and one of them is written. */
    bool descriptors_meet;
} vkp_views;

#define SCRATCH_VIEW VKP_ROLE_COUNT

const vkp_buffer_view *vkp_view_at(const vkp_binding_desc *desc, int role);

/* `own_scratch` serves if the description gives none, and may be null. */
vkp_status vkp_views_open(const vkp_plan *plan, const vkp_description *op, const vkp_binding_desc *desc,
                          VkBuffer own_scratch, vkp_views *views, vkp_error *error);

/* The descriptor that covers `size` bytes from `offset` of a view. */
VkDescriptorBufferInfo vkp_view_descriptor(const vkp_plan *plan, const vkp_buffer_view *view, uint64_t offset,
                                           uint64_t size);

#endif
