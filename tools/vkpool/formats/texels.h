/* The image formats that a workload may name. */
#ifndef VKP_COMMAND_TEXELS_H
#define VKP_COMMAND_TEXELS_H

#include <vulkan/vulkan_core.h>

#include "common/failure.h"

/* Its channels are bit fields of a little-endian texel, listed from red on. An sRGB format is read as it is stored. */
typedef struct texel_format {
    const char *name;
    VkFormat format;
    bool normalized; /* Otherwise the fields are floats of 32 or 16 bits, or halves without the sign and last places. */
    int bytes, channels;
    int shift[4], bits[4];
} texel_format;

bool texel_format_find(const char *name, const texel_format **format, failure *why);

/* Fills a texel from random bits, with uniform values if they are normalised and else with the given ones. */
void texel_encode(const texel_format *format, uint64_t random_bits, const float values[4], uint8_t *texel);

/* A channel, as a shader reads it. */
float texel_decode(const texel_format *format, const uint8_t *texel, int channel);

#endif
