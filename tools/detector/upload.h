/* Putting data on the device at load time. Each call waits for its copy. */
#ifndef DETECTOR_UPLOAD_H
#define DETECTOR_UPLOAD_H

#include "resources.h"

/* Writes the start of a buffer, for compute shaders to read. */
void upload_to(const gpu *host, const gpu_buffer *buffer, const void *data, size_t bytes);

/* A new buffer that holds just that. */
gpu_buffer upload_buffer(const gpu *host, const char *name, const void *data, size_t bytes);

/* A new image for fragment shaders to sample, from packed RGBA bytes. */
gpu_image upload_texture(const gpu *host, const char *name, const uint8_t *pixels, VkExtent2D size);

#endif
