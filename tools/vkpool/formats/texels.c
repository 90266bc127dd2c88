#include "formats/texels.h"

#include <string.h>
#include <strings.h>

#include "formats/array.h"
#include "formats/text.h"

static const texel_format formats[] = {
    {"rgba8", VK_FORMAT_R8G8B8A8_UNORM, true, 4, 4, {0, 8, 16, 24}, {8, 8, 8, 8}},
    {"bgra8", VK_FORMAT_B8G8R8A8_UNORM, true, 4, 4, {16, 8, 0, 24}, {8, 8, 8, 8}},
    {"srgb8", VK_FORMAT_R8G8B8A8_SRGB, true, 4, 4, {0, 8, 16, 24}, {8, 8, 8, 8}},
    {"a2b10g10r10", VK_FORMAT_A2B10G10R10_UNORM_PACK32, true, 4, 4, {0, 10, 20, 30}, {10, 10, 10, 2}},
    {"b10g11r11", VK_FORMAT_B10G11R11_UFLOAT_PACK32, false, 4, 3, {0, 11, 22}, {11, 11, 10}},
    {"rgba16f", VK_FORMAT_R16G16B16A16_SFLOAT, false, 8, 4, {0, 16, 32, 48}, {16, 16, 16, 16}},
    {"rgba32f", VK_FORMAT_R32G32B32A32_SFLOAT, false, 16, 4, {0, 32, 64, 96}, {32, 32, 32, 32}},
    {"r8", VK_FORMAT_R8_UNORM, true, 1, 1, {0}, {8}},
    {"r16f", VK_FORMAT_R16_SFLOAT, false, 2, 1, {0}, {16}},
    {"r32f", VK_FORMAT_R32_SFLOAT, false, 4, 1, {0}, {32}},
};

bool texel_format_find(const char *name, const texel_format **format, failure *why) {
    char names[160] = "";
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            *format = &formats[i];
            return true;
        }
        text_append(names, sizeof names, "%s%s", i > 0 ? ", " : "", formats[i].name);
    }
    return REFUSE(why, "image is '%.40s', but must be one of %s", name, names);
}

static uint32_t field_mask(int bits) {
    return UINT32_MAX >> (32 - bits);
}

static int dropped_places(int bits) {
    return bits < 16 ? 15 - bits : 0;
}

static array one_float(int bits, uint32_t *code) {
    return (array){.type = {FLOAT, bits == 32 ? 4 : 2}, .data = code};
}

void texel_encode(const texel_format *format, uint64_t random_bits, const float values[4], uint8_t *texel) {
    uint32_t words[4] = {0};
    for (int channel = 0; channel < format->channels; channel++) {
        const int bits = format->bits[channel], shift = format->shift[channel];
        uint32_t code = (uint32_t)(random_bits >> 16 * channel);
        if (!format->normalized) {
            array value = one_float(bits, &code);
            array_set(&value, 0, values[channel]);
            code >>= dropped_places(bits);
        }
        words[shift / 32] |= (code & field_mask(bits)) << shift % 32;
    }
    memcpy(texel, words, (size_t)format->bytes);
}

float texel_decode(const texel_format *format, const uint8_t *texel, int channel) {
    const int bits = format->bits[channel], shift = format->shift[channel];
    uint32_t words[4] = {0};
    memcpy(words, texel, (size_t)format->bytes);
    uint32_t code = words[shift / 32] >> shift % 32 & field_mask(bits);
    if (format->normalized) {
        return (float)code / (float)field_mask(bits);
    }
    code <<= dropped_places(bits);
    const array value = one_float(bits, &code);
    return (float)array_get(&value, 0);
}
