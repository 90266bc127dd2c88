#include "common/image.h"

#include <stdlib.h>
#include <string.h>

#include "common/jpeg.h"
#include "common/png.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define JPEG_SIGNATURE "\xff\xd8\xff"

bool image_starts_with(int first_byte) {
    return first_byte == (unsigned char)*PNG_SIGNATURE || first_byte == (unsigned char)*JPEG_SIGNATURE;
}

/* EXIF's orientations 2 to 8 mirror the stored axes, and from 5 on also exchange them. */
static bool turn_upright(const image *stored, int orientation, image *upright, failure *why) {
    static const bool mirrors_x[9] = {[2] = true, [3] = true, [7] = true, [8] = true};
    static const bool mirrors_y[9] = {[3] = true, [4] = true, [6] = true, [7] = true};
    const bool exchanges = orientation >= 5;
    upright->width = exchanges ? stored->height : stored->width;
    upright->height = exchanges ? stored->width : stored->height;
    if (!image_allocate(upright, stored->channels, why)) {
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
