#include "photo.h"

#include <math.h>
#include <stdlib.h>

#include "common/image.h"

#define SWAY 0.06 /* Of the window's side. */

static bool to_rgba(const image *decoded, picture *photo, failure *why) {
    size_t count = (size_t)decoded->width * (size_t)decoded->height;
    *photo = (picture){malloc(4 * count), decoded->width, decoded->height};
    if (!photo->pixels) {
        return FAIL(why, "out of memory for its pixels");
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t channel = 0; channel < 3; channel++) {
            photo->pixels[4 * i + channel] =
                (uint8_t)(decoded->samples[decoded->channels == 1 ? i : 3 * i + channel] >> 8);
        }
        photo->pixels[4 * i + 3] = UINT8_MAX;
    }
    return true;
}

bool photo_load(const char *path, picture *photo, failure *why) {
    byte_string file = {0};
    image decoded = {0};
    bool read = file_read(path, MAX_IMAGE_BYTES, &file, why) && image_decode(file, MAX_IMAGE_PIXELS, &decoded, why) &&
                to_rgba(&decoded, photo, why);
    free(file.data);
    free(decoded.samples);
    if (read && decoded.translucent) {
        print_line(stderr, "vkpool-detector: warning: the picture's transparency is ignored");
    }
    return read || FAIL_WITHIN(why, "%s", path);
}

box photo_place(const picture *photo, uint32_t width, uint32_t height, uint32_t frame) {
    double scale = fmin((double)width / photo->width, (double)height / photo->height);
    double across = fmax(round(photo->width * scale), 1);
    double down = fmax(round(photo->height * scale), 1);
    double left = floor((width - across) / 2) + round(SWAY * width * sin(0.2 * frame));
    double top = floor((height - down) / 2) + round(SWAY * height * sin(0.13 * frame));
    return (box){(float)left, (float)top, (float)(left + across), (float)(top + down)};
}
