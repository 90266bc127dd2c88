/* PNG and JPEG files as pixels: those that Pillow gives, turned as a viewer shows them. */
#ifndef VKP_TOOLS_IMAGE_H
#define VKP_TOOLS_IMAGE_H

#include "common/image_decoding.h"

#define MAX_IMAGE_BYTES (256 * MEBIBYTE)

/* Whether a file that starts with this byte may be a PNG or a JPEG. */
bool image_starts_with(int first_byte);

/* Refuses a file that is damaged or has more than `max_pixels`. Messages leave the path to the caller. */
bool image_decode(byte_string file, int max_pixels, image *decoded, failure *why);

#endif
