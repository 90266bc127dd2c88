/* PNG and JPEG files as feature maps. */
#ifndef VKP_COMMAND_IMAGE_H
#define VKP_COMMAND_IMAGE_H

#include "common/files.h"
#include "formats/array.h"

#define MAX_IMAGE_BYTES (256 * MEBIBYTE)

/* Whether a file that starts with this byte may be one of them. */
bool image_starts_with(int first_byte);

/* Gives one image of f32 values from 0 to 255, at any bit depth, with one channel if it is grey and otherwise three.
 * Alpha is dropped, and `translucent` says whether any was below opaque. One thread at a time. */
bool image_decode(byte_string file, vkp_layout layout, array *pixels, bool *translucent, failure *why);

/* The decoder's allocator, which refuses more than the image's stated size can need. */
void *image_reallocate(void *block, size_t size);

#endif
