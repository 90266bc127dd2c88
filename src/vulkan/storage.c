#include "vulkan/storage.h"

#define NO_TYPE UINT32_MAX

/* The first memory type with `flags` that can hold the request. Drivers list the plainest and fastest first. */
static uint32_t find_type(const vkp_context *context, const vkp_memory_request *request, VkMemoryPropertyFlags flags) {
    const VkPhysicalDeviceMemoryProperties *memory = &context->physical.memory;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        const VkMemoryType type = memory->memoryTypes[i];
        if ((request->requirements.memoryTypeBits >> i & 1U) && (type.propertyFlags & flags) == flags &&
            memory->memoryHeaps[type.heapIndex].size >= request->requirements.size) {
            return i;
        }
    }
    return NO_TYPE;
}

static VkResult allocate_type(const vkp_context *context, uint32_t type, VkDeviceSize size, vkp_memory *memory) {
    if (type == NO_TYPE) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size, .memoryTypeIndex = type};
    return context->vk.vkAllocateMemory(context->device, &info, context->callbacks, &memory->memory);
}

static VkResult allocate_from_driver(const vkp_context *context, const vkp_memory_request *request,
                                     vkp_memory *memory) {
    const uint32_t best = find_type(context, request, request->required | request->preferred);
    const uint32_t plain = find_type(context, request, request->required);
    const VkResult result = allocate_type(context, best, request->requirements.size, memory);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY && plain != best) {
        return allocate_type(context, plain, request->requirements.size, memory);
    }
    return result;
}

static vkp_status allocate(const vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage,
                           vkp_error *error) {
    vkp_memory_request request = {.buffer = storage->buffer, .required = desc->required, .preferred = desc->preferred};
    context->vk.vkGetBufferMemoryRequirements(context->device, storage->buffer, &request.requirements);
    const vkp_memory_allocator *host = &context->allocator;
    vkp_memory memory = {0};
    const VkResult result = host->allocate ? host->allocate(host->user, &request, &memory)
                                           : allocate_from_driver(context, &request, &memory);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        return vkp_fail(error, VKP_ERROR_DEVICE_MEMORY, "out of device memory for the %llu bytes of %s%s",
                        (unsigned long long)desc->size, desc->name, desc->name_suffix);
    }
    VKP_TRY(vkp_check_result(result, host->allocate ? "the host's memory allocator" : "vkAllocateMemory", error));
    storage->memory = memory;

    const bool maps = desc->required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    if (maps && !host->allocate) {
        VKP_CALL(context, vkMapMemory, context->device, memory.memory, 0, VK_WHOLE_SIZE, 0, &storage->memory.mapped);
    }
    if (!memory.memory || (maps && !storage->memory.mapped)) {
        return vkp_fail(error, VKP_ERROR_PARAMETER, "the host's memory allocator gave no %s",
                        memory.memory ? "mapping for host-visible memory" : "memory");
    }
    return VKP_OK;
}

/* The greatest buffer worth asking for. A GPU often grants more than it promises; a software driver never does. */
static VkDeviceSize greatest_size(const vkp_physical *physical) {
    const VkDeviceSize heap = physical->info.memory_bytes;
    return physical->info.type == VK_PHYSICAL_DEVICE_TYPE_CPU && physical->max_allocation < heap
               ? physical->max_allocation
               : heap;
}

static vkp_status build(const vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage,
                        vkp_error *error) {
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

vkp_status vkp_storage_create(const vkp_context *context, const vkp_storage_desc *desc, vkp_storage *storage,
                              vkp_error *error) {
    *storage = (vkp_storage){0};
    const vkp_status status = build(context, desc, storage, error);
    if (status != VKP_OK) {
        vkp_storage_destroy(context, storage);
    }
    return status;
}

vkp_status vkp_staging_create(const vkp_context *context, VkDeviceSize size, bool host_reads, vkp_storage *storage,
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

void vkp_storage_destroy(const vkp_context *context, vkp_storage *storage) {
    VKP_DESTROY(context, vkDestroyBuffer, storage->buffer);
    if (!context->allocator.release) {
        VKP_DESTROY(context, vkFreeMemory, storage->memory.memory);
    } else if (storage->memory.memory) {
        context->allocator.release(context->allocator.user, &storage->memory);
    }
    *storage = (vkp_storage){0};
}
