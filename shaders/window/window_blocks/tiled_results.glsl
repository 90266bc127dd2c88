// Storing a forward block's results through block_tile.glsl. The tile holds the output's own elements.
#include "result_runs.glsl"

#define WRITTEN_SLOT SLOT_OUT
#define WRITTEN_TYPE OUT_TYPE
#define WRITTEN_SIZE OUT_SIZE
#define TILE_TYPE OUT_TYPE
#include "block_tile.glsl"

void store_one(uint address, uint element) {
    out_store(address, element, OUT_TYPE);
}

void store_four(uint address, uvec4 words) {
    out_store_vector(address, 4, words);
}

// The bits of a word's first `count` elements.
uint leading_elements(int count) {
    int bits = 8 * type_bytes(OUT_TYPE) * count;
    return bits >= 32 ? ~0u : (1u << max(bits, 0)) - 1u;
}

// Puts a row of the block in the tile. If the block overhangs the tensor, its last results are dropped.
void put_results(ivec4 corner, int row) {
    if (!block_holds(block_cell(corner, row, 0), OUT_SIZE)) {
        return;
    }
    if (!tile_is_packed()) {
        [[unroll]] for (int x = 0; x < BLOCK_COLUMNS; x++) {
            if (block_holds(block_cell(corner, row, x), OUT_SIZE)) {
                put_in_tile(row, x, result_element(results[x]));
            }
        }
        return;
    }
    int kept = (OUT_SIZE[W] - 1) % BLOCK_COLUMNS + 1;
    bool overhangs = kept < BLOCK_COLUMNS && corner[W] + BLOCK_COLUMNS > OUT_SIZE[W];
    uvec2 at = word_of_block(row, 0);
    uint carried = 0u;
    [[unroll]] for (int x = 0; x < BLOCK_COLUMNS; x += elements_per_word(OUT_TYPE)) {
        uint word = result_word(x, BLOCK_COLUMNS - x), low, high;
        umulExtended(word & (overhangs ? leading_elements(kept - x) : ~0u), 1u << at.y, high, low);
        atomicOr(tile[at.x++], low | carried);
        carried = high;
    }
    atomicOr(tile[at.x], carried);
}
