// Any backward ROI operator. An item is one input cell, which visits a run of boxes in order.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "box_records.glsl"
#include "gradient.glsl"
#include "indices.glsl"
#include "roi_gradient/box_gradient.glsl"

READS(SLOT_INDEX, winners)

float rotated_weight(Box box, ivec2 bin, ivec2 cell) {
    ivec2 ys = samples_within(box, Y, bin[Y], span_around(box, Y, cell, cell));
    ivec2 xs = samples_within(box, X, bin[X], span_around(box, X, cell, cell)), size = map_size();
    int width = xs.y - xs.x;
    float weight = 0.0;
    for (int tap = 0; tap < (ys.y - ys.x) * width; tap++) {
        Sample four = sample_of(box, bin, ivec2(ys.x + tap / width, xs.x + tap % width), vec2(0.0), size);
        weight += weight_on(four.y, cell[Y]) * weight_on(four.x, cell[X]);
    }
    return weight / max(float(sample_count(box, Y)) * float(sample_count(box, X)), 1.0);
}

ivec2 add_box(ivec2 sum, Box box, int row, ivec4 cell) {
    ivec2 place = cell.zw;
    ivec2 ys = own_bin_rows(bins_within(box, Y, span_around(box, Y, place, place))),
          xs = bins_within(box, X, span_around(box, X, place, place));
    uint channel = uint(cell[C]);
    if (CHANNEL_RULE == CHANNEL_BY_BIN) {
        xs = take_digit(channel, CHANNEL_GRID_X) + ivec2(0, 1);
        ys = take_digit(channel, CHANNEL_GRID_Y) + ivec2(0, 1);
    }
    for (int i = ys.x; i < ys.y; i++) {
        float row_weight = GEOMETRY == BOX_SAMPLES_ROTATED ? 1.0 : bin_weight(box, Y, i, place[Y]);
        for (int j = xs.x; j < xs.y && row_weight != 0.0; j++) {
            float weight = GEOMETRY == BOX_SAMPLES_ROTATED ? rotated_weight(box, ivec2(i, j), place)
                                                           : row_weight * bin_weight(box, X, j, place[X]);
            ivec4 bin = ivec4(channel, 0, i, j);
            if (weight != 0.0 && (INDEX_TYPE == 0 || winners_index(address_of(SLOT_INDEX, row, bin), INDEX_TYPE) ==
                                                         widen(position_in_plane(cell, IN_SIZE)))) {
                sum = add_float_partials(sum, float_partial(weight * output_gradient(row, bin)));
            }
        }
    }
    return sum;
}

void main() {
    uint item = invocation_index();
    if (item >= push.items) {
        return;
    }
    int image, end = min(push.other_begin[0] + push.other_extent[0], live_boxes());
    ivec4 cell = piece_cell(item, IN_SIZE, image);
    ivec2 sum = ivec2(0);
    for (int row = push.other_begin[0]; row < end; row++) {
        Box box = load_box(row);
        if (box.image == image && box.level == LEVEL && reaches(box, cell.zw, cell.zw)) {
            sum = add_box(sum, box, row, cell);
        }
    }
    store_gradient(image, cell, float_total(sum));
}
