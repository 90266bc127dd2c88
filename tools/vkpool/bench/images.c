#include "bench/images.h"

#include <inttypes.h>

static VkImageSubresourceRange all_layers(const image_sets *images) {
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, images->layers};
}

/* Every image allows some device-local type. */
static uint32_t local_memory_type(const gpu *card, uint32_t allowed) {
    VkPhysicalDeviceMemoryProperties memory;
    card->vkGetPhysicalDeviceMemoryProperties(card->info->handles.physical_device, &memory);
    uint32_t type = 0;
    while (!(allowed >> type & 1U) || !(memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)) {
        type++;
    }
    return type;
}

static bool create_image(image_sets *images, size_t set, const VkImageCreateInfo *image, failure *why) {
    const gpu *card = images->sets->card;
    if (!gpu_succeeded(card->vkCreateImage(card->device, image, NULL, &images->images[set]), "create an image", why)) {
        return false;
    }
    VkMemoryRequirements needs;
    card->vkGetImageMemoryRequirements(card->device, images->images[set], &needs);
    const VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex = local_memory_type(card, needs.memoryTypeBits)};
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = images->images[set],
                                        .viewType =
                                            images->layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                                        .format = image->format,
                                        .subresourceRange = all_layers(images)};
    return gpu_succeeded(card->vkAllocateMemory(card->device, &memory, NULL, &images->memory[set]), "allocate an image",
                         why) &&
           gpu_succeeded(card->vkBindImageMemory(card->device, view.image, images->memory[set], 0), "bind an image",
                         why) &&
           gpu_succeeded(card->vkCreateImageView(card->device, &view, NULL, &images->views[set]), "view an image", why);
}

static void change_layout(VkCommandBuffer commands, const image_sets *images, size_t set, VkImageLayout from,
                          VkImageLayout to) {
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = to,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = images->images[set],
                                          .subresourceRange = all_layers(images)};
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    images->sets->card->vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static vkp_status record_copies(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    const image_sets *images = user;
    const memory_sets *sets = images->sets;
    const VkImageLayout written = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    for (size_t set = 0; set < sets->count; set++) {
        const vkp_buffer_view texels = sets_view(sets, set, sets->offsets[VKP_INPUT], sets->sizes[VKP_INPUT]);
        const VkBufferImageCopy copy = {.bufferOffset = texels.offset,
                                        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, images->layers},
                                        .imageExtent = {images->size.width, images->size.height, 1}};
        change_layout(commands, images, set, VK_IMAGE_LAYOUT_UNDEFINED, written);
        sets->card->vkCmdCopyBufferToImage(commands, texels.buffer, images->images[set], written, 1, &copy);
        change_layout(commands, images, set, written, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    }
    return VKP_OK;
}

bool images_create(image_sets *images, const memory_sets *sets, VkFormat format, const vkp_tensor *input,
                   failure *why) {
    images->sets = sets;
    images->size = (VkExtent2D){(uint32_t)input->shape[3], (uint32_t)input->shape[2]};
    images->layers = (uint32_t)input->shape[0];
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = format,
                                     .extent = {images->size.width, images->size.height, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = images->layers,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageFormatProperties most = {0};
    (void)sets->card->vkGetPhysicalDeviceImageFormatProperties(sets->card->info->handles.physical_device, format,
                                                               image.imageType, image.tiling, image.usage, 0, &most);
    if (image.extent.width > most.maxExtent.width || image.extent.height > most.maxExtent.height ||
        image.arrayLayers > most.maxArrayLayers) {
        return REFUSE(why,
                      "the device's images of this format have at most %" PRIu32 " layers, of %" PRIu32
                      " rows and %" PRIu32 " columns",
                      most.maxArrayLayers, most.maxExtent.height, most.maxExtent.width);
    }
    for (size_t set = 0; set < sets->count; set++) {
        if (!create_image(images, set, &image, why)) {
            return false;
        }
    }
    return gpu_submit(sets->card, record_copies, images, why);
}

void images_destroy(const image_sets *images) {
    for (size_t set = 0; images->sets && set < images->sets->count; set++) {
        const gpu *card = images->sets->card;
        card->vkDestroyImageView(card->device, images->views[set], NULL);
        card->vkDestroyImage(card->device, images->images[set], NULL);
        card->vkFreeMemory(card->device, images->memory[set], NULL);
    }
}
