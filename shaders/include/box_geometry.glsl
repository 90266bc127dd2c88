// From a box to its bins' cells and samples. core/rules.h has the formulas.
#ifndef BOX_GEOMETRY_GLSL
#define BOX_GEOMETRY_GLSL
#include "elements.glsl"
#include "pass.glsl"

OPTION(GEOMETRY);
OPTION(HALF_GEOMETRY);
OPTION(EDGE_INSET);
OPTION(SAMPLES_Y);
OPTION(SAMPLES_X);
OPTION(CHANNEL_RULE);
OPTION(CHANNEL_GRID_Y);
OPTION(CHANNEL_GRID_X);
OPTION(OFFSET_TYPE); // 0 without learnt offsets.
OPTION(OFFSET_SCALE_BITS);
OPTION(OFFSET_CLASSES);
OPTION(OFFSET_PARTS);
OPTION(GAIN_BITS);
OPTION(IN_ZERO_POINT);
OPTION(BAD_BITS);
OPTION(LEVEL); // The one that this pass serves.
OPTION(LEVELS);
OPTION(READS_BOXES); // There is no box pass: SLOT_EXTRA has the boxes, and SLOT_INDEX any batch indices or count.
OPTION(OUTLINES);    // Of each box; see box_outlines.glsl.
SIZE4(LEVEL_HEIGHT); // Level 0 is IN_SIZE; the coarser ones fill the vectors.
SIZE4(LEVEL_WIDTH);

// A box in the cells of its level, by axis. It is also the layout of a record.
struct Box {
    int image; // -1 for a bad box.
    int level;
    ivec2 samples;
    vec2 start;
    vec2 bin;    // Or the whole length, for the rules that divide it later; as an integer's bits for integer edges.
    vec2 anchor; // Rotated: the centre. Corner to corner: the last sample. Sub-boxes: a part's length. Shifted: the
                 // length.
    vec2 turn;   // Cosine and sine.
    ivec4 reach; // The rows [x, y) and columns [z, w) hold every cell that the box reads.
};

const Box BAD_BOX = Box(-1, 0, ivec2(1), vec2(0), vec2(0), vec2(0), vec2(0), ivec4(0));

bool has_samples() {
    return GEOMETRY >= BOX_SAMPLES_CENTRED;
}

int bin_count(int axis) {
    return axis == Y ? OUT_SIZE[H] : OUT_SIZE[W];
}

ivec2 level_size(int level) {
    return level <= 0 ? ivec2(IN_SIZE[H], IN_SIZE[W]) : ivec2(LEVEL_HEIGHT[level - 1], LEVEL_WIDTH[level - 1]);
}

// One axis's values in both places, so that invocations on different axes run the same instructions side by side.
Box along_axis(Box box, bool across) {
    box.samples = across ? box.samples.yy : box.samples.xx;
    box.start = across ? box.start.yy : box.start.xx;
    box.bin = across ? box.bin.yy : box.bin.xx;
    return box;
}

// The operations of the geometry, each rounded on its own.
float rounded(float v) {
    return HALF_GEOMETRY != 0 ? unpack_halves(to_f16(v)).x : v;
}

float plus(float a, float b) {
    return rounded(exact_add(a, b));
}

float times(float a, float b) {
    return rounded(exact_multiply(a, b));
}

float number(int n) {
    return rounded(float(n));
}

float over(float a, int n) {
    bool power_of_two = (n & (n - 1)) == 0;
    return rounded(power_of_two ? exact_multiply(a, intBitsToFloat((127 - findMSB(n)) << 23))
                                : exact_divide(a, number(n)));
}

// The cells [x, y) of bin j on a map of `size`.
ivec2 bin_cells(Box box, int axis, int j, int size) {
    float start = box.start[axis], bin = box.bin[axis], before = number(j), after = number(j + 1);
    ivec2 edges;
    if (GEOMETRY == BOX_CELLS_ROUNDED_CORNERS) {
        edges = int(start) + ivec2(floor(times(before, bin)), ceil(times(after, bin)));
    } else if (GEOMETRY == BOX_CELLS_ROUNDED_LENGTH) {
        vec2 fractions = vec2(over(before, bin_count(axis)), over(after, bin_count(axis)));
        edges = int(start) + ivec2(floor(times(fractions.x, bin)), floor(times(fractions.y, bin)));
    } else if (GEOMETRY == BOX_CELLS_INTEGER_EDGES) {
        edges = int(start) + even_part(j, floatBitsToInt(bin), bin_count(axis));
    } else {
        edges = ivec2(to_int(floor(plus(times(before, bin), start))), to_int(ceil(plus(times(after, bin), start))));
    }
    edges = clamp(edges, 0, size - EDGE_INSET);
    return ivec2(edges.x, max(edges.x, edges.y));
}

