#include "vulkan/picture.h"

#include <math.h>
#include <string.h>

static const vkp_texel_layout layouts[] = {
    {VK_FORMAT_R8G8B8A8_UNORM, CODED_UNORM, 4, 4, {0, 8, 16, 24}, {8, 8, 8, 8}, false},
    {VK_FORMAT_B8G8R8A8_UNORM, CODED_UNORM, 4, 4, {16, 8, 0, 24}, {8, 8, 8, 8}, false},
    {VK_FORMAT_R8G8B8A8_SRGB, CODED_SRGB, 4, 4, {0, 8, 16, 24}, {8, 8, 8, 8}, false},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, CODED_UNORM, 4, 4, {0, 10, 20, 30}, {10, 10, 10, 2}, false},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, CODED_FLOAT, 4, 3, {0, 11, 22}, {11, 11, 10}, false},
    {VK_FORMAT_R16G16B16A16_SFLOAT, CODED_FLOAT, 8, 4, {0, 16, 32, 48}, {16, 16, 16, 16}, false},
    {VK_FORMAT_R16_SFLOAT, CODED_FLOAT, 2, 1, {0}, {16}, false},
    {VK_FORMAT_R32_SFLOAT, CODED_FLOAT, 4, 1, {0}, {32}, false},
    {VK_FORMAT_D32_SFLOAT, CODED_FLOAT, 4, 1, {0}, {32}, true},
    {VK_FORMAT_D16_UNORM, CODED_UNORM, 2, 1, {0}, {16}, true},
};

const vkp_texel_layout *vkp_texel_layout_of(VkFormat format) {
    for (int i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].format == format) {
            return &layouts[i];
        }
    }
    vkp_test_fail("format %d has no layout", (int)format);
}

/* The 10- and 11-bit floats are halves without the sign and the last places. */
static int half_shift(int bits) {
    return bits == 16 ? 0 : 15 - bits;
}

static vkp_block one_float(int bits, uint32_t *code) {
    return (vkp_block){.tensor = {.type = bits == 32 ? VKP_F32 : VKP_F16}, .bytes = (uint8_t *)code};
}

static uint64_t random_code(const vkp_texel_layout *layout, int bits, vkp_rng *rng) {
    if (layout->coding != CODED_FLOAT) {
        return vkp_rng_bits(rng) >> (64 - bits);
    }
    uint32_t code = 0;
    const vkp_block value = one_float(bits, &code);
    vkp_block_set(&value, 0, vkp_rng_real(rng, bits >= 16 && !layout->depth ? -1 : 0.01, 1));
    return bits == 32 ? code : code >> half_shift(bits);
}

static uint8_t *texel_at(const vkp_picture *picture, int64_t layer, int64_t y, int64_t x) {
    return picture->texels.bytes + ((layer * picture->height + y) * picture->width + x) * picture->layout->bytes;
}

void vkp_picture_set(const vkp_picture *picture, int64_t layer, int64_t channel, int64_t y, int64_t x, double value) {
    const int bits = picture->layout->bits[channel];
    uint32_t code = 0;
    const vkp_block element = one_float(bits, &code);
    vkp_block_set(&element, 0, value);
    memcpy(texel_at(picture, layer, y, x) + picture->layout->shift[channel] / 8, &code, (size_t)bits / 8);
}

double vkp_picture_get(const vkp_picture *picture, int64_t layer, int64_t channel, int64_t y, int64_t x) {
    const vkp_texel_layout *layout = picture->layout;
    const int bits = layout->bits[channel];
    const uint64_t largest = (UINT64_C(1) << bits) - 1;
    uint64_t texel = 0;
    memcpy(&texel, texel_at(picture, layer, y, x), (size_t)layout->bytes);
    uint32_t code = (uint32_t)(texel >> layout->shift[channel] & largest);
    if (layout->coding == CODED_FLOAT) {
        code = bits == 32 ? code : code << half_shift(bits);
        const vkp_block value = one_float(bits, &code);
        return vkp_block_get(&value, 0);
    }
    const double value = code / (double)largest;
    if (layout->coding == CODED_SRGB && channel < 3) {
        return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    }
    return value;
}

