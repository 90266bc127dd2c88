// The gradient of windows that overlap little, however large: few outputs reach a cell. An item is LANES cells that
// share their geometry or their outputs. With ALONG_PLANES each plane is one window, and an item is a piece of the
// packed image.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_backward_spread.h"
#include "gradient_pieces.glsl"

OPTION(ALONG_PLANES); // An item's LANES are neighbouring cells, not channels.
OPTION(LANE_AXIS);    // Otherwise: C, H, or W if it has one window.

float share_of(float gradient, float derivative, ivec2 winner, ivec2 own_index) {
    return INDEX_TYPE == 0 ? gradient * derivative : winner == own_index ? gradient : 0.0;
}

ivec2 winner_at(int image, ivec4 output_cell) {
    return INDEX_TYPE == 0 ? ivec2(0) : saved_index(address_of(SLOT_INDEX, image, output_cell), INDEX_TYPE);
}

float lane_gradient(int image, ivec4 output_cell, int lane) {
    output_cell[C] += piece_start(lane, OUT_WORDS, OUT_TYPE);
    return gradient_in_piece(address_of(SLOT_OUT, image, output_cell), lane);
}

ivec4 item_counts() {
    ivec4 counts = IN_SIZE;
    counts[LANE_AXIS] = divide_up(IN_SIZE[LANE_AXIS], LANES);
    return counts;
}

// Along a row, neighbouring items have the neighbouring cells.
ivec4 lane_cell(ivec4 cell, int lane) {
    cell[LANE_AXIS] += LANE_AXIS == W ? lane * item_counts()[W] : lane;
    return cell;
}

// Lanes down a column need not all be in the window.
bool holds_lane(ivec4 output_cell, ivec4 cell, int lane) {
    Window window = window_of(output_cell);
    uint offset = uint(cell[H] - window.first[H] + lane);
    return LANE_AXIS != H || (offset < uint(window.counts.cells[H] * DILATION[H]) && offset % uint(DILATION[H]) == 0u);
}

void gather_lanes(int image, ivec4 cell) {
    ivec4 first, counts = outputs_spanning(cell, first), offset = ivec4(0);
    if (LANE_AXIS == H) {
        counts[H] = outputs_spanning(H, min(cell[H] + LANES, IN_SIZE[H]) - 1).y - first[H];
    }
    for (int left = int_product(counts); left > 0; left--) {
        ivec4 output_cell = first + offset, tested = cell;
        tested[H] = LANE_AXIS == H ? first_tap(H, output_cell[H]) : cell[H];
        if (!steps_over(output_cell, tested)) {
            float derivative = sum_derivative(output_cell, cell);
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                int channel = LANE_AXIS == C ? lane : 0;
                ivec4 own = lane_cell(cell, lane);
                ivec2 winner = INDEX_TYPE == 0 ? ivec2(0) : lane_winner(image, output_cell, channel);
                float share = share_of(lane_gradient(image, output_cell, channel), derivative, winner,
                                       index_of(image, own[C], position_in_plane(own, IN_SIZE)));
                sums[lane] = holds_lane(output_cell, cell, lane) ? sums[lane] + share : sums[lane];
            }
        }
        offset = next_tap(offset, counts);
    }
}

// A piece is no longer than a plane, so it meets two at most.
void gather_run(int image, uint first) {
    int cells = volume(IN_SIZE), position = take_digit(first, cells), channel = int(first);
    ivec4 own = ivec4(channel, 0, 0, 0),
          next = ivec4(min(channel + int(position + LANES > cells), IN_SIZE[C] - 1), 0, 0, 0);
    vec2 gradients = vec2(output_gradient(image, own), output_gradient(image, next));
    ivec2 own_winner = winner_at(image, own), next_winner = winner_at(image, next);
    float derivative = inverse_divisor(ivec4(0));
    [[unroll]] for (int i = 0; i < LANES; i++) {
        bool passed = cells % LANES != 0 && position + i >= cells;
        sums[i] = share_of(passed ? gradients.y : gradients.x, derivative, passed ? next_winner : own_winner,
                           index_of(image, channel + int(passed), position + i - (passed ? cells : 0)));
    }
}

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    if (ALONG_PLANES != 0) {
        int cells = IN_SIZE[C] * volume(IN_SIZE), tail = cells % LANES;
        int first = take_digit(item, divide_up(cells, LANES)) * LANES, image = push.begin[0] + int(item);
        gather_run(image, uint(first));
        if (tail == 0 || first < cells - tail) {
            store_sums(address_of(SLOT_IN, image, ivec4(0, 0, 0, first)), 0);
        } else {
            [[unroll]] for (int i = 0; i < tail; i++) {
                store_gradient(image, ivec4(0, 0, 0, first + i), sums[i]);
            }
        }
        return;
    }
    int image;
    ivec4 cell = piece_cell(item, item_counts(), image);
    cell[LANE_AXIS] *= LANE_AXIS == W ? 1 : LANES;
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        sums[lane] = 0.0;
    }
    gather_lanes(image, cell);
    [[unroll]] for (int lane = 0; lane < LANES; lane += piece_elements(IN_WORDS, IN_TYPE)) {
        if (IN_SIZE[LANE_AXIS] % LANES == 0 || lane_cell(cell, lane)[LANE_AXIS] < IN_SIZE[LANE_AXIS]) {
            store_sums(address_of(SLOT_IN, image, lane_cell(cell, lane)), lane);
        }
    }
}
