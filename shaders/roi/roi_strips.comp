// Averages of bilinear samples, straight from a map with its channels first. A group takes one box and a chunk of its
// strips, in two steps. First each row of bins is summed down every column that the box reaches, so that loads run
// along the map's rows; that gives a strip in shared memory. Then each bin is summed along its strip.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi/bin_sums.glsl"
#include "roi/bin_taps.glsl"
#include "roi/levels.glsl"

#include "roi/own_boxes.glsl"

WRITES(SLOT_OUT, out)

// An invocation sums four cells of a strip, for four channels, and each cell goes to its own plane. Strips are numbered
// by their row of bins, and then by their channels. The pitch spreads neighbouring cells over the banks.
const int PLANE_PITCH = GROUP + 2;
shared vec4 strips[4 * PLANE_PITCH];

// Lists end with a mark, since drivers unroll a counted loop for more passes than these have. Rows are listed by their
// addresses, and columns by their places in the first strip.
const int END_OF_LIST = -1;
shared ivec2 bin_lists[BINS_Y + BINS_X];

// The box's level among the bound ones, or -1 if another pass serves it; its strips' first column; the invocations to
// a strip; and what its sums start from.
shared ivec4 box_facts;

vec4 column_sums[4];
uvec4 row_vectors[16 * ROWS_AT_ONCE];
float row_weights[ROWS_AT_ONCE];

int vector_shift(int number) {
    return VECTOR_SHIFTS >> 2 * number & 3;
}

// Each step has half of the terms that may be added plainly.
bool is_long(ivec2 list, int samples) {
    return (samples == 0 || 4 * samples > PLAIN_TERMS) && 2 * list.y > PLAIN_TERMS;
}

void add_compensated(inout vec4 sums, inout vec4 errors, vec4 terms) {
    [[unroll]] for (int lane = 0; lane < 4; lane++) {
        ivec2 partial = add_term(floatBitsToInt(vec2(sums[lane], errors[lane])), terms[lane], true);
        sums[lane] = intBitsToFloat(partial.x);
        errors[lane] = intBitsToFloat(partial.y);
    }
}

// Where cell k of an invocation's four lies in a row. With small vectors it takes several, a strip's width apart.
int column_offset(Level level, int shift, ivec4 facts, int member, int k) {
    int vector = facts.y + ((k >> shift) * facts.z + member << shift);
    return (min(vector, level.size[X] - (1 << shift)) + (k & (1 << shift) - 1)) * level.stride[X];
}

// `down` is the list's entry at `first`.
void load_rows(int number, ivec4 columns, ivec4 channels, int first, ivec2 down) {
    int cells = 1 << vector_shift(number), words = cells * type_bytes(IN_TYPE) / 4;
    [[unroll]] for (int row = 0; row < ROWS_AT_ONCE; row++) {
        down = row == 0 ? down : taps[first + row];
        row_weights[row] = intBitsToFloat(down.y);
        [[unroll]] for (int i = 0; i < 16; i += cells) {
            uint address = uint(columns[i % 4] + channels[i / 4] + down.x);
            uvec4 vector = level_vector(number, address, max(words, 1));
            row_vectors[16 * row + i] = words == 0 ? element_as_vector(vector.x, address, IN_TYPE) : vector;
        }
    }
}

void add_loaded_rows(int number) {
    int cells = 1 << vector_shift(number);
    [[unroll]] for (int i = 0; i < 16 * ROWS_AT_ONCE; i++) {
        column_sums[i % 4][i / 4 % 4] +=
            row_weights[i / 16] * vector_float(row_vectors[i - i % cells], i % cells, IN_TYPE);
    }
}

void sum_short_columns(int number, ivec4 columns, ivec4 channels, int first) {
    [[unroll]] for (int k = 0; k < 4; k++) {
        column_sums[k] = vec4(0.0);
    }
    ivec2 down = taps[first];
    if (down.x != END_OF_LIST) {
        load_rows(number, columns, channels, first, down);
        for (down = taps[first += ROWS_AT_ONCE]; down.x != END_OF_LIST; down = taps[first += ROWS_AT_ONCE]) {
            add_loaded_rows(number);
            load_rows(number, columns, channels, first, down);
        }
        add_loaded_rows(number);
    }
    [[unroll]] for (int k = 0; k < 4; k++) {
        strips[k * PLANE_PITCH + int(gl_LocalInvocationID.x)] = column_sums[k];
    }
}

vec4 sum_long_column(int number, int column, ivec4 channels, int first) {
    vec4 sums = vec4(0.0), errors = vec4(0.0);
    for (ivec2 down = taps[first]; down.x != END_OF_LIST; down = taps[++first]) {
        vec4 values;
        [[unroll]] for (int lane = 0; lane < 4; lane++) {
            uint address = uint(column + channels[lane] + down.x);
            values[lane] =
                element_to_float(loose_element(level_vector(number, address, 1).x, address & 3u, IN_TYPE), IN_TYPE);
        }
        add_compensated(sums, errors, intBitsToFloat(down.y) * values);
    }
    return sums;
}