int sample_count(Box box, int axis) {
    int fixed_count = axis == Y ? SAMPLES_Y : SAMPLES_X;
    return fixed_count != 0 ? fixed_count : box.samples[axis];
}

float bin_start(Box box, int axis, int j) {
    return plus(box.start[axis], times(number(j), box.bin[axis]));
}

float sub_box_sample(Box box, int axis, int j, int t, int size) {
    float low = plus(box.start[axis], times(number(t), box.anchor[axis]));
    float high = plus(box.start[axis], times(number(t + 1), box.anchor[axis])), last = number(size - 1);
    if (bin_count(axis) == 1) {
        return times(times(0.5, plus(low, high)), last);
    }
    return plus(times(number(j), over(times(plus(high, -low), last), bin_count(axis) - 1)), times(low, last));
}

// Sample t of bin j. `shift` is the learnt offset, as a fraction of the box.
float sample_position(Box box, int axis, int j, int t, int size, float shift) {
    int count = sample_count(box, axis);
    float base = bin_start(box, axis, j), bin = box.bin[axis];
    if (GEOMETRY == BOX_SAMPLES_STEPPED) {
        float step = over(bin, count);
        return plus(plus(base, times(step, 0.5)), times(step, number(t)));
    }
    if (GEOMETRY == BOX_SAMPLES_CORNER_TO_CORNER) {
        return j == bin_count(axis) - 1 ? box.anchor[axis] : base;
    }
    if (GEOMETRY == BOX_SAMPLES_SUB_BOXES) {
        return sub_box_sample(box, axis, j, t, size);
    }
    if (GEOMETRY == BOX_SAMPLES_SHIFTED) {
        return plus(plus(base, times(shift, box.anchor[axis])), times(number(t), over(bin, count)));
    }
    return plus(base, over(times(plus(number(t), 0.5), bin), count));
}

// From a rotated box's own frame to the map.
vec2 turn_sample(Box box, vec2 own) {
    float cosine = box.turn.x, sine = box.turn.y;
    return vec2(plus(plus(times(own[Y], cosine), -times(own[X], sine)), box.anchor[Y]),
                plus(plus(times(own[Y], sine), times(own[X], cosine)), box.anchor[X]));
}

// The two cells that a sample reads along one axis, and the second's weight.
struct Taps {
    bool lands;
    int low, high;
    float fraction;
};

// These rules mix two cells as low + (high - low) * fraction, and read one cell when the sample is on it.
bool mixes_by_difference() {
    return GEOMETRY >= BOX_SAMPLES_CORNER_TO_CORNER;
}

Taps taps_at(float position, int size) {
    float margin = GEOMETRY == BOX_SAMPLES_SHIFTED ? 0.5 : mixes_by_difference() ? 0.0 : 1.0, last = float(size - 1);
    Taps taps;
    taps.lands =
        GEOMETRY == BOX_SAMPLES_STEPPED || (is_finite(position) && position >= -margin && position <= last + margin);
    position = taps.lands ? clamp(position, 0.0, last) : 0.0;
    taps.low = clamp(int(position), 0, size - 1);
    taps.fraction = exact_add(position, -floor(position));
    taps.high = min(taps.low + int(taps.fraction != 0.0 || !mixes_by_difference()), size - 1);
    return taps;
}

float weight_on(Taps taps, int cell) {
    return !taps.lands ? 0.0 : cell == taps.low ? 1.0 - taps.fraction : cell == taps.high ? taps.fraction : 0.0;
}

// A sample's four cells are numbered by rows.
struct Sample {
    Taps y, x;
};

