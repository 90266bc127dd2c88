// Blocks whose rows are not whole aligned pieces are stored through a tile in shared memory, because memory is slow to
// take scattered elements. A group's whole strips are one run of the packed tensor, and the rows of a part are a run
// each. The tile holds a run as memory aligns it, and is stored four words at a time.
//
// The includer defines WRITTEN_SLOT, WRITTEN_TYPE and WRITTEN_SIZE, the TILE_TYPE of the tile's own elements, and the
// two functions declared here.
#ifndef BLOCK_TILE_GLSL
#define BLOCK_TILE_GLSL
#include "blocks.glsl"

#include "block_strips.glsl"

void store_one(uint address, uint element);
void store_four(uint address, uvec4 words);

const int RUNS = STRIP_PARTS > 1 ? BLOCK_ROWS : 1;
shared uint tile[(RUNS * RUN_WORDS > STAGED_WORDS ? RUNS * RUN_WORDS : STAGED_WORDS) + 1];
int block_place; // In elements from the start of the block's run.

bool uses_tile() {
    return RUN_WORDS != 0;
}

// Invocations then share its words.
bool tile_is_packed() {
    return type_bytes(TILE_TYPE) < 4;
}

uint written_bytes(int elements) {
    return uint(elements * type_bytes(WRITTEN_TYPE));
}

int written_row() {
    return WRITTEN_SIZE[W] * cell_elements();
}

// The whole group must call this before it puts anything in a packed tile.
void clear_tile() {
    [[unroll]] for (int base = 0; base < RUNS * RUN_WORDS; base += 4 * GROUP) {
        int at = base + 4 * int(gl_LocalInvocationID.x);
        if (at < RUNS * RUN_WORDS) {
            tile[at] = tile[at + 1] = tile[at + 2] = tile[at + 3] = 0u;
        }
    }
    barrier();
}

uint strip_address(uint strip) {
    int place = take_digit(strip, block_counts(WRITTEN_SIZE)[H]);
    int row = int(strip) * WRITTEN_SIZE[H] + place * BLOCK_ROWS;
    return address_of(WRITTEN_SLOT, push.begin[0], ivec4(0)) + written_bytes(row * written_row());
}

int part_elements() {
    return part_blocks() * BLOCK_COLUMNS * cell_elements();
}

uint run_address(int run) {
    return strip_address(first_strip()) + written_bytes(run * written_row() + own_part() * part_elements());
}

int run_length(int run) {
    if (STRIP_PARTS == 1) {
        return int((strip_address(end_strip()) - run_address(0)) / written_bytes(1));
    }
    int row = int(first_strip() % uint(block_counts(WRITTEN_SIZE)[H])) * BLOCK_ROWS + run;
    return row < WRITTEN_SIZE[H] ? min(part_elements(), written_row() - own_part() * part_elements()) : 0;
}

// Of the run's first element, in the tile.
int run_place(int run) {
    int skew = int(run_address(run) / written_bytes(1) % uint(piece_elements(4, TILE_TYPE)));
    return run * RUN_WORDS * elements_per_word(TILE_TYPE) + skew;
}

// Once for a block, so that each store is too small to need a branch.
void place_block(int image, ivec4 corner) {
    block_place = int((address_of(WRITTEN_SLOT, image, corner) - run_address(0)) / written_bytes(1));
}

int place_in_tile(int row, int i) {
    int start = STRIP_PARTS > 1 ? run_place(row) : run_place(0) + row * written_row();
    return start + block_place + i / LANES * cell_elements() + i % LANES;
}

// The word that holds a place, and the bits below it there.
uvec2 word_of_place(int place) {
    uint byte = uint(place * type_bytes(TILE_TYPE));
    return tile_is_packed() ? uvec2(byte / 4u, byte % 4u * 8u) : uvec2(place, 0u);
}

void put_in_tile(int row, int i, uint element) {
    uvec2 at = word_of_place(place_in_tile(row, i));
    if (tile_is_packed()) {
        atomicOr(tile[at.x], element >> spare_bits(TILE_TYPE) << at.y);
    } else {
        tile[at.x] = element;
    }
}

void drain_pieces(int run) {
    int count = piece_elements(4, TILE_TYPE), begin = run_place(run), end = begin + run_length(run);
    [[unroll]] for (int base = 0; base < RUN_WORDS; base += 4 * GROUP) {
        int word = run * RUN_WORDS + base + 4 * int(gl_LocalInvocationID.x), at = word * elements_per_word(TILE_TYPE);
        if ((base > 0 || at >= begin) && at + count <= end) {
            store_four(run_address(run) + written_bytes(at - begin),
                       uvec4(tile[word], tile[word + 1], tile[word + 2], tile[word + 3]));
        }
    }
}

// Element i of those that a run may have before its first whole piece, and then after its last.
void drain_end(int run, int i) {
    int count = piece_elements(4, TILE_TYPE), begin = run_place(run), end = begin + run_length(run);
    int head_end = min((begin + count - 1) & -count, end);
    int at = i < count ? begin + i : max(end & -count, head_end) + i - count;
    if (at < (i < count ? head_end : end)) {
        uvec2 word = word_of_place(at);
        store_one(run_address(run) + written_bytes(at - begin), loose_element(tile[word.x], word.y / 8u, TILE_TYPE));
    }
}

void drain_tile() {
    barrier();
    if (first_strip() >= end_strip()) {
        return;
    }
    [[unroll]] for (int run = 0; run < RUNS; run++) {
        drain_pieces(run);
    }
    int ends = 2 * piece_elements(4, TILE_TYPE);
    [[unroll]] for (int first = 0; first < RUNS * ends; first += GROUP) {
        uint number = uint(first) + gl_LocalInvocationID.x;
        if (number < uint(RUNS * ends)) {
            drain_end(RUNS > 1 ? int(number / uint(ends)) : 0, int(number % uint(ends)));
        }
    }
}

#endif
