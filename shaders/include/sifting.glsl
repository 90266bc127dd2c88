// Finds the boxes that touch a group's tile, and numbers them in order. The order makes the gradient's bits repeatable.

ROI_GRADIENT_CONSTANTS

const int MASK_WORDS = SIFTED_BOXES / 32, SIFTED_AT_ONCE = GROUP * 4 < SIFTED_BOXES ? 4 : SIFTED_BOXES / GROUP;

shared uint sifted_mask[MASK_WORDS];
shared int sifted_through[MASK_WORDS];

// Which of the boxes `row`, `row` + GROUP and so on reach the tile, as bits.
uint boxes_reaching(int row, int end, ivec2 first, ivec2 last) {
    uint near = 0u;
    [[unroll]] for (int i = 0; i < SIFTED_AT_ONCE; i++) {
        bool touches = reaches(load_box(min(row + i * GROUP, end - 1)), first, last);
        near |= row + i * GROUP < end && touches ? 1u << i : 0u;
    }
    return near;
}

// The whole group must call this, and has at least MASK_WORDS invocations. It looks at SIFTED_BOXES boxes from `start`,
// and returns how many it kept.
int sift_boxes(int start, int image, ivec2 first, ivec2 last) {
    int local = int(gl_LocalInvocationID.x), end = min(live_boxes(), start + SIFTED_BOXES);
    if (local < MASK_WORDS) {
        sifted_mask[local] = 0u;
    }
    uint near = 0u;
    for (int i = 0; start + local + i * GROUP < end; i += SIFTED_AT_ONCE) {
        near |= boxes_reaching(start + local + i * GROUP, end, first, last) << i;
    }
    barrier();
    for (; near != 0u; near &= near - 1u) {
        uint place = uint(local + findLSB(near) * GROUP);
        Box box = load_box(start + int(place));
        if (box.image == image && box.level == LEVEL) {
            atomicOr(sifted_mask[place / 32u], 1u << place % 32u);
        }
    }
    barrier();
    if (local < MASK_WORDS) {
        int kept = 0;
        for (int word = 0; word <= local; word++) {
            kept += bitCount(sifted_mask[word]);
        }
        sifted_through[local] = kept;
    }
    barrier();
    return sifted_through[MASK_WORDS - 1];
}

// How far after `start` the kept box of that rank lies. A barrier must come between this and the next sifting.
int sifted_box(int rank) {
    int word = 0, bit = 0;
    [[unroll]] for (int step = MASK_WORDS / 2; step > 0; step /= 2) {
        word += sifted_through[word + step - 1] <= rank ? step : 0;
    }
    uint mask = sifted_mask[word];
    int from_top = sifted_through[word] - rank;
    [[unroll]] for (int step = 16; step > 0; step /= 2) {
        bit += bitCount(mask >> bit + step) >= from_top ? step : 0;
    }
    return 32 * word + bit;
}
