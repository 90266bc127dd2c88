/* The host's buffers, images, shader modules and descriptor sets. Each has a name. */
#ifndef DETECTOR_RESOURCES_H
#define DETECTOR_RESOURCES_H

#include "gpu.h"
#include "shaders.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM /* Of every image. */

typedef struct gpu_buffer {
    VkBuffer handle;
    VkDeviceSize size;
    VkDeviceMemory memory;
    void *mapped; /* Null unless the CPU uses the buffer. */
} gpu_buffer;

typedef struct gpu_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
    VkExtent2D size;
} gpu_image;

typedef enum buffer_place { ON_DEVICE, FOR_CPU } buffer_place;

gpu_buffer buffer_create(const gpu *host, const char *name, VkDeviceSize size, buffer_place place);
void buffer_destroy(const gpu *host, const gpu_buffer *buffer);

/* From `offset` to the end. */
vkp_buffer_view buffer_from(const gpu_buffer *buffer, VkDeviceSize offset);

/* It can be sampled, besides `usage`. */
gpu_image image_create(const gpu *host, const char *name, VkExtent2D size, VkImageUsageFlags usage);
void image_destroy(const gpu *host, const gpu_image *image);

/* All of it, for a copy to or from packed rows. */
VkBufferImageCopy image_texels(const gpu_image *image);

/* The caller destroys its `module`. */
VkPipelineShaderStageCreateInfo shader_create(const gpu *host, const char *name, VkShaderStageFlagBits stage,
                                              spirv code);

VkDescriptorPool descriptor_pool_create(const gpu *host, uint32_t sets, VkDescriptorPoolSize size);
VkDescriptorSet descriptor_set_create(const gpu *host, const char *name, VkDescriptorPool pool,
                                      VkDescriptorSetLayout layout);

typedef struct image_use {
    VkImageLayout layout;
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} image_use;

void image_barrier(VkCommandBuffer commands, const gpu_image *image, image_use from, image_use to);
void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags writes,
                    VkPipelineStageFlags to_stages, VkAccessFlags accesses);

#endif
