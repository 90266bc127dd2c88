#include "formats/image.h"

#include <stdlib.h>
#include <string.h>

#include <stb_image.h>

#include "common/png.h"
#include "formats/image_structure.h"

/* Deflate shrinks at most 1032 to 1, and a pixel can be one bit. A JPEG spends a bit or more on 64 pixels. */
#define PNG_PIXELS_PER_BYTE (1032 * 8)
#define JPEG_PIXELS_PER_BYTE (64 * 8)

static size_t allocation_limit;

void *image_reallocate(void *block, size_t size) {
    if (size > allocation_limit) {
        return NULL;
    }
    return block ? realloc(block, size) : calloc(size, 1); /* A damaged file must not show old memory. */
}

bool image_starts_with(int first_byte) {
    return first_byte == (unsigned char)*PNG_SIGNATURE || first_byte == (unsigned char)*JPEG_SIGNATURE;
}

static bool refuse_undecodable(failure *why) {
    const char *reason = stbi_failure_reason();
    return REFUSE(why, "it is damaged, truncated, too large or of a kind that cannot be decoded (%s)",
                  reason ? reason : "no reason given");
}

static bool check_image(const uint8_t *bytes, size_t size, failure *why) {
    const bool png = strncmp((const char *)bytes, PNG_SIGNATURE, strlen(PNG_SIGNATURE)) == 0;
    if (!png && strncmp((const char *)bytes, JPEG_SIGNATURE, strlen(JPEG_SIGNATURE)) != 0) {
        return REFUSE(why, "it is not an NPY, PNG or JPEG file");
    }
    if (!(png ? check_png_chunks : check_jpeg_segments)(bytes, size, why)) {
        return false;
    }
    int width = 0, height = 0, channels = 0;
    allocation_limit = MEBIBYTE;
    if (!stbi_info_from_memory(bytes, (int)size, &width, &height, &channels)) {
        return refuse_undecodable(why);
    }
    const uint64_t pixels = (uint64_t)width * (uint64_t)height;
    if (pixels > PNG_MAX_PIXELS) {
        return REFUSE(why, "it is too large: %dx%d pixels, where the limit is %d", width, height, PNG_MAX_PIXELS);
    }
    if (pixels / (png ? PNG_PIXELS_PER_BYTE : JPEG_PIXELS_PER_BYTE) > size) {
        return REFUSE(why, "it is truncated: %zu bytes cannot hold %dx%d pixels", size, width, height);
    }
    /* Four channels of 16 bits, or a JPEG's coefficients in whole blocks, in a buffer that grows by doubling. */
    const uint64_t limit = 16 * (pixels + 8 * (uint64_t)(width + height)) + 2 * size + MEBIBYTE;
    allocation_limit = limit < SIZE_MAX ? (size_t)limit : SIZE_MAX;
    return true;
}

bool image_decode(byte_string file, vkp_layout layout, array *pixels, bool *translucent, failure *why) {
    const uint8_t *bytes = (const uint8_t *)file.data;
    if (!check_image(bytes, file.size, why)) {
        return false;
    }
    int width = 0, height = 0, stored = 0;
    (void)stbi_info_from_memory(bytes, (int)file.size, &width, &height, &stored);
    const size_t channels = stored < 3 ? 1 : 3;
    uint16_t *samples = stbi_load_16_from_memory(bytes, (int)file.size, &width, &height, &stored, (int)channels + 1);
    if (!samples) {
        return refuse_undecodable(why);
    }

    const vkp_tensor tensor = vkp_tensor_2d(VKP_F32, layout, 1, (int64_t)channels, height, width);
    *pixels = array_for_tensor(&tensor);
    const bool allocated = array_allocate(pixels, why);
    const size_t plane = (size_t)width * (size_t)height;
    *translucent = false;
    for (size_t i = 0; allocated && i < plane; i++) {
        const uint16_t *pixel = samples + i * (channels + 1);
        for (size_t c = 0; c < channels; c++) {
            ((float *)pixels->data)[layout == VKP_NHWC ? i * channels + c : c * plane + i] = (float)pixel[c] / 257;
        }
        *translucent = *translucent || pixel[channels] != UINT16_MAX;
    }
    stbi_image_free(samples);
    return allocated;
}
