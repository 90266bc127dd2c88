// Sums of a bin's weighted cells, for roi_bins.comp.
#include "roi/bin_taps.glsl"
#include "roi/interface.h"

const int SUMS = LANES;
#include "parked_sums.glsl"

// Whether adaptive boxes with one sample across a bin have a loop of their own. It slows the other loops of f32, so it
// needs many bins there, which make such boxes common.
bool has_narrow_boxes() {
    return SAMPLES_X == 0 && (IN_TYPE != TYPE_F32 || BINS_X > 8);
}

// How many columns a box's bins load at a time: whichever wastes less on their usual length.
int row_taps(Box box) {
    // The samples span `spread` / `samples` cells. Every call must agree, so nothing may be left to the compiler.
    float samples = float(max(sample_count(box, X), 1)), spread = exact_multiply(abs(box.bin[X]), samples - 1.0);
    bool threes = spread <= samples || (SAMPLES_X != 2 && spread > 2.0 * samples && spread <= 4.0 * samples);
    bool narrow = has_narrow_boxes() && sample_count(box, X) == 1 && sample_count(box, Y) <= PLAIN_WEIGHTED_TERMS / 4;
    return SAMPLES_X == 1 || narrow ? 2 : threes ? 3 : MOST_ROW_TAPS;
}

// Two samples have at most four cells, which are loaded at once.
bool has_short_rows() {
    return SAMPLES_X == 1 || SAMPLES_X == 2;
}

// The columns at hand, and their cells in the rows at hand.
ivec2 column_taps[MOST_ROW_TAPS];
uvec4 row_vectors[ROWS_AT_ONCE * MOST_ROW_TAPS];
float row_weights[ROWS_AT_ONCE];

// Clearing an offset's low bits once spares the compiler doing so for each load.
ivec2 aligned_tap(int index) {
    return taps[index] & ivec2(-max(4 * IN_WORDS, 1), -1);
}

void load_rows(int number, int row, int width) {
    [[unroll]] for (int i = 0; i < ROWS_AT_ONCE; i++) {
        ivec2 down = aligned_tap(row + i);
        row_weights[i] = intBitsToFloat(down.y);
        [[unroll]] for (int k = 0; k < width; k++) {
            row_vectors[i * width + k] = load_cell(number, uint(column_taps[k].x + down.x));
        }
    }
}

void add_loaded_rows(int width) {
    [[unroll]] for (int k = 0; k < ROWS_AT_ONCE * width; k++) {
        float weight = row_weights[k / width] * intBitsToFloat(column_taps[k % width].y);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            sums[lane] += weight * vector_float(row_vectors[k], lane, IN_TYPE);
        }
    }
}

// `width` is a constant, so a row's loads are issued together, without a test between them. There is at least one row.
void add_rows(int number, ivec2 rows, int left, int width) {
    [[unroll]] for (int k = 0; k < width; k++) {
        column_taps[k] = aligned_tap(left + k);
    }
    // Carried round the loop, the loads are all issued before a compiler can wait for the first.
    load_rows(number, rows.x, width);
    for (int row = rows.x + ROWS_AT_ONCE; row < rows.x + rows.y; row += ROWS_AT_ONCE) {
        add_loaded_rows(width);
        load_rows(number, row, width);
    }
    add_loaded_rows(width);
}

// `narrow` is a constant, and says that the width is 2.
void add_block(int number, ivec2 rows, int left, int width, bool narrow) {
    if (narrow) {
        add_rows(number, rows, left, 2);
    } else if (width == 3) {
        add_rows(number, rows, left, 3);
    } else {
        add_rows(number, rows, left, MOST_ROW_TAPS);
    }
}

// The loops are built once for each level, so that no load has to choose its buffer.
void add_block_of_level(ivec2 rows, int left, int width, bool narrow) {
    [[unroll]] for (int number = 0; number < bound_levels(); number++) {
        if (number == level.number) {
            add_block(number, rows, left, width, narrow);
        }
    }
}

// A block is `width` columns of as many rows as can be added plainly.
void add_blocks(ivec2 rows, ivec2 columns, int width) {
    const int BLOCK_ROWS = PLAIN_WEIGHTED_TERMS / MOST_ROW_TAPS;
    for (ivec2 done = ivec2(0); done[X] < columns.y;) {
        int count = may_have_many_taps() ? min(rows.y - done[Y], BLOCK_ROWS) : rows.y;
        if (may_have_many_taps()) {
            expect_terms(count * width);
        }
        add_block_of_level(ivec2(rows.x + done[Y], count), columns.x + done[X], width, SAMPLES_X == 1);
        done = done[Y] + count < rows.y ? done + ivec2(count, 0) : ivec2(0, done[X] + width);
    }
    if (may_have_many_taps()) {
        fetch_parked_sums();
    }
}

void pool_samples(ivec2 rows, ivec2 columns, int box_width, float start) {
    start_sums(start);
    int width = has_short_rows() ? columns.y : box_width;
    if (min(rows.y, columns.y) > 0) {
        if (has_short_rows() && !may_have_many_taps()) {
            add_block_of_level(rows, columns.x, width, SAMPLES_X == 1);
        } else if (has_narrow_boxes() && width == 2) {
            add_block_of_level(rows, columns.x, width, true);
        } else {
            add_blocks(rows, columns, width);
        }
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = floatBitsToUint(sums[lane]);
    }
}
