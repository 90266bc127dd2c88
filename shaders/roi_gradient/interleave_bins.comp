// Copies a position-sensitive gradient from the scratch, where each bin has a run of channels, to its packed tensor,
// where each channel has a run of bins. A row is a piece of one cell's channels in all the bins, and a group's rows are
// one run of the tensor.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/interleave_bins.h"
#include "gradient.glsl"
#include "pieces.glsl"

OPTION(GROUP_ROWS); // See interleave_bins.comp.

const int GROUP_PIECES = GROUP_ROWS * IN_SIZE_FIXED_1;
shared float run[GROUP_PIECES * LANES];

// The place in the tensor where a row starts. Also gives the row's cell, and the first channel of its piece.
uint first_element(uint row, out uint cell, out int channel) {
    cell = row;
    channel = take_digit(cell, divide_up(IN_SIZE[C], LANES)) * LANES;
    return (cell * uint(IN_SIZE[C]) + uint(channel)) * uint(IN_SIZE[D]);
}

void main() {
    uint first_row = group_index() * uint(GROUP_ROWS), local = gl_LocalInvocationID.x, cell;
    if (first_row >= push.items) {
        return;
    }
    int channel;
    uint begin = first_element(first_row, cell, channel);
    uint length = first_element(min(first_row + uint(GROUP_ROWS), push.items), cell, channel) - begin;
    [[unroll]] for (int first = 0; first < GROUP_PIECES; first += GROUP) {
        uint bin = uint(first) + local, row = first_row + uint(take_digit(bin, GROUP_ROWS));
        bool exists = row < push.items && bin < uint(IN_SIZE[D]);
        uint place = first_element(exists ? row : first_row, cell, channel) - begin + bin;
        uvec4 piece = grad_out_piece(address_of(SLOT_OUT, 0, ivec4(channel, exists ? bin : 0u, 0, cell)), 4);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            if (exists && channel + lane < IN_SIZE[C]) {
                run[place + uint(lane * IN_SIZE[D])] = piece_float(piece, lane, OUT_TYPE);
            }
        }
    }
    barrier();
    // The group's first invocation stores the start of a memory transaction.
    uint size = uint(type_bytes(IN_TYPE)), address = slot_origin(SLOT_IN) + begin * size;
    uint skew = address % uint(TRANSACTION_BYTES) / size;
    [[unroll]] for (int first = 0; first < GROUP_PIECES * LANES + TRANSACTION_BYTES; first += GROUP) {
        uint place = uint(first) + local - skew;
        if (place < length) {
            store_gradient_at(address + place * size, run[place]);
        }
    }
}
