/* PNG and JPEG files as pixels: those that Pillow gives, turned as a viewer shows them. */
#ifndef VKP_TOOLS_IMAGE_H
#define VKP_TOOLS_IMAGE_H

#include "common/files.h"

#define MAX_IMAGE_BYTES (256 * MEBIBYTE)
#define MAX_IMAGE_PIXELS (1 << 27)

/* Packed rows of 16-bit samples; one of 8 bits is multiplied by 257. The caller frees them. */
typedef struct image {
    uint16_t *samples;
    int width, height;
    int channels;     /* 1 (grey) or 3 (RGB). */
    bool translucent; /* The file had alpha below opaque, which is dropped. */
} image;

/* Whether a file that starts with this byte may be a PNG or a JPEG. */
bool image_starts_with(int first_byte);

/* Refuses a file that is damaged or has more than `max_pixels`. Messages leave the path to the caller. */
bool image_decode(byte_string file, int max_pixels, image *decoded, failure *why);

#endif
