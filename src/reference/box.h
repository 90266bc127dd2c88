/* The geometry of boxes. core/rules.h states each formula. */
#ifndef VKP_REFERENCE_BOX_H
#define VKP_REFERENCE_BOX_H

#include "reference/stage.h"

/* A box along one axis. Its ends are as they were read, times `box_unit`; a rotated box has its centre and size. */
typedef struct vkp_box_axis {
    float from, to, scale;
    int64_t cells; /* Of the map. */
    int64_t bins;
} vkp_box_axis;

typedef struct vkp_box {
    const vkp_roi *roi;
    int64_t image;
    int32_t level;
    vkp_box_axis axis[2]; /* ROI_Y, ROI_X */
    float cosine, sine;
} vkp_box;

/* Reads a row of the boxes. Returns false if the box is bad. */
bool vkp_box_read(const vkp_stage_run *run, int64_t row, vkp_box *box);

/* The result of one operation of the geometry, in the geometry's type. */
static inline float vkp_geometry_round(const vkp_roi *roi, float value) {
    return roi->half_geometry ? vkp_round_to_f16(value) : value;
}

/* Where a box starts along one axis, and its length, on the map. A rotated box is about its own centre. */
typedef struct vkp_extent {
    float start, length;
} vkp_extent;

vkp_extent vkp_box_extent(const vkp_box *box, int32_t roi_axis);

/* Turns a point of a rotated box's own axes onto the map. */
void vkp_box_turn(const vkp_box *box, float u, float v, float *x, float *y);

/* The cells of bin `j` of a whole-cell geometry, with edges of at most `limit`. */
vkp_span vkp_bin_cells(const vkp_box *box, int32_t roi_axis, int64_t j, int64_t limit);

/* The input channel of an output, unless that depends on the sample. */
int64_t vkp_bin_channel(const vkp_roi *roi, const vkp_cell *output);

#endif
