/* Checks on images that stand in for buffers. */
#ifndef VKP_VULKAN_IMAGES_H
#define VKP_VULKAN_IMAGES_H

#include <vkpool/vulkan_binding.h>

#include "core/text.h"
#include "vulkan/context.h"

/* Such as "VK_FORMAT_R8G8B8A8_UNORM". */
vkp_phrase vkp_format_phrase(VkFormat format);

/* Checks the image of VKP_INPUT or VKP_OUTPUT against the device and its tensor, and restates it for the planner. */
vkp_status vkp_image_describe(const vkp_context *context, const vkp_description *op, vkp_role role,
                              const vkp_image_desc *image, vkp_texels *texels, vkp_error *error);

/* Checks the view of VKP_INPUT or VKP_OUTPUT against its tensor, and makes its descriptor. */
vkp_status vkp_image_open(const vkp_description *op, vkp_role role, const vkp_image_view *view,
                          VkDescriptorImageInfo *descriptor, vkp_error *error);

/* Refuses an output whose texels are among the input's. */
vkp_status vkp_images_check_apart(const vkp_description *op, const vkp_binding_desc *desc, vkp_error *error);

#endif
