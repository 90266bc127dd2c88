// The input of a forward pass, cell by cell: a buffer, or with SAMPLED_VIEW an image.

#ifdef SAMPLED_VIEW
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 9) uniform SAMPLED_VIEW input_image;

vec4 source_texel(int image, ivec4 cell) {
    return texelFetch(input_image, ivec3(push.image_origin.xy + ivec2(cell[W], cell[H]), image).SAMPLED_AXES, 0);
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

// The first zero, with its sign, among cells that hold one. The rows and the columns are [x, y).
uint first_zero(int image, int channel, ivec2 rows, ivec2 columns) {
    ivec4 cell = ivec4(channel, 0, rows.x, columns.x);
    uint element = 1u;
    while ((element & MAGNITUDE) != 0u && cell[H] < rows.y) {
        element = source_element(image, cell);
        cell.zw = cell[W] + 1 < columns.y ? cell.zw + ivec2(0, 1) : ivec2(cell[H] + 1, columns.x);
    }
    return element;
}
