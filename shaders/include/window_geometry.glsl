// Which cells an output reads, and which outputs read a cell.
#ifndef WINDOW_GEOMETRY_GLSL
#define WINDOW_GEOMETRY_GLSL
#include "finish.glsl"
#include "indices.glsl"

OPTION4(TAPS);
OPTION4(STEP);
OPTION4(DILATION);
OPTION4(ADAPTIVE);
OPTION(RESAMPLING); // Of the adaptive axes.
SIZE4(RESAMPLING_SCALE_BITS);
// If it is set, the cells of an adaptive axis over its outputs, with 32 bits of fraction rounded up.
OPTION(HAS_RATIOS);
SIZE4(RATIO_WHOLE);
SIZE4(RATIO_FRACTION);
SIZE4(PAD_BEFORE);
SIZE4(PAD_AFTER);
OPTION4(WALKED); // The axes that this pass reduces.
OPTION4(WEIGHT_BITS);
OPTION(HOLD_CELLS); // Every window has a cell of the input, and no dilation.
OPTION(FROM_PARTIALS);
OPTION(TO_PARTIALS);
SIZE(BACKWARD_DIVISOR);

// The taps of one window that land on the input: `first`, then every DILATION-th cell.
struct Window {
    ivec4 first;
    Counts counts;
};

bool is_pooled(int axis) {
    return TAPS[axis] != 1 || STEP[axis] != 1 || ADAPTIVE[axis] != 0 || PAD_BEFORE[axis] != 0 || PAD_AFTER[axis] != 0;
}

int first_tap(int axis, int output_index) {
    return output_index * STEP[axis] - PAD_BEFORE[axis];
}

// How many of the taps from `begin` come before `end`. Their distance may pass 2^31.
int taps_before(int axis, int begin, uint end) {
    bool none = begin >= 0 && uint(begin) >= end;
    return none ? 0 : int(min((end - uint(begin) - 1u) / uint(DILATION[axis]) + 1u, uint(TAPS[axis])));
}

// Whether a tap off the input may be read from the nearest edge: its window holds that cell, and may meet it twice.
bool edges_repeat_harmlessly() {
    return REDUCTION == REDUCE_MAX && INDEX_TYPE == 0 && HOLD_CELLS != 0 &&
           ADAPTIVE[D] + ADAPTIVE[H] + ADAPTIVE[W] == 0;
}

// The cell that a resampled output starts from, and the weight of the next.
int resampled_cell(int axis, int output_index, out float fraction) {
    float scale = intBitsToFloat(RESAMPLING_SCALE_BITS[axis]);
    float index = exact_add(float(output_index), RESAMPLING == RESAMPLE_LINEAR ? 0.5 : 0.0);
    float position = exact_multiply(index, scale);
    if (RESAMPLING == RESAMPLE_LINEAR) {
        // The subtraction is exact below 2^23, and above that its own error joins the product's.
        precise float lower = position - 0.5, lost = (position - lower) - 0.5;
        position = max(exact_add(lower, exact_add(product_error(index, scale), lost)), 0.0);
    }
    bool copies = IN_SIZE[axis] == OUT_SIZE[axis];
    int cell = copies ? output_index : min(int(position), IN_SIZE[axis] - 1);
    bool alone = RESAMPLING == RESAMPLE_NEAREST || copies || cell == IN_SIZE[axis] - 1;
    fraction = alone ? 0.0 : exact_add(position, -floor(position));
    return cell;
}

int times_ratio(int axis, int output_index) {
    return output_index * RATIO_WHOLE[axis] + int(high_product(uint(output_index), uint(RATIO_FRACTION[axis])));
}

// The cells [x, y) of an adaptive window. Its end is the mirror image of another's start.
ivec2 adaptive_cells(int axis, int output_index) {
    if (HAS_RATIOS == 0) {
        return even_part(output_index, IN_SIZE[axis], OUT_SIZE[axis]);
    }
    return ivec2(times_ratio(axis, output_index), IN_SIZE[axis] - times_ratio(axis, OUT_SIZE[axis] - 1 - output_index));
}

