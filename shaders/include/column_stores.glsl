// Storing the finished rows of a group's columns. A run is the group's channels of one cell in one slice. With
// SHIFTS_STORES they are bytes, and start anywhere in a word. An invocation then stores the word that starts within its
// own, and takes the rest from its neighbour through shared memory. The bytes before a run's first whole word, and
// after its last, are its edges. Those of all a turn's rows are stored at once, by an invocation each.

const int RUN_EDGES = 6;

int run_channels() {
    return IN_SIZE[C] % (UNITS * LANES) == 0 ? UNITS * LANES : min(UNITS * LANES, IN_SIZE[C] - corner[C]);
}

// `channel` counts from the invocation's first.
uint slice_address(int slice, int y, int channel) {
    int offset = (SLICE_CHANNEL[slice] + channel) * OUT_STRIDE[C] + y * OUT_STRIDE[H];
    return address_of(SLOT_OUT, image, top) + uint(offset);
}

// The channels before the first whole word of the run in row y + below. The slice and y give one of four constants, so
// the compiler can share the result among rows.
int head_of(int slice, int y, int below) {
    int offset = (SLICE_CHANNEL[slice] + y * OUT_STRIDE[H] & 3) + below * OUT_STRIDE[H];
    return int(-(address_of(SLOT_OUT, image, top) + uint(offset)) & 3u);
}

bool stores_word(int y, int head) {
    bool is_whole =
        (SHIFTS_STORES == 0 && IN_SIZE[C] % (UNITS * LANES) == 0) || head <= run_channels() - (own_unit() + 1) * LANES;
    return is_whole && is_kept(top + ivec4(0, 0, y, 0));
}

// An edge's channel in its run, or one past the run's end if it has fewer edges.
int edge_channel(int edge, int head) {
    return edge < head ? edge : edge + (max(run_channels() - head, 0) & ~3);
}

void store_rows(int slice, int first, int end) {
    [[unroll]] for (int y = first; y < end; y++) {
        if (stores_word(y, 0)) {
            out_store(slice_address(slice, y, 0), elements_of(column[y]), LANES == 1 ? OUT_TYPE : TYPE_I32);
        }
    }
}

// The turn's band holds the rows.
void store_shifted_rows(int slice, int first, int end) {
    int neighbour = own_unit() + 1 < UNITS ? 1 : 0;
    [[unroll]] for (int y = first; y < end; y++) {
        int head = head_of(slice, y, 0);
        uint keys = joined_words(column[y], bands[band_place(y - first, 0) + neighbour], uint(8 * head));
        if (stores_word(y, head)) {
            out_store(slice_address(slice, y, head), elements_of(keys), TYPE_I32);
        }
    }
    for (int done = 0; done < (end - first) * RUN_EDGES; done += UNITS) {
        uint rest = uint(done + own_unit());
        int edge = take_digit(rest, RUN_EDGES), below = int(rest);
        int channel = edge_channel(edge, head_of(slice, first, below));
        if (below < end - first && channel < run_channels() && is_kept(top + ivec4(0, 0, first + below, 0))) {
            uint word = elements_of(bands[band_place(below, 0) - own_unit() + (channel >> 2)]);
            out_store(slice_address(slice, first + below, channel - own_unit() * LANES),
                      loose_element(word, uint(channel & 3), OUT_TYPE), OUT_TYPE);
        }
    }
}

// Reads back what the invocation stored, to find the outputs that came out as +0. Floats are never shifted.
void settle_zeros() {
    memoryBarrierBuffer();
    [[dont_unroll]] for (uint number = 0u; number < uint(SLICES * HELD_ROWS * LANES); number++) {
        uint rest = number;
        int channel = take_digit(rest, LANES), y = take_digit(rest, HELD_ROWS), slice = int(rest);
        if (stores_word(y, 0) && out_element(slice_address(slice, y, channel), OUT_TYPE) == 0u) {
            settle_zero(image, top + ivec4(channel, 0, y, 0), slice);
        }
    }
}
