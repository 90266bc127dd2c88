// Averages of bilinear samples, straight from a map with its channels first. A group takes one box and a chunk of its
// channels, in two steps. First each row of bins is summed down every column that the box reaches, so that loads run
// along the map's rows; that gives a strip in shared memory. Then each bin is summed along its strip.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "own_boxes.glsl"
#include "running.glsl"
#include "source.glsl"

ROI_FAST_CONSTANTS

#include "levels.glsl"

#include "bin_taps.glsl"

WRITES(SLOT_OUT, out)

// A strip has four channels. Strips are numbered by their row of bins, and then by those channels.
shared vec4 strips[SHARED_CELLS];
shared ivec2 bin_lists[BINS_Y + BINS_X];

// The box's level, or -1 if another pass serves it; the columns that it reaches; and what its sums start from.
shared ivec4 box_facts;

Level level;
int first_channel, width;
ivec2 running[4];

// Each step has half of the terms that may be added plainly.
bool is_long(ivec2 list, int samples) {
    return (samples == 0 || 4 * samples > PLAIN_TERMS) && 2 * list.y > PLAIN_TERMS;
}

void start_sums(int bits) {
    [[unroll]] for (int lane = 0; lane < 4; lane++) {
        running[lane] = ivec2(bits, 0);
    }
}

void add_terms(vec4 values, int weight, bool many) {
    [[unroll]] for (int lane = 0; lane < 4; lane++) {
        ivec2 term = float_partial(intBitsToFloat(weight) * values[lane]);
        running[lane] = many ? running_add_many(running[lane], term) : running_add(running[lane], term);
    }
}

vec4 sums() {
    return intBitsToFloat(ivec4(running[0].x, running[1].x, running[2].x, running[3].x));
}

// `rows_at_once` is a constant, and that many rows' loads are issued before any is used.
void add_rows(int number, ivec4 offsets, ivec2 rows, int rows_at_once, bool many) {
    [[dont_unroll]] for (int first = 0; first < rows.y; first += rows_at_once) {
        uvec4 words[ROWS_AT_ONCE];
        ivec2 down[ROWS_AT_ONCE];
        [[unroll]] for (int i = 0; i < rows_at_once; i++) {
            words[i] = uvec4(0u);
            down[i] = ivec2(0);
            [[dont_flatten]] if (i == 0 || first + i < rows.y) {
                down[i] = taps[rows.x + first + i];
                [[unroll]] for (int lane = 0; lane < 4; lane++) {
                    words[i][lane] = level_piece(number, uint(down[i].x + offsets[lane]), 1).x;
                }
            }
        }
        [[unroll]] for (int i = 0; i < rows_at_once; i++) {
            vec4 values;
            [[unroll]] for (int lane = 0; lane < 4; lane++) {
                uint byte = uint(down[i].x + offsets[lane]) & (4u - uint(type_bytes(IN_TYPE)));
                values[lane] = element_to_float(loose_element(words[i][lane], byte, IN_TYPE), IN_TYPE);
            }
            add_terms(values, down[i].y, many);
        }
    }
}

void sum_columns(int number, int first_strip, int count, int first_column) {
    uint strip = gl_LocalInvocationID.x, strip_step = uint(GROUP);
    int x = take_digit(strip, width), x_step = take_digit(strip_step, width);
    for (int item = int(gl_LocalInvocationID.x); item < count * width; item += GROUP) {
        uint quad = uint(first_strip) + strip;
        ivec2 rows = bin_lists[take_digit(quad, BINS_Y)];
        ivec4 channels = first_channel + 4 * int(quad) + ivec4(0, 1, 2, 3);
        channels = OUT_SIZE[C] % 4 == 0 ? channels : min(channels, OUT_SIZE[C] - 1);
        ivec4 offsets = channels * level.channel_stride + (first_column + x) * level.stride[X];
        start_sums(0);
        if (is_long(rows, SAMPLES_Y)) {
            add_rows(number, offsets, rows, 1, true);
        } else {
            add_rows(number, offsets, rows, ROWS_AT_ONCE, false);
        }
        strips[item] = sums();
        x += x_step;
        strip += strip_step + uint(x >= width);
        x -= x >= width ? width : 0;
    }
}

void add_columns(int strip_start, ivec2 columns, bool many) {
    [[dont_unroll]] for (int i = columns.x; i < columns.x + columns.y; i++) {
        add_terms(strips[strip_start + taps[i].x], taps[i].y, many);
    }
}

void sum_bins(int row, int first_strip, int count, int start_bits) {
    for (uint item = gl_LocalInvocationID.x; item < uint(count * BINS_X); item += uint(GROUP)) {
        uint strip = item;
        ivec4 cell = ivec4(0, 0, 0, take_digit(strip, BINS_X));
        uint quad = uint(first_strip) + strip;
        cell[H] = take_digit(quad, BINS_Y);
        cell[C] = first_channel + 4 * int(quad);
        ivec2 columns = bin_lists[BINS_Y + cell[W]];
        start_sums(start_bits);
        if (is_long(columns, SAMPLES_X)) {
            add_columns(int(strip) * width, columns, true);
        } else {
            add_columns(int(strip) * width, columns, false);
        }
        [[unroll]] for (int lane = 0; lane < 4; lane++) {
            if (OUT_SIZE[C] % 4 == 0 || cell[C] + lane < OUT_SIZE[C]) {
                out_store(address_of(SLOT_OUT, row, cell + ivec4(lane, 0, 0, 0)), result_element(uint(running[lane].x)),
                          OUT_TYPE);
            }
        }
    }
}

// Rows are listed by their addresses, and columns by their places in a strip.
void list_box(int row) {
    for (int list = int(gl_LocalInvocationID.x); list < BINS_Y + BINS_X; list += GROUP) {
        Box box = fetch_box(row);
        Level own = level_of(box.image, box.level);
        bool across = list >= BINS_Y;
        bin_lists[list] = ivec2(0);
        if (box.image >= 0 && serves(box)) {
            bin_lists[list] = list_samples(0, along_axis(box, across), int(across), across ? list - BINS_Y : list,
                                           across ? own.size[X] : own.size[Y], across ? -box.reach.z : int(own.origin),
                                           across ? 1 : own.stride[Y]);
        }
        if (list == 0) {
            box_facts = ivec4(serves(box) ? box.level : -1, box.reach.zw, floatBitsToInt(sum_start(box)));
        }
    }
    barrier();
}

void main() {
    uint group = group_index();
    int boxes = live_boxes();
    if (group >= uint(divide_up(OUT_SIZE[C], 4 * CHUNK_ITEMS) * boxes)) {
        return;
    }
    int row = take_digit(group, boxes);
    first_channel = int(group) * 4 * CHUNK_ITEMS;
    list_box(row);
    ivec4 facts = box_facts;
    width = max(facts.z - facts.y, 1);
    int total = facts.x < 0 ? 0 : min(divide_up(OUT_SIZE[C] - first_channel, 4), CHUNK_ITEMS) * BINS_Y;
    int at_once = int(uint(SHARED_CELLS) / uint(width));
    for (int first = 0; first < total; first += at_once) {
        int count = min(total - first, at_once);
        // The loops are built once for each level, so that no load has to choose its buffer.
        [[unroll]] for (int number = 0; number < bound_levels(); number++) {
            if (bound_levels() == 1 || number == facts.x) {
                level = level_of(0, number);
                sum_columns(number, first, count, min(facts.y, level.size[X] - 1));
            }
        }
        barrier();
        sum_bins(row, first, count, facts.w);
        barrier();
    }
}
