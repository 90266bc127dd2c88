// From a candidate's key to its box and its class.
#ifndef RECTANGLES_GLSL
#define RECTANGLES_GLSL
#include "selection/keys.glsl"

layout(binding = SLOT_IN) restrict readonly buffer Boxes {
    uint boxes[];
};
layout(binding = SLOT_TAGS) restrict readonly buffer Classes {
    int classes[];
};

OPTION(CORNER_RULE);
OPTION(GIVEN_CLASSES);

ivec4 cell_of(uvec3 key) {
    uint row = position_of(key);
    int column = take_digit(row, CLASS_COUNT);
    return ivec4(column, 0, row, 0);
}

// An i64's low word comes first.
int class_of(int image, uvec3 key) {
    return GIVEN_CLASSES != 0 ? classes[address_of(SLOT_TAGS, image, cell_of(key)) >> 2] : cell_of(key)[C];
}

uvec4 columns_of(int image, uvec3 key) {
    uint address = address_of(SLOT_IN, image, cell_of(key)), stride = uint(IN_STRIDE[W]);
    return uvec4(boxes[address >> 2], boxes[address + stride >> 2], boxes[address + 2u * stride >> 2],
                 boxes[address + 3u * stride >> 2]);
}

uvec2 in_order(uvec2 ends) {
    uint first = order_of(ends.x, TYPE_F32);
    return first > order_of(ends.y, TYPE_F32) && first != NAN_ORDER ? ends.yx : ends;
}

// The bits of x1, y1, x2 and y2.
uvec4 corners_of(uvec4 columns) {
    if (CORNER_RULE == CORNERS_AROUND) {
        precise vec2 centre = uintBitsToFloat(columns.xy), reach = uintBitsToFloat(columns.zw) * 0.5;
        precise vec4 corners = vec4(centre - reach, centre + reach);
        return floatBitsToUint(corners);
    }
    return CORNER_RULE == CORNERS_XY ? columns : uvec4(in_order(columns.yw), in_order(columns.xz)).xzyw;
}

#endif
