#include "vulkan/uniforms.h"

#include <string.h>

#include "vulkan/storage.h"

#define BLOCK_BYTES sizeof(vkp_pass_uniforms)
/* No device aligns descriptors to more than 256 bytes. */
#define SLOT_BYTES ((BLOCK_BYTES + 255) / 256 * 256)
#define CHUNK_SLOTS 256

typedef struct vkp_uniform_chunk {
    struct vkp_uniform_chunk *next;
    vkp_storage storage;
    uint32_t slot_count;
    bool *taken;
} vkp_uniform_chunk;

static void destroy_chunk(const vkp_context *context, vkp_uniform_chunk *chunk) {
    vkp_storage_destroy(context, &chunk->storage);
    vkp_release(context->callbacks, chunk->taken);
    vkp_release(context->callbacks, chunk);
}

static vkp_status build_chunk(const vkp_context *context, vkp_uniform_chunk *chunk, vkp_error *error) {
    VKP_NEW(context->callbacks, chunk->taken, chunk->slot_count);
    const vkp_storage_desc desc = {
        .size = (VkDeviceSize)chunk->slot_count * SLOT_BYTES,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
        .required = MAPPED_MEMORY,
        .preferred = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .name = "vkpool",
        .name_suffix = " uniforms",
    };
    return vkp_storage_create(context, &desc, &chunk->storage, error);
}

/* Takes the chunk's first run of `count` free slots, if it has one. */
static bool take(vkp_uniform_chunk *chunk, uint32_t count, vkp_uniforms *uniforms) {
    uint32_t run = 0;
    for (uint32_t slot = 0; slot < chunk->slot_count; slot++) {
        run = chunk->taken[slot] ? 0 : run + 1;
        if (run == count) {
            *uniforms = (vkp_uniforms){chunk, slot + 1 - count, count};
            memset(chunk->taken + uniforms->first, true, count);
            return true;
        }
    }
    return false;
}

static vkp_status acquire_locked(vkp_context *context, uint32_t count, vkp_uniforms *uniforms, vkp_error *error) {
    for (vkp_uniform_chunk *chunk = context->uniform_chunks; chunk; chunk = chunk->next) {
        if (take(chunk, count, uniforms)) {
            return VKP_OK;
        }
    }
    vkp_uniform_chunk *chunk = NULL;
    VKP_NEW(context->callbacks, chunk, 1);
    chunk->slot_count = count > CHUNK_SLOTS ? count : CHUNK_SLOTS;
    const vkp_status status = build_chunk(context, chunk, error);
    if (status != VKP_OK) {
        destroy_chunk(context, chunk);
        return status;
    }
    chunk->next = context->uniform_chunks;
    context->uniform_chunks = chunk;
    take(chunk, count, uniforms);
    return VKP_OK;
}

vkp_status vkp_uniforms_acquire(vkp_context *context, uint32_t count, vkp_uniforms *uniforms, vkp_error *error) {
    vkp_mutex_lock(&context->uniforms_lock);
    const vkp_status status = acquire_locked(context, count, uniforms, error);
    vkp_mutex_unlock(&context->uniforms_lock);
    return status;
}

void vkp_uniforms_release(vkp_context *context, vkp_uniforms *uniforms) {
    if (uniforms->chunk) {
        vkp_mutex_lock(&context->uniforms_lock);
        memset(uniforms->chunk->taken + uniforms->first, false, uniforms->count);
        vkp_mutex_unlock(&context->uniforms_lock);
    }
    *uniforms = (vkp_uniforms){0};
}

VkDescriptorBufferInfo vkp_uniforms_descriptor(const vkp_uniforms *uniforms, uint32_t slot) {
    return (VkDescriptorBufferInfo){uniforms->chunk->storage.buffer,
                                    (VkDeviceSize)(uniforms->first + slot) * SLOT_BYTES, BLOCK_BYTES};
}

void vkp_uniforms_write(const vkp_uniforms *uniforms, const vkp_pass *passes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *mapped = uniforms->chunk->storage.memory.mapped;
        memcpy(mapped + vkp_uniforms_descriptor(uniforms, i).offset, &passes[i].uniforms, BLOCK_BYTES);
    }
}

void vkp_uniforms_destroy_chunks(vkp_context *context) {
    while (context->uniform_chunks) {
        vkp_uniform_chunk *chunk = context->uniform_chunks;
        context->uniform_chunks = chunk->next;
        destroy_chunk(context, chunk);
    }
}
