// Position-sensitive averages, where each plane serves one bin of every box. An invocation keeps one box, and a group
// takes a run of bins for LANES channels. Each bin's planes pass through shared memory while the next ones are loaded.
// At the end the results pass through it too, so that neighbouring invocations store a box's run together.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi/bin_constants.glsl"
#include "roi/bin_sums.glsl"
#include "source.glsl"

#include "roi/own_boxes.glsl"

WRITES(SLOT_OUT, out)

const int CELLS_EACH = (SHARED_CELLS + GROUP - 1) / GROUP, BINS = BINS_Y * BINS_X;
const int ROOM = SHARED_CELLS > GROUP_BOXES *RUN_BINS ? SHARED_CELLS : GROUP_BOXES *RUN_BINS;

shared vec4 wide_cells[LANES > 1 ? ROOM : 1];
shared float narrow_cells[LANES > 1 ? 1 : ROOM];
shared uint has_boxes;
shared bool in_image[GROUP_BOXES];

int image, channel;
ivec2 running[LANES];
uint loaded[CELLS_EACH * LANES];

ivec2 bin_at(int number) {
    return ivec2(uint(number) / uint(BINS_X), uint(number) % uint(BINS_X));
}

void put_cell(int position, vec4 values) {
    if (LANES > 1) {
        wide_cells[position] = values;
    } else {
        narrow_cells[position] = values.x;
    }
}

vec4 kept_cell(int position) {
    return LANES > 1 ? wide_cells[position] : vec4(narrow_cells[position]);
}

// The planes' rows are packed, so a position serves as a column.
uint cell_address(ivec2 bin, int lane, int i) {
    int local = int(gl_LocalInvocationID.x),
        plane = source_channel(min(channel + lane, OUT_SIZE[C] - 1), bin, ivec2(0));
    int cells = IN_SIZE[H] * IN_SIZE[W];
    int onward = (i + 1) * GROUP <= cells ? i * GROUP : min(i * GROUP, cells - 1 - local);
    return address_of(SLOT_IN, image, ivec4(plane, 0, 0, local)) + uint(onward * IN_STRIDE[W]);
}

void load_planes(ivec2 bin) {
    [[unroll]] for (int i = 0; i < CELLS_EACH * LANES; i++) {
        loaded[i] = in_word(cell_address(bin, i % LANES, i / LANES));
    }
}

void keep_planes(ivec2 bin) {
    [[unroll]] for (int i = 0; i < CELLS_EACH; i++) {
        vec4 values = vec4(0.0);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            uint byte = cell_address(bin, lane, i) & 3u;
            values[lane] = element_to_float(loose_element(loaded[i * LANES + lane], byte, IN_TYPE), IN_TYPE);
        }
        int position = int(gl_LocalInvocationID.x) + i * GROUP;
        if (i + 1 < CELLS_EACH || position < SHARED_CELLS) {
            put_cell(position, values);
        }
    }
}

void add_cell(int position, float weight, bool many) {
    vec4 values = kept_cell(position);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = add_term(running[lane], weight * values[lane], many);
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

void add_samples(Box box, ivec2 bin) {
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

vec4 pool_bin(Box box, ivec2 bin) {
    if (box.image < 0) {
        return vec4(element_to_float(bad_element(), OUT_TYPE));
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = float_partial(has_samples() ? sum_start(box) : 0.0);
    }
    ivec2 rows = bin_cells(box, Y, bin[Y], IN_SIZE[H]), columns = bin_cells(box, X, bin[X], IN_SIZE[W]);
    ivec2 cells = ivec2(rows.y - rows.x, columns.y - columns.x);
    if (has_samples()) {
        add_samples(box, bin);
    } else if (cells[Y] * cells[X] > PLAIN_TERMS) {
        add_cells(rows.x * IN_SIZE[W] + columns.x, cells, true);
    } else {
        add_cells(rows.x * IN_SIZE[W] + columns.x, cells, false);
    }
    uvec4 means = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        means[lane] = has_samples() ? uint(running[lane].x) : running_result(running[lane], bin_counts(cells, cells));
    }
    return uintBitsToFloat(means);
}

// Leaves the run's results in shared memory, box by box, with the last bin's at the end of each.
void pool_run(Box box, bool own, int first_bin, int end_bin) {
    vec4 run[RUN_BINS];
    [[unroll]] for (int i = 0; i < RUN_BINS; i++) {
        run[i] = vec4(0.0);
    }
    for (int bin = first_bin; bin < end_bin; bin++) {
        keep_planes(bin_at(bin));
        barrier();
        if (bin + 1 < end_bin) {
            load_planes(bin_at(bin + 1));
        }
        // Shifting them keeps the results in registers.
        [[unroll]] for (int i = 0; i + 1 < RUN_BINS; i++) {
            run[i] = run[i + 1];
        }
        if (own) {
            run[RUN_BINS - 1] = pool_bin(box, bin_at(bin));
        }
        barrier();
    }
    [[unroll]] for (int i = 0; i < RUN_BINS; i++) {
        if (own) {
            put_cell(int(gl_LocalInvocationID.x) * RUN_BINS + i, run[i]);
        }
    }
    barrier();
}

void store_runs(int first_row, int first_bin, int end_bin) {
    for (uint item = gl_LocalInvocationID.x; item < uint(GROUP_BOXES * RUN_BINS); item += uint(GROUP)) {
        uint slot = item;
        int bin = end_bin - RUN_BINS + take_digit(slot, RUN_BINS);
        if (bin < first_bin || !in_image[slot]) {
            continue;
        }
        vec4 means = kept_cell(int(item));
        uint address = address_of(SLOT_OUT, first_row + int(slot), ivec4(channel, 0, bin_at(bin)));
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            if (channel + lane < OUT_SIZE[C]) {
                out_store(address + uint(lane * OUT_STRIDE[C]), float_to_element(means[lane], OUT_TYPE), OUT_TYPE);
            }
        }
    }
}

// The whole group must call this.
bool any_in_group(bool own) {
    if (gl_LocalInvocationID.x == 0u) {
        has_boxes = 0u;
    }
    barrier();
    if (own) {
        atomicOr(has_boxes, 1u);
    }
    barrier();
    return has_boxes != 0u;
}

void main() {
    uint group = group_index();
    if (group >= push.items) {
        return;
    }
    int first_bin = take_digit(group, divide_up(BINS, RUN_BINS)) * RUN_BINS, end_bin = min(first_bin + RUN_BINS, BINS);
    channel = take_digit(group, divide_up(OUT_SIZE[C], LANES)) * LANES;
    int first_row = take_digit(group, divide_up(BATCH, GROUP_BOXES)) * GROUP_BOXES, local = int(gl_LocalInvocationID.x);
    image = int(group);
    // With one image and no count, every group has work, and need not wait for its boxes to know.
    bool certain = IN_BATCH == 1 && COUNTED == 0;
    if (certain) {
        load_planes(bin_at(first_bin));
    }
    Box box = fetch_box(min(first_row + local, BATCH - 1));
    bool own = local < GROUP_BOXES && first_row + local < live_boxes() && max(box.image, 0) == image;
    if (local < GROUP_BOXES) {
        in_image[local] = own;
    }
    if (!certain) {
        if (!any_in_group(own)) {
            return;
        }
        load_planes(bin_at(first_bin));
    }
    pool_run(box, own, first_bin, end_bin);
    store_runs(first_row, first_bin, end_bin);
}
