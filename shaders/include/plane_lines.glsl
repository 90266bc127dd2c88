// Pooling the rows or the columns of a tile in place. An invocation takes a line into registers.

const int LONGEST_LINE = HELD_ROWS > HELD_COLUMNS ? HELD_ROWS : HELD_COLUMNS;

// The cells that a window gains on each side, and those that each value of the line covers already.
struct Growth {
    int before, after, covered;
};

uint line[LONGEST_LINE], starts[LONGEST_LINE], ends[LONGEST_LINE];

uint value_at(int i, int lane) {
    return LANES == 1 ? line[i] : line[i] & lanes_up_to(lane);
}

uint add(uint a, uint b) {
    return LANES == 1 ? uint(running_add(ivec2(a, 0), ivec2(b, 0)).x) : max(a, b);
}

// A maximum may meet a cell twice, so two or three narrower windows make a wider one.
bool is_short(Growth growth) {
    return REDUCTION == REDUCE_MAX && growth.before + growth.after <= 2 * growth.covered;
}

// Cut the line in runs as long as the window: any window is then the end of one run and the start of the next.
void scan_runs(int length, int run, int lane) {
    [[unroll]] for (int i = 0; i < length; i++) {
        int j = length - 1 - i;
        starts[i] = i % run == 0 ? value_at(i, lane) : add(starts[max(i - 1, 0)], value_at(i, lane));
        ends[j] = i == 0 || j % run == run - 1 ? value_at(j, lane) : add(value_at(j, lane), ends[j + 1]);
    }
}

uint pool_window(int low, int high, Growth growth, int lane) {
    if (is_short(growth)) {
        uint outer = add(value_at(low, lane), value_at(high, lane));
        return high - low > growth.covered ? add(outer, value_at(low + growth.covered, lane)) : outer;
    }
    int run = growth.before + growth.after + 1;
    return low / run != high / run ? add(ends[low], starts[high]) : low % run == 0 ? starts[high] : ends[low];
}

void pool_line(int start, int step, int length, Growth growth) {
    uint pooled[LONGEST_LINE];
    [[unroll]] for (int i = 0; i < length; i++) {
        line[i] = tile[start + i * step];
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        if (!is_short(growth)) {
            scan_runs(length, growth.before + growth.after + 1, lane);
        }
        [[unroll]] for (int i = 0; i < length; i++) {
            uint value = pool_window(max(i - growth.before, 0), min(i + growth.after, length - 1), growth, lane);
            pooled[i] = lane == 0 ? value : with_lane(pooled[i], lane, value);
        }
    }
    [[unroll]] for (int i = 0; i < length; i++) {
        tile[start + i * step] = pooled[i];
    }
}

int line_start(bool rows, uint number) {
    if (CHANNELS_LAST != 0) {
        return int(rows ? number + number / uint(UNITS) * uint(UNITS * (PITCH - 1)) : number);
    }
    return int(rows ? number * uint(PITCH)
                    : number + number / uint(HELD_COLUMNS) * uint(HELD_ROWS * PITCH - HELD_COLUMNS));
}

// The whole group must call this.
void pool_lines(bool rows, Growth growth) {
    if (growth.before + growth.after == 0) {
        return;
    }
    int lines = (rows ? HELD_ROWS : HELD_COLUMNS) * UNITS, step = (CHANNELS_LAST != 0 ? UNITS : 1) * (rows ? 1 : PITCH);
    for (int first = 0; first < lines; first += GROUP) {
        uint number = uint(first) + gl_LocalInvocationID.x;
        if (number < uint(lines)) {
            pool_line(line_start(rows, number), step, rows ? HELD_COLUMNS : HELD_ROWS, growth);
        }
    }
    barrier();
}
