// Outlines let a tile find its boxes with little to load. An outline is the number of a box's map, and four bytes that
// bound its reach, in steps so coarse that 127 cover the map. A position-sensitive box has one for each bin.
#ifndef BOX_OUTLINES_GLSL
#define BOX_OUTLINES_GLSL
#include "box_geometry.glsl"

// The logarithms of the steps.
ivec2 outline_steps(ivec2 size) {
    return findMSB((size - 1) / 127) + 1;
}

uint pack_bytes(ivec2 low, ivec2 high) {
    return uint(low.x | low.y << 8 | high.x << 16 | high.y << 24);
}

// It is negative for a bad box.
uint map_number(int image, int level) {
    return uint(image * LEVELS + level);
}

// `reach` is as in a Box. The ends are counted backwards, so that all four bytes are lower bounds.
uvec2 outline_of(Box box, ivec4 reach) {
    ivec2 steps = outline_steps(level_size(box.level)), ends = (reach.yw - 1 >> steps) + 1;
    return uvec2(map_number(box.image, box.level), pack_bytes(reach.xz >> steps, 127 - ends));
}

// What meets_outline needs of the cells [first, last] in an image of the pass's level. The first lies on the map.
uvec2 bounds_of(int image, ivec2 first, ivec2 last) {
    ivec2 steps = outline_steps(ivec2(IN_SIZE[H], IN_SIZE[W]));
    return uvec2(map_number(image, LEVEL), pack_bytes(min(last >> steps, 127), 126 - (first >> steps)) | 0x80808080u);
}

bool meets_outline(uvec2 bounds, uvec2 outline) {
    return bounds.x == outline.x && (bounds.y - outline.y & 0x80808080u) == 0x80808080u;
}

#endif
