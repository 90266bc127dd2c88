// Lists, in order, the boxes that touch a group's tile. The order is what makes the gradient's bits repeatable.

ROI_GRADIENT_CONSTANTS

shared uint sifted_mask[SIFTED_BOXES / 32];
shared int sifted[SIFTED_BOXES];

// The whole group must call this. It looks at SIFTED_BOXES boxes from `start`, and returns how many it listed.
int sift_boxes(int start, int image, ivec2 first, ivec2 last) {
    int local = int(gl_LocalInvocationID.x), count = min(live_boxes() - start, SIFTED_BOXES);
    barrier();
    for (int word = local; word < SIFTED_BOXES / 32; word += GROUP) {
        sifted_mask[word] = 0u;
    }
    barrier();
    for (int i = local; i < count; i += GROUP) {
        Box box = load_box(start + i);
        if (box.image == image && box.level == LEVEL && reaches(box, first, last)) {
            atomicOr(sifted_mask[i / 32], 1u << (i % 32));
        }
    }
    barrier();
    int listed = 0;
    for (int word = 0; word < SIFTED_BOXES / 32; word++) {
        uint mask = sifted_mask[word];
        if (local < 32 && (mask >> local & 1u) != 0u) {
            sifted[listed + bitCount(mask & ((1u << local) - 1u))] = start + word * 32 + local;
        }
        listed += bitCount(mask);
    }
    barrier();
    return listed;
}
