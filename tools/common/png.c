#include "common/png.h"

#include <stb_image_write.h>

static void write_bytes(void *stream, void *data, int size) {
    (void)fwrite(data, 1, (size_t)size, stream);
}

bool png_write(FILE *stream, const uint8_t *pixels, int width, int height, int channels, failure *why) {
    if (width < 1 || height < 1 || width > PNG_MAX_PIXELS / height) {
        return REFUSE(why, "a picture has 1 to %d pixels, not %dx%d", PNG_MAX_PIXELS, width, height);
    }
    return stbi_write_png_to_func(write_bytes, stream, width, height, channels, pixels, 0) ||
           FAIL(why, "out of memory for a picture of %dx%d pixels", width, height);
}
