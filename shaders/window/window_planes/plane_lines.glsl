// Pooling a tile along one axis, in place. An invocation takes a line into registers.

// The cells that a window gains on each side, and those that each value of the line covers already.
struct Growth {
    int before, after, covered;
};

const int LONGEST_LINE = HELD_ROWS > HELD_COLUMNS ? HELD_ROWS : HELD_COLUMNS;
ivec2 line[LONGEST_LINE], starts[LONGEST_LINE], ends[LONGEST_LINE];

ivec2 value_at(int i, int lane) {
    return LANES == 1 ? line[i] : ivec2(uint(line[i].x) & lanes_up_to(lane), 0);
}

ivec2 add(ivec2 earlier, ivec2 later) {
    return LANES == 1 ? running_add(earlier, later) : ivec2(max(uint(earlier.x), uint(later.x)), 0);
}

// A maximum may meet a cell twice, so two or three narrower windows make a wider one.
bool is_short(Growth growth) {
    return REDUCTION == REDUCE_MAX && growth.before + growth.after <= 2 * growth.covered;
}

// As in line_windows.glsl, but windows are cut short at the ends of the line.
void scan_runs(int length, int run, int lane) {
    [[unroll]] for (int i = 0; i < length; i++) {
        int j = length - 1 - i;
        starts[i] = i % run == 0 ? value_at(i, lane) : add(starts[max(i - 1, 0)], value_at(i, lane));
        ends[j] = i == 0 || j % run == run - 1 ? value_at(j, lane) : add(value_at(j, lane), ends[j + 1]);
    }
}

ivec2 pool_window(int low, int high, Growth growth, int lane) {
    if (is_short(growth)) {
        ivec2 first = value_at(low, lane);
        return add(high - low > growth.covered ? add(first, value_at(low + growth.covered, lane)) : first,
                   value_at(high, lane));
    }
    int run = growth.before + growth.after + 1;
    return low / run != high / run ? add(ends[low], starts[high]) : low % run == 0 ? starts[high] : ends[low];
}

void pool_line(int start, int step, int length, Growth growth) {
    ivec2 pooled[LONGEST_LINE];
    [[unroll]] for (int i = 0; i < length; i++) {
        line[i] = tile_value(start + i * step);
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        if (!is_short(growth)) {
            scan_runs(length, growth.before + growth.after + 1, lane);
        }
        [[unroll]] for (int i = 0; i < length; i++) {
            ivec2 value = pool_window(max(i - growth.before, 0), min(i + growth.after, length - 1), growth, lane);
            pooled[i] = lane == 0 ? value : ivec2(with_lane(uint(pooled[i].x), lane, uint(value.x)), 0);
        }
    }
    [[unroll]] for (int i = 0; i < length; i++) {
        set_tile_value(start + i * step, pooled[i]);
    }
}

// The whole group must call this. Lines that lie side by side in the tile form a sheet.
void pool_lines(int axis, Growth growth) {
    if (growth.before + growth.after == 0) {
        return;
    }
    int cell_words = CHANNELS_LAST != 0 ? UNITS : 1, row_words = cell_words * PITCH;
    int length = axis == W ? HELD_COLUMNS : HELD_ROWS, abreast = axis == W ? cell_words : cell_words * HELD_COLUMNS;
    for (int first = 0; first < TILE_WORDS / length; first += GROUP) {
        uint number = uint(first) + gl_LocalInvocationID.x;
        if (number < uint(TILE_WORDS / length)) {
            int sheet = abreast * length == TILE_WORDS ? 0 : int(number / uint(abreast));
            int start = int(number) + sheet * ((axis == W ? row_words : HELD_ROWS * row_words) - abreast);
            pool_line(start, axis == W ? cell_words : row_words, length, growth);
        }
    }
    barrier();
}
