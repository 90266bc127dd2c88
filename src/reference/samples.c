#include "reference/samples.h"

/* With up to this many samples on an axis, trying each is quicker than searching for those that land. */
#define FEW_SAMPLES 8

vkp_sampler vkp_sampler_of(const vkp_stage_run *run, const vkp_box *box) {
    const vkp_roi *roi = box->roi;
    vkp_sampler sampler = {.run = run, .box = box};
    for (int32_t i = ROI_Y; i <= ROI_X; ++i) {
        vkp_sample_axis *axis = &sampler.axis[i];
        axis->extent = vkp_box_extent(box, i);
        axis->bin = vkp_geometry_round(roi, axis->extent.length / vkp_geometry_round(roi, (float)box->axis[i].bins));
        axis->count = roi->samples[i] > 0 ? roi->samples[i] : (int64_t)ceilf(axis->bin);
    }
    return sampler;
}

static float stepped_position(const vkp_roi *roi, const vkp_sample_axis *axis, int64_t j, int64_t t) {
    const float step = vkp_geometry_round(roi, axis->bin / vkp_geometry_round(roi, (float)axis->count));
    const float passed = vkp_geometry_round(roi, axis->bin * vkp_geometry_round(roi, (float)j));
    const float start = vkp_geometry_round(roi, passed + axis->extent.start);
    const float first = vkp_geometry_round(roi, start + vkp_geometry_round(roi, step / 2));
    return vkp_geometry_round(roi, first + vkp_geometry_round(roi, step * vkp_geometry_round(roi, (float)t)));
}

/* Point `j` of those that are spread evenly from fraction `low` of the map to fraction `high`. */
static float cropped_position(const vkp_box_axis *axis, float low, float high, int64_t j) {
    const float last = (float)(axis->cells - 1);
    if (axis->bins == 1) {
        return (0.5F * (low + high)) * last;
    }
    return (float)j * ((high - low) * last / (float)(axis->bins - 1)) + low * last;
}

/* The learnt offset of an output's bin, as a fraction of the box. */
static float learnt_shift(const vkp_sampler *sampler, const vkp_cell *output, int32_t roi_axis) {
    const vkp_host_map *offsets = &sampler->run->maps[VKP_OFFSETS];
    const int64_t *outputs = sampler->run->maps[VKP_OUTPUT].map.size;
    if (!offsets->data) {
        return 0;
    }
    const int64_t channels_per_class = outputs[AXIS_C] / (offsets->map.size[AXIS_C] / 2);
    vkp_cell part = *output;
    part.at[AXIS_C] = 2 * (output->at[AXIS_C] / channels_per_class) + (roi_axis == ROI_Y);
    for (int axis = AXIS_H; axis <= AXIS_W; ++axis) {
        part.at[axis] = output->at[axis] * offsets->map.size[axis] / outputs[axis];
    }
    return vkp_load(offsets, &part) * sampler->box->roi->offset_scale;
}

/* Sample `t` of an output's bin; for a rotated box, on its own axes. */
static float position(const vkp_sampler *sampler, const vkp_cell *output, int32_t roi_axis, int64_t t) {
    const vkp_box_axis *box = &sampler->box->axis[roi_axis];
    const vkp_sample_axis *axis = &sampler->axis[roi_axis];
    const int64_t j = output->at[AXIS_H + roi_axis];
    switch (sampler->box->roi->geometry) {
    case BOX_SAMPLES_STEPPED:
        return stepped_position(sampler->box->roi, axis, j, t);
    case BOX_SAMPLES_CORNER_TO_CORNER:
        return j > 0 && j == box->bins - 1 ? box->to * (float)(box->cells - 1)
                                           : cropped_position(box, box->from, box->to, j);
    case BOX_SAMPLES_SUB_BOXES: {
        const float start = box->from * box->scale;
        const float part = (box->to * box->scale - start) / (float)axis->count;
        return cropped_position(box, start + (float)t * part, start + (float)(t + 1) * part, j);
    }
    case BOX_SAMPLES_SHIFTED: {
        const float shift = learnt_shift(sampler, output, roi_axis) * axis->extent.length;
        return (((float)j * axis->bin + axis->extent.start) + shift) + (float)t * (axis->bin / (float)axis->count);
    }
    default:
        return (axis->extent.start + (float)j * axis->bin) + (((float)t + 0.5F) * axis->bin) / (float)axis->count;
    }
}

