/* Random boxes, classes and batch indices for a suppression. */
#include <float.h>
#include <math.h>

#include "support/fill.h"

typedef enum scene { CLUSTERS, WHOLE_PIXELS, CHAIN, ALL_ALIKE } scene;

/* x1, y1, x2, y2. Rows that are a multiple of `objects` apart show the same one. */
static void draw_corners(scene kind, int64_t row, int objects, vkp_rng *rng, double corners[4]) {
    vkp_rng object = {(uint64_t)(kind == ALL_ALIKE ? 0 : row % objects)};
    for (int axis = 0; axis < 2; axis++) {
        const double side = vkp_rng_real(&object, 8, 120), start = vkp_rng_real(&object, -20, 600);
        const double spread = kind == ALL_ALIKE ? 0 : 0.12 * side;
        corners[axis] = start + spread * vkp_rng_normal(rng);
        corners[axis + 2] = start + side + spread * vkp_rng_normal(rng);
        if (kind == WHOLE_PIXELS) {
            corners[axis] = floor(start) + vkp_rng_int(rng, 0, 3);
            corners[axis + 2] = corners[axis] + vkp_rng_int(rng, -1, 6);
        } else if (kind == CHAIN) {
            corners[axis] = axis == 0 ? 3 * (double)row : 0;
            corners[axis + 2] = corners[axis] + 10;
        }
    }
}

static double column_of(int32_t rule, const double corners[4], int64_t column) {
    if (rule == CORNERS_AROUND) {
        return column < 2 ? (corners[column] + corners[column + 2]) / 2 : corners[column] - corners[column - 2];
    }
    return corners[rule == CORNERS_XY ? column : column ^ 1];
}

static void fill_boxes(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng) {
    static const scene scenes[] = {CLUSTERS,     CLUSTERS,     CLUSTERS, CLUSTERS,
                                   WHOLE_PIXELS, WHOLE_PIXELS, CHAIN,    ALL_ALIKE};
    static const double bad[] = {NAN, INFINITY, -INFINITY, 1e30, -1e30, 2e19, -FLT_MAX, FLT_MAX, 0, -0.0};
    const vkp_selection *rules = &vkp_trial_description(trial)->selection;
    const vkp_block *boxes = &trial->blocks[VKP_BOXES];
    const scene kind = fill == FILL_PLAIN ? CLUSTERS : PICK(rng, scenes);
    const int objects = vkp_rng_size(rng, 1, 500);
    const double spoilt = fill == FILL_BAD || (fill == FILL_VARIED && vkp_rng_chance(rng, 0.3)) ? 0.03 : 0;
    double corners[4] = {0};
    EACH_ELEMENT(walk, boxes) {
        const int64_t column = walk.at[boxes->tensor.rank - 1];
        if (column == 0) {
            draw_corners(kind, walk.at[rules->has_image_axis], objects, rng, corners);
        }
        const bool is_bad = vkp_rng_chance(rng, spoilt);
        vkp_block_set(boxes, walk.offset, is_bad ? PICK(rng, bad) : column_of(rules->overlap.corners, corners, column));
    }
}

static void fill_classes(const vkp_block *classes, vkp_rng *rng) {
    static const double firsts[] = {0, 0, -2, INT32_MIN, INT32_MAX - 999};
    const double first = PICK(rng, firsts);
    const int count = vkp_rng_chance(rng, 0.7) ? vkp_rng_int(rng, 1, 5) : vkp_rng_size(rng, 1, 1000);
    EACH_ELEMENT(walk, classes) {
        vkp_block_set(classes, walk.offset, first + vkp_rng_int(rng, 0, count - 1));
    }
}

static void fill_batch_indices(const vkp_block *indices, int images, vkp_fill fill, vkp_rng *rng) {
    const bool is_float = indices->tensor.type == VKP_F32;
    const double bad[] = {-1, images, is_float ? NAN : INT32_MIN, is_float ? -0.5 : 0,
                          indices->tensor.type == VKP_I32 ? 0 : 0x1p32};
    EACH_ELEMENT(walk, indices) {
        const bool is_bad = fill != FILL_PLAIN && vkp_rng_chance(rng, 0.05);
        vkp_block_set(indices, walk.offset, is_bad ? PICK(rng, bad) : vkp_rng_int(rng, 0, images - 1));
    }
}

void vkp_fill_candidates(const vkp_trial *trial, vkp_fill fill, vkp_rng *rng) {
    const vkp_selection *rules = &vkp_trial_description(trial)->selection;
    fill_boxes(trial, fill, rng);
    fill_classes(&trial->blocks[VKP_CLASSES], rng);
    fill_batch_indices(&trial->blocks[VKP_BATCH_INDICES], rules->images, fill, rng);
}
