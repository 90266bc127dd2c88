// The gradient of windows that overlap little, however large: few outputs reach a cell. An item is LANES channels of a
// cell, which share their geometry.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/window_backward_spread.h"
#include "gradient_vectors.glsl"

OPTION(ALONG_PLANES); // Each plane is one window, and an item is instead a vector of the packed image.

float share_of(float gradient, float derivative, ivec2 winner, ivec2 own_index) {
    return INDEX_TYPE == 0 ? gradient * derivative : winner == own_index ? gradient : 0.0;
}

ivec2 winner_at(int image, ivec4 output_cell) {
    return INDEX_TYPE == 0 ? ivec2(0) : saved_index(address_of(SLOT_INDEX, image, output_cell), INDEX_TYPE);
}

float lane_gradient(int image, ivec4 output_cell, int lane) {
    output_cell[C] += vector_start(lane, OUT_WORDS, OUT_TYPE);
    return gradient_in_vector(address_of(SLOT_OUT, image, output_cell), lane);
}

void gather_lanes(int image, ivec4 cell) {
    ivec4 first, counts = outputs_spanning(cell, first), offset = ivec4(0);
    for (int left = int_product(counts); left > 0; left--) {
        ivec4 output_cell = first + offset;
        if (!steps_over(output_cell, cell)) {
            float derivative = sum_derivative(output_cell, cell);
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                ivec2 winner = INDEX_TYPE == 0 ? ivec2(0) : lane_winner(image, output_cell, lane);
                sums[lane] += share_of(lane_gradient(image, output_cell, lane), derivative, winner,
                                       index_of(image, cell[C] + lane, position_in_plane(cell, IN_SIZE)));
            }
        }
        offset = next_tap(offset, counts);
    }
}

// A vector is no longer than a plane, so it meets two at most.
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
    ivec4 cell = piece_cell(item, IN_SIZE / ivec4(LANES, 1, 1, 1), image) * ivec4(LANES, 1, 1, 1);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        sums[lane] = 0.0;
    }
    gather_lanes(image, cell);
    [[unroll]] for (int lane = 0; lane < LANES; lane += vector_elements(IN_WORDS, IN_TYPE)) {
        store_sums(address_of(SLOT_IN, image, cell + ivec4(lane, 0, 0, 0)), lane);
    }
}
