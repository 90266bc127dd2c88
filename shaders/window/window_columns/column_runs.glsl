// A run is a group's channels of one cell in one slice. Where two groups each store part of a memory transaction, a GPU
// may have to read it first. So runs may overlap by OVERLAP channels, and then one group stores the whole transaction.

const int RUN_STEP = UNITS * LANES - OVERLAP;

int run_count() {
    return divide_up(IN_SIZE[C] - OVERLAP, RUN_STEP);
}

bool runs_are_full() {
    return (IN_SIZE[C] - OVERLAP) % RUN_STEP == 0;
}

int run_bytes() {
    return (runs_are_full() ? UNITS * LANES : min(UNITS * LANES, IN_SIZE[C] - corner[C])) * type_bytes(OUT_TYPE);
}

bool is_overlapped_before() {
    return OVERLAP != 0 && corner[C] != 0;
}

bool is_overlapped_after() {
    return OVERLAP != 0 && corner[C] != (run_count() - 1) * RUN_STEP;
}

// A transaction belongs to the last run that starts no later than it does. Bit i tells whether this run owns its `byte`
// where that is byte i of a transaction.
uint owned_places(int byte) {
    int past_step = byte - RUN_STEP * type_bytes(OUT_TYPE);
    uint places = is_overlapped_before() ? (2u << min(byte, TRANSACTION_BYTES - 1)) - 1u : ~0u;
    return places & (is_overlapped_after() && past_step >= 0 ? ~1u << past_step : ~0u);
}
