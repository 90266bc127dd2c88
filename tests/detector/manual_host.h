/* Stands in for the reader's engine in the code of docs/renderer.md and docs/renderdoc.md: a validated device, a
 * command buffer that is being recorded, a ring buffer of zeros and a colour image. Any failure aborts. */
#ifndef VKP_TESTS_MANUAL_HOST_H
#define VKP_TESTS_MANUAL_HOST_H

#include <stdio.h>
#include <stdlib.h>

#include <vkpool/vulkan.h>

#define ENGINE_GREY 0.25F /* Every channel of the image, as decoded. */

typedef struct manual_engine {
    vkp_context *owner;
    vkp_buffer *ring_memory;
    VkCommandPool pool;
    VkImage image;
    VkDeviceMemory image_memory;

    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family;
    VkCommandBuffer commands;
    VkBuffer ring;           /* 16 MiB. */
    VkImageView colour_view; /* 1920x1080, VK_FORMAT_R8G8B8A8_SRGB, ready to be sampled. */
} manual_engine;

static inline void engine_require(int status) {
    if (status != 0) {
        abort();
    }
}

static inline void engine_on_message(void *user, const char *id, const char *text) {
    (void)user;
    fprintf(stderr, "%s: %s\n", id, text);
    abort();
}

static inline void engine_begin_commands(const manual_engine *engine) {
    engine_require(vkResetCommandPool(engine->device, engine->pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    engine_require(vkBeginCommandBuffer(engine->commands, &begin));
}

/* Runs what has been recorded, waits for it, and begins again. */
static inline void engine_finish_frame(const manual_engine *engine) {
    VkQueue queue = vkp_context_get_info(engine->owner)->handles.queue;
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &engine->commands};
    engine_require(vkEndCommandBuffer(engine->commands));
    engine_require(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    engine_require(vkQueueWaitIdle(queue));
    engine_begin_commands(engine);
}

static inline void engine_write(const manual_engine *engine, VkDeviceSize offset, const void *data, size_t size) {
    engine_require(vkp_buffer_upload(engine->ring_memory, offset, data, size, NULL));
}

static inline float engine_read(const manual_engine *engine, VkDeviceSize offset) {
    float value = 0;
    engine_require(vkp_buffer_download(engine->ring_memory, offset, &value, sizeof value, NULL));
    return value;
}

/* To the accuracy of 8-bit sRGB. */
static inline bool engine_reads_grey(const manual_engine *engine, VkDeviceSize offset) {
    float error = engine_read(engine, offset) - ENGINE_GREY;
    return error > -0.005F && error < 0.005F;
}

static inline void engine_create_image(manual_engine *engine, VkImageSubresourceRange whole) {
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = VK_FORMAT_R8G8B8A8_SRGB,
                               .extent = {1920, 1080, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    engine_require(vkCreateImage(engine->device, &image, NULL, &engine->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(engine->device, engine->image, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    engine_require(vkAllocateMemory(engine->device, &memory, NULL, &engine->image_memory));
    engine_require(vkBindImageMemory(engine->device, engine->image, engine->image_memory, 0));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = engine->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image.format,
                                  .subresourceRange = whole};
    engine_require(vkCreateImageView(engine->device, &view, NULL, &engine->colour_view));
}

static inline void engine_paint_image(const manual_engine *engine, VkImageSubresourceRange whole) {
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                    .image = engine->image,
                                    .subresourceRange = whole};
    vkCmdPipelineBarrier(engine->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                         NULL, 0, NULL, 1, &barrier);
    VkClearColorValue grey = {.float32 = {ENGINE_GREY, ENGINE_GREY, ENGINE_GREY, ENGINE_GREY}};
    vkCmdClearColorImage(engine->commands, engine->image, barrier.newLayout, &grey, 1, &whole);
    barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.dstAccessMask = VK_ACCESS_SHADER_READ_BIT;
    barrier.oldLayout = barrier.newLayout;
    barrier.newLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    vkCmdPipelineBarrier(engine->commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 0,
                         NULL, 0, NULL, 1, &barrier);
}

static inline manual_engine engine_start(void) {
    manual_engine engine = {0};
    vkp_context_desc desc = {
        .device = "swiftshader", .validation = VKP_VALIDATE_SYNCHRONIZATION, .on_message = engine_on_message};
    engine_require(vkp_context_create(&desc, &engine.owner, NULL));
    const vkp_host_device *handles = &vkp_context_get_info(engine.owner)->handles;
    engine.instance = handles->instance;
    engine.physical_device = handles->physical_device;
    engine.device = handles->device;
    engine.queue_family = handles->queue_family;

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = engine.queue_family};
    engine_require(vkCreateCommandPool(engine.device, &pool, NULL, &engine.pool));
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = engine.pool, .commandBufferCount = 1};
    engine_require(vkAllocateCommandBuffers(engine.device, &commands, &engine.commands));
    engine_begin_commands(&engine);

    engine_require(vkp_buffer_create(engine.owner, &(vkp_buffer_desc){.size = 16 << 20}, &engine.ring_memory, NULL));
    engine.ring = vkp_buffer_handle(engine.ring_memory);
    vkCmdFillBuffer(engine.commands, engine.ring, 0, VK_WHOLE_SIZE, 0);
    VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    engine_create_image(&engine, whole);
    engine_paint_image(&engine, whole);
    engine_finish_frame(&engine);
    return engine;
}

static inline void engine_stop(const manual_engine *engine) {
    vkDestroyImageView(engine->device, engine->colour_view, NULL);
    vkDestroyImage(engine->device, engine->image, NULL);
    vkFreeMemory(engine->device, engine->image_memory, NULL);
    vkDestroyCommandPool(engine->device, engine->pool, NULL);
    vkp_buffer_destroy(engine->ring_memory);
    vkp_context_destroy(engine->owner);
}

#endif
