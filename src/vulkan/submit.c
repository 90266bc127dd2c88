/* Recording, submitting and waiting in one call. */
#include <vkpool/vulkan_run.h>

#include "vulkan/context.h"

/* Each call has its own, so that threads share only the queue. */
typedef struct submission {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
} submission;

static vkp_status begin(const vkp_context *context, submission *work, vkp_error *error) {
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                          .queueFamilyIndex = context->info.handles.queue_family};
    VKP_CREATE(context, vkCreateCommandPool, &pool, &work->pool);
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VKP_CREATE(context, vkCreateFence, &fence, &work->fence);
    const VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = work->pool, .commandBufferCount = 1};
    VKP_CALL(context, vkAllocateCommandBuffers, context->device, &buffer, &work->commands);
    const VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VKP_CALL(context, vkBeginCommandBuffer, work->commands, &once);
    return VKP_OK;
}

static vkp_status submit_and_wait(vkp_context *context, const submission *work, vkp_error *error) {
    VkQueue queue = context->info.handles.queue;
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &work->commands};
    vkp_mutex_lock(&context->queue_lock);
    const VkResult submitted = context->vk.vkQueueSubmit(queue, 1, &info, work->fence);
    context->has_submitted = true;
    vkp_mutex_unlock(&context->queue_lock);
    VKP_TRY(vkp_check_result(submitted, "vkQueueSubmit", error));

    const VkResult waited = context->vk.vkWaitForFences(context->device, 1, &work->fence, VK_TRUE, UINT64_MAX);
    if (waited != VK_SUCCESS) {
        /* The work may still be running, and what it uses is about to be destroyed. */
        vkp_mutex_lock(&context->queue_lock);
        context->vk.vkQueueWaitIdle(queue);
        vkp_mutex_unlock(&context->queue_lock);
    }
    return vkp_check_result(waited, "vkWaitForFences", error);
}

static vkp_status execute(vkp_context *context, submission *work, vkp_record_callback record, void *user,
                          vkp_error *error) {
    VKP_TRY(begin(context, work, error));
    vkp_cmd_full_barrier(context, work->commands);
    VKP_TRY(record(work->commands, user, error));
    vkp_cmd_full_barrier(context, work->commands);
    VKP_CALL(context, vkEndCommandBuffer, work->commands);
    return submit_and_wait(context, work, error);
}

vkp_status vkp_submit(vkp_context *context, vkp_record_callback record, void *user, vkp_error *error) {
    VKP_REQUIRE(context, error);
    VKP_REQUIRE(record, error);
    VKP_TRY(vkp_require_queue(context, error));
    submission work = {0};
    const vkp_status status = execute(context, &work, record, user, error);
    VKP_DESTROY(context, vkDestroyFence, work.fence);
    VKP_DESTROY(context, vkDestroyCommandPool, work.pool);
    return status;
}
