// The gradient of upright bins that sum. A group owns a tile of the gradient, and visits the boxes that touch it, in
// order. An invocation keeps a column of the tile, for LANES channels, in registers. Weights are separable: it gathers
// each row of bins into its column once, and spreads that down the column.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "gradient.glsl"
#include "pieces.glsl"

#include "box_gradient.glsl"
#include "sifting_old.glsl"

const int LINES = TILE_ROWS + TILE_COLUMNS, GROUP_CHANNELS = GROUP / TILE_COLUMNS * LANES;

// For each of the boxes at hand: each bin's weight on each row and column, and the bins that weigh on each.
shared float row_weights[BOXES_AT_ONCE * TILE_BINS_Y * TILE_ROWS];
shared float column_weights[BOXES_AT_ONCE * TILE_BINS_X * TILE_COLUMNS];
shared uint column_bins[BOXES_AT_ONCE * TILE_COLUMNS], row_bins[BOXES_AT_ONCE];

// The boxes at hand add to `sums`, which then passes into `totals` and keeps what that addition lost.
float sums[TILE_ROWS * LANES], totals[TILE_ROWS * LANES];
ivec2 corner;

void weigh_line(int slot, int line, Box box) {
    bool across = line >= TILE_ROWS;
    int axis = int(across), offset = across ? line - TILE_ROWS : line, cell = (across ? corner[X] : corner[Y]) + offset;
    Box along = along_axis(box, across);
    ivec2 near = bins_within(along, axis, vec2(cell - 1, cell + 1));
    uint bins = 0u;
    for (int j = 0; j < (across ? TILE_BINS_X : TILE_BINS_Y); j++) {
        float weight = j >= near.x && j < near.y ? bin_weight(along, axis, j, cell) : 0.0;
        bins |= uint(weight != 0.0) << j;
        if (across) {
            column_weights[(slot * TILE_BINS_X + j) * TILE_COLUMNS + offset] = weight;
        } else {
            row_weights[(slot * TILE_BINS_Y + j) * TILE_ROWS + offset] = weight;
        }
    }
    if (across) {
        column_bins[slot * TILE_COLUMNS + offset] = bins;
    } else {
        atomicOr(row_bins[slot], bins);
    }
}

// A weight of 0 is skipped, or an infinite gradient would spoil cells that its bin does not read.
void spread(int slot, int i, int lane, float gathered) {
    [[unroll]] for (int y = 0; y < TILE_ROWS; y++) {
        float weight = row_weights[(slot * TILE_BINS_Y + i) * TILE_ROWS + y];
        sums[y * LANES + lane] = weight != 0.0 ? sums[y * LANES + lane] + weight * gathered : sums[y * LANES + lane];
    }
}

int channel_of(int channel, int lane) {
    return IN_SIZE[C] % LANES == 0 ? channel + lane : min(channel + lane, IN_SIZE[C] - 1);
}

void add_box(int slot, int row, int column, int channel) {
    uint own_bins = column_bins[slot * TILE_COLUMNS + column];
    for (uint rows = own_bins == 0u ? 0u : row_bins[slot]; rows != 0u; rows &= rows - 1u) {
        int i = findLSB(rows);
        float gathered[LANES];
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            gathered[lane] = 0.0;
        }
        for (uint columns = own_bins; columns != 0u; columns &= columns - 1u) {
            int j = findLSB(columns);
            float weight = column_weights[(slot * TILE_BINS_X + j) * TILE_COLUMNS + column];
            uvec4 piece = OUT_WORDS != 0 ? grad_out_piece(address_of(SLOT_OUT, row, ivec4(channel, 0, i, j)), OUT_WORDS)
                                         : uvec4(0u);
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                gathered[lane] +=
                    weight * (OUT_WORDS != 0 ? piece_float(piece, lane, OUT_TYPE)
                                             : output_gradient(row, ivec4(channel_of(channel, lane), 0, i, j)));
            }
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            spread(slot, i, lane, gathered[lane]);
        }
    }
}

// A position-sensitive channel hears from one bin.
void add_box_by_bin(int slot, int row, int column, int channel) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint rest = uint(channel_of(channel, lane));
        int j = take_digit(rest, TILE_BINS_X), i = take_digit(rest, TILE_BINS_Y);
        float weight = column_weights[(slot * TILE_BINS_X + j) * TILE_COLUMNS + column];
        if (weight != 0.0 && (row_bins[slot] >> i & 1u) != 0u) {
            spread(slot, i, lane, weight * output_gradient(row, ivec4(rest, 0, i, j)));
        }
    }
}

void add_sifted(int first, int count, int column, int channel) {
    int local = int(gl_LocalInvocationID.x);
    if (local < count) {
        row_bins[local] = 0u;
    }
    barrier();
    for (int i = local; i < count * LINES; i += GROUP) {
        weigh_line(i / LINES, i % LINES, load_box(sifted[first + i / LINES]));
    }
    barrier();
    for (int slot = 0; slot < count && channel < IN_SIZE[C]; slot++) {
        if (CHANNEL_RULE == CHANNEL_BY_BIN) {
            add_box_by_bin(slot, sifted[first + slot], column, channel);
        } else {
            add_box(slot, sifted[first + slot], column, channel);
        }
    }
    [[unroll]] for (int i = 0; i < TILE_ROWS * LANES; i++) {
        vec2 parts = intBitsToFloat(add_float_partials(float_partial(totals[i]), float_partial(sums[i])));
        totals[i] = parts.x;
        sums[i] = parts.y;
    }
    barrier();
}

void main() {
    uint group = group_index(), local = gl_LocalInvocationID.x;
    if (group >= push.items) {
        return;
    }
    corner[X] = take_digit(group, divide_up(IN_SIZE[W], TILE_COLUMNS)) * TILE_COLUMNS;
    corner[Y] = take_digit(group, divide_up(IN_SIZE[H], TILE_ROWS)) * TILE_ROWS;
    int channel = take_digit(group, divide_up(IN_SIZE[C], GROUP_CHANNELS)) * GROUP_CHANNELS, image = int(group);
    int fastest = take_digit(local, CHANNELS_LAST != 0 ? GROUP / TILE_COLUMNS : TILE_COLUMNS);
    int column = CHANNELS_LAST != 0 ? int(local) : fastest;
    channel += (CHANNELS_LAST != 0 ? fastest : int(local)) * LANES;
    [[unroll]] for (int i = 0; i < TILE_ROWS * LANES; i++) {
        sums[i] = totals[i] = 0.0;
    }
    for (int start = 0; start < live_boxes(); start += SIFTED_BOXES) {
        int count = sift_boxes(start, image, corner, corner + ivec2(TILE_ROWS, TILE_COLUMNS) - 1);
        for (int first = 0; first < count; first += BOXES_AT_ONCE) {
            add_sifted(first, min(count - first, BOXES_AT_ONCE), column, channel);
        }
    }
    [[unroll]] for (int i = 0; i < TILE_ROWS * LANES; i++) {
        ivec4 cell = ivec4(channel + i % LANES, 0, corner + ivec2(i / LANES, column));
        if (all(lessThan(cell, IN_SIZE))) {
            store_gradient(image, cell, totals[i]);
        }
    }
}
