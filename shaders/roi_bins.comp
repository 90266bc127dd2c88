// Whole cells, and averages of bilinear samples. A group takes a few boxes and a chunk of their channels, and lists the
// bins once. With several boxes, SLOT_INDEX has the order in which they come. An item is a bin of LANES channels: one
// piece of each cell if the map has its channels last, and else an element from each of LANES planes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "own_boxes.glsl"
#include "running.glsl"
#include "source.glsl"

ROI_FAST_CONSTANTS

#include "levels.glsl"

const int LISTS = BINS_Y + BINS_X, BINS = BINS_Y * BINS_X, CHUNK_CHANNELS = CHUNK_ITEMS * LANES;

// What its items need of a box: its row, or -1 if another pass serves it; its image among the input's; its level, plus
// 8 times the columns that its bins load at a time; and the result of a bin that reads nothing.
shared ivec4 box_facts[GROUP_BOXES];
shared ivec4 bin_lists[GROUP_BOXES * LISTS];

Level level;
int lane_offsets[LANES];
ivec2 running[LANES];
uint results[LANES];
ivec2 result_indices[LANES];

uvec4 load_cell(int number, uint address) {
    if (IN_WORDS != 0) {
        return level_piece(number, address + uint(lane_offsets[0]), IN_WORDS);
    }
    int per_word = elements_per_word(IN_TYPE);
    uvec4 piece = uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint at = address + uint(lane_offsets[lane]);
        uint element = loose_element(level_piece(number, at, 1).x, at & 3u, IN_TYPE);
        piece[lane / per_word] = with_element(piece[lane / per_word], lane % per_word, element, IN_TYPE);
    }
    return piece;
}

#include "result_runs.glsl"

#include "bin_cells.glsl"
#include "bin_samples.glsl"
#include "bin_stage.glsl"
#include "bin_zeros.glsl"
#include "window_keys.glsl"

ivec4 list_bin(int slot, Box box, bool across, int j) {
    Box along = along_axis(box, across);
    int axis = int(across), size = across ? level.size[X] : level.size[Y];
    if (!has_samples()) {
        ivec2 cells = box.image >= 0 ? bin_cells(along, axis, j, size) : ivec2(0);
        return with_windows(ivec2(cells.x, cells.y - cells.x), across);
    }
    if (box.image < 0 || GEOMETRY == BOX_SAMPLES_ROTATED) {
        return ivec4(0);
    }
    ivec2 list = list_samples(slot, along, axis, j, size, across ? 0 : int(level.origin),
                              across ? level.stride[X] : level.stride[Y]);
    return ivec4(list.x, pad_list(list.x, list.y, across ? row_taps(box) : ROWS_AT_ONCE, across && has_short_rows()), 0,
                 0);
}

void list_boxes(int first, int count) {
    for (uint item = gl_LocalInvocationID.x; item < uint(count * LISTS); item += uint(GROUP)) {
        uint slot = GROUP_BOXES > 1 ? item / uint(LISTS) : 0u;
        int list = int(item - slot * uint(LISTS)), row = first + int(slot);
        if (GROUP_BOXES > 1) {
            row = int(batch_word(slot_origin(SLOT_INDEX) + 4u * uint(row)));
        }
        Box box = fetch_box(row);
        int image = max(box.image, 0) * WINDOW_SIDE * WINDOW_SIDE;
        level = level_of(image, box.level);
        if (serves(box)) {
            bin_lists[item] = list_bin(int(slot), box, list >= BINS_Y, list >= BINS_Y ? list - BINS_Y : list);
        }
        if (list == 0) {
            uint nothing = has_samples() ? floatBitsToUint(sum_start(box))
                                         : as_result(box.image < 0 ? bad_element() : empty_element());
            box_facts[slot] = ivec4(serves(box) ? row : -1, image, box.level + 8 * row_taps(box), nothing);
        }
    }
    barrier();
}

void pool_samples(ivec4 facts, ivec2 bin, ivec2 rows, ivec2 columns) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        running[lane] = ivec2(facts.w, 0);
    }
    if (GEOMETRY != BOX_SAMPLES_ROTATED) {
        add_upright_samples(rows, columns, facts.z >> 3);
    } else {
        Box box = load_box(facts.x);
        if (box.image >= 0) {
            add_turned_samples(box, bin);
        }
    }
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        results[lane] = uint(running[lane].x);
    }
}

