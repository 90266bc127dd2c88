/* Between image.c and the decoder of each format. */
#ifndef VKP_TOOLS_IMAGE_DECODING_H
#define VKP_TOOLS_IMAGE_DECODING_H

#include "common/image.h"

#define EXIF_MARK "Exif\0"
#define EXIF_MARK_SIZE sizeof EXIF_MARK

typedef struct image_decoding {
    byte_string file;
    int max_pixels;
    failure *why;
    image stored;    /* As the file holds it. image.c frees its samples, also after a failure. */
    int orientation; /* EXIF's number; 0 without one. */
} image_decoding;

bool png_decode(image_decoding *work);
bool jpeg_decode(image_decoding *work);

/* Sets the stored image's size and gives it memory, with room for alpha if `channels` is 2 or 4. */
bool image_decoding_allocate(image_decoding *work, uint32_t width, uint32_t height, int channels);

/* Takes the orientation from EXIF data, which start after EXIF_MARK. */
bool image_decoding_read_exif(image_decoding *work, const uint8_t *data, size_t size);

#endif
