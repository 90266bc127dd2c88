// The gradient of large overlapping windows in two passes, so that its cost grows with their side. A strip is what one
// column of outputs gives to one row of cells. The first pass sums the strips, and the second adds those that span a
// cell.
//
// A strip is a sum and a note. The windows of a column that are won in the same row are won by the same cell, so a
// maximum notes that cell's column. A power sum notes the signs of its terms, which matter if a cell's factor is
// infinite.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "window.glsl"

#include "window_gradient.glsl"

// The first pass writes the strips. In the second, a power sum has the forward input in place of its means.
WRITES(SLOT_EXTRA, strips)

// Only indices that no forward pass wrote can name several columns.
const int NO_COLUMN = -1, SEVERAL_COLUMNS = -2;
const int ABOVE_ZERO = 1, BELOW_ZERO = 2, AT_ZERO = 4;

struct Strip {
    ivec2 sum;
    int note;
};

// Each pass may add this many terms in plain f32.
const int SHORT_CHAIN = 48;

ivec2 add_term(ivec2 sum, float term) {
    bool is_short = ADAPTIVE[D] + ADAPTIVE[H] + ADAPTIVE[W] == 0 && max(TAPS[D] * TAPS[H], TAPS[W]) <= SHORT_CHAIN;
    return is_short ? float_partial(float_total(sum) + term) : add_float_partials(sum, float_partial(term));
}

// The column of an output's winner if that is in the cell's row, and else NO_COLUMN.
int winning_column(int image, ivec4 output_cell, ivec4 cell) {
    ivec2 row_start = index_of(image, cell[C], position_in_plane(ivec4(cell.xyz, 0), IN_SIZE));
    return position_from(saved_index(address_of(SLOT_INDEX, image, output_cell), INDEX_TYPE), row_start, IN_SIZE[W]);
}

void add_output(inout Strip strip, int image, ivec4 output_cell, ivec4 cell, int only_column) {
    float gradient = output_gradient(image, output_cell), factor;
    if (INDEX_TYPE != 0) {
        int column = winning_column(image, output_cell, cell);
        bool gains = only_column == NO_COLUMN ? column != NO_COLUMN : column == only_column;
        strip.sum = add_term(strip.sum, gains ? gradient : 0.0);
        strip.note = !gains ? strip.note : strip.note == NO_COLUMN || strip.note == column ? column : SEVERAL_COLUMNS;
    } else if (REDUCTION == REDUCE_SUM) {
        strip.sum = add_term(strip.sum, gradient * sum_derivative(output_cell, cell));
    } else if (output_factor(saved_mean(image, output_cell), output_cell, factor)) {
        float term = gradient * factor;
        strip.sum = add_term(strip.sum, term);
        strip.note |= magnitude_bits(term) == 0u ? AT_ZERO : floatBitsToInt(term) < 0 ? BELOW_ZERO : ABOVE_ZERO;
    }
}

// The cell's W is the column of outputs.
Strip sum_strip(int image, ivec4 cell, int only_column) {
    Strip strip = Strip(ivec2(0), INDEX_TYPE != 0 ? NO_COLUMN : 0);
    ivec2 layers = outputs_spanning(D, cell[D]), rows = outputs_spanning(H, cell[H]);
    for (int layer = layers.x; layer < layers.y; layer++) {
        for (int row = rows.x; row < rows.y; row++) {
            ivec4 output_cell = ivec4(cell[C], layer, row, cell[W]);
            if (!steps_over(output_cell, ivec4(cell.xyz, first_tap(W, cell[W])))) {
                add_output(strip, image, output_cell, cell, only_column);
            }
        }
    }
    return strip;
}

// What the terms of a power sum add up to, each times a factor that may be infinite.
float scaled_sum(Strip strip, float factor) {
    if (strip.note == 0) {
        return 0.0;
    }
    bool one_sign = strip.note == ABOVE_ZERO || strip.note == BELOW_ZERO;
    return is_finite(factor) || one_sign ? float_total(strip.sum) * factor : uintBitsToFloat(F32_NAN);
}

float sum_across(int image, ivec4 cell) {
    Strip total = Strip(ivec2(0), 0);
    ivec2 columns = outputs_spanning(W, cell[W]);
    for (int column = columns.x; column < columns.y; column++) {
        ivec4 strip_cell = ivec4(cell.xyz, column);
        if (uint(cell[W] - first_tap(W, column)) % uint(DILATION[W]) == 0u) {
            ivec2 strip = ivec2(strips_piece(address_of(SLOT_EXTRA, image, strip_cell), 2));
            float term = INDEX_TYPE == 0 || strip.y == cell[W] ? intBitsToFloat(strip.x) : 0.0;
            [[dont_flatten]] if (INDEX_TYPE != 0 && strip.y == SEVERAL_COLUMNS) {
                term = float_total(sum_strip(image, strip_cell, cell[W]).sum);
            }
            total = Strip(add_term(total.sum, term), total.note | strip.y);
        }
    }
    if (REDUCTION != REDUCE_POWER) {
        return float_total(total.sum);
    }
    return scaled_sum(total, cell_factor(saved_float(address_of(SLOT_INDEX, image, cell), OUT_TYPE)));
}

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image;
    ivec4 cell = piece_cell(item, ivec4(IN_SIZE.xyz, TO_PARTIALS != 0 ? OUT_SIZE[W] : IN_SIZE[W]), image);
    if (TO_PARTIALS != 0) {
        Strip strip = sum_strip(image, cell, NO_COLUMN);
        strips_store_piece(address_of(SLOT_EXTRA, image, cell), 2, uvec4(strip.sum.x, strip.note, 0u, 0u));
    } else {
        store_gradient(image, cell, sum_across(image, cell));
    }
}
