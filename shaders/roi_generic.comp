// Any forward ROI operator. An item is one output element. A pass serves one level, and one piece of its map.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "roi.glsl"

#include "box_records.glsl"
#include "source.glsl"
#include "team.glsl"

#include "quantized_samples.glsl"

WRITES(SLOT_OUT, out)
#ifdef LEARNT_OFFSETS
READS(SLOT_INDEX, offsets)
#else
WRITES(SLOT_INDEX, index)
#endif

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

vec2 learnt_shift(int row, ivec4 cell) {
#ifdef LEARNT_OFFSETS
    int kind = cell[C] / (OUT_SIZE[C] / OFFSET_CLASSES);
    ivec4 part = ivec4(2 * kind, 0, cell[H] * OFFSET_PARTS / OUT_SIZE[H], cell[W] * OFFSET_PARTS / OUT_SIZE[W]);
    uint address = address_of(SLOT_INDEX, row, part);
    float scale = intBitsToFloat(OFFSET_SCALE_BITS);
    return vec2(times(offsets_float(address + uint(INDEX_STRIDE[C]), OFFSET_TYPE), scale),
                times(offsets_float(address, OFFSET_TYPE), scale));
#else
    return vec2(0.0);
#endif
}

ivec2 sample_partial(int image, int channel, Taps y, Taps x) {
    uvec4 elements;
    vec4 cells, weights;
    [[unroll]] for (int i = 0; i < 4; i++) {
        elements[i] = source_element(image, ivec4(channel, 0, corner_cell(Sample(y, x), i)));
        cells[i] = element_to_float(elements[i], IN_TYPE);
        weights[i] = corner_weight(Sample(y, x), i);
    }
    if (!is_float(IN_TYPE)) {
        return widen(quantized_sample(elements, weights));
    }
    if (mixes_by_difference()) {
        precise vec2 rows = cells.xz + (cells.yw - cells.xz) * x.fraction;
        precise float mixed = rows.x + (rows.y - rows.x) * y.fraction;
        return float_partial(mixed);
    }
    vec4 products = weights * cells;
    if (REDUCTION != REDUCE_MAX) {
        return float_partial((products.x + products.y) + (products.z + products.w));
    }
    float greatest = max(max(products.x, products.y), max(products.z, products.w));
    return ivec2(rank_of(floatBitsToUint(greatest), TYPE_F32), floatBitsToUint(greatest) >> 31);
}

ivec2 walk_samples(Box box, int row, ivec4 cell) {
    ivec2 bin = cell.zw, size = map_size();
    ivec2 ys = samples_within(box, Y, bin[Y], span_around(box, Y, ivec2(0), size - 1));
    ivec2 xs = samples_within(box, X, bin[X], span_around(box, X, ivec2(0), size - 1));
    vec2 shift = learnt_shift(row, cell);
    int width = xs.y - xs.x;
    bool all_land = ys.y - ys.x == sample_count(box, Y) && width == sample_count(box, X);
    ivec2 partial = empty_partial();
    for (uint tap = uint(team_member()); tap < uint((ys.y - ys.x) * width); tap += uint(TEAM)) {
        ivec2 t = ivec2(ys.x, xs.x) + ivec2(tap / uint(width), tap % uint(width));
        vec2 position = vec2(sample_position(box, Y, bin[Y], t[Y], size[Y], shift[Y]),
                             sample_position(box, X, bin[X], t[X], size[X], shift[X]));
        position = GEOMETRY == BOX_SAMPLES_ROTATED ? turn_sample(box, position) : position;
        Taps y = taps_at(position[Y], size[Y]), x = taps_at(position[X], size[X]);
        if (y.lands && x.lands) {
            partial = combine(partial, sample_partial(box.image, source_channel(cell[C], bin, t), y, x));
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
    ivec4 cell = piece_cell(item, OUT_SIZE, row);
    bool live = item < push.items && row < live_boxes();
    Box box = load_box(live ? row : 0);
    int channel = source_channel(cell[C], cell.zw, ivec2(0));
    bool reads = live && box.image >= 0 && box.level == LEVEL && in_other_piece(box.image, channel);
    bool bad = live && box.image < 0 && (push.flags & FLAG_FIRST) != 0u;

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
    out_store(address_of(SLOT_OUT, row, cell), element, OUT_TYPE);
#ifndef LEARNT_OFFSETS
    if (INDEX_TYPE != 0) {
        index_store_index(address_of(SLOT_INDEX, row, cell), widen(winner_position(partial)), INDEX_TYPE);
    }
#endif
}
