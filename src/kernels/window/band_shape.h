/* The bands that window_bands cuts a map into, and the items that pool one. */
#ifndef VKP_KERNELS_WINDOW_BAND_SHAPE_H
#define VKP_KERNELS_WINDOW_BAND_SHAPE_H

#include "kernels/window/blocks.h"

typedef struct vkp_bands {
    bool channels_last, staged;
    int64_t lanes, quad_columns, column_outputs, row_outputs;
    int64_t in_words, out_words;
    int64_t outputs[AXIS_COUNT]; /* Of one band. */
    int64_t held_quads, pitch, group, per_image;
} vkp_bands;

static inline bool vkp_bands_slide(const vkp_job *job) {
    return vkp_axis_of(job, AXIS_H)->stride == 1 && vkp_axis_of(job, AXIS_W)->stride == 1;
}

/* For windows that are neither adaptive nor dilated. False if the input has no runs, or no band has room. */
bool vkp_plan_bands(const vkp_scheduler *scheduler, const vkp_job *job, vkp_bands *plan);

#endif