Window window_of(ivec4 output_cell) {
    Window window = Window(output_cell, Counts(ivec4(1), ivec4(1)));
    [[unroll]] for (int axis = 0; axis < 4; axis++) {
        if (ADAPTIVE[axis] != 0 && RESAMPLING != RESAMPLE_NONE) {
            float fraction;
            window.first[axis] = resampled_cell(axis, output_cell[axis], fraction);
            window.counts.cells[axis] = fraction != 0.0 ? 2 : 1;
        } else if (ADAPTIVE[axis] != 0) {
            ivec2 part = adaptive_cells(axis, output_cell[axis]);
            window.first[axis] = part.x;
            window.counts.cells[axis] = window.counts.padded[axis] = part.y - part.x;
        } else if (is_pooled(axis) || (axis == C && OUT_SIZE[C] > IN_SIZE[C])) {
            int begin = first_tap(axis, output_cell[axis]), skipped = taps_before(axis, begin, 0u);
            window.first[axis] = begin + skipped * DILATION[axis];
            window.counts.cells[axis] = taps_before(axis, begin, uint(IN_SIZE[axis])) - skipped;
            window.counts.padded[axis] = taps_before(axis, begin, uint(IN_SIZE[axis]) + uint(PAD_AFTER[axis]));
        }
    }
    return window;
}

// The outputs [x, y) whose windows span a cell. With dilation, a window may still step over it.
ivec2 outputs_spanning(int axis, int cell) {
    if (ADAPTIVE[axis] != 0) {
        return even_part(cell, OUT_SIZE[axis], IN_SIZE[axis]);
    }
    uint padded = uint(cell) + uint(PAD_BEFORE[axis]), reach = uint(TAPS[axis] - 1) * uint(DILATION[axis]);
    uint step = uint(STEP[axis]), end = min(padded / step + 1u, uint(OUT_SIZE[axis]));
    return ivec2(min(padded > reach ? (padded - reach - 1u) / step + 1u : 0u, end), end);
}

// The same along every axis: their counts, and the first.
ivec4 outputs_spanning(ivec4 cell, out ivec4 first) {
    ivec4 counts;
    [[unroll]] for (int axis = C; axis <= W; axis++) {
        ivec2 outputs = WALKED[axis] != 0 ? outputs_spanning(axis, cell[axis]) : cell[axis] + ivec2(0, 1);
        first[axis] = outputs.x;
        counts[axis] = outputs.y - outputs.x;
    }
    return counts;
}

// A window across channels has no spatial extent, so its winner's position is the channel.
bool across_channels() {
    return TAPS[C] != 1;
}

int winner_label(ivec4 cell) {
    return across_channels() ? cell[C] : position_in_plane(cell, IN_SIZE);
}

ivec2 winner_index(int image, ivec4 output_cell, int label) {
    if (across_channels() && label >= 0) {
        return index_of(image, label, position_in_plane(output_cell, IN_SIZE));
    }
    return index_of(image, output_cell[C], label);
}

// Tap number `tap` in a box of `counts` taps.
ivec4 tap_offset(uint tap, ivec4 counts) {
    ivec4 offset = ivec4(0);
    [[unroll]] for (int axis = W; axis >= C; axis--) {
        int outer_axes = (axis > C ? WALKED[C] : 0) + (axis > D ? WALKED[D] : 0) + (axis > H ? WALKED[H] : 0);
        if (WALKED[axis] != 0) {
            offset[axis] = outer_axes == 0 ? int(tap) : take_digit(tap, counts[axis]);
        }
    }
    return offset;
}

// The next tap in row-major order.
ivec4 next_tap(ivec4 offset, ivec4 counts) {
    bool carry = true;
    [[unroll]] for (int axis = W; axis >= C; axis--) {
        if (WALKED[axis] != 0) {
            offset[axis] += int(carry);
            carry = offset[axis] == counts[axis];
            offset[axis] = carry ? 0 : offset[axis];
        }
    }
    return offset;
}

// A REDUCE_WEIGHTED window blurs maxima that start at -FLT_MAX. A narrow type holds that as -inf, which never wins.
float blurred_value(float maximum) {
    uint bits = floatBitsToUint(maximum);
    bool was_narrowed = REDUCTION == REDUCE_WEIGHTED && RESAMPLING == RESAMPLE_NONE && IN_TYPE != TYPE_F32 &&
                        bits == (SIGN_BIT | F32_INFINITY);
    return was_narrowed ? uintBitsToFloat(bits - 1u) : maximum;
}

float axis_weight(int axis, int output_index, int cell) {
    if (RESAMPLING == RESAMPLE_NONE) {
        return intBitsToFloat(WEIGHT_BITS[cell - first_tap(axis, output_index)]);
    }
    float fraction;
    bool is_first = cell == resampled_cell(axis, output_index, fraction);
    return is_first ? 1.0 - fraction : fraction;
}

// Of a cell in a REDUCE_WEIGHTED window.
float tap_weight(ivec4 output_cell, ivec4 cell) {
    return axis_weight(H, output_cell[H], cell[H]) * axis_weight(W, output_cell[W], cell[W]);
}

#endif
