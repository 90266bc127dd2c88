// Rows that start anywhere in a word take many loads, and each load from memory has its bounds checked. So the run of
// the input under a group's strips is first copied to the tile, in aligned pieces. Taps off the input get no copy.

const int STAGED_TURNS = (STAGED_WORDS + 4 * GROUP - 1) / (4 * GROUP);

uint staged_origin; // The address of the tile's first word.

bool stages_rows() {
    return STAGED_WORDS != 0;
}

uint patch_address(uint strip, out int image) {
    ivec4 corner = block_corner(strip * strip_items(), OUT_SIZE, image);
    return address_of(SLOT_IN, image, corner * STEP - PAD_BEFORE);
}

// The whole group must call this, and have a strip.
void stage_rows() {
    int image;
    staged_origin = patch_address(first_strip(), image) & ~15u;
    uint end = patch_address(end_strip() - 1u, image) + uint(STRIP_REACH);
    // The buffer may end within a piece, whose words are copied one by one.
    uint last = address_of(SLOT_IN, image, IN_SIZE - 1), tail = (last | 3u) + 1u & ~15u;
    uint last_piece = min(end & ~15u, tail - 16u), local = gl_LocalInvocationID.x;
    uvec4 pieces[STAGED_TURNS + 1];
    [[unroll]] for (int turn = 0; turn < STAGED_TURNS; turn++) {
        pieces[turn] = in_piece(min(staged_origin + 16u * (uint(turn * GROUP) + local), last_piece), 4);
    }
    [[unroll]] for (int turn = 0; turn < STAGED_TURNS; turn++) {
        uint word = 4u * (uint(turn * GROUP) + local);
        if (staged_origin + 4u * word <= last_piece) {
            [[unroll]] for (int i = 0; i < 4; i++) {
                tile[word + uint(i)] = pieces[turn][i];
            }
        }
    }
    uint address = tail + 4u * local;
    if (local < 3u && address <= min(last, end)) {
        tile[(address - staged_origin) / 4u] = in_word(address);
    }
    barrier();
}
