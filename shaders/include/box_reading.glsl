// Reads one of the caller's boxes from BOX_SLOT: checked, assigned to a level, and scaled to its cells. No other code
// knows a box's type or columns, or meets a wild value.
//
// Hooks:
//   #define BOX_SLOT SLOT_IN
#ifndef BOX_READING_GLSL
#define BOX_READING_GLSL
#include "angles.glsl"
#include "box_geometry.glsl"
#include "buffers.glsl"
#include "reduction.glsl"

OPTION(BOX_TYPE);
OPTION(BATCH_TYPE); // 0 if the batch index is column 0.
OPTION(BOX_UNIT_BITS);
OPTION(MUST_FIT);
OPTION(END_EXTRA);
OPTION(PIXEL_OFFSET_BITS);
OPTION(AT_LEAST_ONE_CELL);
OPTION(FIRST_SCALE_Y_BITS);
OPTION(FIRST_SCALE_X_BITS);
OPTION(AREA_LIMIT_BITS);
OPTION4(SCALE_Y_BITS);
OPTION4(SCALE_X_BITS);
OPTION4(LEAST_AREA_BITS);

READS(BOX_SLOT, boxes)
READS(SLOT_INDEX, batch)

const float COORDINATE_LIMIT = 16777216.0;

float box_column(int row, int index) {
    return boxes_float(address_of(BOX_SLOT, row, ivec4(index, 0, 0, 0)), BOX_TYPE);
}

// The four columns after any batch index, by axis.
vec4 box_corners(int row) {
    int first = BATCH_TYPE != 0 ? 0 : 1;
    return intBitsToFloat(BOX_UNIT_BITS) * vec4(box_column(row, first + 1), box_column(row, first),
                                                box_column(row, first + 3), box_column(row, first + 2));
}

// -1 if it is out of range.
int image_of(int row) {
    if (BATCH_TYPE != 0) {
        ivec2 index = batch_index(address_of(SLOT_INDEX, row, ivec4(0)), BATCH_TYPE);
        return index.y == 0 && uint(index.x) < uint(IN_BATCH) ? index.x : -1;
    }
    float index = box_column(row, 0);
    return is_finite(index) && uint(to_int(index)) < uint(IN_BATCH) ? to_int(index) : -1;
}

// -1 if there is none. Ranks are compared, since the area may be NaN.
int level_by_area(vec2 low, vec2 high) {
    if (LEVELS == 1) {
        return 0;
    }
    low = GEOMETRY == BOX_SAMPLES_ROTATED ? vec2(0.0) : low;
    float area = exact_multiply(exact_add(high[X], -low[X]), exact_add(high[Y], -low[Y]));
    int rank = rank_of(floatBitsToUint(area), TYPE_F32), level = 0;
    [[unroll]] for (int i = 0; i < LEVELS - 1; i++) {
        level += int(rank >= LEAST_AREA_BITS[i]);
    }
    bool past_last = rank >= AREA_LIMIT_BITS && AREA_LIMIT_BITS != int(F32_INFINITY);
    return rank < 0 || rank == NAN_RANK || past_last ? -1 : level;
}

vec2 scale_of(int level) {
    return intBitsToFloat(level <= 0 ? ivec2(FIRST_SCALE_Y_BITS, FIRST_SCALE_X_BITS)
                                     : ivec2(SCALE_Y_BITS[level - 1], SCALE_X_BITS[level - 1]));
}

bool is_sound(float low, float high, float scale, int size) {
    uint largest = max(magnitude_bits(exact_multiply(low, scale)), magnitude_bits(exact_multiply(high, scale)));
    bool bounded = is_finite(low) && is_finite(high) && largest <= floatBitsToUint(COORDINATE_LIMIT);
    float end = times(high, scale);
    return bounded && (MUST_FIT == 0 || (low >= 0.0 && low <= high && is_finite(end) && end <= number(size)));
}

void place_cells(inout Box box, int axis, float low, float high, float scale) {
    float start = round_away(times(low, scale));
    int cells = int(round_away(times(high, scale))) - int(start);
    box.start[axis] = start;
    if (GEOMETRY == BOX_CELLS_ROUNDED_CORNERS) {
        box.bin[axis] = over(number(max(cells + END_EXTRA, 1)), bin_count(axis));
    } else if (GEOMETRY == BOX_CELLS_ROUNDED_LENGTH) {
        box.bin[axis] = max(round_away(times(plus(high, -low), scale)), 1.0);
    } else if (GEOMETRY == BOX_CELLS_ABSOLUTE_EDGES) {
        box.bin[axis] = over(number(max(cells + 1, 1)), bin_count(axis));
    } else {
        box.bin[axis] = intBitsToFloat(max(cells, 0) + 1);
    }
}

