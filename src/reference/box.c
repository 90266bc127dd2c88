#include "reference/box.h"

#define PI 3.14159265358979323846

static bool read_image(const vkp_stage_run *run, int64_t row, float first_value, int64_t *image) {
    const int64_t images = run->maps[VKP_INPUT].map.size[AXIS_N];
    if (!run->stage->roi.batch_in_boxes) {
        *image = vkp_load_index(&run->maps[VKP_BATCH_INDICES], &(vkp_cell){{row}});
    } else {
        *image = fabsf(first_value) <= (float)VKP_MAX_AXIS_SIZE ? (int64_t)first_value : -1;
    }
    return *image >= 0 && *image < images;
}

static bool choose_level(const vkp_roi *roi, const float corners[4], int32_t *level) {
    const float area = roi->geometry == BOX_SAMPLES_ROTATED ? corners[2] * corners[3]
                                                            : (corners[2] - corners[0]) * (corners[3] - corners[1]);
    *level = 0;
    if (roi->levels == 1) {
        return true;
    }
    while (*level < roi->levels && isfinite(roi->least_area[*level + 1]) && area >= roi->least_area[*level + 1]) {
        ++*level;
    }
    return area >= 0 && *level < roi->levels;
}

static bool is_usable(const vkp_roi *roi, const vkp_box_axis *axis) {
    if (fabsf(axis->from * axis->scale) > VKP_MAX_COORDINATE || fabsf(axis->to * axis->scale) > VKP_MAX_COORDINATE) {
        return false;
    }
    return !roi->must_fit ||
           (axis->from >= 0 && axis->from <= axis->to &&
            vkp_geometry_round(roi, axis->to * axis->scale) <= vkp_geometry_round(roi, (float)axis->cells));
}

bool vkp_box_read(const vkp_stage_run *run, int64_t row, vkp_box *box) {
    const vkp_roi *roi = &run->stage->roi;
    const vkp_host_map *boxes = &run->maps[VKP_BOXES];
    float values[6] = {0};
    for (int64_t column = 0; column < boxes->map.size[AXIS_C]; ++column) {
        values[column] = vkp_load(boxes, &(vkp_cell){{row, column}});
        if (!isfinite(values[column])) {
            return false;
        }
    }
    const float *corners = roi->batch_in_boxes ? values + 1 : values;
    *box = (vkp_box){.roi = roi};
    if (!read_image(run, row, values[0], &box->image) || !choose_level(roi, corners, &box->level)) {
        return false;
    }
    for (int32_t axis = ROI_Y; axis <= ROI_X; ++axis) {
        box->axis[axis] = (vkp_box_axis){
            .from = corners[1 - axis] * roi->box_unit,
            .to = corners[3 - axis] * roi->box_unit,
            .scale = roi->scale[box->level][axis],
            .cells = run->maps[VKP_INPUT + box->level].map.size[AXIS_H + axis],
            .bins = run->maps[VKP_OUTPUT].map.size[AXIS_H + axis],
        };
    }
    const double radians = (float)(values[5] * PI / 180);
    box->cosine = (float)cos(radians);
    box->sine = (float)sin(radians);
    return is_usable(roi, &box->axis[ROI_Y]) && is_usable(roi, &box->axis[ROI_X]);
}

/* Rounded corners are subtracted as integers: their difference may pass 2^24. */
static int64_t rounded_length(const vkp_roi *roi, float low, float high) {
    const int64_t extra = roi->geometry == BOX_CELLS_ROUNDED_CORNERS ? roi->end_extra : 1;
    return vkp_max((int64_t)roundf(high) - (int64_t)roundf(low) + extra, 1);
}

