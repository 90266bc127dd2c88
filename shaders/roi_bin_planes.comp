// Position-sensitive averages, where each plane serves one bin of every box. An invocation keeps that bin of one box,
// while the planes that serve it pass through shared memory, LANES at a time. The next ones are loaded meanwhile.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "own_boxes.glsl"
#include "running.glsl"
#include "source.glsl"

ROI_FAST_CONSTANTS

#include "bin_sums.glsl"

WRITES(SLOT_OUT, out)

const int CELLS_EACH = (SHARED_CELLS + GROUP - 1) / GROUP;

shared vec4 wide_cells[LANES > 1 ? SHARED_CELLS : 1];
shared float narrow_cells[LANES > 1 ? 1 : SHARED_CELLS];
shared bool has_boxes;

int image;
ivec2 bin, running[LANES];
uint loaded[CELLS_EACH * LANES];

// The planes' rows are packed, so a position serves as a column.
uint cell_address(int channel, int i) {
    int local = int(gl_LocalInvocationID.x), plane = source_channel(min(channel, OUT_SIZE[C] - 1), bin, ivec2(0));
    int onward = i + 1 < CELLS_EACH ? i * GROUP : min(i * GROUP, SHARED_CELLS - 1 - local);
    return address_of(SLOT_IN, image, ivec4(plane, 0, 0, local)) + uint(onward * IN_STRIDE[W]);
}

void load_planes(int channel) {
    [[unroll]] for (int i = 0; i < CELLS_EACH * LANES; i++) {
        loaded[i] = in_word(cell_address(channel + i % LANES, i / LANES));
    }
}

void keep_planes(int channel) {
    [[unroll]] for (int i = 0; i < CELLS_EACH; i++) {
        vec4 values = vec4(0.0);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            uint byte = cell_address(channel + lane, i) & 3u;
            values[lane] = element_to_float(loose_element(loaded[i * LANES + lane], byte, IN_TYPE), IN_TYPE);
        }
        int position = int(gl_LocalInvocationID.x) + i * GROUP;
        if (LANES > 1 && (i + 1 < CELLS_EACH || position < SHARED_CELLS)) {
            wide_cells[position] = values;
        } else if (LANES == 1 && (i + 1 < CELLS_EACH || position < SHARED_CELLS)) {
            narrow_cells[position] = values.x;
        }
    }
}

void add_cell(int position, float weight, bool many) {
    vec4 values = LANES > 1 ? wide_cells[position] : vec4(narrow_cells[position]);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        ivec2 term = float_partial(weight * values[lane]);
        running[lane] = many ? running_add_many(running[lane], term) : running_add(running[lane], term);
    }
}

// One loop, since neighbouring invocations' bins differ in both directions.
void add_cells(int first, ivec2 cells, bool many) {
    for (int i = 0, x = 0; i < cells[Y] * cells[X]; i++) {
        add_cell(first + x, 1.0, many);
        bool wraps = ++x == cells[X];
        first += wraps ? IN_SIZE[W] : 0;
        x = wraps ? 0 : x;
    }
}

void add_samples(Box box) {
    ivec2 ys = samples_within(box, Y, bin[Y], vec2(-1.0, IN_SIZE[H]));
    ivec2 xs = samples_within(box, X, bin[X], vec2(-1.0, IN_SIZE[W]));
    float share = 1.0 / max(float(sample_count(box, Y)) * float(sample_count(box, X)), 1.0);
    for (int ty = ys.x; ty < ys.y; ty++) {
        Taps down = taps_at(sample_position(box, Y, bin[Y], ty, IN_SIZE[H], 0.0), IN_SIZE[H]);
        for (int tx = xs.x; tx < xs.y && down.lands; tx++) {
            Sample four = Sample(down, taps_at(sample_position(box, X, bin[X], tx, IN_SIZE[W], 0.0), IN_SIZE[W]));
            [[unroll]] for (int i = 0; i < 4; i++) {
                ivec2 cell = corner_cell(four, i);
                if (four.x.lands) {
                    add_cell(cell[Y] * IN_SIZE[W] + cell[X], corner_weight(four, i) * share, may_have_many_taps());
                }
            }
        }
    }
}

void pool_bin(int row, Box box, int first_cell, ivec2 cells, int channel) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = float_partial(has_samples() ? sum_start(box) : 0.0);
    }
    if (has_samples() && box.image >= 0) {
        add_samples(box);
    } else if (cells[Y] * cells[X] > PLAIN_TERMS) {
        add_cells(first_cell, cells, true);
    } else {
        add_cells(first_cell, cells, false);
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint result = has_samples() ? uint(running[lane].x) : running_result(running[lane], bin_counts(cells, cells));
        result = box.image < 0 ? as_result(bad_element()) : result;
        if (channel + lane < OUT_SIZE[C]) {
            uint address = address_of(SLOT_OUT, row, ivec4(channel + lane, 0, bin));

            out_store(address, result_element(result), OUT_TYPE);
        }
    }
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    bin[X] = take_digit(group, OUT_SIZE[W]);
    bin[Y] = take_digit(group, OUT_SIZE[H]);
    int first_channel = take_digit(group, divide_up(OUT_SIZE[C], CHUNK_ITEMS * LANES)) * CHUNK_ITEMS * LANES;
    int row = take_digit(group, divide_up(BATCH, GROUP)) * GROUP + int(gl_LocalInvocationID.x);
    image = int(group);
    // With one image and no count, every group has work, and need not wait for its boxes to know.
    bool certain = IN_BATCH == 1 && COUNTED == 0;
    if (certain) {
        load_planes(first_channel);
    }
    Box box = fetch_box(min(row, BATCH - 1));
    bool own = row < live_boxes() && max(box.image, 0) == image;
    if (!certain) {
        has_boxes = false;
        barrier();
        if (own) {
            has_boxes = true;
        }
        barrier();
        if (!has_boxes) {
            return;
        }
        load_planes(first_channel);
    }
    bool reads_cells = !has_samples() && box.image >= 0;
    ivec2 rows = reads_cells ? bin_cells(box, Y, bin[Y], IN_SIZE[H]) : ivec2(0);
    ivec2 columns = reads_cells ? bin_cells(box, X, bin[X], IN_SIZE[W]) : ivec2(0);
    int end = min(first_channel + CHUNK_ITEMS * LANES, OUT_SIZE[C]);
    for (int channel = first_channel; channel < end; channel += LANES) {
        keep_planes(channel);
        barrier();
        if (CHUNK_ITEMS > 1 && channel + LANES < end) {
            load_planes(channel + LANES);
        }
        if (own) {
            pool_bin(row, box, rows.x * IN_SIZE[W] + columns.x, ivec2(rows.y - rows.x, columns.y - columns.x), channel);
        }
        barrier();
    }
}
