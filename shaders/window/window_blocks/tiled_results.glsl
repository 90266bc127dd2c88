// Storing a forward block's results through block_tile.glsl. The tile holds the output's own elements.
#define WRITTEN_SLOT SLOT_OUT
#define WRITTEN_TYPE OUT_TYPE
#define WRITTEN_SIZE OUT_SIZE
#define TILE_TYPE OUT_TYPE
#include "block_tile.glsl"

void store_one(uint address, uint element) {
    out_store(address, element, OUT_TYPE);
}

void store_four(uint address, uvec4 words) {
    out_store_piece(address, 4, words);
}

// The bits of a word's first `count` elements.
uint leading_elements(int count) {
    int bits = 8 * type_bytes(OUT_TYPE) * count;
    return bits >= 32 ? ~0u : (1u << max(bits, 0)) - 1u;
}

// Of `count` results that are neighbours in memory, only `kept` exist if the block overhangs.
void put_words(int row, int first, int count, int kept, bool overhangs) {
    int per_word = elements_per_word(OUT_TYPE);
    uvec2 at = word_of_place(place_in_tile(row, first));
    uint carried = 0u;
    [[unroll]] for (int i = 0; i < count; i += per_word) {
        uint word = result_word(first + i, count - i), low, high;
        umulExtended(word & (overhangs ? leading_elements(kept - i) : ~0u), 1u << at.y, high, low);
        atomicOr(tile[at.x++], low | carried);
        carried = high;
    }
    atomicOr(tile[at.x], carried);
}

void put_results(ivec4 corner, int row) {
    bool is_one_run = LANES == cell_elements();
    int count = !tile_is_packed() ? 1 : is_one_run ? BLOCK_WIDTH : LANES;
    int kept = ((is_one_run ? written_row() : OUT_SIZE[C]) - 1) % count + 1;
    bool overhangs = is_one_run ? corner[W] + BLOCK_COLUMNS > OUT_SIZE[W] : corner[C] + LANES > OUT_SIZE[C];
    [[unroll]] for (int i = 0; i < BLOCK_WIDTH; i += count) {
        if (block_holds(block_cell(corner, row, i), OUT_SIZE)) {
            if (count == 1) {
                put_in_tile(row, i, result_element(results[i]));
            } else {
                put_words(row, i, count, kept, kept < count && overhangs);
            }
        }
    }
}
