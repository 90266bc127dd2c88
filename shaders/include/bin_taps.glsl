// A box's bins as lists of cells along each axis, made once for a group. Bilinear samples are separable, so a bin is
// the product of two short lists of weighted cells, in which samples that share a cell share an entry.

// Whole cells: the first, and how many. Samples: the first entry of `taps`, and how many.
shared ivec2 bin_lists[BINS_Y + BINS_X];

// A cell's byte offset, and its weight's bits.
shared ivec2 taps[2 * AXIS_TAPS];

void add_tap(int start, inout int count, int offset, float weight) {
    if (weight == 0.0) {
        return;
    }
    int at = start + count;
    at = count > 0 && taps[at - 1].x == offset ? at - 1 : count > 1 && taps[at - 2].x == offset ? at - 2 : at;
    bool fresh = at == start + count;
    taps[at] = ivec2(offset, floatBitsToInt(fresh ? weight : intBitsToFloat(taps[at].y) + weight));
    count += int(fresh);
}

// How many columns a box's bins load at a time: whichever wastes less on their usual length.
int row_taps(Box box) {
    // The samples span `spread` / `samples` cells. Every call must agree, so nothing may be left to the compiler.
    float samples = float(max(sample_count(box, X), 1)), spread = exact_multiply(abs(box.bin[X]), samples - 1.0);
    bool threes = spread <= samples || (SAMPLES_X != 2 && spread > 2.0 * samples && spread <= 4.0 * samples);
    return SAMPLES_X == 1 ? 2 : threes ? 3 : MOST_ROW_TAPS;
}

// Lengthens a list to a multiple of `width`. The last cell's weight is divided, since a weight of 0 would turn an
// infinite cell into NaN.
int pad_list(int start, int count, int width) {
    int extra = count == 0 ? 0 : width - 1 - int(uint(count - 1) % uint(width));
    for (int i = count - 1; i < count - 1 + extra; i++) {
        ivec2 last = taps[start + i];
        taps[start + i] = taps[start + i + 1] = ivec2(last.x, floatBitsToInt(intBitsToFloat(last.y) * 0.5));
    }
    return count + extra;
}

ivec2 list_samples(Box box, int axis, int j, int size, int stride) {
    int start = axis * AXIS_TAPS, count = 0, fixed_count = axis == Y ? SAMPLES_Y : SAMPLES_X;
    start += fixed_count != 0 ? (2 * fixed_count + MOST_ROW_TAPS - 2) * j
                              : clamp(to_int(bin_start(box, axis, j)), 0, size - 1) + SPARE_TAPS_PER_BIN * j;
    ivec2 samples = samples_within(box, axis, j, vec2(-1.0, size));
    float share = 1.0 / float(max(sample_count(box, axis), 1));
    for (int t = samples.x; t < samples.y; t++) {
        Taps two = taps_at(sample_position(box, axis, j, t, size, 0.0), size);
        if (two.lands) {
            add_tap(start, count, two.low * stride, (1.0 - two.fraction) * share);
            add_tap(start, count, two.high * stride, two.fraction * share);
        }
    }
    return ivec2(start, axis == X ? pad_list(start, count, row_taps(box)) : count);
}

// The whole group must call this.
void list_bins(Box box, Level level) {
    for (int i = int(gl_LocalInvocationID.x); i < BINS_Y + BINS_X && box.image >= 0; i += GROUP) {
        bool across = i >= BINS_Y;
        int j = across ? i - BINS_Y : i, size = across ? level.size[X] : level.size[Y];
        Box along = along_axis(box, across);
        if (has_samples()) {
            bin_lists[i] = list_samples(along, int(across), j, size, across ? level.stride[X] : level.stride[Y]);
        } else {
            ivec2 cells = bin_cells(along, int(across), j, size);
            bin_lists[i] = ivec2(cells.x, cells.y - cells.x);
        }
    }
    barrier();
}
