// The gradient of bins that took a maximum. A group holds a band of LANES planes in shared memory, and adds the boxes
// to it in order, an invocation to each bin. Neighbouring bins may share a winner, so they take turns: bins a whole
// period apart share no cell, and add at the same time.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "gradient.glsl"
#include "pieces.glsl"

#include "box_gradient.glsl"
#include "sifting.glsl"

READS(SLOT_INDEX, winners)

const int BINS = TILE_BINS_Y * TILE_BINS_X, BAND_CELLS = TILE_ROWS * TILE_COLUMNS;

shared float bands[COPIES * BAND_CELLS * LANES];
shared uint periods[SIFTED_BOXES]; // Down | across << 16.

int image, first_channel, first_row;

uint period_of(Box box) {
    ivec2 period = min(ivec2(1.001 / box.bin) + 2, ivec2(TILE_BINS_Y, TILE_BINS_X));
    return uint(period[Y] | period[X] << 16);
}

int turn_count(uint period) {
    return int((period & 0xffffu) * (period >> 16));
}

// The numbers are small, so a float quotient is exact enough, and far cheaper than an integer one.
int turn_of(ivec2 bin, uint packed_period) {
    ivec2 period = ivec2(packed_period & 0xffffu, packed_period >> 16);
    ivec2 phase = bin - period * ivec2((vec2(bin) + 0.5) / vec2(period));
    return phase[Y] * period[X] + phase[X];
}

// What one bin adds, as loaded.
struct Share {
    ivec2 winner;
    float gradient;
    ivec2 rows, columns;
};

Share load_share(int row, ivec4 bin) {
    return Share(winners_index(address_of(SLOT_INDEX, row, bin), INDEX_TYPE), output_gradient(row, bin),
                 load_edges(row, Y, bin[H]), load_edges(row, X, bin[W]));
}

// The winner's cell in the band, or -1 if it is elsewhere, or no cell of the bin.
int place_of(Share share) {
    uint y = uint(share.winner.x);
    int x = take_digit(y, IN_SIZE[W]);
    bool in_bin = y >= uint(share.rows.x) && y < uint(share.rows.y) && x >= share.columns.x && x < share.columns.y;
    bool in_band = y - uint(first_row) < uint(TILE_ROWS);
    return in_bin && in_band && share.winner.y == 0 ? share.winner.x - first_row * IN_SIZE[W] : -1;
}

void add_sifted(int count) {
    uint rest = gl_LocalInvocationID.x;
    int lane = take_digit(rest, LANES), column = take_digit(rest, TILE_BINS_X), row = take_digit(rest, TILE_BINS_Y);
    int copy = int(rest);
    ivec4 bin = ivec4(first_channel + lane, 0, row, column);
    for (int first = 0; first < count; first += COPIES * BOXES_AT_ONCE) {
        Share shares[BOXES_AT_ONCE];
        [[unroll]] for (int i = 0; i < BOXES_AT_ONCE; i++) {
            shares[i] = load_share(sifted[min(first + i * COPIES + copy, count - 1)], bin);
        }
        [[unroll]] for (int i = 0; i < BOXES_AT_ONCE; i++) {
            int start = first + i * COPIES, turns = 0, place = place_of(shares[i]);
            [[unroll]] for (int other = 0; other < COPIES; other++) {
                turns = max(turns, start + other < count ? turn_count(periods[start + other]) : 0);
            }
            bool adds = copy < COPIES && start + copy < count && place >= 0;
            int own_turn = adds ? turn_of(bin.zw, periods[start + copy]) : -1;
            [[dont_unroll]] for (int turn = 0; turn < turns; turn++) {
                if (turn == own_turn) {
                    bands[(copy * BAND_CELLS + place) * LANES + lane] += shares[i].gradient;
                }
                barrier();
            }
        }
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    int local = int(gl_LocalInvocationID.x);
    first_channel = take_digit(group, IN_SIZE[C] / LANES) * LANES;
    first_row = take_digit(group, divide_up(IN_SIZE[H], TILE_ROWS)) * TILE_ROWS;
    image = int(group);
    for (int i = local; i < COPIES * BAND_CELLS * LANES; i += GROUP) {
        bands[i] = 0.0;
    }
    int rows = min(TILE_ROWS, IN_SIZE[H] - first_row);
    for (int start = 0; start < live_boxes(); start += SIFTED_BOXES) {
        int count = sift_boxes(start, image, ivec2(first_row, 0), ivec2(first_row + rows, IN_SIZE[W]) - 1);
        for (int i = local; i < count; i += GROUP) {
            periods[i] = period_of(load_box(sifted[i]));
        }
        barrier();
        add_sifted(count);
    }
    barrier();
    for (int i = local; i < rows * IN_SIZE[W] * LANES; i += GROUP) {
        float sum = 0.0;
        [[unroll]] for (int copy = 0; copy < COPIES; copy++) {
            sum += bands[copy * BAND_CELLS * LANES + i];
        }
        store_gradient(image, cell_at_position(first_channel + i % LANES, first_row * IN_SIZE[W] + i / LANES, IN_SIZE),
                       sum);
    }
}
