/* The geometry of sampled bins: where the samples are, and which cells each one mixes. */
#ifndef VKP_REFERENCE_SAMPLES_H
#define VKP_REFERENCE_SAMPLES_H

#include "reference/box.h"

/* A box's samples along one axis. */
typedef struct vkp_sample_axis {
    vkp_extent extent;
    float bin;
    int64_t count; /* In each bin. It may be 0 or negative. */
} vkp_sample_axis;

typedef struct vkp_sampler {
    const vkp_stage_run *run;
    const vkp_box *box;
    vkp_sample_axis axis[2];
} vkp_sampler;

/* Four cells of one plane, by rows, and their weights. */
typedef struct vkp_sample {
    vkp_cell cell[4];
    float weight[4];
    float fraction[2]; /* Of the way to the second row, and to the second column. */
} vkp_sample;

/* These geometries mix the floor and the ceiling of a position, which may be one cell, as a + (b - a)*fraction. */
static inline bool vkp_mixes_by_difference(const vkp_roi *roi) {
    return roi->geometry >= BOX_SAMPLES_CORNER_TO_CORNER;
}

typedef void (*vkp_sample_visitor)(void *state, const vkp_sample *sample);

vkp_sampler vkp_sampler_of(const vkp_stage_run *run, const vkp_box *box);

/* Visits the samples of one output that land on the map, and returns their number. The work is bounded by the map's
 * size, however large the box is. Both counts are positive. */
int64_t vkp_visit_samples(const vkp_sampler *sampler, const vkp_cell *output, vkp_sample_visitor visit, void *state);

#endif
