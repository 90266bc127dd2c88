/* Reading and writing PNG files, with libpng. */
#include "common/png.h"

#include <string.h>

#include <png.h>

static void stop_reading(png_structp png, const char *cause) {
    failure_set(png_get_error_ptr(png), STATUS_REFUSED, "it is damaged or truncated: %s", cause);
    png_longjmp(png, 1);
}

static void stop_writing(png_structp png, const char *cause) {
    failure_set(png_get_error_ptr(png), STATUS_FAILED, "cannot encode the picture: %s", cause);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that hold no pixels. */
static void ignore_warning(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    byte_string *rest = png_get_io_ptr(png);
    if (size > rest->size) {
        png_error(png, "the PNG has no end");
    }
    memcpy(bytes, rest->data, size);
    *rest = (byte_string){rest->data + size, rest->size - size};
}

/* From big-endian samples, with alpha last if there are more channels than the image has. */
static void pack_colours(image *stored, int channels) {
    const uint8_t *in = (const uint8_t *)stored->samples;
    uint16_t *out = stored->samples;
    for (int pixel = 0; pixel < stored->width * stored->height; pixel++) {
        for (int c = 0; c < channels; c++, in += 2) {
            const uint16_t sample = (uint16_t)(in[0] << 8 | in[1]);
            if (c < stored->channels) {
                *out++ = sample;
            } else if (sample != UINT16_MAX) {
                stored->translucent = true;
            }
        }
    }
}

static bool read_pixels(png_structp png, png_infop info, image_decoding *work) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_read_fn(png, &work->file, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* No text or profile is inflated. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);

    const int kind = png_get_color_type(png, info);
    const bool alpha = (kind & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS);
    const int channels = (kind & PNG_COLOR_MASK_COLOR ? 3 : 1) + alpha;
    if (!image_decoding_allocate(work, png_get_image_width(png, info), png_get_image_height(png, info), channels)) {
        return false;
    }
    png_set_expand_16(png);
    const size_t row_samples = (size_t)work->stored.width * (size_t)channels;
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--) {
        for (size_t y = 0; y < (size_t)work->stored.height; y++) {
            png_read_row(png, (png_bytep)(work->stored.samples + y * row_samples), NULL);
        }
    }
    png_read_end(png, info);
    pack_colours(&work->stored, channels);

    png_bytep exif = NULL;
    png_uint_32 exif_size = 0;
    return !png_get_eXIf_1(png, info, &exif_size, &exif) || image_decoding_read_exif(work, exif, exif_size);
}

bool png_decode(image_decoding *work) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, work->why, stop_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    const bool read = info ? read_pixels(png, info, work) : FAIL(work->why, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    (void)fwrite(bytes, 1, size, png_get_io_ptr(png));
}

static bool write_pixels(png_structp png, png_infop info, const uint8_t *pixels, int width, int height, int channels) {
    static const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)width, (png_uint_32)height, 8, kinds[channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (size_t y = 0; y < (size_t)height; y++) {
        png_write_row(png, pixels + y * (size_t)width * (size_t)channels);
    }
    png_write_end(png, NULL);
    return true;
}

bool png_write(FILE *stream, const uint8_t *pixels, int width, int height, int channels, failure *why) {
    if (width < 1 || height < 1 || width > MAX_IMAGE_PIXELS / height) {
        return REFUSE(why, "a picture has 1 to %d pixels, not %dx%d", MAX_IMAGE_PIXELS, width, height);
    }
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, why, stop_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, stream, write_bytes, NULL);
    const bool written = info ? write_pixels(png, info, pixels, width, height, channels) : FAIL(why, "out of memory");
    png_destroy_write_struct(&png, &info);
    return written;
}