void place_rounded_pixels(inout Box box, int axis, float low, float high, float scale) {
    float offset = GEOMETRY == BOX_SAMPLES_SHIFTED ? 0.5 : 0.0;
    box.start[axis] = plus(times(round_away(low), scale), -offset);
    box.anchor[axis] = max(plus(plus(times(plus(round_away(high), 1.0), scale), -offset), -box.start[axis]), 0.1);
    box.bin[axis] = over(box.anchor[axis], bin_count(axis));
}

void place_corner_to_corner(inout Box box, int axis, float low, float high, int size) {
    float last = number(size - 1);
    box.start[axis] = times(low, last);
    box.bin[axis] = over(times(plus(high, -low), last), max(bin_count(axis) - 1, 1));
    box.anchor[axis] = times(bin_count(axis) == 1 ? times(0.5, plus(low, high)) : high, last);
}

void place_samples(inout Box box, int axis, float low, float high, float scale) {
    float offset = intBitsToFloat(PIXEL_OFFSET_BITS), start = plus(times(low, scale), -offset);
    float length = plus(plus(times(high, scale), -offset), -start);
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        box.anchor[axis] = start;
        length = times(high, scale);
        start = times(length, -0.5);
    } else if (GEOMETRY == BOX_SAMPLES_SUB_BOXES) {
        box.anchor[axis] = over(length, axis == Y ? SAMPLES_Y : SAMPLES_X);
    } else if (AT_LEAST_ONE_CELL != 0 || GEOMETRY == BOX_SAMPLES_STEPPED) {
        length = max(length, 1.0);
    }
    box.start[axis] = start;
    box.bin[axis] = over(length, bin_count(axis));
    box.samples[axis] = to_int(ceil(box.bin[axis]));
}

// The cells [x, y) that bins `first` to `last` can read.
ivec2 cells_reached(Box box, int axis, int first, int last, int size) {
    if (!has_samples()) {
        return ivec2(bin_cells(box, axis, first, size).x, bin_cells(box, axis, last, size).y);
    }
    vec2 ends = vec2(bin_start(box, axis, first), bin_start(box, axis, last + 1));
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        vec2 direction = abs(axis == Y ? box.turn : box.turn.yx);
        ends = box.anchor[axis] + vec2(-1.0, 1.0) * dot(abs(box.start), direction);
    }
    float slack = (abs(ends.x) + abs(ends.y) + abs(box.start[axis])) * 1e-6 + 1e-4;
    ivec2 cells = ivec2(to_int(floor(min(ends.x, ends.y) - slack)), to_int(floor(max(ends.x, ends.y) + slack)) + 2);
    return ivec2(clamp(cells.x, 0, size), clamp(cells.y, 0, size));
}

// For a rotated box, `low` is the centre and `high` the size.
Box read_box(int row) {
    float angle = GEOMETRY == BOX_SAMPLES_ROTATED ? box_column(row, BATCH_TYPE != 0 ? 4 : 5) : 0.0;
    vec4 corners = box_corners(row);
    vec2 low = corners.xy, high = corners.zw;
    Box box = Box(image_of(row), level_by_area(low, high), ivec2(1), vec2(0), vec2(0), vec2(0), vec2(0), ivec4(0));
    vec2 scale = scale_of(box.level);
    ivec2 size = level_size(box.level);
    if (box.image < 0 || box.level < 0 || !is_finite(angle) || !is_sound(low[Y], high[Y], scale[Y], size[Y]) ||
        !is_sound(low[X], high[X], scale[X], size[X])) {
        box.image = -1;
        box.level = 0;
        return box;
    }
    [[unroll]] for (int axis = Y; axis <= X; axis++) {
        if (GEOMETRY == BOX_CELLS_ROUNDED_PIXELS || GEOMETRY == BOX_SAMPLES_SHIFTED) {
            place_rounded_pixels(box, axis, low[axis], high[axis], scale[axis]);
        } else if (GEOMETRY == BOX_SAMPLES_CORNER_TO_CORNER) {
            place_corner_to_corner(box, axis, low[axis], high[axis], size[axis]);
        } else if (has_samples()) {
            place_samples(box, axis, low[axis], high[axis], scale[axis]);
        } else {
            place_cells(box, axis, low[axis], high[axis], scale[axis]);
        }
    }
    if (GEOMETRY == BOX_SAMPLES_ROTATED) {
        box.turn = cosine_and_sine(angle);
    }
    box.reach =
        ivec4(cells_reached(box, Y, 0, bin_count(Y) - 1, size[Y]), cells_reached(box, X, 0, bin_count(X) - 1, size[X]));
    return box;
}

#endif
