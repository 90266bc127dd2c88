// The input of a forward pass, cell by cell: a buffer, or with FROM_IMAGE an image.
#ifndef SOURCE_GLSL
#define SOURCE_GLSL
#include "buffers.glsl"

OPTION(ENCODES_SRGB);

#ifdef FROM_IMAGE
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = PASS_BINDING_SAMPLED_IMAGE) uniform texture2DArray input_image;

// The 8-bit value that an sRGB format decodes to `linear`.
vec3 stored_srgb(vec3 linear) {
    vec3 curve = 269.025 * pow(max(linear, 0.003), vec3(1.0 / 2.4)) - 14.025;
    vec3 level = mix(curve, 3294.6 * linear, lessThan(linear, vec3(0.0031308)));
    return roundEven(level) * (1.0 / 255.0);
}

vec4 source_texel(int image, ivec4 cell) {
    vec4 texel = texelFetch(input_image, ivec3(push.image_origin.xy + ivec2(cell[W], cell[H]), image), 0);
    return ENCODES_SRGB != 0 ? vec4(stored_srgb(texel.rgb), texel.a) : texel;
}

uint source_element(int image, ivec4 cell) {
    return floatBitsToUint(source_texel(image, cell)[cell[C]]);
}
#else
READS(SLOT_IN, in)

uint source_element(int image, ivec4 cell) {
    return in_element(address_of(SLOT_IN, image, cell), IN_TYPE);
}
#endif

#endif
