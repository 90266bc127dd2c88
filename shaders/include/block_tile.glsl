// Memory is slow to take scattered elements, so blocks whose rows are not whole aligned vectors are stored through a
// tile in shared memory. A group takes whole rows of blocks, which are one run of a packed tensor with its channels
// first. The tile holds that run as memory aligns it, and is stored four words at a time.
//
// Hooks:
//   #define WRITTEN_SLOT SLOT_OUT
//   #define WRITTEN_TYPE OUT_TYPE
//   #define WRITTEN_SIZE OUT_SIZE
//   #define TILE_TYPE TYPE_F32                    // Of the tile's own elements.
//   void store_one(uint address, uint element) {} // These two take the tile's elements.
//   void store_four(uint address, uvec4 words) {}
#ifndef BLOCK_TILE_GLSL
#define BLOCK_TILE_GLSL
#include "blocks.glsl"

OPTION(RUN_WORDS);      // Of the tile; 0 without one.
SIZE(TILED_BLOCK_ROWS); // The rows of blocks that a group takes.

void store_one(uint address, uint element);
void store_four(uint address, uvec4 words);

shared uint tile[RUN_WORDS + 1];
int block_place; // In elements from the start of the tile.

// Only whole images are one run.
bool uses_tile() {
    return RUN_WORDS != 0 && in_region(ivec4(0), WRITTEN_SIZE - 1);
}

// Invocations then share its words.
bool tile_is_packed() {
    return type_bytes(TILE_TYPE) < 4;
}

uint blocks_in_row() {
    return uint(block_counts(WRITTEN_SIZE)[W]);
}

// The group's rows of blocks are [x, y). It has none if y is not above x.
uvec2 own_block_rows() {
    uint first = group_index() * uint(TILED_BLOCK_ROWS);
    return uvec2(first, min(first + uint(TILED_BLOCK_ROWS), live_items / blocks_in_row()));
}

// Not below live_items if the invocation has no block.
uint own_item() {
    if (RUN_WORDS == 0) {
        return invocation_index();
    }
    uint local = gl_LocalInvocationID.x;
    return local < uint(TILED_BLOCK_ROWS) * blocks_in_row() ? own_block_rows().x * blocks_in_row() + local : ~0u;
}

uint written_bytes(int elements) {
    return uint(elements * type_bytes(WRITTEN_TYPE));
}

// The whole group must call this before it puts anything in a packed tile.
void clear_tile() {
    [[unroll]] for (int base = 0; base < RUN_WORDS; base += 4 * GROUP) {
        int at = base + 4 * int(gl_LocalInvocationID.x);
        if (at < RUN_WORDS) {
            tile[at] = tile[at + 1] = tile[at + 2] = tile[at + 3] = 0u;
        }
    }
    barrier();
}

uint block_row_address(uint block_row) {
    int in_plane = take_digit(block_row, block_counts(WRITTEN_SIZE)[H]);
    int row = int(block_row) * WRITTEN_SIZE[H] + in_plane * BLOCK_ROWS;
    return address_of(WRITTEN_SLOT, push.begin[0], ivec4(0)) + written_bytes(row * WRITTEN_SIZE[W]);
}

uint run_address() {
    return block_row_address(own_block_rows().x);
}

// Where the tile holds an element of the run.
int place_of_address(uint address) {
    int skew = int(run_address() / written_bytes(1) % uint(vector_elements(4, TILE_TYPE)));
    return skew + int((address - run_address()) / written_bytes(1));
}

// Once for a block, so that each store is too small to need a branch.
void place_block(int image, ivec4 corner) {
    block_place = place_of_address(address_of(WRITTEN_SLOT, image, corner));
}

// The word that holds a place, and the bits below it there.
uvec2 word_of_place(int place) {
    uint byte = uint(place * type_bytes(TILE_TYPE));
    return tile_is_packed() ? uvec2(byte / 4u, byte % 4u * 8u) : uvec2(place, 0u);
}

uvec2 word_of_block(int row, int column) {
    return word_of_place(block_place + row * WRITTEN_SIZE[W] + column);
}

void put_in_tile(int row, int column, uint element) {
    uvec2 at = word_of_block(row, column);
    if (tile_is_packed()) {
        atomicOr(tile[at.x], element >> spare_bits(TILE_TYPE) << at.y);
    } else {
        tile[at.x] = element;
    }
}

void drain_tile() {
    barrier();
    if (own_block_rows().x >= own_block_rows().y) {
        return;
    }
    int count = vector_elements(4, TILE_TYPE), local = int(gl_LocalInvocationID.x);
    int begin = place_of_address(run_address()), end = place_of_address(block_row_address(own_block_rows().y));
    [[unroll]] for (int base = 0; base < RUN_WORDS; base += 4 * GROUP) {
        int word = base + 4 * local, at = word * elements_per_word(TILE_TYPE);
        if ((base > 0 || at >= begin) && at + count <= end) {
            store_four(run_address() + written_bytes(at - begin),
                       uvec4(tile[word], tile[word + 1], tile[word + 2], tile[word + 3]));
        }
    }
    // The first invocations take the elements before the first whole vector, and the next those after the last.
    int head_end = min((begin + count - 1) & -count, end);
    int at = local < count ? begin + local : max(end & -count, head_end) + local - count;
    if (at < (local < count ? head_end : end)) {
        uvec2 word = word_of_place(at);
        store_one(run_address() + written_bytes(at - begin), loose_element(tile[word.x], word.y / 8u, TILE_TYPE));
    }
}

#endif
