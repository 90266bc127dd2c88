/* Debug labels. Without VK_EXT_debug_utils these do nothing. None allocates. */
#ifndef VKP_VULKAN_LABELS_H
#define VKP_VULKAN_LABELS_H

#include <vkpool/vulkan_binding.h>

#include "vulkan/plan.h"

/* Holds every role at the greatest rank, with sizes, strides and an offset of the most digits. */
#define VKP_TENSORS_LABEL_SIZE ((size_t)VKP_ROLE_COUNT * 200)

/* Writes what is needed to read each tensor of a run. */
void vkp_label_tensors(char *label, const vkp_plan *plan, const vkp_description *op, const vkp_binding_desc *desc);

void vkp_cmd_begin_label(const vkp_context *context, VkCommandBuffer commands, const char *text);
void vkp_cmd_end_label(const vkp_context *context, VkCommandBuffer commands);

/* "name: problem | shapes | tensors", without the first part if the name is empty. */
void vkp_cmd_begin_run_label(const vkp_context *context, VkCommandBuffer commands, const char *name,
                             const vkp_description *op, const char *tensors);

#endif
