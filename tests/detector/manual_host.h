/* Stands in for the reader's engine in the code of the manual: a validated device, a
 * command buffer that is being recorded, a ring buffer of zeros and a colour image. Any failure aborts. */
#ifndef VKP_TESTS_MANUAL_HOST_H
#define VKP_TESTS_MANUAL_HOST_H

#include <stdio.h>
#include <stdlib.h>

#include <vkpool/vulkan.h>

#define ENGINE_GREY 0.25F /* Every channel of the image, as linear light. It is stored as 137. */

typedef struct engine_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkFormat format;
} engine_image;

typedef struct manual_engine {
    vkp_context *owner;
    vkp_buffer *ring_memory;
    VkCommandPool pool;
    engine_image colour;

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

/* Whether it reads the image's stored value, to the level that a device may round it by. */
static inline bool engine_reads_grey(const manual_engine *engine, VkDeviceSize offset) {
    float error = engine_read(engine, offset) - 137.0F / 255;
    return error > -0.005F && error < 0.005F;
}

static inline VkImageAspectFlags engine_aspect(engine_image image) {
    return image.format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

/* Records a change of layout for all its levels, ordered with everything before and after. */
static inline void engine_transition(const manual_engine *engine, engine_image image, VkImageLayout from,
                                     VkImageLayout to) {
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .image = image.handle,
                                    .subresourceRange = {engine_aspect(image), 0, VK_REMAINING_MIP_LEVELS, 0, 1}};
    vkCmdPipelineBarrier(engine->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         NULL, 0, NULL, 1, &barrier);
}

/* It can be sampled and copied, and is left in VK_IMAGE_LAYOUT_GENERAL. */
static inline engine_image engine_create_image(const manual_engine *engine, VkFormat format, VkExtent2D size,
                                               uint32_t levels, VkImageUsageFlags usage) {
    engine_image made = {.format = format};
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {size.width, size.height, 1},
                               .mipLevels = levels,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    engine_require(vkCreateImage(engine->device, &image, NULL, &made.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(engine->device, made.handle, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    engine_require(vkAllocateMemory(engine->device, &memory, NULL, &made.memory));
    engine_require(vkBindImageMemory(engine->device, made.handle, made.memory, 0));
    engine_transition(engine, made, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    return made;
}

static inline void engine_destroy_image(const manual_engine *engine, engine_image image) {
    vkDestroyImage(engine->device, image.handle, NULL);
    vkFreeMemory(engine->device, image.memory, NULL);
}

static inline VkImageView engine_create_view(const manual_engine *engine, engine_image image, uint32_t level) {
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image.format,
                                  .subresourceRange = {engine_aspect(image), level, 1, 0, 1}};
    VkImageView view = VK_NULL_HANDLE;
    engine_require(vkCreateImageView(engine->device, &info, NULL, &view));
    return view;
}

static inline void engine_create_colour(manual_engine *engine) {
    engine->colour = engine_create_image(engine, VK_FORMAT_R8G8B8A8_SRGB, (VkExtent2D){1920, 1080}, 1, 0);
    engine->colour_view = engine_create_view(engine, engine->colour, 0);
    VkClearColorValue grey = {.float32 = {ENGINE_GREY, ENGINE_GREY, ENGINE_GREY, ENGINE_GREY}};
    VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    vkCmdClearColorImage(engine->commands, engine->colour.handle, VK_IMAGE_LAYOUT_GENERAL, &grey, 1, &whole);
    engine_transition(engine, engine->colour, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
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
    engine_create_colour(&engine);
    engine_finish_frame(&engine);
    return engine;
}

static inline void engine_stop(const manual_engine *engine) {
    vkDestroyImageView(engine->device, engine->colour_view, NULL);
    engine_destroy_image(engine, engine->colour);
    vkDestroyCommandPool(engine->device, engine->pool, NULL);
    vkp_buffer_destroy(engine->ring_memory);
    vkp_context_destroy(engine->owner);
}

#endif
