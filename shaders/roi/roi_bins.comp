// Whole cells, and averages of upright bilinear samples. A group takes a few parts of a box, and lists its bins once.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi/bin_sums.glsl"
#include "roi/bin_taps.glsl"
#include "roi/box_parts.glsl"

#include "roi/own_boxes.glsl"

const int LISTS = BINS_Y + BINS_X;

// What its items need of the box: its row, or -1 if another pass serves it; its image among the input's; its level,
// plus 8 times the columns that its bins load at a time; and the result of a bin that reads nothing.
shared ivec4 box_facts;
shared ivec4 bin_lists[LISTS];

Level level;

#include "roi/bin_doubts.glsl"
#include "roi/bin_stage.glsl"
#include "roi/roi_bins/bin_cells.glsl"
#include "roi/roi_bins/bin_samples.glsl"
#include "roi/roi_bins/window_keys.glsl"

ivec4 list_bin(Box box, bool across, int j) {
    Box along = along_axis(box, across);
    int axis = int(across), size = across ? level.size[X] : level.size[Y];
    if (!has_samples()) {
        ivec2 cells = box.image >= 0 ? bin_cells(along, axis, j, size) : ivec2(0);
        return with_windows(ivec2(cells.x, cells.y - cells.x), across);
    }
    if (box.image < 0) {
        return ivec4(0);
    }
    ivec2 list =
        list_samples(along, axis, j, size, across ? 0 : int(level.origin), across ? level.stride[X] : level.stride[Y]);
    return ivec4(list.x, pad_list(list.x, list.y, across ? row_taps(box) : ROWS_AT_ONCE, across && has_short_rows()), 0,
                 0);
}

void list_box(int row) {
    for (int list = int(gl_LocalInvocationID.x); list < LISTS; list += GROUP) {
        Box box = fetch_box(row);
        int image = max(box.image, 0) * WINDOW_SIDE * WINDOW_SIDE;
        level = level_of(image, box.level);
        if (serves(box)) {
            bin_lists[list] = list_bin(box, list >= BINS_Y, list >= BINS_Y ? list - BINS_Y : list);
        }
        if (list == 0) {
            uint nothing = has_samples() ? floatBitsToUint(sum_start(box))
                                         : as_result(box.image < 0 ? bad_element() : empty_element());
            box_facts = ivec4(serves(box) ? row : -1, image, box.level + 8 * row_taps(box), nothing);
        }
    }
    barrier();
}

void pool_whole_cells(ivec4 facts, int channel, ivec4 rows, ivec4 columns) {
    if (rows.y == 0 || columns.y == 0) {
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            results[lane] = uint(facts.w);
            result_indices[lane] = ivec2(-1);
        }
        return;
    }
    uint doubts = WINDOW_SIDE > 1 ? pool_windows(rows, columns) : pool_cells(rows.xy, columns.xy);
    if (doubts != 0u) {
        settle_maxima(bitfieldExtract(doubts, 0, min(OUT_SIZE[C] - channel, LANES)), facts.y, channel,
                      rows.xx + ivec2(0, rows.y), columns.xx + ivec2(0, columns.y),
                      WINDOW_SIDE == 1 && doubts >= MET_NAN);
    }
    if (REDUCTION == REDUCE_MAX && MAX_RULE == MAX_FIRST_CELL && is_float(IN_TYPE)) {
        keep_first_nans(ivec2(rows.x, columns.x));
    }
}

void pool_bin(ivec4 facts, ivec4 cell) {
    level = level_of(facts.y, facts.z & 7);
    aim_lanes(cell, level.channel_stride);
    ivec4 rows = bin_lists[cell[H]], columns = bin_lists[BINS_Y + cell[W]];
    if (has_samples()) {
        pool_samples(rows.xy, columns.xy, facts.z >> 3, intBitsToFloat(facts.w));
    } else {
        pool_whole_cells(facts, cell[C], rows, columns);
    }
}

void pool_items(ivec4 facts) {
    for (uint item = gl_LocalInvocationID.x; item < uint(PART_ITEMS); item += uint(GROUP)) {
        ivec2 place = item_place(item);
        ivec4 cell = part_cell(place.x, place.y);
        if (!is_output(cell)) {
            continue;
        }
        pool_bin(facts, cell);
        deliver_results(facts.x, place);
    }
}

void pool_part() {
    ivec4 facts = box_facts;
    bool served = bound_levels() == LEVELS || facts.x >= 0;
    if (served) {
        pool_items(facts);
    }
    if (STAGE_PITCH != 0) {
        barrier();
    }
    if (STAGE_PITCH != 0 && served) {
        drain_stage(facts.x);
    }
    if (STAGE_PITCH != 0 && GROUP_PARTS > 1) {
        barrier();
    }
}

void main() {
    int row, first_part;
    if (!find_work(row, first_part)) {
        return;
    }
    list_box(row);
    int parts = GROUP_PARTS > 1 ? min(parts_per_box() - first_part, GROUP_PARTS) : 1;
    for (int part = 0; part < parts; part++) {
        start_part(first_part + part);
        pool_part();
    }
}
