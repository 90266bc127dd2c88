// Writing the results of a key. The last step of a selection may do that itself, and spare a dispatch.
#ifndef RESULTS_GLSL
#define RESULTS_GLSL
#include "selection/rectangles.glsl"

OPTION(WRITES_RESULTS);
// A result's slot, which is 0 unless this pass writes it; its type; and the bytes between its rows and its columns.
SIZE4(INDICES_RESULT);
SIZE4(BOXES_RESULT);
SIZE4(IMAGES_RESULT);
SIZE4(SCORES_RESULT);
SIZE4(CLASSES_RESULT);
SIZE4(COUNT_RESULT);
OPTION(SELECTED_RULE);
SIZE(IMAGE_SCORES); // Those that an index counts before each further image.
OPTION(IMAGE_COLUMN);
OPTION(KEPT_X_SCALE_BITS);
OPTION(KEPT_Y_SCALE_BITS);
OPTION(MOST_CANDIDATES);

// clang-format off
#define RESULT(slot) layout(binding = slot) buffer Result##slot { uint result##slot[]; };
// Someone else may be writing the other half of a word.
#define STORE(slot) \
    if (result.x == slot && whole) { \
        result##slot[address >> 2] = value; \
    } else if (result.x == slot) { \
        atomicAnd(result##slot[address >> 2], ~(0xffffu << shift)); \
        atomicOr(result##slot[address >> 2], value << shift); \
    }
// Specializing drops the unused slots, which a device need not have. Debug builds are not specialized.
#ifdef DEBUG_SHADER
#define EACH_SLOT(DO) DO(3)
#else
#define EACH_SLOT(DO) DO(3) DO(4) DO(5) DO(6) DO(7)
#endif
EACH_SLOT(RESULT)
// clang-format on

void store_word(ivec4 result, ivec2 at, uint byte, uint value) {
    uint address = uint(push.base[result.x] + at.x * result.z + at.y * result.w) + byte, shift = 8u * (address & 2u);
    bool whole = result.y != TYPE_F16 && result.y != TYPE_U16;
    EACH_SLOT(STORE)
}

void store_integer(ivec4 result, ivec2 at, ivec2 value) {
    store_word(result, at, 0u, uint(value.x));
    if (result.y == TYPE_I64) {
        store_word(result, at, 4u, uint(value.y));
    }
}

void store_coordinate(ivec2 at, uint bits, int scale_bits) {
    bits = scale_bits == 0x3f800000 ? bits : floatBitsToUint(uintBitsToFloat(bits) * intBitsToFloat(scale_bits));
    float value = uintBitsToFloat(bits);
    if (BOXES_RESULT.y == TYPE_F16) {
        bits = to_f16(value);
    } else if (BOXES_RESULT.y == TYPE_U16) {
        bits = bits > F32_INFINITY ? 0u : uint(roundEven(min(value, 65535.0)));
    }
    store_word(BOXES_RESULT, at, 0u, bits);
}

// The key is at `place` in its list, and gives row `row` unless each image has a row of its own.
void store_row(int image, uvec3 key, uint place, uint row) {
    ivec2 at = SELECTED_RULE == SELECTED_IN_IMAGE ? ivec2(image, place) : ivec2(row, 0);
    if (SELECTED_RULE == SELECTED_TRIPLE) {
        store_integer(INDICES_RESULT, at, widen(image));
        store_integer(INDICES_RESULT, ivec2(at.x, 1), widen(cell_of(key)[C]));
        store_integer(INDICES_RESULT, ivec2(at.x, 2), widen(cell_of(key)[H]));
    } else {
        store_integer(INDICES_RESULT, at, wide_add(wide_multiply(image, IMAGE_SCORES), ivec2(position_of(key), 0)));
    }
    store_word(SCORES_RESULT, at, 0u, score_of(key) >> spare_bits(SCORE_TYPE));
    store_integer(IMAGES_RESULT, at, widen(image));
    if (CLASSES_RESULT.x != 0) {
        store_integer(CLASSES_RESULT, at, widen(class_of(image, key)));
    }
    if (BOXES_RESULT.x != 0) {
        uvec4 corners = corners_of(columns_of(image, key));
        if (IMAGE_COLUMN != 0) {
            store_coordinate(at, floatBitsToUint(float(image)), 0x3f800000);
        }
        [[unroll]] for (int i = 0; i < 4; i++) {
            store_coordinate(ivec2(at.x, IMAGE_COLUMN + i), corners[i],
                             i % 2 == 0 ? KEPT_X_SCALE_BITS : KEPT_Y_SCALE_BITS);
        }
    }
}

// Of a list that was taken from so many candidates.
uint overflowed(uint seen) {
    return uint(seen > uint(MOST_CANDIDATES));
}

void store_count(uvec2 count) {
    store_word(COUNT_RESULT, ivec2(0), 0u, count.x);
    store_word(COUNT_RESULT, ivec2(1, 0), 0u, count.y);
}

#endif
