// Sums of a bin's weighted cells, for roi_bins.comp.
#include "bin_taps.glsl"

// How many columns a box's bins load at a time: whichever wastes less on their usual length.
int row_taps(Box box) {
    // The samples span `spread` / `samples` cells. Every call must agree, so nothing may be left to the compiler.
    float samples = float(max(sample_count(box, X), 1)), spread = exact_multiply(abs(box.bin[X]), samples - 1.0);
    bool threes = spread <= samples || (SAMPLES_X != 2 && spread > 2.0 * samples && spread <= 4.0 * samples);
    return SAMPLES_X == 1 ? 2 : threes ? 3 : MOST_ROW_TAPS;
}

// Two samples have at most four cells, which are loaded at once.
bool has_short_rows() {
    return SAMPLES_X == 1 || SAMPLES_X == 2;
}

void add_weighted(uvec4 piece, float weight, bool many) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 term = float_partial(weight * piece_float(piece, lane, IN_TYPE));
        running[lane] = many ? running_add_many(running[lane], term) : running_add(running[lane], term);
    }
}

void add_many_cells(int number, ivec2 rows, ivec2 columns) {
    for (int i = 0; i < rows.y * columns.y; i++) {
        ivec2 down = taps[rows.x + i / columns.y], across = taps[columns.x + i % columns.y];
        add_weighted(load_cell(number, uint(down.x + across.x)), intBitsToFloat(down.y) * intBitsToFloat(across.y),
                     true);
    }
}

// The columns at hand, and their cells in the rows at hand.
ivec2 column_taps[MOST_ROW_TAPS];
uvec4 row_pieces[ROWS_AT_ONCE * MOST_ROW_TAPS];
float row_weights[ROWS_AT_ONCE];

void load_rows(int number, int row, int width) {
    [[unroll]] for (int i = 0; i < ROWS_AT_ONCE; i++) {
        ivec2 down = taps[row + i];
        row_weights[i] = intBitsToFloat(down.y);
        [[unroll]] for (int k = 0; k < width; k++) {
            row_pieces[i * width + k] = load_cell(number, uint(column_taps[k].x + down.x));
        }
    }
}

void add_loaded_rows(int width) {
    [[unroll]] for (int k = 0; k < ROWS_AT_ONCE * width; k++) {
        add_weighted(row_pieces[k], row_weights[k / width] * intBitsToFloat(column_taps[k % width].y), false);
    }
}

// `width` is a constant, so a row's loads are issued together, without a test between them. There is at least one row.
void add_rows(int number, ivec2 rows, int left, int width) {
    [[unroll]] for (int k = 0; k < width; k++) {
        column_taps[k] = taps[left + k];
    }
    // Carried round the loop, the loads are all issued before a compiler can wait for the first.
    load_rows(number, rows.x, width);
    for (int row = rows.x + ROWS_AT_ONCE; row < rows.x + rows.y; row += ROWS_AT_ONCE) {
        add_loaded_rows(width);
        load_rows(number, row, width);
    }
    add_loaded_rows(width);
}

void add_columns(int number, ivec2 rows, ivec2 columns, int width) {
    if (has_short_rows()) {
        add_rows(number, rows, columns.x, width);
        return;
    }
    for (int left = columns.x; left < columns.x + columns.y; left += width) {
        add_rows(number, rows, left, width);
    }
}

void add_weighted_cells(int number, ivec2 rows, ivec2 columns, int width) {
    if (may_have_many_taps() && rows.y * columns.y > PLAIN_TERMS) {
        add_many_cells(number, rows, columns);
    } else if (SAMPLES_X == 1) {
        add_columns(number, rows, columns, 2);
    } else if ((has_short_rows() ? columns.y : width) == 3) {
        add_columns(number, rows, columns, 3);
    } else {
        add_columns(number, rows, columns, MOST_ROW_TAPS);
    }
}

// A rotated box is not separable, so its items place their own samples.
void add_turned_samples(Box box, ivec2 bin) {
    ivec2 ys = samples_within(box, Y, bin[Y], span_around(box, Y, ivec2(0), level.size - 1));
    ivec2 xs = samples_within(box, X, bin[X], span_around(box, X, ivec2(0), level.size - 1));
    float share = 1.0 / max(float(sample_count(box, Y)) * float(sample_count(box, X)), 1.0);
    for (int ty = ys.x; ty < ys.y; ty++) {
        for (int tx = xs.x; tx < xs.y; tx++) {
            Sample four = turned_sample(box, bin, ivec2(ty, tx), level.size);
            [[unroll]] for (int i = 0; i < 4; i++) {
                ivec2 offsets = corner_cell(four, i) * level.stride;
                uvec4 piece = load_cell(0, level.origin + uint(offsets[Y] + offsets[X]));
                add_weighted(four.y.lands && four.x.lands ? piece : uvec4(0u), corner_weight(four, i) * share,
                             may_have_many_taps());
            }
        }
    }
}

// The loops are built once for each level, so that no load has to choose its buffer.
void add_upright_samples(ivec2 rows, ivec2 columns, int width) {
    [[unroll]] for (int number = 0; number < bound_levels(); number++) {
        if (number == level.number && min(rows.y, columns.y) > 0) {
            add_weighted_cells(number, rows, columns, width);
        }
    }
}