vkp_extent vkp_box_extent(const vkp_box *box, int32_t roi_axis) {
    const vkp_roi *roi = box->roi;
    const vkp_box_axis *axis = &box->axis[roi_axis];
    const float low = vkp_geometry_round(roi, axis->from * axis->scale);
    const float high = vkp_geometry_round(roi, axis->to * axis->scale);
    switch (roi->geometry) {
    case BOX_CELLS_ROUNDED_CORNERS:
    case BOX_CELLS_ABSOLUTE_EDGES:
    case BOX_CELLS_INTEGER_EDGES:
        return (vkp_extent){roundf(low), vkp_geometry_round(roi, (float)rounded_length(roi, low, high))};
    case BOX_CELLS_ROUNDED_LENGTH:
        return (vkp_extent){roundf(low), fmaxf(roundf((axis->to - axis->from) * axis->scale), 1)};
    case BOX_CELLS_ROUNDED_PIXELS:
    case BOX_SAMPLES_SHIFTED: {
        const float offset = roi->geometry == BOX_SAMPLES_SHIFTED ? 0.5F : 0;
        const float start = roundf(axis->from) * axis->scale - offset;
        return (vkp_extent){start, fmaxf(((roundf(axis->to) + 1) * axis->scale - offset) - start, 0.1F)};
    }
    case BOX_SAMPLES_CENTRED: {
        const float start = low - roi->pixel_offset;
        const float length = (high - roi->pixel_offset) - start;
        return (vkp_extent){start, roi->at_least_one_cell ? fmaxf(length, 1) : length};
    }
    case BOX_SAMPLES_ROTATED:
        return (vkp_extent){-high / 2, high};
    case BOX_SAMPLES_STEPPED:
        return (vkp_extent){low, fmaxf(vkp_geometry_round(roi, high - low), 1)};
    default: /* The corners are fractions. */
        return (vkp_extent){low * (float)(axis->cells - 1), (high - low) * (float)(axis->cells - 1)};
    }
}

void vkp_box_turn(const vkp_box *box, float u, float v, float *x, float *y) {
    const float centre_x = box->axis[ROI_X].from * box->axis[ROI_X].scale - box->roi->pixel_offset;
    const float centre_y = box->axis[ROI_Y].from * box->axis[ROI_Y].scale - box->roi->pixel_offset;
    *x = (v * box->sine + u * box->cosine) + centre_x;
    *y = (v * box->cosine - u * box->sine) + centre_y;
}

/* Edge `j` of the bins, rounded down for the start of a bin and up for the end of one. A double holds it exactly. */
static double bin_edge(const vkp_box *box, const vkp_box_axis *axis, vkp_extent extent, int64_t j, bool is_end) {
    const vkp_roi *roi = box->roi;
    float (*const to_whole)(float) = is_end ? ceilf : floorf;
    const float bin = vkp_geometry_round(roi, extent.length / vkp_geometry_round(roi, (float)axis->bins));
    switch (roi->geometry) {
    case BOX_CELLS_ROUNDED_CORNERS:
        return (double)extent.start + to_whole((float)j * bin);
    case BOX_CELLS_ROUNDED_LENGTH:
        return (double)extent.start + floorf(((float)j / (float)axis->bins) * extent.length);
    case BOX_CELLS_INTEGER_EDGES: {
        const int64_t product = j * rounded_length(roi, axis->from * axis->scale, axis->to * axis->scale);
        return extent.start +
               (double)(is_end ? vkp_ceil_divide(product, axis->bins) : vkp_floor_divide(product, axis->bins));
    }
    default: /* The start is added before the rounding. */
        return to_whole(
            vkp_geometry_round(roi, vkp_geometry_round(roi, bin * vkp_geometry_round(roi, (float)j)) + extent.start));
    }
}

static int64_t clamp_edge(double edge, int64_t limit) {
    if (edge >= (double)limit) {
        return limit;
    }
    return edge > 0 ? (int64_t)edge : 0;
}

vkp_span vkp_bin_cells(const vkp_box *box, int32_t roi_axis, int64_t j, int64_t limit) {
    const vkp_extent extent = vkp_box_extent(box, roi_axis);
    const int64_t begin = clamp_edge(bin_edge(box, &box->axis[roi_axis], extent, j, false), limit);
    const int64_t end = clamp_edge(bin_edge(box, &box->axis[roi_axis], extent, j + 1, true), limit);
    return (vkp_span){begin, vkp_max(end - begin, 0), 1};
}

int64_t vkp_bin_channel(const vkp_roi *roi, const vkp_cell *output) {
    if (roi->channel_rule != CHANNEL_BY_BIN) {
        return output->at[AXIS_C];
    }
    const int64_t rows = roi->channel_grid[ROI_Y];
    const int64_t columns = roi->channel_grid[ROI_X];
    return (output->at[AXIS_C] * rows + vkp_min(output->at[AXIS_H], rows - 1)) * columns +
           vkp_min(output->at[AXIS_W], columns - 1);
}
