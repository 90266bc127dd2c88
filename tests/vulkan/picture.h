/* An image with a copy of its texels in host memory. */
#ifndef VKP_TESTS_VULKAN_PICTURE_H
#define VKP_TESTS_VULKAN_PICTURE_H

#include "vulkan/host.h"

typedef enum vkp_texel_coding { CODED_UNORM, CODED_SRGB, CODED_FLOAT } vkp_texel_coding;

/* A texel's components are bit fields of a little-endian word of up to 64 bits, listed from red on. */
typedef struct vkp_texel_layout {
    VkFormat format;
    vkp_texel_coding coding;
    int bytes, channels;
    int shift[4], bits[4];
    bool depth;
} vkp_texel_layout;

/* The test fails for a format that is not listed. */
const vkp_texel_layout *vkp_texel_layout_of(VkFormat format);

typedef struct vkp_picture {
    const vkp_host *host;
    const vkp_texel_layout *layout;
    uint32_t width, height, layers;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkImageLayout resting; /* Its layout between transfers. */
    vkp_ring texels;
} vkp_picture;

/* With `layers` 0 the view is not an array. The image gets random finite texels; in VK_IMAGE_LAYOUT_GENERAL it is also
 * a storage image, if its format can be one. */
vkp_picture vkp_picture_make(const vkp_host *host, VkFormat format, VkExtent2D size, uint32_t layers,
                             VkImageLayout resting);
void vkp_picture_free(const vkp_picture *picture);

/* Copy the host's texels to the image, and back. */
void vkp_picture_upload(const vkp_picture *picture);
void vkp_picture_read_back(const vkp_picture *picture);

/* A component of the host's texels, as a shader sees it. */
double vkp_picture_get(const vkp_picture *picture, int64_t layer, int64_t channel, int64_t y, int64_t x);

/* Only for formats of 16- or 32-bit floats, to which it rounds. */
void vkp_picture_set(const vkp_picture *picture, int64_t layer, int64_t channel, int64_t y, int64_t x, double value);

#endif