void sum_columns(int number, ivec4 facts, uint strip, int member) {
    Level level = level_of(0, number);
    ivec2 rows = bin_lists[take_digit(strip, BINS_Y)];
    ivec4 channels = 4 * int(strip) + ivec4(0, 1, 2, 3), columns;
    channels = (OUT_SIZE[C] % 4 == 0 ? channels : min(channels, OUT_SIZE[C] - 1)) * level.channel_stride;
    [[unroll]] for (int k = 0; k < 4; k++) {
        columns[k] = column_offset(level, vector_shift(number), facts, member, k);
    }
    if (!is_long(rows, SAMPLES_Y)) {
        sum_short_columns(number, columns, channels, rows.x);
        return;
    }
    [[dont_unroll]] for (int k = 0; k < 4; k++) {
        int column = column_offset(level, vector_shift(number), facts, member, k);
        strips[k * PLANE_PITCH + int(gl_LocalInvocationID.x)] = sum_long_column(number, column, channels, rows.x);
    }
}

vec4 sum_bin(int strip_start, int first, float start, bool compensated) {
    vec4 sums = vec4(start), errors = vec4(0.0);
    for (ivec2 across = taps[first]; across.x != END_OF_LIST; across = taps[++first]) {
        vec4 terms = intBitsToFloat(across.y) * strips[strip_start + across.x];
        if (compensated) {
            add_compensated(sums, errors, terms);
        } else {
            sums += terms;
        }
    }
    return sums;
}

void sum_bins(int row, ivec4 facts, int first_strip, int count) {
    for (uint item = gl_LocalInvocationID.x; item < uint(count * BINS_X); item += uint(GROUP)) {
        uint strip = item;
        ivec4 cell = ivec4(0, 0, 0, take_digit(strip, BINS_X));
        uint quad = uint(first_strip) + strip;
        cell[H] = take_digit(quad, BINS_Y);
        cell[C] = 4 * int(quad);
        ivec2 columns = bin_lists[BINS_Y + cell[W]];
        vec4 sums;
        if (is_long(columns, SAMPLES_X)) {
            sums = sum_bin(int(strip) * facts.z, columns.x, intBitsToFloat(facts.w), true);
        } else {
            sums = sum_bin(int(strip) * facts.z, columns.x, intBitsToFloat(facts.w), false);
        }
        uint address = address_of(SLOT_OUT, row, cell);
        [[unroll]] for (int lane = 0; lane < 4; lane++) {
            if ((OUT_SIZE[C] % 4 == 0 || cell[C] + lane < OUT_SIZE[C]) && in_region(cell + ivec4(lane, 0, 0, 0))) {
                out_store(address + uint(lane * OUT_STRIDE[C]), float_to_element(sums[lane], OUT_TYPE), OUT_TYPE);
            }
        }
    }
}

// The inverse of column_offset.
int place_of_column(int column, int shift, int members) {
    int vector = column >> shift,
        turn = int(vector >= members) + int(vector >= 2 * members) + int(vector >= 3 * members);
    return ((turn << shift) + (column & (1 << shift) - 1)) * PLANE_PITCH + vector - turn * members;
}

void list_box(int row) {
    for (int i = int(gl_LocalInvocationID.x); i < BINS_Y + BINS_X; i += GROUP) {
        Box box = fetch_box(row);
        Level level = level_of(box.image, box.level);
        int shift = vector_shift(level.number), first = min(box.reach.z, level.size[X] - 1) & -(1 << shift);
        int members = divide_up(max(box.reach.w - first, 1), 4);
        bool across = i >= BINS_Y;
        ivec2 list = ivec2(i, 0);
        if (box.image >= 0 && serves(box)) {
            list = list_samples(along_axis(box, across), int(across), across ? i - BINS_Y : i,
                                across ? level.size[X] : level.size[Y], across ? -first : int(level.origin),
                                across ? 1 : level.stride[Y]);
        }
        list.y = across ? list.y : pad_list(list.x, list.y, ROWS_AT_ONCE, false);
        for (int t = list.x; across && t < list.x + list.y; t++) {
            taps[t].x = place_of_column(taps[t].x, shift, members);
        }
        taps[list.x + list.y].x = END_OF_LIST;
        bin_lists[i] = list;
        if (i == 0) {
            box_facts = ivec4(serves(box) ? level.number : -1, first, members, floatBitsToInt(sum_start(box)));
        }
    }
    barrier();
}

void main() {
    uint group = group_index();
    int boxes = own_rows().y, box_strips = divide_up(OUT_SIZE[C], 4) * BINS_Y;
    if (group >= uint(divide_up(box_strips, CHUNK_ITEMS) * boxes)) {
        return;
    }
    int row = own_rows().x + take_digit(group, boxes), first_strip = int(group) * CHUNK_ITEMS;
    list_box(row);
    ivec4 facts = box_facts;
    uint own_strip = gl_LocalInvocationID.x;
    int member = take_digit(own_strip, facts.z), at_once = int(uint(GROUP) / uint(facts.z));
    int end = facts.x < 0 ? 0 : min(first_strip + CHUNK_ITEMS, box_strips);
    for (int first = first_strip; first < end; first += at_once) {
        int count = min(end - first, at_once);
        // The loops are built once for each level, so that no load has to choose its buffer.
        [[unroll]] for (int number = 0; number < bound_levels(); number++) {
            if (own_strip < uint(count) && (bound_levels() == 1 || number == facts.x)) {
                sum_columns(number, facts, uint(first) + own_strip, member);
            }
        }
        barrier();
        sum_bins(row, facts, first, count);
        barrier();
    }
}
