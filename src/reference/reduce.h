/* The reduction of a block of cells, and its derivative. Windows and whole-cell bins share both. */
#ifndef VKP_REFERENCE_REDUCE_H
#define VKP_REFERENCE_REDUCE_H

#include "reference/stage.h"

/* What the geometry gives for one output. */
typedef struct vkp_footprint {
    int32_t level; /* The map of a pyramid. */
    vkp_block cells;
    vkp_cell origin;            /* Where the first tap is, be it in the padding. */
    int64_t padded;             /* Taps on the input or its pads. */
    float fraction[AXIS_COUNT]; /* Of a linear resampling. */
} vkp_footprint;

/* Writes an output, and its index if the stage has them. */
void vkp_write_output(const vkp_stage_run *run, const vkp_cell *output, float value, int64_t index);

/* Reduces, finishes and writes one output. */
void vkp_pool_cells(const vkp_stage_run *run, const vkp_footprint *footprint, const vkp_cell *output);

/* Adds one output's gradient to its cells. */
void vkp_spread_over_cells(const vkp_stage_run *run, const vkp_footprint *footprint, const vkp_cell *output);

/* Writes a value to each output, with a winner of -1. */
void vkp_fill_outputs(const vkp_stage_run *run, const vkp_block *outputs, float value);

#endif
