// From a result to what is stored: a scale and a bias, another type, a letterbox, and the texels of an output image.
#ifndef CONVERT_GLSL
#define CONVERT_GLSL
#include "elements.glsl"

OPTION(CONVERTED_TYPE); // 0 without a conversion.
OPTION(SCALES);
OPTION(LETTERBOX);
SIZE(CORNER_ROW);
SIZE(CORNER_COLUMN);
OPTION(OUTPUT_TEXELS);

const int STORED_TYPE = CONVERTED_TYPE != 0 ? CONVERTED_TYPE : OUT_TYPE;

// The result at a cell of the output. In a border, it lies outside OUT_SIZE.
ivec4 result_cell(ivec4 cell) {
    return LETTERBOX != 0 ? cell - ivec4(0, 0, CORNER_ROW, CORNER_COLUMN) : cell;
}

bool in_border(ivec4 result) {
    return LETTERBOX != 0 && any(greaterThanEqual(uvec2(result.zw), uvec2(OUT_SIZE.zw)));
}

float converted(float result, int channel, bool border) {
    vec4 entry = uniforms.conversion[min(channel, CONVERTED_CHANNELS - 1)];
    return border ? entry.z : SCALES != 0 ? exact_add(exact_multiply(result, entry.x), entry.y) : result;
}

// Rounds ties to even. NaN gives 0.
float saturated(float v, float least, float greatest) {
    return is_nan(v) ? 0.0 : roundEven(clamp(v, least, greatest));
}

uint rounded_element(float v) {
    if (!is_float(STORED_TYPE)) {
        float count = type_bytes(STORED_TYPE) == 1 ? 256.0 : 65536.0;
        float least = STORED_TYPE == TYPE_U8 ? 0.0 : -0.5 * count;
        v = saturated(v, least, least + count - 1.0);
    }
    return float_to_element(v, STORED_TYPE);
}

// `element` is of OUT_TYPE.
uint converted_element(uint element, ivec4 result) {
    if (CONVERTED_TYPE == 0) {
        return element;
    }
    return rounded_element(converted(element_to_float(element, OUT_TYPE), result[C], in_border(result)));
}

#ifdef TO_IMAGE
layout(binding = PASS_BINDING_STORAGE_IMAGE, r16f) writeonly uniform image2DArray output_image;

// In packHalf2x16 and imageStore alike, SwiftShader turns an infinity into NaN, and lets either spill into the next
// channel. It stores them rightly from the finite floats that their bits would mean, which start at 2^16.
float half_texel(float v) {
    uint bits = to_f16(v);
    float nearest = unpack_halves(bits).x;
    bool spills = NATIVE_PACKING == 0 && packHalf2x16(vec2(nearest, 0.0)) > 0xffffu;
    return spills ? uintBitsToFloat((bits & 0x8000u) << 16 | ((bits & 0x7fffu) << 13) + 0x38000000u) : nearest;
}

// imageStore may round either way, so it is given values that the format holds.
void store_texel(int image, ivec4 cell, vec4 texel) {
    [[unroll]] for (int channel = 0; channel < 4; channel++) {
        if (OUTPUT_TEXELS == TEXELS_RGBA8) {
            texel[channel] = saturated(texel[channel] * 255.0, 0.0, 255.0) * (1.0 / 255.0);
        } else if (OUTPUT_TEXELS != TEXELS_R32F) {
            texel[channel] = half_texel(texel[channel]);
        }
    }
    imageStore(output_image, ivec3(push.image_origin.zw + ivec2(cell[W], cell[H]), image), texel);
}
#endif

#endif
