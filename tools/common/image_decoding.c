#include "common/image_decoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <libexif/exif-data.h>

bool image_allocate(image *made, int channels, failure *why) {
    made->samples = calloc((size_t)made->width * (size_t)made->height, (size_t)channels * sizeof *made->samples);
    return made->samples || FAIL(why, "out of memory for a picture of %dx%d pixels", made->width, made->height);
}

bool image_decoding_allocate(image_decoding *work, uint32_t width, uint32_t height, int channels) {
    if ((uint64_t)width * height > (uint64_t)work->max_pixels) {
        return REFUSE(work->why, "it is too large: %" PRIu32 "x%" PRIu32 " pixels, where the limit is %d", width,
                      height, work->max_pixels);
    }
    work->stored = (image){.width = (int)width, .height = (int)height, .channels = channels < 3 ? 1 : 3};
    return image_allocate(&work->stored, channels, work->why);
}

bool image_decoding_read_exif(image_decoding *work, const uint8_t *data, size_t size) {
    uint8_t *marked = malloc(EXIF_MARK_SIZE + size);
    ExifData *exif = NULL;
    if (marked) {
        memcpy(marked, EXIF_MARK, EXIF_MARK_SIZE);
        memcpy(marked + EXIF_MARK_SIZE, data, size);
        exif = exif_data_new_from_data(marked, (unsigned)(EXIF_MARK_SIZE + size));
    }
    free(marked);
    if (!exif) {
        return FAIL(work->why, "out of memory for its EXIF data");
    }
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
        work->orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    } else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4) {
        work->orientation = exif_get_slong(entry->data, exif_data_get_byte_order(exif));
    }
    exif_data_unref(exif);
    return true;
}
