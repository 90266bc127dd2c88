// A large window as numbered loads, in row-major order. Pieces run across the channels if LANES is above 1, and on
// into the next cells if they have room; otherwise they are the aligned pieces that a row overlaps.
#include "window/shifted_words.glsl"

// The piece, the cell of its first element, and a bit for each element that is in the window.
struct Load {
    uvec4 piece;
    ivec4 cell;
    uint wanted;
};

int piece_cells() {
    return piece_elements(IN_WORDS, IN_TYPE) / LANES;
}

// Makes all but the first `cells` of a piece neutral.
uvec4 first_cells(uvec4 piece, int cells) {
    [[unroll]] for (int word = 0; word < IN_WORDS; word++) {
        int bits = 8 * clamp(cells * LANES * type_bytes(IN_TYPE) - 4 * word, 0, 4);
        piece[word] = bitfieldInsert(neutral_word(), piece[word], 0, bits);
    }
    return piece;
}

Load load_part(int image, Window window, uint number, bool exists) {
    ivec4 counts = window.counts.cells, offset = ivec4(0);
    int across = WINDOW_LOADS == ROW_LOADS ? int(number) : take_digit(number, ROW_LOADS);
    if (WINDOW_LOADS != ROW_LOADS) {
        offset[H] = WINDOW_LOADS == ROW_LOADS * WINDOW_ROWS ? int(number) : take_digit(number, WINDOW_ROWS);
        offset[D] = WINDOW_LOADS == ROW_LOADS * WINDOW_ROWS ? 0 : int(number);
    }
    int count = piece_elements(IN_WORDS, IN_TYPE), skew = 0;
    if (RAGGED_ROWS != 0) {
        skew = int(address_of(SLOT_IN, image, window.first + offset) % uint(4 * IN_WORDS)) / type_bytes(IN_TYPE);
    }
    offset[W] = across * piece_cells() - skew;
    exists = exists && offset[D] < counts[D] && offset[H] < counts[H] && offset[W] < counts[W];
    Load load = Load(uvec4(neutral_word()), window.first + offset, 0u);
    uint address = address_of(SLOT_IN, image, load.cell);
    if (RAGGED_CELLS != 0) {
        // Shifting within a branch would wait for each load before the next is issued.
        uvec4 piece = load_shifted_piece(image, address, 0u, IN_WORDS);
        piece = PARTIAL_PIECES != 0 ? first_cells(piece, counts[W] - offset[W]) : piece;
        load.piece = exists ? piece : load.piece;
        load.wanted = exists ? ~0u : 0u;
    } else if (exists) {
        load.piece = in_piece(address, IN_WORDS, IN_TYPE);
        load.wanted = RAGGED_ROWS != 0 ? ~0u << max(-offset[W], 0) & ~(~0u << min(counts[W] - offset[W], count)) : ~0u;
    }
    return load;
}

// Element i. A piece that is missing is neutral already, unless it could win an index.
ivec2 term_of(Load load, int i) {
    ivec2 term = running_cell(load.piece, i, position_in_plane(load.cell, IN_SIZE) + (LANES == 1 ? i : 0));
    bool wanted = RAGGED_ROWS != 0 ? (load.wanted & 1u << i) != 0u : INDEX_TYPE == 0 || load.wanted != 0u;
    return wanted ? term : running_start();
}
