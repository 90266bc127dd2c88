#include "vulkan/device_memory.h"

#define NO_TYPE VK_MAX_MEMORY_TYPES
#define LEAST_BLOCK_BYTES ((VkDeviceSize)256 << 10U)
/* Drivers may ask for as little as 16, but a buffer that starts inside a cache line is slower to read. */
#define LEAST_ALIGNMENT 256

/* What a block must be to serve a buffer. */
typedef struct block_needs {
    uint32_t types[2]; /* The preferred one, and the plain one. */
    bool mapped;
} block_needs;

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

static VkResult allocate_exactly(const vkp_context *context, uint32_t type, VkDeviceSize size, vkp_storage *block) {
    const VkPhysicalDeviceMemoryProperties *memory = &context->physical.memory;
    if (type == NO_TYPE || size > memory->memoryHeaps[memory->memoryTypes[type].heapIndex].size) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size, .memoryTypeIndex = type};
    VkDeviceMemory made = VK_NULL_HANDLE;
    const VkResult result = context->vk.vkAllocateMemory(context->device, &info, context->callbacks, &made);
    block->memory.memory = result == VK_SUCCESS ? made : VK_NULL_HANDLE;
    return result;
}

/* A heap that has no room for a whole block may still have some for the suballocation. */
static VkResult allocate(const vkp_context *context, uint32_t type, VkDeviceSize least, VkDeviceSize *size,
                         vkp_storage *block) {
    const VkResult result = allocate_exactly(context, type, *size, block);
    if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY || *size == least) {
        return result;
    }
    const VkResult smaller = allocate_exactly(context, type, least, block);
    *size = smaller == VK_SUCCESS ? least : *size;
    return smaller;
}

static vkp_status create_block(vkp_context *context, const vkp_suballocation_desc *suballocation, VkDeviceSize *size,
                               vkp_storage *block, vkp_error *error) {
    const block_needs *needs = suballocation->user;
    VkResult result = allocate(context, needs->types[0], suballocation->size, size, block);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY && needs->types[1] != needs->types[0]) {
        result = allocate(context, needs->types[1], suballocation->size, size, block);
    }
    VKP_TRY(vkp_check_result(result, "vkAllocateMemory", error));
    if (needs->mapped) {
        VKP_CALL(context, vkMapMemory, context->device, block->memory.memory, 0, VK_WHOLE_SIZE, 0,
                 &block->memory.mapped);
    }
    return VKP_OK;
}

static void destroy_block(vkp_context *context, vkp_storage *block) {
    VKP_DESTROY(context, vkFreeMemory, block->memory.memory);
}

const vkp_pool_source vkp_device_memory_source = {LEAST_BLOCK_BYTES, create_block, destroy_block};

vkp_status vkp_device_memory_take(vkp_context *context, const vkp_memory_request *request, vkp_storage *storage,
                                  vkp_error *error) {
    const block_needs needs = {{find_type(context, request, request->required | request->preferred),
                                find_type(context, request, request->required)},
                               (request->required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0};
    const VkDeviceSize alignment = request->requirements.alignment;
    /* A block has either of the two types, so buffers share it only if they agree on both. */
    const vkp_suballocation_desc suballocation = {.size = request->requirements.size,
                                                  .alignment =
                                                      alignment > LEAST_ALIGNMENT ? alignment : LEAST_ALIGNMENT,
                                                  .kind = needs.types[0] << 16U | needs.types[1] << 8U | needs.mapped,
                                                  .user = &needs};
    VKP_TRY(vkp_pool_take(context->memory_pool, &suballocation, &storage->suballocation, error));
    const vkp_memory *block = &storage->suballocation->storage->memory;
    const VkDeviceSize offset = storage->suballocation->offset;
    storage->memory = (vkp_memory){block->memory, offset, needs.mapped ? (uint8_t *)block->mapped + offset : NULL};
    return VKP_OK;
}