Sample sample_of(Box box, ivec2 bin, ivec2 t, vec2 shift, ivec2 size) {
    vec2 position = vec2(sample_position(box, Y, bin[Y], t[Y], size[Y], shift[Y]),
                         sample_position(box, X, bin[X], t[X], size[X], shift[X]));
    position = GEOMETRY == BOX_SAMPLES_ROTATED ? turn_sample(box, position) : position;
    return Sample(taps_at(position[Y], size[Y]), taps_at(position[X], size[X]));
}

ivec2 corner_cell(Sample four, int i) {
    return ivec2(i < 2 ? four.y.low : four.y.high, i % 2 == 0 ? four.x.low : four.x.high);
}

// 0 if the sample does not land.
float corner_weight(Sample four, int i) {
    float down = i < 2 ? exact_add(1.0, -four.y.fraction) : four.y.fraction;
    float across = i % 2 == 0 ? exact_add(1.0, -four.x.fraction) : four.x.fraction;
    return four.y.lands && four.x.lands ? exact_multiply(down, across) : 0.0;
}

// Of `count` steps of `step` from `base`, the steps [x, y) that may come within `span`. It errs on the wide side by
// more than the rounding of any formula above, and exists so that work is bounded by the map and not by the box.
ivec2 steps_within(float base, float step, int count, vec2 span) {
    if (step < 1e-6) {
        return ivec2(0, max(count, 0));
    }
    float slack = (abs(base) + abs(span.x) + abs(span.y)) * 1e-6 + 1e-4;
    vec2 steps = vec2(span.x - slack - base, span.y + slack - base) / step;
    return ivec2(clamp(vec2(floor(steps.x), floor(steps.y) + 1.0), 0.0, float(max(count, 0))));
}

ivec2 samples_within(Box box, int axis, int j, vec2 span) {
    int count = sample_count(box, axis);
    if ((axis == Y ? SAMPLES_Y : SAMPLES_X) != 0 || GEOMETRY > BOX_SAMPLES_ROTATED) {
        return ivec2(0, count);
    }
    return min(steps_within(bin_start(box, axis, j), box.bin[axis] / float(max(count, 1)), count, span), max(count, 0));
}

// The span, along an axis of the box's own frame, of the samples that can weigh on the cells [first, last].
vec2 span_around(Box box, int axis, ivec2 first, ivec2 last) {
    if (GEOMETRY != BOX_SAMPLES_ROTATED) {
        return vec2(first[axis] - 1, last[axis] + 1);
    }
    vec2 direction = axis == Y ? box.turn : vec2(-box.turn.y, box.turn.x);
    vec2 middle = vec2(first + last) * 0.5 - box.anchor, radius = vec2(last - first) * 0.5 + 1.0;
    float slack = (abs(middle.x) + abs(middle.y) + float(last.x + last.y)) * 1e-6;
    return dot(middle, direction) + vec2(-1.0, 1.0) * (dot(radius, abs(direction)) + slack);
}

// The input channel that output channel d reads in a bin, for a sample of it.
int source_channel(int d, ivec2 bin, ivec2 sample_index) {
    if (CHANNEL_RULE == CHANNEL_BY_BIN) {
        return (d * CHANNEL_GRID_Y + min(bin[Y], CHANNEL_GRID_Y - 1)) * CHANNEL_GRID_X +
               min(bin[X], CHANNEL_GRID_X - 1);
    }
    return CHANNEL_RULE == CHANNEL_BY_SAMPLE ? (sample_index[Y] * SAMPLES_X + sample_index[X]) * OUT_SIZE[C] + d : d;
}

uint record_address(int box_index) {
    return slot_origin(SLOT_EXTRA) + uint(BOX_HEADER_BYTES + box_index * BOX_RECORD_BYTES);
}

// Outlines follow the records, with those of one bin together.
uint outline_address(int box_index, int bin) {
    return record_address(BATCH) + uint((bin * BATCH + box_index) * BOX_OUTLINE_BYTES);
}

// The word that holds a bin's cells along an axis, as begin | end << 16. These come last.
uint edges_address(int box_index, int axis, int j) {
    return outline_address(0, OUTLINES) +
           4u * uint(box_index * (bin_count(Y) + bin_count(X)) + axis * bin_count(Y) + j);
}

#endif
