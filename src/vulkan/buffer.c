/* Device-local buffers, and copies to and from them through staging memory. */
#include <string.h>
#include <vkpool/vulkan_buffer.h>
#include <vkpool/vulkan_run.h>

#include "vulkan/storage.h"

/* Staging memory is new for each transfer, and a larger piece costs more to touch than it saves in submissions. */
#define STAGING_BYTES ((size_t)4 << 20)

struct vkp_buffer {
    vkp_context *context;
    vkp_storage storage;
    VkDeviceSize size;
};

vkp_status vkp_buffer_create(vkp_context *context, const vkp_buffer_desc *desc, vkp_buffer **buffer, vkp_error *error) {
    VKP_REQUIRE(buffer, error);
    *buffer = NULL;
    VKP_REQUIRE(context, error);
    VKP_REQUIRE(desc, error);
    VKP_REQUIRE_ZERO(desc->reserved);

    char name[VKP_NAME_SIZE];
    vkp_copy_name(name, desc->name ? desc->name : "a vkp_buffer");
    const vkp_storage_desc storage = {
        .size = desc->size,
        .usage =
            desc->usage | TRANSFER_USAGE | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
        .required = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .name = name,
        .name_suffix = "",
    };
    vkp_buffer *made = NULL;
    VKP_NEW(context->callbacks, made, 1);
    *made = (vkp_buffer){.context = context, .size = desc->size};
    const vkp_status status = vkp_storage_create(context, &storage, &made->storage, error);
    if (status != VKP_OK) {
        vkp_buffer_destroy(made);
        return status;
    }
    *buffer = made;
    return VKP_OK;
}

void vkp_buffer_destroy(vkp_buffer *buffer) {
    if (buffer) {
        vkp_storage_destroy(buffer->context, &buffer->storage);
        vkp_release(buffer->context->callbacks, buffer);
    }
}

VkBuffer vkp_buffer_handle(const vkp_buffer *buffer) {
    return buffer ? buffer->storage.buffer : VK_NULL_HANDLE;
}

vkp_buffer_view vkp_buffer_view_from(const vkp_buffer *buffer, VkDeviceSize offset) {
    if (!buffer) {
        return (vkp_buffer_view){0};
    }
    return (vkp_buffer_view){buffer->storage.buffer, offset, offset < buffer->size ? buffer->size - offset : 0};
}

typedef struct device_copy {
    const vkp_context *context;
    VkBuffer from, to;
    VkBufferCopy region;
} device_copy;

static vkp_status record_copy(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    const device_copy *copy = user;
    copy->context->vk.vkCmdCopyBuffer(commands, copy->from, copy->to, 1, &copy->region);
    return VKP_OK;
}

/* An upload has a source, and a download a destination. */
typedef struct transfer {
    const vkp_buffer *buffer;
    VkDeviceSize offset;
    size_t size;
    const uint8_t *source;
    uint8_t *destination;
} transfer;

static vkp_status move_in_turns(const transfer *job, const vkp_storage *staging, vkp_error *error) {
    vkp_context *context = job->buffer->context;
    VkBuffer buffer = job->buffer->storage.buffer;
    for (size_t done = 0; done < job->size; done += STAGING_BYTES) {
        const size_t size = job->size - done < STAGING_BYTES ? job->size - done : STAGING_BYTES;
        if (job->source) {
            memcpy(staging->memory.mapped, job->source + done, size);
            device_copy copy = {context, staging->buffer, buffer, {.dstOffset = job->offset + done, .size = size}};
            VKP_TRY(vkp_submit(context, record_copy, &copy, error));
        } else {
            device_copy copy = {context, buffer, staging->buffer, {.srcOffset = job->offset + done, .size = size}};
            VKP_TRY(vkp_submit(context, record_copy, &copy, error));
            memcpy(job->destination + done, staging->memory.mapped, size);
        }
    }
    return VKP_OK;
}

static vkp_status move(const transfer *job, vkp_error *error) {
    const vkp_buffer *buffer = job->buffer;
    VKP_REQUIRE(buffer, error);
    VKP_TRY(vkp_require_queue(buffer->context, error));
    if (job->offset > buffer->size || job->size > buffer->size - job->offset) {
        return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL, "%llu bytes at offset %llu pass the buffer's size, %llu",
                        (unsigned long long)job->size, (unsigned long long)job->offset,
                        (unsigned long long)buffer->size);
    }
    if (job->size == 0) {
        return VKP_OK;
    }
    const void *data = job->source ? job->source : job->destination;
    VKP_REQUIRE(data, error);

    const size_t turn = job->size < STAGING_BYTES ? job->size : STAGING_BYTES;
    vkp_storage staging;
    VKP_TRY(vkp_staging_create(buffer->context, turn, !job->source, &staging, error));
    const vkp_status status = move_in_turns(job, &staging, error);
    vkp_storage_destroy(buffer->context, &staging);
    return status;
}

vkp_status vkp_buffer_upload(vkp_buffer *buffer, VkDeviceSize offset, const void *data, size_t size, vkp_error *error) {
    return move(&(transfer){buffer, offset, size, .source = data}, error);
}

vkp_status vkp_buffer_download(const vkp_buffer *buffer, VkDeviceSize offset, void *data, size_t size,
                               vkp_error *error) {
    return move(&(transfer){buffer, offset, size, .destination = data}, error);
}
