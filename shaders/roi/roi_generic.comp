// Any forward ROI operator. An item is one output element. A pass serves one level, and one piece of its map.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "convert.glsl"
#include "indices.glsl"
#include "roi/quantized_samples.glsl"
#include "sample_values.glsl"
#include "source.glsl"
#include "team.glsl"

WRITES(SLOT_OUT, out)
WRITES(SLOT_INDEX, index)

// Reduces every `members`-th of the cells in the given rows and columns.
ivec2 walk_cells(int image, int channel, ivec2 rows, ivec2 columns, int member, int members) {
    int width = columns.y - columns.x;
    ivec2 partial = empty_partial(), offset = ivec2(0);
    for (uint tap = uint(member); tap < uint((rows.y - rows.x) * width); tap += uint(members)) {
        if (members > 1) {
            offset = ivec2(tap / uint(width), tap % uint(width));
        }
        ivec4 cell = ivec4(channel, 0, ivec2(rows.x, columns.x) + offset);
        partial =
            combine(partial, cell_partial(source_element(image, cell), position_in_plane(cell, IN_SIZE), tap == 0u));
        offset = offset[X] + 1 < width ? offset + ivec2(0, 1) : ivec2(offset[Y] + 1, 0);
    }
    return partial;
}

uint finish_cells(ivec2 partial, ivec2 rows, ivec2 columns) {
    ivec2 cells = ivec2(rows.y - rows.x, columns.y - columns.x);
    return cells[Y] == 0 || cells[X] == 0 ? empty_element() : finish_partial(partial, bin_counts(cells, cells));
}

ivec2 sample_partial(int image, int channel, Sample four) {
    vec4 cells, weights = corner_weights(four);
    [[unroll]] for (int i = 0; i < 4; i++) {
        cells[i] = element_to_float(source_element(image, ivec4(channel, 0, corner_cell(four, i))), IN_TYPE);
    }
    if (!is_float(IN_TYPE)) {
        ivec4 products = quantized_weights(weights) * (ivec4(cells) - IN_ZERO_POINT);
        return widen(products.x + products.y + products.z + products.w);
    }
    uint bits = floatBitsToUint(with_sample(no_samples(), cells, weights, vec2(four.y.fraction, four.x.fraction)));
    return REDUCTION == REDUCE_MAX ? ivec2(rank_of(bits, TYPE_F32), bits >> 31) : ivec2(bits, 0);
}

// Samples are not numbered through their bin: a rotated one on a long map may have more than 32 bits can count.
ivec2 later_sample(ivec2 offset, int steps, int row_length) {
    uint rows = uint(offset[X] + steps);
    int column = take_digit(rows, max(row_length, 1));
    return ivec2(offset[Y] + int(rows), column);
}

ivec2 walk_samples(Box box, int row, ivec4 cell) {
    ivec4 near = samples_near_map(box, cell.zw);
    vec2 shift = learnt_shift(row, cell);
    bool all_land = near.z == sample_count(box, Y) && near.w == sample_count(box, X);
    ivec2 partial = empty_partial();
    ivec2 offset = later_sample(ivec2(0), team_member(), near.w);
    for (; offset[Y] < near.z && near.w > 0; offset = later_sample(offset, TEAM, near.w)) {
        ivec2 t = near.xy + offset;
        Sample four = sample_of(box, cell.zw, t, shift, map_size());
        if (four.y.lands && four.x.lands) {
            partial = combine(partial, sample_partial(box.image, source_channel(cell[C], cell.zw, t), four));
        } else {
            all_land = false;
        }
    }
    // A sample off the map is 0, which a sum ignores and a maximum does not.
    return REDUCTION == REDUCE_MAX && !all_land ? combine(partial, ivec2(0)) : partial;
}

int samples_landing(Box box, int axis, int j, float shift) {
    int landing = 0, size = map_size()[axis];
    for (int t = 0; t < sample_count(box, axis); t++) {
        landing += int(taps_at(sample_position(box, axis, j, t, size, shift), size).lands);
    }
    return landing;
}

uint finish_samples(ivec2 partial, Box box, int row, ivec4 cell) {
    ivec2 samples = ivec2(sample_count(box, Y), sample_count(box, X)), landing = samples;
    if (samples[Y] <= 0 || samples[X] <= 0) {
        return sampleless_element(samples);
    }
    if (!is_float(IN_TYPE)) {
        return finish_quantized_samples(partial, samples);
    }
    if (REDUCTION == REDUCE_MAX) {
        return float_to_element(uintBitsToFloat(uint(abs(partial.x)) | uint(partial.y) << 31), OUT_TYPE);
    }
    if (DIVISOR_RULE == DIVIDE_BY_CELLS) {
        vec2 shift = learnt_shift(row, cell);
        landing = ivec2(samples_landing(box, Y, cell[H], shift[Y]), samples_landing(box, X, cell[W], shift[X]));
    }
    return finish_partial(partial, bin_counts(landing, samples));
}

void main() {
    uint item = team_item();
    int row;
    ivec4 place = piece_cell(item, OUT_SIZE, row), cell = result_cell(place);
    bool live = item < push.items && row < live_boxes();
    Box box = load_box(live ? row : 0);
    int channel = source_channel(cell[C], cell.zw, ivec2(0));
    bool has_bin = box.image >= 0 && !in_border(cell);
    bool reads = live && has_bin && box.level == LEVEL && in_other_piece(box.image, channel);
    bool bad = live && !has_bin && (push.flags & FLAG_FIRST) != 0u;

    ivec2 partial = empty_partial(), rows, columns;
    if (reads && has_samples()) {
        partial = walk_samples(box, row, cell);
    } else if (reads) {
        rows = bin_cells(box, Y, cell[H], IN_SIZE[H]);
        columns = bin_cells(box, X, cell[W], IN_SIZE[W]);
        partial = walk_cells(box.image, channel, rows, columns, team_member(), TEAM);
    }
    partial = team_combine(partial);
    if (team_member() != 0 || !(reads || bad)) {
        return;
    }
    uint element = bad             ? bad_element()
                   : has_samples() ? finish_samples(partial, box, row, cell)
                                   : finish_cells(partial, rows, columns);
    out_store(address_of(SLOT_OUT, row, place), converted_element(element, cell), STORED_TYPE);
    if (INDEX_TYPE != 0) {
        index_store_index(address_of(SLOT_INDEX, row, cell), widen(winner_position(partial)), INDEX_TYPE);
    }
}
