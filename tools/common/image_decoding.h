/* A picture in memory, and what the decoders of its formats share. */
#ifndef VKP_TOOLS_IMAGE_DECODING_H
#define VKP_TOOLS_IMAGE_DECODING_H

#include "common/files.h"

#define MAX_IMAGE_PIXELS (1 << 27)

#define EXIF_MARK "Exif\0"
#define EXIF_MARK_SIZE sizeof EXIF_MARK

/* Packed rows of 16-bit samples; one of 8 bits is multiplied by 257. The caller frees them. */
typedef struct image {
    uint16_t *samples;
    int width, height;
    int channels;     /* 1 (grey) or 3 (RGB). */
    bool translucent; /* The file had alpha below opaque, which is dropped. */
} image;

/* Gives an image that has its size memory for `channels` samples a pixel. */
bool image_allocate(image *made, int channels, failure *why);

typedef struct image_decoding {
    byte_string file;
    int max_pixels;
    failure *why;
    image stored;    /* As the file holds it. image.c frees its samples, also after a failure. */
    int orientation; /* EXIF's number; 0 without one. */
} image_decoding;

/* Sets the stored image's size and gives it memory, with room for alpha if `channels` is 2 or 4. */
bool image_decoding_allocate(image_decoding *work, uint32_t width, uint32_t height, int channels);

/* Takes the orientation from EXIF data, which start after EXIF_MARK. */
bool image_decoding_read_exif(image_decoding *work, const uint8_t *data, size_t size);

#endif
