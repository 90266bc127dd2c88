// Pieces of LANES prepared keys, and their maxima. A lane's running maximum has noise in its spare bits.

uvec4 pack_keys(int keys[LANES]) {
    int per_word = elements_per_word(IN_TYPE);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, uint(keys[lane]), IN_TYPE);
    }
    return piece;
}

void start_keys(out int best[LANES], uvec4 piece) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        best[lane] = int(piece_element(piece, lane, IN_TYPE));
    }
}

void raise_keys(inout int best[LANES], uvec4 piece) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        best[lane] = max(best[lane], int(piece_element(piece, lane, IN_TYPE)));
    }
}
