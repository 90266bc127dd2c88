// Memory is slow to take scattered elements, so results that are not whole pieces replace the band, and are stored in
// order. A run is a row of the band, or with channels last the band's channels of one cell. Runs start at a word here,
// but anywhere in the output: there they are stored in shifted words, and their ends by elements.

const int RUN_AXIS = CHANNELS_LAST != 0 ? C : W;

// The word that holds an output of the band.
int staged_place(ivec4 offset) {
    int words = BAND[RUN_AXIS] / elements_per_word(OUT_TYPE);
    int run = CHANNELS_LAST != 0 ? offset[H] * BAND[W] + offset[W] : offset[C] * BAND[H] + offset[H];
    return run * words + int(uint(offset[RUN_AXIS]) / uint(elements_per_word(OUT_TYPE)));
}

uint staged_word(int place) {
    return uint(band[place >> 2][place & 3]);
}

void set_staged_word(int place, uint word) {
    band[place >> 2][place & 3] = int(word);
}

uint byte_in_word(ivec4 offset) {
    return uint(offset[RUN_AXIS] * type_bytes(OUT_TYPE)) & 3u;
}

// Only for the invocation that staged its word.
void replace_staged(ivec4 offset, uint element) {
    uint shift = uint(spare_bits(OUT_TYPE)) - 8u * byte_in_word(offset), mask = element_mask(OUT_TYPE);
    set_staged_word(staged_place(offset),
                    staged_word(staged_place(offset)) & ~(mask >> shift) | (element & mask) >> shift);
}

bool has_shifted_runs() {
    return OUT_WORDS == 0 && type_bytes(OUT_TYPE) < 4;
}

int run_bytes() {
    int length = OUT_SIZE[RUN_AXIS] % BAND[RUN_AXIS] == 0 ? BAND[RUN_AXIS] : OUT_SIZE[RUN_AXIS] - corner[RUN_AXIS];
    return min(length, BAND[RUN_AXIS]) * type_bytes(OUT_TYPE);
}

// The bytes from an address to the next word.
int head_bytes(uint address) {
    return has_shifted_runs() ? int(-address & 3u) : 0;
}

void drain_piece(uint address, int place, int bytes_left) {
    int head = head_bytes(address), words = max(OUT_WORDS, 1);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int word = 0; word < words; word++) {
        piece[word] = staged_word(place + word);
    }
    if (has_shifted_runs()) {
        piece.x = joined_words(piece.x, staged_word(place + 1), uint(8 * head));
    }
    if (head + 4 * words <= bytes_left) {
        out_store_piece(address + uint(head), words, piece);
    }
}

bool has_whole_words() {
    return OUT_SIZE[RUN_AXIS] >= elements_per_word(OUT_TYPE);
}

// Element i of those that a run may have before its first whole word, and then after its last.
void drain_end(uint address, int place, int i) {
    int size = type_bytes(OUT_TYPE), head = min(head_bytes(address), run_bytes());
    int byte = !has_whole_words() || i * size < head ? i * size : i * size + (run_bytes() - head & -4);
    if (byte < run_bytes()) {
        out_store(address + uint(byte), loose_element(staged_word(place + (byte >> 2)), uint(byte & 3), OUT_TYPE),
                  OUT_TYPE);
    }
}

// The most elements at both ends of a run.
int end_elements() {
    bool fills_words = OUT_SIZE[RUN_AXIS] * type_bytes(OUT_TYPE) % 4 == 0;
    return min(fills_words ? elements_per_word(OUT_TYPE) : 2 * elements_per_word(OUT_TYPE) - 2, OUT_SIZE[RUN_AXIS]);
}

// An item is the same piece, or the same end, of the runs in COLUMN_OUTPUTS rows. `ends` is a constant.
void drain_runs(bool ends) {
    int count = piece_elements(max(OUT_WORDS, 1), OUT_TYPE);
    ivec4 items = BAND / ivec4(1, 1, COLUMN_OUTPUTS, 1);
    items[RUN_AXIS] = ends ? end_elements() : BAND[RUN_AXIS] / count;
    for (uint number = gl_LocalInvocationID.x; number < uint(int_product(items)); number += uint(GROUP)) {
        uint rest = number;
        ivec4 offset = take_cell(rest, items) * ivec4(1, 1, COLUMN_OUTPUTS, 1);
        int i = offset[RUN_AXIS];
        offset[RUN_AXIS] = ends ? 0 : i * count;
        uint address = address_of(SLOT_OUT, image, corner + offset);
        [[unroll]] for (int row = 0; row < COLUMN_OUTPUTS; row++) {
            int place = staged_place(offset) + staged_place(ivec4(0, 0, row, 0));
            bool exists = tiles_hold(corner + offset + ivec4(0, 0, row, 0), BAND, OUT_SIZE);
            if (ends && exists) {
                drain_end(address + uint(row * OUT_STRIDE[H]), place, i);
            } else if (!ends && exists) {
                drain_piece(address + uint(row * OUT_STRIDE[H]), place, run_bytes() - i * count * type_bytes(OUT_TYPE));
            }
        }
    }
}

// A barrier must come first.
void drain_stage() {
    if (has_whole_words()) {
        drain_runs(false);
    }
    if (has_shifted_runs()) {
        drain_runs(true);
    }
}
