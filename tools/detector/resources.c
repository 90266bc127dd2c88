#include "resources.h"

/* The first type with all of `preferred`, or else with all of `required`. */
static uint32_t memory_type(const gpu *host, uint32_t allowed, VkMemoryPropertyFlags required,
                            VkMemoryPropertyFlags preferred) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(host->physical_device, &memory);
    const VkMemoryPropertyFlags wishes[] = {required | preferred, required};
    for (int wish = 0; wish < 2; wish++) {
        for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
            if ((allowed >> i & 1U) && (memory.memoryTypes[i].propertyFlags & wishes[wish]) == wishes[wish]) {
                return i;
            }
        }
    }
    stop_because(STATUS_FAILED, "the device has no suitable type of memory");
}

static VkDeviceMemory allocate(const gpu *host, VkMemoryRequirements needs, buffer_place place) {
    const VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = place == FOR_CPU
                        ? memory_type(host, needs.memoryTypeBits, mappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                        : memory_type(host, needs.memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    CHECKED(vkAllocateMemory, host->device, &info, NULL, &memory);
    return memory;
}

gpu_buffer buffer_create(const gpu *host, const char *name, VkDeviceSize size, buffer_place place) {
    gpu_buffer buffer = {.size = size};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    CHECKED(vkCreateBuffer, host->device, &info, NULL, &buffer.handle);
    gpu_name(host, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer.handle, name);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(host->device, buffer.handle, &needs);
    buffer.memory = allocate(host, needs, place);
    CHECKED(vkBindBufferMemory, host->device, buffer.handle, buffer.memory, 0);
    if (place == FOR_CPU) {
        CHECKED(vkMapMemory, host->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped);
    }
    return buffer;
}

void buffer_destroy(const gpu *host, const gpu_buffer *buffer) {
    vkDestroyBuffer(host->device, buffer->handle, NULL);
    vkFreeMemory(host->device, buffer->memory, NULL);
}

gpu_image attachment_create(const gpu *host, const char *name, VkFormat format, VkExtent2D size) {
    gpu_image image = {0};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {size.width, size.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    CHECKED(vkCreateImage, host->device, &info, NULL, &image.handle);
    gpu_name(host, VK_OBJECT_TYPE_IMAGE, (uint64_t)image.handle, name);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host->device, image.handle, &needs);
    image.memory = allocate(host, needs, ON_DEVICE);
    CHECKED(vkBindImageMemory, host->device, image.handle, image.memory, 0);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECKED(vkCreateImageView, host->device, &view, NULL, &image.view);
    return image;
}

void attachment_destroy(const gpu *host, const gpu_image *image) {
    vkDestroyImageView(host->device, image->view, NULL);
    vkDestroyImage(host->device, image->handle, NULL);
    vkFreeMemory(host->device, image->memory, NULL);
}

VkPipelineShaderStageCreateInfo shader_create(const gpu *host, const char *name, VkShaderStageFlagBits stage,
                                              const uint32_t *code, size_t bytes) {
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code};
    VkShaderModule module = VK_NULL_HANDLE;
    CHECKED(vkCreateShaderModule, host->device, &info, NULL, &module);
    gpu_name(host, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module, name);
    return (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = stage,
                                             .module = module,
                                             .pName = "main"};
}

void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags writes,
                    VkPipelineStageFlags to_stages, VkAccessFlags accesses) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = writes, .dstAccessMask = accesses};
    vkCmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}