static VkImageSubresourceRange whole_image(const vkp_picture *picture) {
    const VkImageAspectFlags aspect = picture->layout->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return (VkImageSubresourceRange){aspect, 0, 1, 0, picture->layers};
}

static void change_layout(VkCommandBuffer commands, const vkp_picture *picture, VkImageLayout from, VkImageLayout to) {
    const VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = to,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = picture->image,
                                          .subresourceRange = whole_image(picture)};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 1,
                         &barrier);
}

static void transfer(const vkp_picture *picture, bool to_image) {
    const VkBufferImageCopy copy = {.imageSubresource = {whole_image(picture).aspectMask, 0, 0, picture->layers},
                                    .imageExtent = {picture->width, picture->height, 1}};
    const VkImageLayout layout = to_image ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const vkp_frame frame = vkp_frame_make(picture->host, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkp_frame_begin(&frame);
    change_layout(frame.commands, picture, to_image ? VK_IMAGE_LAYOUT_UNDEFINED : picture->resting, layout);
    if (to_image) {
        vkCmdCopyBufferToImage(frame.commands, picture->texels.buffer, picture->image, layout, 1, &copy);
    } else {
        vkCmdCopyImageToBuffer(frame.commands, picture->image, layout, picture->texels.buffer, 1, &copy);
    }
    change_layout(frame.commands, picture, layout, picture->resting);
    vkp_frame_finish(&frame);
    vkp_frame_free(&frame);
}

void vkp_picture_upload(const vkp_picture *picture) {
    transfer(picture, true);
}

void vkp_picture_read_back(const vkp_picture *picture) {
    transfer(picture, false);
}

static void create_image(vkp_picture *picture) {
    const vkp_host_device *handles = &picture->host->handles;
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(handles->physical_device, picture->layout->format, &format);
    const bool storage = picture->resting == VK_IMAGE_LAYOUT_GENERAL &&
                         (format.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0;
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = picture->layout->format,
                                     .extent = {picture->width, picture->height, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = picture->layers,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                              VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                              (storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0U)};
    EXPECT_VK(vkCreateImage(handles->device, &image, NULL, &picture->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(handles->device, picture->image, &needs);
    const VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex =
                                             vkp_memory_type(handles->physical_device, needs.memoryTypeBits, 0)};
    EXPECT_VK(vkAllocateMemory(handles->device, &memory, NULL, &picture->memory));
    EXPECT_VK(vkBindImageMemory(handles->device, picture->image, picture->memory, 0));
}

static void fill_texels(vkp_picture *picture) {
    const vkp_texel_layout *layout = picture->layout;
    const size_t size = (size_t)picture->width * picture->height * picture->layers * (size_t)layout->bytes;
    vkp_rng rng = {size};
    picture->texels = vkp_ring_make(&picture->host->handles, size);
    for (size_t at = 0; at < size; at += (size_t)layout->bytes) {
        uint64_t texel = 0;
        for (int channel = 0; channel < layout->channels; channel++) {
            texel |= random_code(layout, layout->bits[channel], &rng) << layout->shift[channel];
        }
        memcpy(picture->texels.bytes + at, &texel, (size_t)layout->bytes);
    }
    vkp_picture_upload(picture);
}

vkp_picture vkp_picture_make(const vkp_host *host, VkFormat format, VkExtent2D size, uint32_t layers,
                             VkImageLayout resting) {
    vkp_picture picture = {.host = host,
                           .layout = vkp_texel_layout_of(format),
                           .width = size.width,
                           .height = size.height,
                           .layers = layers > 0 ? layers : 1,
                           .resting = resting};
    create_image(&picture);
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = picture.image,
                                        .viewType = layers > 0 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                                        .format = format,
                                        .subresourceRange = whole_image(&picture)};
    EXPECT_VK(vkCreateImageView(host->handles.device, &view, NULL, &picture.view));
    fill_texels(&picture);
    return picture;
}

void vkp_picture_free(const vkp_picture *picture) {
    VkDevice device = picture->host->handles.device;
    vkp_ring_free(&picture->texels);
    vkDestroyImageView(device, picture->view, NULL);
    vkDestroyImage(device, picture->image, NULL);
    vkFreeMemory(device, picture->memory, NULL);
}
