// LANES planes of one image in shared memory, ready to compare or to add, for roi_planes.comp.

// A cell is a 16-byte piece of LANES channels, or a word for one. Maxima hold prepared keys. With indices they hold
// ranks, in which -0 equals +0; the sign is looked up afterwards if the planes hold any -0.
shared uvec4 wide_cells[LANES > 1 ? SHARED_CELLS : 1];
shared uint narrow_cells[LANES > 1 ? 1 : SHARED_CELLS];
shared bool holds_negative_zero;

int image, first_channel;

uint prepared(uint element) {
    if (REDUCTION != REDUCE_MAX) {
        return element;
    }
    if (uses_keys() || !is_float(IN_TYPE)) {
        return uint(prepared_key(element));
    }
    if (element == SIGN_BIT) {
        holds_negative_zero = true;
    }
    return uint(candidate(element, 0, false).x);
}

// The planes' rows are packed, so a position serves as a column.
uvec4 load_cell(int position) {
    ivec4 cell = ivec4(first_channel, 0, 0, position);
    if (IN_WORDS != 0) {
        return in_piece(address_of(SLOT_IN, image, cell), IN_WORDS);
    }
    int per_word = elements_per_word(IN_TYPE);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint element = source_element(image, cell + ivec4(lane, 0, 0, 0));
        piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    return piece;
}

void put_cell(int position, uvec4 piece) {
    if (LANES > 1) {
        wide_cells[position] = piece;
    } else {
        narrow_cells[position] = piece.x;
    }
}

void keep_cell(int position, uvec4 loaded) {
    int per_word = elements_per_word(IN_TYPE);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint element = prepared(piece_element(loaded, lane, IN_TYPE) & element_mask(IN_TYPE));
        piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    put_cell(position, piece);
}

void fill_planes() {
    const int IN_FLIGHT = LANES > 1 ? 2 : 8;
    int cells = IN_SIZE[H] * IN_SIZE[W];
    for (int first = int(gl_LocalInvocationID.x); first < cells; first += GROUP * IN_FLIGHT) {
        uvec4 loaded[IN_FLIGHT];
        [[unroll]] for (int i = 0; i < IN_FLIGHT; i++) {
            loaded[i] = load_cell(min(first + i * GROUP, cells - 1));
        }
        [[unroll]] for (int i = 0; i < IN_FLIGHT; i++) {
            if (first + i * GROUP < cells) {
                keep_cell(first + i * GROUP, loaded[i]);
            }
        }
    }
}

uvec4 kept_cell(int position) {
    return LANES > 1 ? wide_cells[position] : uvec4(narrow_cells[position]);
}
