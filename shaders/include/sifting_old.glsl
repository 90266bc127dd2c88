// Lists, in order, the boxes that touch a group's tile. The order is what makes the gradient's bits repeatable.

ROI_GRADIENT_CONSTANTS

const int MASK_WORDS = SIFTED_BOXES / 32;

shared uint sifted_mask[MASK_WORDS];
shared int listed_through[MASK_WORDS];
shared int sifted[SIFTED_BOXES];

// The whole group must call this, and has at least MASK_WORDS invocations. It looks at SIFTED_BOXES boxes from `start`,
// and returns how many it listed.
int sift_boxes(int start, int image, ivec2 first, ivec2 last) {
    int local = int(gl_LocalInvocationID.x), count = min(live_boxes() - start, SIFTED_BOXES);
    if (local < MASK_WORDS) {
        sifted_mask[local] = 0u;
    }
    barrier();
    for (int i = local; i < count; i += GROUP) {
        Box box = load_box(start + i);
        if (box.image == image && box.level == LEVEL && reaches(box, first, last)) {
            atomicOr(sifted_mask[i / 32], 1u << (i % 32));
        }
    }
    barrier();
    if (local < MASK_WORDS) {
        int listed = 0;
        for (int word = 0; word < MASK_WORDS; word++) {
            listed += word <= local ? bitCount(sifted_mask[word]) : 0;
        }
        listed_through[local] = listed;
    }
    barrier();
    for (int i = local; i < count; i += GROUP) {
        uint mask = sifted_mask[i / 32], bit = 1u << (i % 32);
        if ((mask & bit) != 0u) {
            sifted[listed_through[i / 32] - bitCount(mask & ~(bit - 1u))] = start + i;
        }
    }
    barrier();
    return listed_through[MASK_WORDS - 1];
}
