// What one bilinear sample adds to its bin, under every rule.
#ifndef SAMPLE_VALUES_GLSL
#define SAMPLE_VALUES_GLSL
#include "box_records.glsl"

vec4 corner_weights(Sample four) {
    return vec4(corner_weight(four, 0), corner_weight(four, 1), corner_weight(four, 2), corner_weight(four, 3));
}

// What a bin's float samples are added to.
float no_samples() {
    return REDUCTION == REDUCE_MAX ? uintBitsToFloat((SIGN_BIT | F32_INFINITY) - uint(FINITE_START)) : 0.0;
}

float with_sample(float earlier, vec4 cells, vec4 weights, vec2 fractions) {
    if (mixes_by_difference()) {
        precise vec2 rows = cells.xz + (cells.yw - cells.xz) * fractions[X];
        precise float mixed = rows.x + (rows.y - rows.x) * fractions[Y];
        return earlier + mixed;
    }
    [[unroll]] for (int i = 0; i < 4; i++) {
        float product = weights[i] * cells[i];
        earlier = REDUCTION != REDUCE_MAX ? earlier + product : product > earlier ? product : earlier;
    }
    return earlier;
}

READS(SLOT_INDEX, offsets)

// How far a bin is moved, as a fraction of its box.
vec2 learnt_shift(int row, ivec4 cell) {
    if (OFFSET_TYPE == 0) {
        return vec2(0.0);
    }
    int kind = cell[C] / (OUT_SIZE[C] / OFFSET_CLASSES);
    ivec4 part = ivec4(2 * kind, 0, cell[H] * OFFSET_PARTS / OUT_SIZE[H], cell[W] * OFFSET_PARTS / OUT_SIZE[W]);
    uint address = address_of(SLOT_INDEX, row, part);
    float scale = intBitsToFloat(OFFSET_SCALE_BITS);
    return vec2(times(offsets_float(address + uint(INDEX_STRIDE[C]), OFFSET_TYPE), scale),
                times(offsets_float(address, OFFSET_TYPE), scale));
}

// The first of a bin's samples that may land along each axis, and how many may.
ivec4 samples_near_map(Box box, ivec2 bin) {
    ivec2 ys = samples_within(box, Y, bin[Y], span_around(box, Y, ivec2(0), map_size() - 1));
    ivec2 xs = samples_within(box, X, bin[X], span_around(box, X, ivec2(0), map_size() - 1));
    return ivec4(ys.x, xs.x, ys.y - ys.x, xs.y - xs.x);
}

#endif
