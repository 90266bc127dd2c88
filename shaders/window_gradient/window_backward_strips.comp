// The gradient of large overlapping windows an axis at a time, so that its cost grows with their side. A strip is what
// a line of outputs gives to one layer of cells, or to one row. Each pass adds up outputs, or the strips of the pass
// before, along its axis; the last arrives at single cells.
//
// A strip is a sum and a note. The windows of a line that are won in the same layer or row are won by the same cell, so
// a maximum notes that cell's position. A power sum notes the signs of its terms, which matter if a cell's factor is
// infinite.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_backward_strips.h"
#include "window_gradient/interface.h"
#include "window_gradient/window_gather.glsl"

OPTION(GATHERED_AXIS);
OPTION(GATHERED_CELLS); // Of an item, along that axis; 1 if it is dilated.

// A pass writes its strips in place of the gradient. In the last, a power sum has the forward input for its means.
READS(SLOT_EXTRA, strips)

// glslang cannot index one specialization constant by another.
int AXIS = GATHERED_AXIS;

// Only indices that no forward pass wrote can name several cells.
const int NO_CELL = -1, SEVERAL_CELLS = -2;
const int ABOVE_ZERO = 1, BELOW_ZERO = 2, AT_ZERO = 4;

struct Strip {
    float sum;
    int note;
};

// Of the item's cells: the outputs along AXIS that span each, and what they have given so far.
ivec2 spanning[GATHERED_CELLS];
Strip gathered[GATHERED_CELLS];

Strip strip_of_output(int image, ivec4 output_cell) {
    float gradient = output_gradient(image, output_cell), factor;
    if (INDEX_TYPE != 0) {
        ivec2 index = saved_index(address_of(SLOT_INDEX, image, output_cell), INDEX_TYPE);
        return Strip(gradient, position_from(index, index_of(image, output_cell[C], 0), volume(IN_SIZE)));
    }
    if (REDUCTION == REDUCE_SUM) {
        return Strip(gradient * inverse_divisor(output_cell), 0);
    }
    bool gives = output_factor(saved_mean(image, output_cell), output_cell, factor);
    float term = gradient * factor;
    int sign = magnitude_bits(term) == 0u ? AT_ZERO : floatBitsToInt(term) < 0 ? BELOW_ZERO : ABOVE_ZERO;
    return Strip(gives ? term : 0.0, gives ? sign : 0);
}

Strip strip_at(int image, ivec4 place) {
    if (FROM_PARTIALS == 0) {
        return strip_of_output(image, place);
    }
    uvec4 words = strips_piece(address_of(SLOT_EXTRA, image, place), 2);
    return Strip(uintBitsToFloat(words.x), int(words.y));
}

// AXIS and the axes before it count cells, and those after it outputs.
ivec4 after_pass(ivec4 cells, ivec4 outputs) {
    return ivec4(cells.xy, AXIS >= H ? cells[H] : outputs[H], AXIS >= W ? cells[W] : outputs[W]);
}

ivec4 moved_to(ivec4 cell, int coordinate) {
    cell[AXIS] = coordinate;
    return cell;
}

Strip joined(Strip strip, Strip term, ivec4 cell, bool reaches) {
    if (INDEX_TYPE == 0) {
        return Strip(strip.sum + (reaches ? term.sum : 0.0), strip.note | (reaches ? term.note : 0));
    }
    int first = position_in_plane(after_pass(cell, ivec4(0)), IN_SIZE), count = volume(after_pass(ivec4(1), IN_SIZE));
    bool gains = reaches && (uint(term.note - first) < uint(count) || term.note == SEVERAL_CELLS);
    int note = strip.note == NO_CELL || strip.note == term.note ? term.note : SEVERAL_CELLS;
    return Strip(strip.sum + (gains ? term.sum : 0.0), gains ? note : strip.note);
}

bool holds(int axis, int output_index, int cell) {
    return uint(cell - first_tap(axis, output_index)) % uint(DILATION[axis]) == 0u;
}

