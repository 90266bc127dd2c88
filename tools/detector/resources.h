/* The host's buffers, images and shader modules. Each has a name, and memory of its own. */
#ifndef DETECTOR_RESOURCES_H
#define DETECTOR_RESOURCES_H

#include "gpu.h"

typedef struct gpu_buffer {
    VkBuffer handle;
    VkDeviceSize size;
    VkDeviceMemory memory;
    void *mapped; /* Null unless the CPU reads the buffer. */
} gpu_buffer;

typedef struct gpu_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
} gpu_image;

typedef enum buffer_place { ON_DEVICE, FOR_CPU } buffer_place;

gpu_buffer buffer_create(const gpu *host, const char *name, VkDeviceSize size, buffer_place place);
void buffer_destroy(const gpu *host, const gpu_buffer *buffer);

/* It can be drawn to, sampled and copied from. */
gpu_image attachment_create(const gpu *host, const char *name, VkFormat format, VkExtent2D size);
void attachment_destroy(const gpu *host, const gpu_image *image);

/* The caller destroys its `module`. */
VkPipelineShaderStageCreateInfo shader_create(const gpu *host, const char *name, VkShaderStageFlagBits stage,
                                              const uint32_t *code, size_t bytes);

void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags from_stages, VkAccessFlags writes,
                    VkPipelineStageFlags to_stages, VkAccessFlags accesses);

#endif
