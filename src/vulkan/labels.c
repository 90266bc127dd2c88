#include "vulkan/labels.h"

#include <inttypes.h>

#include "vulkan/images.h"
#include "vulkan/views.h"

static void add_image(vkp_text *text, const vkp_tensor *tensor, VkFormat format, VkOffset2D origin) {
    vkp_text_add(text, "%s %s at %d,%d", vkp_format_phrase(format).text, vkp_shape_phrase(tensor).text, origin.x,
                 origin.y);
}

static void add_buffer(vkp_text *text, const vkp_tensor *tensor, VkDeviceSize offset) {
    vkp_text_add(text, "%s %s strides", vkp_type_name(tensor->type), vkp_shape_phrase(tensor).text);
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        vkp_text_add(text, "%c%" PRId64, axis > 0 ? ',' : ' ', tensor->strides[axis]);
    }
    vkp_text_add(text, " offset %" PRIu64, (uint64_t)offset);
}

void vkp_label_tensors(char *label, const vkp_plan *plan, const vkp_description *op, const vkp_binding_desc *desc) {
    vkp_text text = vkp_text_start(label, VKP_TENSORS_LABEL_SIZE);
    for (int role = 0; plan->context->instance.debug_utils && role < VKP_ROLE_COUNT; role++) {
        if (op->access[role] == VKP_ACCESS_NONE) {
            continue;
        }
        const vkp_tensor *tensor = &op->tensors[role];
        vkp_text_add(&text, "%s%s ", text.length > 0 ? "; " : "", vkp_role_name((vkp_role)role));
        if (role == VKP_INPUT && plan->input_format != VK_FORMAT_UNDEFINED) {
            add_image(&text, tensor, plan->input_format, desc->input_image.active.offset);
        } else if (role == VKP_OUTPUT && plan->output_format != VK_FORMAT_UNDEFINED) {
            add_image(&text, tensor, plan->output_format, desc->output_image.active.offset);
        } else {
            add_buffer(&text, tensor, vkp_view_at(desc, role)->offset);
        }
    }
}

void vkp_cmd_begin_label(const vkp_context *context, VkCommandBuffer commands, const char *text) {
    if (context->instance.debug_utils) {
        const VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = text};
        context->instance.vk.vkCmdBeginDebugUtilsLabelEXT(commands, &label);
    }
}

void vkp_cmd_end_label(const vkp_context *context, VkCommandBuffer commands) {
    if (context->instance.debug_utils) {
        context->instance.vk.vkCmdEndDebugUtilsLabelEXT(commands);
    }
}

void vkp_cmd_begin_run_label(const vkp_context *context, VkCommandBuffer commands, const char *name,
                             const vkp_description *op, const char *tensors) {
    if (!context->instance.debug_utils) {
        return;
    }
    char label[VKP_NAME_SIZE + VKP_LABEL_SIZE + VKP_TENSORS_LABEL_SIZE + sizeof ":  | "];
    vkp_text text = {label, sizeof label, vkp_copy_name(label, name)};
    vkp_text_add(&text, "%s%s | %s", text.length > 0 ? ": " : "", op->label, tensors);
    vkp_cmd_begin_label(context, commands, label);
}