typedef struct interval {
    double low, high;
} interval;

/* The positions that land on an axis of the map. */
static interval landing(const vkp_box *box, int32_t roi_axis) {
    const float cells = (float)box->axis[roi_axis].cells;
    switch (box->roi->geometry) {
    case BOX_SAMPLES_CENTRED:
    case BOX_SAMPLES_ROTATED:
        return (interval){-1, cells};
    case BOX_SAMPLES_STEPPED:
        return (interval){-INFINITY, INFINITY};
    case BOX_SAMPLES_SHIFTED:
        return (interval){-0.5, cells - 0.5F};
    default:
        return (interval){0, (float)(box->axis[roi_axis].cells - 1)};
    }
}

/* The two cells that a position lies between, and the weight of the second. */
typedef struct neighbours {
    int64_t low, high;
    float fraction;
} neighbours;

static bool find_neighbours(const vkp_box *box, int32_t roi_axis, float at, neighbours *found) {
    const interval lands = landing(box, roi_axis);
    if (!(at >= lands.low && at <= lands.high)) {
        return false;
    }
    const int64_t last = box->axis[roi_axis].cells - 1;
    at = at > 0 ? at : 0;
    if ((double)at >= (double)last) {
        *found = (neighbours){last, last, 0};
        return true;
    }
    const int64_t low = (int64_t)at;
    const float fraction = at - (float)low;
    const bool alone = fraction == 0 && vkp_mixes_by_difference(box->roi);
    *found = (neighbours){low, alone ? low : low + 1, fraction};
    return true;
}

