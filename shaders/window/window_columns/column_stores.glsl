// Storing the finished rows of a group's columns. With SHIFTS_STORES, runs start anywhere in a word. An invocation then
// stores the word that starts within its own, and takes the rest from its neighbour through shared memory. The elements
// before a run's first whole word, and after its last, are its edges. Those of all a turn's rows are stored at once, by
// an invocation each. Of overlapping runs, only the first and the last store edges.

const int RUN_EDGES = 2 * (LANES - 1);

// Found once, as compilers do not share work among conditional stores. Bit i of the offsets tells whether the
// invocation stores the words that lie i bytes, and any whole transactions, past its top one.
uint top_address, stored_offsets;

int word_bytes() {
    return LANES * type_bytes(OUT_TYPE);
}

int slice_offset(int slice, int y) {
    return SLICE_CHANNEL[slice] * OUT_STRIDE[C] + y * OUT_STRIDE[H];
}

// Of the invocation's own word.
uint slice_address(int slice, int y) {
    return top_address + uint(slice_offset(slice, y));
}

// The bytes before the first whole word of the run in row y + below. The slice and y give one of four constants, so the
// compiler can share the result among rows.
int head_of(int slice, int y, int below) {
    if (SHIFTS_STORES == 0 || CELLS_START_WORDS != 0) {
        return SHIFTS_STORES == 0 ? 0 : -slice_offset(slice, 0) & 3;
    }
    int offset = (slice_offset(slice, y) & 3) + below * OUT_STRIDE[H];
    return int(-(top_address + uint(offset)) & 3u);
}

// As owned_places, but whether the stored word ends within the run. A shifted one reaches past its own by the head.
uint whole_places() {
    int room = run_bytes() - (own_unit() + 1) * word_bytes();
    uint in_word = SHIFTS_STORES != 0 ? 0xfu << clamp(3 - room, 0, 3) & 0xfu : 0xfu;
    return room < 0 ? 0u : in_word * 0x11111111u;
}

void prepare_stores() {
    top_address = address_of(SLOT_OUT, image, top);
    // This byte of the invocation's own word lies in the word that it stores, whether that is shifted or not.
    int last = word_bytes() - 1;
    uint places = owned_places(own_unit() * word_bytes() + last) & whole_places();
    uint place = (top_address + uint(last)) % uint(TRANSACTION_BYTES);
    stored_offsets = places >> place | places << (-place % uint(TRANSACTION_BYTES));
}

bool stores_word(int slice, int y) {
    bool stores = runs_are_full() || run_bytes() > own_unit() * word_bytes();
    if (SHIFTS_STORES != 0 || OVERLAP != 0) {
        stores = (stored_offsets & 1u << (slice_offset(slice, y) & TRANSACTION_BYTES - 1)) != 0u;
    }
    bool is_in_tile = is_kept(top + ivec4(0, 0, y, 0));
    return stores && is_in_tile;
}

void store_rows(int slice, int first, int end) {
    [[unroll]] for (int y = first; y < end; y++) {
        if (stores_word(slice, y)) {
            out_store(slice_address(slice, y), elements_of(column[y]), LANES == 1 ? OUT_TYPE : TYPE_I32);
        }
    }
}

// Finds an edge of the rows [first, end) by its number. False if the group has no such edge to store.
bool find_edge(int slice, int first, int end, uint number, out int below, out int byte) {
    int edge = take_digit(number, max(RUN_EDGES, 1)) * type_bytes(OUT_TYPE);
    below = int(number);
    int head = head_of(slice, first, below);
    byte = edge < head ? edge : edge + (max(run_bytes() - head, 0) & ~3);
    return !(edge < head ? is_overlapped_before() : is_overlapped_after()) && below < end - first &&
           byte < run_bytes() && is_kept(top + ivec4(0, 0, first + below, 0));
}

// The turn's band holds the rows.
void store_shifted_rows(int slice, int first, int end) {
    int neighbour = own_unit() + 1 < UNITS ? 1 : 0;
    [[unroll]] for (int y = first; y < end; y++) {
        int head = head_of(slice, y, 0);
        uint keys = joined_words(column[y], bands[band_place(y - first, 0) + neighbour], uint(8 * head));
        if (stores_word(slice, y)) {
            out_store(slice_address(slice, y) + uint(head), elements_of(keys), TYPE_I32);
        }
    }
    for (int done = 0; done < (end - first) * RUN_EDGES; done += UNITS) {
        int below, byte;
        if (find_edge(slice, first, end, uint(done + own_unit()), below, byte)) {
            uint word = elements_of(bands[band_place(below, 0) - own_unit() + (byte >> 2)]);
            out_store(slice_address(slice, first + below) + uint(byte - 4 * own_unit()),
                      loose_element(word, uint(byte & 3), OUT_TYPE), OUT_TYPE);
        }
    }
}
