// The map that a box lies on. With PYRAMID one pass has every level bound; otherwise it serves LEVEL alone.
#ifndef LEVELS_GLSL
#define LEVELS_GLSL
#include "box_records.glsl"
#include "roi/bin_constants.glsl"
#include "source.glsl"

#ifdef PYRAMID
READS(4, level1)
READS(5, level2)
READS(6, level3)
READS(7, level4)
#endif

struct Level {
    int number;  // Among the bound maps.
    uint origin; // Of the box's image.
    ivec2 size, stride;
    int channel_stride;
};

int bound_levels() {
#ifdef PYRAMID
    return LEVELS;
#else
    return 1;
#endif
}

bool serves(Box box) {
    return bound_levels() == LEVELS || box.level == LEVEL;
}

Level level_of(int image, int number) {
    Level level = Level(0, address_of(SLOT_IN, image, ivec4(0)), map_size(), IN_STRIDE.zw, IN_STRIDE[C]);
#ifdef PYRAMID
    [[unroll]] for (int i = 0; i < LEVELS - 1; i++) {
        if (number == i + 1) {
            uint origin = uint(push.base[4 + i] + LEVEL_ORIGIN[i] + image * LEVEL_IMAGE_STRIDE[i]);
            ivec2 stride = ivec2(LEVEL_ROW_STRIDE[i], LEVEL_COLUMN_STRIDE[i]);
            level = Level(i + 1, origin, level_size(i + 1), stride, LEVEL_CHANNEL_STRIDE[i]);
        }
    }
#endif
    return level;
}

uvec4 level_vector(int number, uint address, int words) {
#ifdef PYRAMID
    if (number == 1) {
        return level1_vector(address, words);
    }
    if (LEVELS > 2 && number == 2) {
        return level2_vector(address, words);
    }
    if (LEVELS > 3 && number == 3) {
        return level3_vector(address, words);
    }
    if (LEVELS > 4 && number == 4) {
        return level4_vector(address, words);
    }
#endif
    return in_vector(address, words);
}

#endif
