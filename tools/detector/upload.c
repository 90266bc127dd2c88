#include "upload.h"

#include <string.h>

#include "commands.h"

typedef struct transfer {
    gpu_buffer staging;
    gpu_commands commands;
} transfer;

static transfer transfer_begin(const gpu *host, const void *data, size_t bytes) {
    transfer copy = {buffer_create(host, "staging", bytes, FOR_CPU), commands_create(host)};
    memcpy(copy.staging.mapped, data, bytes);
    commands_begin(host, &copy.commands);
    return copy;
}

static void transfer_finish(const gpu *host, const transfer *copy) {
    commands_submit(host, &copy->commands);
    commands_wait(host, &copy->commands);
    commands_destroy(host, &copy->commands);
    buffer_destroy(host, &copy->staging);
}

void upload_to(const gpu *host, const gpu_buffer *buffer, const void *data, size_t bytes) {
    transfer copy = transfer_begin(host, data, bytes);
    vkCmdCopyBuffer(copy.commands.buffer, copy.staging.handle, buffer->handle, 1, &(VkBufferCopy){.size = bytes});
    memory_barrier(copy.commands.buffer, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                   VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT);
    transfer_finish(host, &copy);
}

gpu_buffer upload_buffer(const gpu *host, const char *name, const void *data, size_t bytes) {
    gpu_buffer buffer = buffer_create(host, name, bytes, ON_DEVICE);
    upload_to(host, &buffer, data, bytes);
    return buffer;
}

gpu_image upload_texture(const gpu *host, const char *name, const uint8_t *pixels, VkExtent2D size) {
    const image_use unused = {VK_IMAGE_LAYOUT_UNDEFINED, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0};
    const image_use copied = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                              VK_ACCESS_TRANSFER_WRITE_BIT};
    const image_use sampled = {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                               VK_ACCESS_SHADER_READ_BIT};
    gpu_image texture = image_create(host, name, size, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    transfer copy = transfer_begin(host, pixels, (size_t)size.width * size.height * 4);
    image_barrier(copy.commands.buffer, &texture, unused, copied);
    VkBufferImageCopy texels = image_texels(&texture);
    vkCmdCopyBufferToImage(copy.commands.buffer, copy.staging.handle, texture.handle, copied.layout, 1, &texels);
    image_barrier(copy.commands.buffer, &texture, copied, sampled);
    transfer_finish(host, &copy);
    return texture;
}
