#include <math.h>

#include "support/fill.h"

#define PI 3.14159265358979323846
/* A rotated sample this near the map's rim could land on either side of it, as sines are not exact. */
#define RIM_MARGIN 2e-4

typedef struct box {
    double image;
    double values[5]; /* x1, y1, x2, y2; or centre x, centre y, width, height, degrees. */
} box;

/* The far edge of the map, in the units of the boxes. `axis` is ROI_Y or ROI_X. */
static double map_extent(const vkp_description *op, int axis) {
    const vkp_roi *roi = &op->stages[0].roi;
    if (roi->geometry == BOX_SAMPLES_CORNER_TO_CORNER) {
        return 1;
    }
    const double cells = roi->geometry == BOX_SAMPLES_SUB_BOXES ? 1 : (double)op->tensors[VKP_INPUT].shape[2 + axis];
    return cells / roi->scale[0][axis] / roi->box_unit;
}

/* The two ends on one axis, as fractions of the map. */
static void draw_span(bool anywhere, vkp_rng *rng, double *begin, double *end) {
    const double length = vkp_rng_real(rng, 0, 1);
    *begin = vkp_rng_real(rng, 0, 1 - length * length);
    *end = *begin + length * length;
    switch (anywhere ? vkp_rng_int(rng, 0, 19) : -1) {
    case 0:
        *begin = 0;
        *end = 1;
        break;
    case 1:
        *end = *begin;
        break;
    case 2:
        *end = *begin - length / 2;
        break;
    case 3:
        *begin -= length;
        break;
    case 4:
        *end += length;
        break;
    case 5:
        *begin = vkp_rng_real(rng, -1, 2);
        *end = *begin + length;
        break;
    default:
        break;
    }
}

static box draw_box(const vkp_description *op, vkp_fill fill, vkp_rng *rng) {
    const int images = (int)op->tensors[VKP_INPUT].shape[0];
    const bool snapped = vkp_rng_chance(rng, 0.35);
    box drawn = {.image = images > 0 ? vkp_rng_int(rng, 0, images - 1) : 0};
    for (int i = 0; i < 2; i++) {
        const double extent = map_extent(op, i == 0 ? ROI_X : ROI_Y);
        const double half_cells = 2.0 * (double)op->tensors[VKP_INPUT].shape[3 - i];
        double begin = 0;
        double end = 0;
        draw_span(fill != FILL_PLAIN, rng, &begin, &end);
        drawn.values[i] = extent * (snapped ? round(begin * half_cells) / half_cells : begin);
        drawn.values[2 + i] = extent * (snapped ? round(end * half_cells) / half_cells : end);
    }
    if (op->stages[0].roi.geometry == BOX_SAMPLES_ROTATED) {
        for (int i = 0; i < 2; i++) {
            drawn.values[2 + i] -= drawn.values[i];
            drawn.values[i] += drawn.values[2 + i] / 2;
        }
        drawn.values[4] = snapped ? 45 * vkp_rng_int(rng, -8, 8) : vkp_rng_real(rng, -400, 400);
    }
    return drawn;
}

/* Makes a box bad, or valid but far larger than the map. */
static void spoil_box(const vkp_description *op, box *drawn, vkp_rng *rng) {
    const double images = (double)op->tensors[VKP_INPUT].shape[0];
    const double bad_images[] = {-1, images, 65535, 0x1p31, 0x1p32, -0x1p32, 1e30, NAN, INFINITY, -0.5, images - 0.5};
    const double bad_values[] = {NAN, INFINITY, -INFINITY, 1e30, -1e30, 3e38, 1e9, -1e9, 1e6, -1e6, 6e4};
    const int values = op->stages[0].roi.geometry == BOX_SAMPLES_ROTATED ? 5 : 4;
    if (vkp_rng_chance(rng, 0.25)) {
        drawn->image = PICK(rng, bad_images);
        return;
    }
    const double value = PICK(rng, bad_values);
    const int first = vkp_rng_int(rng, 0, values - 1);
    drawn->values[first] = value;
    if (first < 4 && vkp_rng_chance(rng, 0.4)) {
        drawn->values[(first + 2) % 4] = vkp_rng_chance(rng, 0.5) ? value : -value;
    }
}

static bool is_near_rim(double position, int64_t cells) {
    return fabs(position + 1) < RIM_MARGIN || fabs(position - (double)cells) < RIM_MARGIN;
}

/* Boxes far larger than the map are not examined: any one sample of theirs is too small a share to matter. */
static bool has_sample_on_rim(const vkp_description *op, const box *drawn) {
    const vkp_roi *roi = &op->stages[0].roi;
    const int64_t *cells = &op->tensors[VKP_INPUT].shape[2];
    const double scale = roi->scale[0][ROI_X];
    const double theta = (float)((float)drawn->values[4] * PI / 180);
    double size[2];
    double samples[2];
    for (int axis = ROI_Y; axis <= ROI_X; axis++) {
        const double bins = (double)op->tensors[VKP_OUTPUT].shape[2 + axis];
        size[axis] = drawn->values[3 - axis] * scale;
        const double in_a_bin = ceilf((float)drawn->values[3 - axis] * (float)scale / (float)bins);
        samples[axis] = bins * (roi->samples[axis] > 0 ? roi->samples[axis] : in_a_bin);
    }
    const bool examined = fabs(samples[ROI_Y]) < 1000 && fabs(samples[ROI_X]) < 1000;
    for (int i = 0; examined && i < samples[ROI_Y]; i++) {
        for (int j = 0; j < samples[ROI_X]; j++) {
            const double v = size[ROI_Y] * ((i + 0.5) / samples[ROI_Y] - 0.5);
            const double u = size[ROI_X] * ((j + 0.5) / samples[ROI_X] - 0.5);
            if (is_near_rim(v * sin(theta) + u * cos(theta) + drawn->values[0] * scale - 0.5, cells[ROI_X]) ||
                is_near_rim(v * cos(theta) - u * sin(theta) + drawn->values[1] * scale - 0.5, cells[ROI_Y])) {
                return true;
            }
        }
    }
    return false;
}

static void store_box(const vkp_trial *trial, int64_t row, const box *drawn) {
    const vkp_block *boxes = &trial->blocks[VKP_BOXES];
    const vkp_block *images = &trial->blocks[VKP_BATCH_INDICES];
    const int first_value = images->bytes == NULL ? 1 : 0;
    if (first_value == 0) {
        vkp_block_set(images, row * images->tensor.strides[0], drawn->image);
    }
    for (int column = 0; column < boxes->tensor.shape[1]; column++) {
        const double value = column < first_value ? drawn->image : drawn->values[column - first_value];
        vkp_block_set(boxes, row * boxes->tensor.strides[0] + column * boxes->tensor.strides[1], value);
    }
}

void vkp_fill_boxes(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng) {
    const vkp_description *op = vkp_trial_description(trial);
    const int rows = (int)op->tensors[VKP_BOXES].shape[0];
    const bool rotated = op->stages[0].roi.geometry == BOX_SAMPLES_ROTATED;
    for (int row = 0; row < rows; row++) {
        box drawn;
        do {
            drawn = draw_box(op, fill, rng);
            if (fill == FILL_BAD && vkp_rng_chance(rng, 0.5)) {
                spoil_box(op, &drawn, rng);
            }
        } while (rotated && has_sample_on_rim(op, &drawn));
        store_box(trial, row, &drawn);
    }
}
