// Settling the sign of the outputs that came out as +0. Each invocation reads back what it stored itself.

// `channel` counts from the invocation's first.
void settle_if_zero(int slice, int y, int channel) {
    if (out_element(slice_address(slice, y) + uint(channel * OUT_STRIDE[C]), OUT_TYPE) == 0u) {
        settle_zero(image, top + ivec4(channel, 0, y, 0), slice);
    }
}

void settle_words() {
    [[dont_unroll]] for (uint number = 0u; number < uint(SLICES * HELD_ROWS * LANES); number++) {
        uint rest = number;
        int lane = take_digit(rest, LANES), y = take_digit(rest, HELD_ROWS), slice = int(rest);
        if (stores_word(slice, y)) {
            settle_if_zero(slice, y, head_of(slice, y, 0) / type_bytes(OUT_TYPE) + lane);
        }
    }
}

void settle_edges() {
    int rounds = divide_up(TURN_ROWS * RUN_EDGES, UNITS), turns = divide_up(HELD_ROWS, TURN_ROWS);
    [[dont_unroll]] for (uint number = 0u; number < uint(SLICES * turns * rounds); number++) {
        uint rest = number;
        int done = take_digit(rest, rounds) * UNITS, first = take_digit(rest, turns) * TURN_ROWS, slice = int(rest);
        int below, byte;
        if (find_edge(slice, first, min(first + TURN_ROWS, HELD_ROWS), uint(done + own_unit()), below, byte)) {
            settle_if_zero(slice, first + below, byte / type_bytes(OUT_TYPE) - own_unit() * LANES);
        }
    }
}

void settle_zeros() {
    memoryBarrierBuffer();
    settle_words();
    if (SHIFTS_STORES != 0) {
        settle_edges();
    }
}