void pool_whole_cells(ivec4 facts, int channel, ivec2 bin, ivec4 rows, ivec4 columns) {
    if (rows.y == 0 || columns.y == 0) {
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = uint(facts.w);
            result_indices[lane] = ivec2(-1);
        }
        return;
    }
    uint doubts = KEYED != 0 ? pool_windows(rows, columns) : pool_cells(rows.xy, columns.xy);
    if (doubts != 0u) {
        int spacing = CHANNEL_RULE == CHANNEL_BY_BIN ? CHANNEL_GRID_Y * CHANNEL_GRID_X : 1;
        settle_zeros(bitfieldExtract(doubts, 0, min(OUT_SIZE[C] - channel, LANES)), facts.y,
                     source_channel(channel, bin, ivec2(0)), spacing, rows.xx + ivec2(0, rows.y),
                     columns.xx + ivec2(0, columns.y));
    }
}

void pool_bin(int slot, ivec4 facts, int channel, ivec2 bin) {
    level = level_of(facts.y, facts.z & 7);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        int own = OUT_SIZE[C] % LANES == 0 ? channel + lane : min(channel + lane, OUT_SIZE[C] - 1);
        lane_offsets[lane] = source_channel(own, bin, ivec2(0)) * level.channel_stride;
        running[lane] = running_start();
    }
    ivec4 rows = bin_lists[slot * LISTS + bin[Y]], columns = bin_lists[slot * LISTS + BINS_Y + bin[X]];
    if (has_samples()) {
        pool_samples(facts, bin, rows.xy, columns.xy);
    } else {
        pool_whole_cells(facts, channel, bin, rows, columns);
    }
}

void pool_box(int slot, ivec4 facts, int first_channel) {
    for (uint item = gl_LocalInvocationID.x; item < uint(BINS * CHUNK_ITEMS); item += uint(GROUP)) {
        uint rest = item;
        int fastest = take_digit(rest, CHANNELS_LAST != 0 ? CHUNK_ITEMS : BINS);
        int bin = CHANNELS_LAST != 0 ? int(rest) : fastest, own = (CHANNELS_LAST != 0 ? fastest : int(rest)) * LANES;
        ivec4 cell = ivec4(first_channel + own, 0, uint(bin) / uint(BINS_X), uint(bin) % uint(BINS_X));
        if (OUT_SIZE[C] % CHUNK_CHANNELS != 0 && cell[C] >= OUT_SIZE[C]) {
            continue;
        }
        pool_bin(slot, facts, cell[C], cell.zw);
        if (STAGE_PITCH != 0) {
            stage_results(own, bin);
        }
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            if (STAGE_PITCH == 0 && (OUT_SIZE[C] % LANES == 0 || cell[C] + lane < OUT_SIZE[C])) {
                store_from(facts.x, cell + ivec4(lane, 0, 0, 0), lane);
            }
        }
    }
}

void main() {
    uint group = group_index();
    int chunks = divide_up(OUT_SIZE[C], CHUNK_CHANNELS), boxes = live_boxes(), runs = divide_up(boxes, GROUP_BOXES);
    if (group >= uint(chunks * runs)) {
        return;
    }
    // One chunk of every box comes before the next, so that the cache has only that chunk of the map to hold.
    int first_box = take_digit(group, runs) * GROUP_BOXES, first_channel = int(group) * CHUNK_CHANNELS;
    int count = GROUP_BOXES > 1 ? min(boxes - first_box, GROUP_BOXES) : 1;
    list_boxes(first_box, count);
    for (int slot = 0; slot < count; slot++) {
        ivec4 facts = box_facts[slot];
        bool served = bound_levels() == LEVELS || facts.x >= 0;
        if (served) {
            pool_box(slot, facts, first_channel);
        }
        if (STAGE_PITCH != 0) {
            barrier();
        }
        if (STAGE_PITCH != 0 && served) {
            drain_stage(facts.x, first_channel);
        }
        if (STAGE_PITCH != 0 && GROUP_BOXES > 1) {
            barrier();
        }
    }
}
