// Blocks whose rows are not whole aligned pieces are stored through a tile in shared memory, because memory is slow to
// take scattered elements. A strip is the blocks that share their rows. A group takes STRIPS of them, which are one run
// of the packed tensor, and stores that run four elements at a time.
//
// With channels last, LANES is all of them. The includer defines WRITTEN_SLOT, WRITTEN_TYPE and WRITTEN_SIZE, and the
// two functions declared here.

void store_one(uint address, uint value);
void store_four(uint address, uvec4 values);

shared uint tile[TILE_ELEMENTS + 4];
int block_place;

bool uses_tile() {
    return STRIPS != 0;
}

uint written_bytes(int elements) {
    return uint(elements * type_bytes(WRITTEN_TYPE));
}

uint strip_items() {
    return uint(block_counts(WRITTEN_SIZE)[W]);
}

// Not below push.items if the invocation has no block.
uint own_item() {
    uint group_items = uint(STRIPS) * strip_items(), local = gl_LocalInvocationID.x;
    return !uses_tile() ? invocation_index() : local < group_items ? group_index() * group_items + local : ~0u;
}

uint strip_address(uint strip) {
    int place = take_digit(strip, block_counts(WRITTEN_SIZE)[H]);
    int row = int(strip) * WRITTEN_SIZE[H] + place * BLOCK_ROWS;
    return address_of(WRITTEN_SLOT, push.begin[0], ivec4(0)) + written_bytes(row * WRITTEN_SIZE[W] * LANES);
}

// The tile starts at the aligned four that hold the run's first element.
int place_of(uint address) {
    uint origin = strip_address(group_index() * uint(STRIPS)) & ~(written_bytes(4) - 1u);
    return int((address - origin) / written_bytes(1));
}

// Once for a block, so that each store is too small to need a branch.
void place_block(int image, ivec4 corner) {
    block_place = place_of(address_of(WRITTEN_SLOT, image, corner));
}

void put_in_tile(int row, int i, uint value) {
    tile[block_place + row * WRITTEN_SIZE[W] * LANES + i] = value;
}

void drain_tile() {
    uint first_strip = group_index() * uint(STRIPS), strips = push.items / strip_items();
    barrier();
    if (first_strip >= strips) {
        return;
    }
    uint start = strip_address(first_strip);
    int begin = place_of(start), end = place_of(strip_address(min(first_strip + uint(STRIPS), strips)));
    int local = int(gl_LocalInvocationID.x);
    [[unroll]] for (int base = 0; base < TILE_ELEMENTS; base += 4 * GROUP) {
        int at = base + 4 * local;
        if ((base > 0 || at >= begin) && at + 4 <= end) {
            store_four(start + written_bytes(at - begin), uvec4(tile[at], tile[at + 1], tile[at + 2], tile[at + 3]));
        }
    }
    // What is left are the run's parts of its first four and of its last.
    int at = local < 4 ? local : (end & ~3) + local - 4;
    if (local < 8 && at >= begin && at < end && (local < 4 ? begin > 0 : at >= 4 || begin == 0)) {
        store_one(start + written_bytes(at - begin), tile[at]);
    }
}
