#include "commands.h"

gpu_commands commands_create(const gpu *host) {
    gpu_commands commands = {0};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = host->queue_family};
    CHECKED(vkCreateCommandPool, host->device, &pool, NULL, &commands.pool);
    VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = commands.pool, .commandBufferCount = 1};
    CHECKED(vkAllocateCommandBuffers, host->device, &buffer, &commands.buffer);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CHECKED(vkCreateFence, host->device, &fence, NULL, &commands.fence);
    return commands;
}

void commands_destroy(const gpu *host, const gpu_commands *commands) {
    vkDestroyFence(host->device, commands->fence, NULL);
    vkDestroyCommandPool(host->device, commands->pool, NULL);
}

void commands_begin(const gpu *host, const gpu_commands *commands) {
    CHECKED(vkResetCommandPool, host->device, commands->pool, 0);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    CHECKED(vkBeginCommandBuffer, commands->buffer, &begin);
}

void commands_submit(const gpu *host, const gpu_commands *commands) {
    CHECKED(vkEndCommandBuffer, commands->buffer);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands->buffer};
    CHECKED(vkQueueSubmit, host->queue, 1, &submit, commands->fence);
}

void commands_wait(const gpu *host, const gpu_commands *commands) {
    CHECKED(vkWaitForFences, host->device, 1, &commands->fence, VK_TRUE, UINT64_MAX);
    CHECKED(vkResetFences, host->device, 1, &commands->fence);
}