void add_strip(int image, ivec4 cell, ivec4 place) {
    Strip term = strip_at(image, place);
    [[unroll]] for (int i = 0; i < GATHERED_CELLS; i++) {
        bool reaches = GATHERED_CELLS == 1 || uint(place[AXIS] - spanning[i].x) < uint(spanning[i].y - spanning[i].x);
        gathered[i] = joined(gathered[i], term, moved_to(cell, cell[AXIS] + i), reaches);
    }
}

// Adds the outputs [x, y) along AXIS in plain f32. A first pass down the rows takes its few layers too.
void add_chain(int image, ivec4 cell, ivec2 outputs) {
    bool takes_layers = AXIS == H && FROM_PARTIALS == 0 && WALKED[D] != 0;
    ivec2 layers = takes_layers ? outputs_spanning(D, cell[D]) : ivec2(0, 1);
    for (int layer = layers.x; layer < layers.y; layer++) {
        for (int along = outputs.x; along < outputs.y; along++) {
            ivec4 place = moved_to(cell, along);
            place[D] = takes_layers ? layer : place[D];
            if (holds(AXIS, along, cell[AXIS]) && (!takes_layers || holds(D, layer, cell[D]))) {
                add_strip(image, cell, place);
            }
        }
    }
}

void gather(int image, ivec4 cell) {
    ivec2 totals[GATHERED_CELLS];
    [[unroll]] for (int i = 0; i < GATHERED_CELLS; i++) {
        spanning[i] = outputs_spanning(AXIS, cell[AXIS] + min(i, IN_SIZE[AXIS] - 1 - cell[AXIS]));
        gathered[i] = Strip(0.0, INDEX_TYPE != 0 ? NO_CELL : 0);
        totals[i] = ivec2(0);
    }
    ivec2 outputs = ivec2(spanning[0].x, spanning[GATHERED_CELLS - 1].y);
    if (ADAPTIVE[AXIS] == 0 && TAPS[AXIS] <= STRIP_CHAIN) {
        add_chain(image, cell, outputs);
        return;
    }
    for (int left = outputs.y - outputs.x; left > 0; left -= STRIP_CHAIN) {
        add_chain(image, cell, outputs.y - ivec2(left, max(left - STRIP_CHAIN, 0)));
        [[unroll]] for (int i = 0; i < GATHERED_CELLS; i++) {
            totals[i] = add_float_partials(totals[i], float_partial(gathered[i].sum));
            gathered[i].sum = 0.0;
        }
    }
    [[unroll]] for (int i = 0; i < GATHERED_CELLS; i++) {
        gathered[i].sum = float_total(totals[i]);
    }
}

// What the terms of a power sum add up to, each times a factor that may be infinite.
float scaled_sum(Strip strip, float factor) {
    if (strip.note == 0) {
        return 0.0;
    }
    bool one_sign = strip.note == ABOVE_ZERO || strip.note == BELOW_ZERO;
    return is_finite(factor) || one_sign ? strip.sum * factor : uintBitsToFloat(F32_NAN);
}

void store_strip(int image, ivec4 cell, Strip strip) {
    if (AXIS != W) {
        grad_in_store_piece(address_of(SLOT_IN, image, cell), 2, uvec4(floatBitsToUint(strip.sum), strip.note, 0u, 0u));
        return;
    }
    if (REDUCTION == REDUCE_POWER) {
        strip.sum = scaled_sum(strip, cell_factor(saved_float(address_of(SLOT_INDEX, image, cell), OUT_TYPE)));
    }
    [[dont_flatten]] if (INDEX_TYPE != 0 && strip.note == SEVERAL_CELLS) {
        strip.sum = float_total(gather_shares(image, cell, 0.0, 0, 1));
    }
    store_gradient(image, cell, strip.sum);
}

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image;
    ivec4 items = moved_to(after_pass(IN_SIZE, OUT_SIZE), divide_up(IN_SIZE[AXIS], GATHERED_CELLS));
    ivec4 cell = piece_cell(item, items, image);
    cell[AXIS] *= GATHERED_CELLS;
    gather(image, cell);
    [[unroll]] for (int i = 0; i < GATHERED_CELLS; i++) {
        if (i < IN_SIZE[AXIS] - cell[AXIS]) {
            store_strip(image, moved_to(cell, cell[AXIS] + i), gathered[i]);
        }
    }
}
