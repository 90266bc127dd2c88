// The tensors of a window's backward pass, a piece at a time.
#ifndef GRADIENT_PIECES_GLSL
#define GRADIENT_PIECES_GLSL
#include "pieces.glsl"
#include "window_gradient.glsl"

// Element i of a run of pieces; `address` is that of its own piece. Compilers load each piece once.
float gradient_in_piece(uint address, int i) {
    return piece_float(grad_out_piece(address, OUT_WORDS, OUT_TYPE), i % piece_elements(OUT_WORDS, OUT_TYPE), OUT_TYPE);
}

ivec2 winner_in_piece(uint address, int i) {
    int own = i % piece_elements(INDEX_WORDS, INDEX_TYPE);
    uvec4 piece = saved_piece(address, INDEX_WORDS);
    return INDEX_TYPE == TYPE_I64 ? ivec2(piece[2 * own], piece[2 * own + 1]) : widen(int(piece[own]));
}

// The first element of the piece that holds element i.
int piece_start(int i, int words, int type) {
    return i - i % piece_elements(words, type);
}

// Of the channel that is `lane` past the output's.
ivec2 lane_winner(int image, ivec4 output_cell, int lane) {
    output_cell[C] += piece_start(lane, INDEX_WORDS, INDEX_TYPE);
    return winner_in_piece(address_of(SLOT_INDEX, image, output_cell), lane);
}

const int LONGEST_PIECE = 16;
float sums[LONGEST_PIECE];

// Stores the piece of the input's gradient that starts with sums[first].
void store_sums(uint address, int first) {
    if (IN_WORDS == 0) {
        store_gradient_at(address, sums[first]);
        return;
    }
    uvec4 piece = uvec4(0u);
    if (accumulates()) {
        piece = grad_in_piece(address, IN_WORDS);
    }
    [[unroll]] for (int word = 0; word < IN_WORDS; word++) {
        int low = word * elements_per_word(IN_TYPE), high = low + elements_per_word(IN_TYPE) - 1;
        vec2 earlier = vec2(piece_float(piece, low, IN_TYPE), piece_float(piece, high, IN_TYPE));
        piece[word] = pack_floats(earlier + vec2(sums[first + low], sums[first + high]), IN_TYPE);
    }
    grad_in_store_piece(address, IN_WORDS, piece);
}

#endif
