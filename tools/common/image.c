#include "common/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <libexif/exif-data.h>

#include "common/image_decoding.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define JPEG_SIGNATURE "\xff\xd8\xff"

bool image_starts_with(int first_byte) {
    return first_byte == (unsigned char)*PNG_SIGNATURE || first_byte == (unsigned char)*JPEG_SIGNATURE;
}

static bool allocate(image *made, int channels, failure *why) {
    made->samples = calloc((size_t)made->width * (size_t)made->height, (size_t)channels * sizeof *made->samples);
    return made->samples || FAIL(why, "out of memory for a picture of %dx%d pixels", made->width, made->height);
}

bool image_decoding_allocate(image_decoding *work, uint32_t width, uint32_t height, int channels) {
    if ((uint64_t)width * height > (uint64_t)work->max_pixels) {
        return REFUSE(work->why, "it is too large: %" PRIu32 "x%" PRIu32 " pixels, where the limit is %d", width,
                      height, work->max_pixels);
    }
    work->stored = (image){.width = (int)width, .height = (int)height, .channels = channels < 3 ? 1 : 3};
    return allocate(&work->stored, channels, work->why);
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

/* EXIF's orientations 2 to 8 mirror the stored axes, and from 5 on also exchange them. */
static bool turn_upright(const image *stored, int orientation, image *upright, failure *why) {
    static const bool mirrors_x[9] = {[2] = true, [3] = true, [7] = true, [8] = true};
    static const bool mirrors_y[9] = {[3] = true, [4] = true, [6] = true, [7] = true};
    const bool exchanges = orientation >= 5;
    upright->width = exchanges ? stored->height : stored->width;
    upright->height = exchanges ? stored->width : stored->height;
    if (!allocate(upright, stored->channels, why)) {
        return false;
    }
    const uint16_t *from = stored->samples;
    for (int y = 0; y < stored->height; y++) {
        for (int x = 0; x < stored->width; x++, from += stored->channels) {
            const int across = mirrors_x[orientation] ? stored->width - 1 - x : x;
            const int down = mirrors_y[orientation] ? stored->height - 1 - y : y;
            const int pixel = exchanges ? across * upright->width + down : down * upright->width + across;
            memcpy(upright->samples + (size_t)pixel * (size_t)stored->channels, from,
                   (size_t)stored->channels * sizeof *from);
        }
    }
    return true;
}

bool image_decode(byte_string file, int max_pixels, image *decoded, failure *why) {
    const bool png = strncmp(file.data, PNG_SIGNATURE, strlen(PNG_SIGNATURE)) == 0;
    if (!png && strncmp(file.data, JPEG_SIGNATURE, strlen(JPEG_SIGNATURE)) != 0) {
        return REFUSE(why, "it is not a PNG or JPEG file");
    }
    image_decoding work = {file, max_pixels, why};
    bool read = png ? png_decode(&work) : jpeg_decode(&work);
    *decoded = work.stored;
    if (read && (work.orientation < 2 || work.orientation > 8)) {
        return true;
    }
    decoded->samples = NULL;
    read = read && turn_upright(&work.stored, work.orientation, decoded, why);
    free(work.stored.samples);
    return read;
}
