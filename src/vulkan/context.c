#include "vulkan/context.h"

#include <stdarg.h>
#include <stdio.h>

static PFN_vkVoidFunction load(const vkp_context *context, const char *name) {
    return context->instance.vk.vkGetDeviceProcAddr(context->device, name);
}

/* The build takes these lines from volk.c. They use `table`, `load` and `context`. */
void vkp_load_device_functions(vkp_context *context) { /* NOLINT(readability-function-size) */
    struct VolkDeviceTable *table = &context->vk;
#include "volk_device_table.inc"
}

vkp_status vkp_name_object(const vkp_context *context, VkObjectType type, uint64_t handle, vkp_error *error,
                           const char *format, ...) {
    if (!context->instance.debug_utils) {
        return VKP_OK;
    }
    char name[2 * VKP_NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    const VkDebugUtilsObjectNameInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                .objectType = type,
                                                .objectHandle = handle,
                                                .pObjectName = name};
    return vkp_check_result(context->instance.vk.vkSetDebugUtilsObjectNameEXT(context->device, &info),
                            "vkSetDebugUtilsObjectNameEXT", error);
}

void vkp_cmd_barrier(const vkp_context *context, VkCommandBuffer commands, VkPipelineStageFlags from_stages,
                     VkAccessFlags from, VkPipelineStageFlags to_stages, VkAccessFlags to) {
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = from, .dstAccessMask = to};
    context->vk.vkCmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void vkp_cmd_full_barrier(const vkp_context *context, VkCommandBuffer commands) {
    vkp_cmd_barrier(context, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
}

vkp_status vkp_require_queue(const vkp_context *context, vkp_error *error) {
    if (!context->info.handles.queue) {
        return vkp_fail(error, VKP_ERROR_NO_QUEUE, "host->queue is null, but this call submits: give the context one");
    }
    return VKP_OK;
}

const vkp_context_info *vkp_context_get_info(const vkp_context *context) {
    return context ? &context->info : NULL;
}
