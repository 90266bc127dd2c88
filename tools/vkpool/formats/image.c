#include "formats/image.h"

#include <stdlib.h>
#include <string.h>

#include <stb_image.h>

#include "common/png.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define JPEG_SIGNATURE "\xff\xd8\xff"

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

static uint32_t big_endian(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static uint32_t checksum(const uint8_t *bytes, size_t size) {
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        sum ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
        }
    }
    return ~sum;
}

/* The decoder ignores checksums, and would give a damaged file's pixels as if they were right. */
static bool check_png_chunks(const uint8_t *bytes, size_t size, failure *why) {
    const size_t frame = 12; /* A chunk's length, name and checksum. */
    for (size_t at = strlen(PNG_SIGNATURE); size - at >= frame && big_endian(bytes + at) <= size - at - frame;) {
        const uint8_t *name = bytes + at + 4;
        const size_t length = big_endian(bytes + at);
        const bool critical = (*name & 0x20) == 0;
        if (critical && checksum(name, 4 + length) != big_endian(name + 4 + length)) {
            return REFUSE(why, "it is damaged: the checksum of the PNG chunk at byte %zu is wrong", at);
        }
        if (memcmp(name, "IEND", 4) == 0) {
            return true;
        }
        at += frame + length;
    }
    return REFUSE(why, "it is truncated: the PNG has no end");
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
    if (png && !check_png_chunks(bytes, size, why)) {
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
