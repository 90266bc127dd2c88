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
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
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

vkp_buffer_view buffer_from(const gpu_buffer *buffer, VkDeviceSize offset) {
    return (vkp_buffer_view){buffer->handle, offset, buffer->size - offset};
}

gpu_image image_create(const gpu *host, const char *name, VkExtent2D size, VkImageUsageFlags usage) {
    gpu_image image = {.size = size};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = COLOUR_FORMAT,
                              .extent = {size.width, size.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage | VK_IMAGE_USAGE_SAMPLED_BIT};
    CHECKED(vkCreateImage, host->device, &info, NULL, &image.handle);
    gpu_name(host, VK_OBJECT_TYPE_IMAGE, (uint64_t)image.handle, name);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host->device, image.handle, &needs);
    image.memory = allocate(host, needs, ON_DEVICE);
    CHECKED(vkBindImageMemory, host->device, image.handle, image.memory, 0);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = COLOUR_FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECKED(vkCreateImageView, host->device, &view, NULL, &image.view);
    return image;
}

void image_destroy(const gpu *host, const gpu_image *image) {
    vkDestroyImageView(host->device, image->view, NULL);
    vkDestroyImage(host->device, image->handle, NULL);
    vkFreeMemory(host->device, image->memory, NULL);
}

VkBufferImageCopy image_texels(const gpu_image *image) {
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {image->size.width, image->size.height, 1}};
}

VkPipelineShaderStageCreateInfo shader_create(const gpu *host, const char *name, VkShaderStageFlagBits stage,
                                              spirv code) {
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.bytes, .pCode = code.words};
    VkShaderModule module = VK_NULL_HANDLE;
    CHECKED(vkCreateShaderModule, host->device, &info, NULL, &module);
    gpu_name(host, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module, name);
    return (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = stage,
                                             .module = module,
                                             .pName = "main"};
}

VkDescriptorPool descriptor_pool_create(const gpu *host, uint32_t sets, VkDescriptorPoolSize size) {
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = sets,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    CHECKED(vkCreateDescriptorPool, host->device, &info, NULL, &pool);
    return pool;
}

VkDescriptorSet descriptor_set_create(const gpu *host, const char *name, VkDescriptorPool pool,
                                      VkDescriptorSetLayout layout) {
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    CHECKED(vkAllocateDescriptorSets, host->device, &info, &set);
    gpu_name(host, VK_OBJECT_TYPE_DESCRIPTOR_SET, (uint64_t)set, name);
    return set;
}

void image_barrier(VkCommandBuffer commands, const gpu_image *image, image_use from, image_use to) {
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = from.access,
                                    .dstAccessMask = to.access,
                                    .oldLayout = from.layout,
                                    .newLayout = to.layout,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image->handle,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, from.stage, to.stage, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags writes,
                    VkPipelineStageFlags to_stages, VkAccessFlags accesses) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = writes, .dstAccessMask = accesses};
    vkCmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}
