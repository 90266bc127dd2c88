// The input of a forward pass, cell by cell: a buffer, or with FROM_IMAGE an image.
#ifndef SOURCE_GLSL
#define SOURCE_GLSL
#include "buffers.glsl"

#ifdef FROM_IMAGE
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = PASS_BINDING_SAMPLED_IMAGE) uniform texture2DArray input_image;

vec4 source_texel(int image, ivec4 cell) {
    return texelFetch(input_image, ivec3(push.image_origin.xy + ivec2(cell[W], cell[H]), image), 0);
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