/* The first sample beyond `bound`, or not short of it if `inclusive`. Positions never fall as t grows. */
static int64_t first_sample_past(const vkp_sampler *sampler, const vkp_cell *output, int32_t roi_axis, double bound,
                                 bool inclusive) {
    int64_t low = 0;
    int64_t high = sampler->axis[roi_axis].count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        const double at = position(sampler, output, roi_axis, middle);
        if (at > bound || (inclusive && at == bound)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* Stated counts are small, and only they can come with a bin that runs backwards. */
static bool worth_searching(const vkp_sampler *sampler, int32_t roi_axis) {
    return sampler->box->roi->samples[roi_axis] == 0 && sampler->axis[roi_axis].count > FEW_SAMPLES;
}

/* Where `slope * t + intercept` is within `target`, widened by `slack`. */
static interval solve(double slope, double intercept, interval target, double slack) {
    if (slope == 0) {
        return (interval){-INFINITY, INFINITY};
    }
    const double a = (target.low - slack - intercept) / slope;
    const double b = (target.high + slack - intercept) / slope;
    return (interval){fmin(a, b), fmax(a, b)};
}

/* On a rotated box's own axes: the rows v that cross the map, or the part of row `v` that does. The bounds are wide
 * enough for every rounding of vkp_box_turn. */
static interval turned_landing(const vkp_sampler *sampler, int32_t roi_axis, float v) {
    const vkp_box *box = sampler->box;
    const interval across = landing(box, ROI_X);
    const interval down = landing(box, ROI_Y);
    float x = 0;
    float y = 0;
    vkp_box_turn(box, 0, roi_axis == ROI_X ? v : 0, &x, &y);
    const double sides = (double)fabsf(sampler->axis[ROI_X].extent.length) + fabsf(sampler->axis[ROI_Y].extent.length);
    const double slack = 1 + (sides + fabsf(x) + fabsf(y) + across.high + down.high) * 0x1p-20;
    if (roi_axis == ROI_Y) {
        const double middle = ((across.high - 1) / 2 - x) * box->sine + ((down.high - 1) / 2 - y) * box->cosine;
        const double radius = ((across.high + 1) * fabsf(box->sine) + (down.high + 1) * fabsf(box->cosine)) / 2 + slack;
        return (interval){middle - radius, middle + radius};
    }
    const interval by_x = solve(box->cosine, x, across, slack);
    const interval by_y = solve(-box->sine, y, down, slack);
    return (interval){fmax(by_x.low, by_y.low), fmin(by_x.high, by_y.high)};
}

/* Samples that include all those that land. `v` is the row's position, for the columns of a rotated box. */
static vkp_span candidates(const vkp_sampler *sampler, const vkp_cell *output, int32_t roi_axis, float v) {
    if (!worth_searching(sampler, roi_axis)) {
        return (vkp_span){0, sampler->axis[roi_axis].count, 1};
    }
    const bool turned = sampler->box->roi->geometry == BOX_SAMPLES_ROTATED;
    const interval lands = turned ? turned_landing(sampler, roi_axis, v) : landing(sampler->box, roi_axis);
    const int64_t first = first_sample_past(sampler, output, roi_axis, lands.low, true);
    return (vkp_span){first, first_sample_past(sampler, output, roi_axis, lands.high, false) - first, 1};
}

/* Fills in the rows, columns and weights of a sample, if it lands. */
static bool place_sample(const vkp_box *box, float y, float x, vkp_sample *sample) {
    if (box->roi->geometry == BOX_SAMPLES_ROTATED) {
        vkp_box_turn(box, x, y, &x, &y);
    }
    neighbours rows;
    neighbours columns;
    if (!find_neighbours(box, ROI_Y, y, &rows) || !find_neighbours(box, ROI_X, x, &columns)) {
        return false;
    }
    for (int tap = 0; tap < 4; ++tap) {
        const bool below = tap >= 2;
        const bool right = tap % 2 == 1;
        sample->cell[tap].at[AXIS_H] = below ? rows.high : rows.low;
        sample->cell[tap].at[AXIS_W] = right ? columns.high : columns.low;
        sample->weight[tap] =
            (below ? rows.fraction : 1 - rows.fraction) * (right ? columns.fraction : 1 - columns.fraction);
    }
    sample->fraction[ROI_Y] = rows.fraction;
    sample->fraction[ROI_X] = columns.fraction;
    return true;
}

int64_t vkp_visit_samples(const vkp_sampler *sampler, const vkp_cell *output, vkp_sample_visitor visit, void *state) {
    const vkp_roi *roi = sampler->box->roi;
    const int64_t channel = vkp_bin_channel(roi, output);
    const int64_t channel_step =
        roi->channel_rule == CHANNEL_BY_SAMPLE ? sampler->run->maps[VKP_OUTPUT].map.size[AXIS_C] : 0;
    const vkp_span rows = candidates(sampler, output, ROI_Y, 0);
    int64_t landed = 0;
    vkp_sample sample;
    for (int64_t ty = rows.first; ty < rows.first + rows.count; ++ty) {
        const float y = position(sampler, output, ROI_Y, ty);
        const vkp_span columns = candidates(sampler, output, ROI_X, y);
        for (int64_t tx = columns.first; tx < columns.first + columns.count; ++tx) {
            if (!place_sample(sampler->box, y, position(sampler, output, ROI_X, tx), &sample)) {
                continue;
            }
            for (int tap = 0; tap < 4; ++tap) {
                sample.cell[tap].at[AXIS_N] = sampler->box->image;
                sample.cell[tap].at[AXIS_C] = channel + (ty * sampler->axis[ROI_X].count + tx) * channel_step;
                sample.cell[tap].at[AXIS_D] = 0;
            }
            visit(state, &sample);
            ++landed;
        }
    }
    return landed;
}
