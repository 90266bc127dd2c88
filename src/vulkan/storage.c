#include "vulkan/storage.h"

#include "vulkan/device_memory.h"

/* What it gives may be dedicated to this one buffer, so any sharing is left to it. */
static vkp_status ask_host(const vkp_memory_allocator *host, const vkp_memory_request *request, vkp_storage *storage,
                           vkp_error *error) {
    vkp_memory memory = {0};
    VKP_TRY(vkp_check_result(host->allocate(host->user, request, &memory), "the host's memory allocator", error));
    storage->memory = memory;
    if (!memory.memory || ((request->required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) && !memory.mapped)) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "the host's memory allocator gave no %s",
                        memory.memory ? "mapping for host-visible memory" : "memory");
    }
    return VKP_OK;
}

static vkp_status allocate(vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage, vkp_error *error) {
    vkp_memory_request request = {.buffer = storage->buffer, .required = desc->required, .preferred = desc->preferred};
    context->vk.vkGetBufferMemoryRequirements(context->device, storage->buffer, &request.requirements);
    const vkp_status status = context->allocator.allocate ? ask_host(&context->allocator, &request, storage, error)
                                                          : vkp_device_memory_take(context, &request, storage, error);
    if (status != VKP_OK && error && error->id == VKP_ERROR_DEVICE_MEMORY) {
        return vkp_fail(error, VKP_ERROR_DEVICE_MEMORY, "out of device memory for the %llu bytes of %s%s",
                        (unsigned long long)desc->size, desc->name, desc->name_suffix);
    }
    return status;
}

/* The greatest buffer worth asking for. A GPU often grants more than it promises; a software driver never does. */
static VkDeviceSize greatest_size(const vkp_physical *physical) {
    const VkDeviceSize heap = physical->info.memory_bytes;
    return physical->info.type == VK_PHYSICAL_DEVICE_TYPE_CPU && physical->max_allocation < heap
               ? physical->max_allocation
               : heap;
}

static vkp_status build(vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage, vkp_error *error) {
    const VkDeviceSize greatest = greatest_size(&context->physical);
    if (desc->size > greatest) {
        return vkp_fail(error, VKP_ERROR_DEVICE_MEMORY, "%s%s needs %llu bytes, but the device allows a buffer %llu",
                        desc->name, desc->name_suffix, (unsigned long long)desc->size, (unsigned long long)greatest);
    }
    /* Descriptors end at whole words. */
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = vkp_round_up(desc->size ? desc->size : 1, 4),
                                     .usage = desc->usage};
    VKP_CREATE(context, vkCreateBuffer, &info, &storage->buffer);
    VKP_TRY(allocate(context, desc, storage, error));
    VKP_CALL(context, vkBindBufferMemory, context->device, storage->buffer, storage->memory.memory,
             storage->memory.offset);
    return vkp_name_object(context, VK_OBJECT_TYPE_BUFFER, (uint64_t)storage->buffer, error, "%s%s", desc->name,
                           desc->name_suffix);
}

vkp_status vkp_storage_create(vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage,
                              vkp_error *error) {
    *storage = (vkp_storage){0};
    const vkp_status status = build(context, desc, storage, error);
    if (status != VKP_OK) {
        vkp_storage_destroy(context, storage);
    }
    return status;
}

vkp_status vkp_staging_create(vkp_context *context, VkDeviceSize size, bool host_reads, vkp_storage *storage,
                              vkp_error *error) {
    const vkp_storage_desc desc = {
        .size = size,
        .usage = TRANSFER_USAGE,
        .required = MAPPED_MEMORY,
        .preferred = host_reads ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0,
        .name = "vkpool",
        .name_suffix = " staging",
    };
    return vkp_storage_create(context, &desc, storage, error);
}

void vkp_storage_destroy(vkp_context *context, vkp_storage *storage) {
    VKP_DESTROY(context, vkDestroyBuffer, storage->buffer);
    if (!context->allocator.release) {
        vkp_pool_give_back(context->memory_pool, storage->suballocation);
    } else if (storage->memory.memory) {
        context->allocator.release(context->allocator.user, &storage->memory);
    }
    *storage = (vkp_storage){0};
}
